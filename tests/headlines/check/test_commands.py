"""`flap check` on articles."""

import json
from pathlib import Path

import pandas as pd
import pytest

import flap
from flap.headlines.ranker.model import train_ranker
from flap.headlines.ranker.storage import save_ranker

CRASH = "A bus crash in Avon left 27 injured and 3 dead."
LAYOFFS = "Acme will cut 15,000 jobs this year."
WRONG = ["27 Dead in Bus Crash", "Acme to Cut 15M Jobs"]
RIGHT = ["3 Dead in Bus Crash", "Acme to Cut 15K Jobs"]
ROWS = [
    {"id": "a", "text": CRASH, "headline": WRONG[0]},
    {"id": "b", "text": LAYOFFS, "headline": WRONG[1]},
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(ROWS).to_csv("news.csv", index=False)


def test_wrong_headlines_do_not_pass_until_they_are_fixed(cli):
    output = cli("check", "news.csv", "--strict", status=1).out
    assert '"15M": Wrong. The article gives 15,000: Paraphrase(15,000, K), from "Acme' in output
    cli("check", "news.csv", "--fix", "--out", "fixed.txt")
    assert Path("fixed.txt").read_text().splitlines() == RIGHT
    assert '"3": Copy(3), from' in cli("check", "news.csv", "fixed.txt", "--strict", "--all").out


def test_a_number_without_a_source_does_not_pass(cli):
    Path("h.txt").write_text("Bus Crash Costs $9M\nAcme Cuts Jobs\n")
    output = cli("check", "news.csv", "h.txt", "--strict", status=1).out
    assert '"$9M": No source in the article.' in output


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("news.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS)),
        ("news.json", json.dumps([CRASH, LAYOFFS])),
        ("news.txt", f"{CRASH}\n{LAYOFFS}\n"),
        ("news.csv", f"\ufeffThe week\r\nTitle;Body\r\nx;{CRASH}\r\ny;{LAYOFFS}\r\n"),
    ],
)
def test_articles_are_told_by_their_content(name, content):
    Path(name).write_text(content)
    assert flap.fix(name, WRONG) == RIGHT


def test_a_table_with_a_column_called_content_stays_a_table(cli):
    Path("t.csv").write_text("Content,Views\nVideo,120\nAudio,45\n")
    Path("t.txt").write_text("Video had 120 views.")
    assert "From the table" in cli("check", "t.csv", "--all").out
    assert "has no headline" in cli("check", "t.csv", "--kind", "articles", status=2).err
    assert "a run goes with articles" in cli("check", "t.csv", "--run", "r", status=2).err


def test_headlines_are_paired_by_id_and_fixed_in_their_own_file(cli):
    Path("h.csv").write_text(f"id,Headline\nb,{WRONG[1]}\na,{WRONG[0]}\n")
    fixed = cli("check", "news.csv", "h.csv", "--fix").out
    assert fixed == f"id,Headline\nb,{RIGHT[1]}\na,{RIGHT[0]}\n"


def test_a_headline_that_contradicts_its_rows_answer_is_still_checked():
    row = ROWS[0] | {"cloze": "____ Dead in Bus Crash", "cloze_gt": "3"}
    assert flap.fix([row]) == RIGHT[:1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("h.txt", "One\nTwo\nThree\n", "h.txt: 3 lines for 2 articles"),
        ("h.txt", "One\n" + "5 " * 600, "h.txt, headline 2: longer than the limit of 1,000"),
        ("h.csv", "id,headline\na,One\nc,Two\n", "h.csv, line 3: no article has the id 'c'"),
        ("h.csv", "id,headline\na,One\na,Two\n", "line 3: a second headline for the id 'a'"),
        ("h.jsonl", '{"headline": "One"}\n', "h.jsonl: 1 headlines for 2 articles"),
    ],
)
def test_bad_headlines_are_refused(cli, name, content, message):
    Path(name).write_text(content)
    assert message in cli("check", "news.csv", name, status=2).err


def test_a_bad_article_is_refused_as_an_article(cli):
    Path("bad.csv").write_text(f"text,headline\n{CRASH},One\n,Two\n")
    assert "bad.csv, line 3: text is empty" in cli("check", "bad.csv", status=2).err


def test_markup_keeps_its_offsets_and_survives_a_fix(cli):
    row = {"text": f'<p data-id="9">{CRASH}</p>', "headline": "Crash &#8212; <b>27</b> Dead"}
    Path("a.json").write_text(json.dumps([row]))
    found = json.loads(cli("check", "a.json", "--json", "--fix").out)
    [claim] = found["claims"]
    assert row["headline"][claim["start"] : claim["end"]] == "27"
    assert row["text"][slice(*claim["passages"][0])] == "3"
    assert found["fixed"] == "Crash &#8212; <b>3</b> Dead"


def test_python_takes_articles_rows_and_frames():
    articles = [flap.Article(row["text"], row["headline"]) for row in ROWS]
    assert flap.check(articles) == flap.check(ROWS) == flap.check(pd.DataFrame(ROWS))
    assert [own[0].expected for own in flap.check(articles)] == [3, 15000]
    assert flap.fix(iter(articles)) == RIGHT
    with pytest.raises(flap.InputError, match="these are articles"):
        flap.check(articles, aliases={"a": "b"})


def test_the_page_has_the_article_and_the_correction_as_text(cli):
    Path("h.txt").write_text(f"{WRONG[0]} &lt;/script>\n{RIGHT[1]}\n")
    cli("check", "news.csv", "h.txt", "--html", "page.html")
    page = Path("page.html").read_text()
    assert "left 27 injured and " in page and f"{RIGHT[0]} \\u003c/script>" in page
    Path("h.txt").write_text(f"{RIGHT[0]}\nUp 81%\n")
    cli("check", "news.csv", "h.txt", "--html", "page.html")
    assert Path("page.html").read_text().count('"unsourced":1') == 1


@pytest.mark.slow
def test_a_trained_ranker_settles_what_the_rules_cannot(cli):
    def story(first, second):
        return f"Zorp {first} glims. Blick {second} glims."

    # Nothing but the training rows says that a headline takes the second number.
    pairs = [(a, b) for a in range(12, 20) for b in range(12, 20) if a != b]
    rows = [
        flap.Article(story(a, b), None, "____ Glims", str(b), f"Copy({b})") for a, b in pairs * 3
    ]
    Path("model/ranker").mkdir(parents=True)
    save_ranker(train_ranker(rows), Path("model/ranker"))
    unseen, headlines = [flap.Article(story(31, 34))] * 2, ["31 Glims", "34 Glims"]

    def verdicts(**options):
        return [own[0].verdict for own in flap.check(unseen, headlines, **options)]

    assert verdicts() == ["supported", "supported"]
    assert verdicts(run="model") == ["contradicted", "supported"]
    assert "nowhere" in cli("check", "news.csv", "--run", "nowhere", status=2).err
