from dataclasses import replace
from types import SimpleNamespace

import pytest

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.prompting.prompts import (
    build_prompts,
    fill_completion,
    fill_examples,
    headline_examples,
)

FERRY = Article("3 left, then 4.", "7 Leave", "____ Leave", "7", "Add( 3 , 4 )")


def test_the_papers_headline_prompt():
    (example,) = headline_examples([FERRY])
    assert example.prompt.text == (
        "Given the news article, please write an appropriate headline 3 left, then 4.\n\nHeadline:"
    )
    assert example.completion == "7 Leave"


def test_the_fill_prompt_hides_the_answer():
    (example,) = fill_examples([FERRY], ["Both groups\nleft."])
    assert example.prompt.text == "PASSAGE: 3 left, then 4.\nQUESTION: ____ Leave\nREASON:"
    assert example.completion == "Both groups left.\nCALCULATION: Add(3, 4)\nANSWER: 7"


@pytest.mark.parametrize("calculation", [None, "Add(3,5)", "Divide(3,0)"])
def test_an_unsound_calculation_is_not_taught(calculation):
    assert fill_completion(replace(FERRY, calculation=calculation), "So.") == "So.\nANSWER: 7"


def test_a_space_that_separates_two_arguments_stays():
    article = replace(FERRY, answer="1200500", calculation="Add( 1,200,000 , 500 )")
    assert "Add(1,200,000, 500)" in fill_completion(article, "So.")


def test_only_the_top_candidates_are_marked():
    ranked = [SimpleNamespace(answer=n, calculation=f"Copy({n})") for n in "349"]
    (prompt,) = build_prompts("fill", [FERRY], [ranked], marked=2)
    assert prompt.after.endswith("\nCANDIDATES: Copy(3) = 3; Copy(4) = 4\nREASON:")
    with pytest.raises(InputError, match="the ranker's candidates"):
        build_prompts("fill", [FERRY], marked=2)


def test_a_missing_field_names_its_row():
    with pytest.raises(InputError, match="row 2, masked headline: it has no blank"):
        build_prompts("fill", [FERRY, replace(FERRY, masked_headline="7 Leave")])
    with pytest.raises(InputError, match="row 1, answer"):
        fill_examples([replace(FERRY, answer=None)], ["So."])
    with pytest.raises(InputError, match="row 1, headline"):
        headline_examples([Article("text")])
