"""What is done with the filler's answers. `stages/test_jobs.py` has a trained one."""

import pytest

from flap.headlines.article import Article
from flap.headlines.prompting.proofreading import proofread
from flap.headlines.ranker.model import Candidate
from flap.models.prompts import Completion
from flap.models.settings import GenerationSettings

ARTICLE = Article("The harbour sold 12 boats and 7 nets in its 22nd year, and lost 1 oar.")


def read(beams, chances):
    """`chances` has the answers for each masked headline, which must be all that is asked."""
    asked = []

    def filling(articles, top):
        asked.extend(each.masked_headline for each in articles)
        return [
            [Candidate(n, f"Copy({n})", p) for n, p in chances[each.masked_headline].items()]
            for each in articles
        ]

    settings = GenerationSettings(correct_above=0.6, veto_below=0.1)
    [written] = proofread([ARTICLE], [[Completion(each) for each in beams]], filling, settings)
    assert set(asked) == set(chances)
    return written


@pytest.mark.parametrize(
    ("draft", "chances", "expected"),
    [
        ("Sells 7 Boats", {"Sells ____ Boats": {"12": 0.9}}, "Sells 12 Boats"),
        ("Its 12th Year", {"Its ____th Year": {"22": 0.9}}, "Its 22nd Year"),
        ("Sells 7 Boats", {"Sells ____ Boats": {"12": 0.5, "7": 0.3}}, "Sells 7 Boats"),
        ("Sells 9/11 Boats", {"Sells ____ Boats": {"12": 0.9, "9/11": 0.1}}, "Sells 9/11 Boats"),
        ("Sells Ten-7 Boats", {"Sells Ten-____ Boats": {"12": 0.9, "7": 0.1}}, "Sells Ten-7 Boats"),
        ("Sells 1,200", {"Sells ____": {"1200": 0.9}}, "Sells 1,200"),
        (
            "9 Boats, 7 Nets",
            {"____ Boats, 7 Nets": {"12": 0.8}, "9 Boats, ____ Nets": {"7": 0.8}},
            "12 Boats, 7 Nets",
        ),
    ],
)
def test_a_sure_filler_corrects_and_no_later_beam_is_read(draft, chances, expected):
    written = read([draft, "Sells 5 Oars"], chances)
    assert (written.headline, written.first, written.vetoed) == (expected, draft, ())
    assert bool(written.corrections) == (expected != draft)


def test_a_supported_number_is_never_overwritten_and_its_veto_takes_the_next_beam():
    chances = {"Sells ____ Boats": {"7": 0.9}, "Sells ____ Nets": {"7": 0.4}}
    written = read(["Sells 12 Boats", "A Good Year", "Sells 7 Nets"], chances)
    assert (written.headline, written.first) == ("Sells 7 Nets", "Sells 12 Boats")
    assert not written.flagged and not written.corrections


def test_a_beam_that_the_checker_passes_is_read_first():
    written = read(["Sells 99 Boats", "Sells 7 Nets"], {"Sells ____ Nets": {"7": 0.4}})
    assert written.headline == "Sells 7 Nets"


def test_where_every_beam_is_vetoed_the_first_is_flagged():
    chances = {"Sells ____ Boats": {"12": 0.5, "7": 0.01}, "Buys ____ Nets": {}}
    written = read(["Sells 7 Boats", "Buys 3 Nets"], chances)
    assert (written.headline, written.vetoed, written.flagged) == ("Sells 7 Boats", ("7",), True)


def test_headlines_without_numbers_are_left():
    assert read(["A Good Year", "Boats"], {}).headline == "A Good Year"
