"""What the pipelines put in a browser, without one."""

import json
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.facts.claims import Claim
from flap.games.reading import write_games
from flap.headlines.article import OPERATORS, Article
from flap.headlines.pages.examples import operands_in, written_example
from flap.headlines.pages.report import headlines_report
from flap.headlines.ranker.mentions import MAX_MENTIONS
from flap.headlines.reading import write_articles
from flap.pipelines.jobs import load_job
from flap.report.browser import browser_json
from flap.report.content import Browser, Example, MarkedText, Span
from flap.report.page import render_report
from flap.summaries.pages import check_page
from flap.summaries.pages.examples import game_example, marked_text
from flap.summaries.pages.report import HEADINGS, SELECTOR_HEADINGS, summaries_report
from flap.summaries.scores import score_summaries


@given(st.lists(st.sampled_from(["</script>", "<!--", "\\", '"', "\u2028", "🏀", "\n"])), st.data())
def test_each_claim_keeps_exactly_its_characters_in_json_without_markup(parts, data):
    text = "".join(parts)
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = [Span(*pair, "supported", text) for pair in data.draw(st.lists(offsets, max_size=4))]
    embedded = browser_json(Browser("", [Example(text, [MarkedText(text, text, spans)])]))
    assert "<" not in embedded
    pieces = json.loads(embedded.split("\n")[1])["texts"][0]["pieces"]
    pieces = [[piece] if isinstance(piece, str) else piece for piece in pieces]
    assert "".join(piece[0] for piece in pieces) == text
    for index, span in enumerate(spans):
        assert "".join(p[0] for p in pieces if index in p[1:]) == text[span.start : span.end]


def test_every_cell_is_found_where_columns_are_missing_or_extra(league):
    game = league["test"][0]
    game = replace(
        game,
        home=replace(game.home, stats={"TEAM-REB": 40, "TEAM-PTS_HALF-FIRST": 51}),
        players=tuple(
            replace(player, stats=dict(list(player.stats.items())[index % 3 + 1 :]))
            for index, player in enumerate(game.players)
        ),
        day=None,
    )
    cells = [(row.name, *cell) for row in (game.home, *game.players) for cell in row.stats.items()]
    claims = [Claim(0, 1, *cell, "supported", cell[2]) for cell in cells]
    example = game_example(game, [marked_text("", game, "x", claims)])
    assert "MIN" not in example.tables[1].columns
    for span, (name, _, value) in zip(example.texts[0].spans, cells, strict=True):
        [(table, row, column)] = span.cells
        found = example.tables[table].rows[row]
        assert (found[0].text, found[column].text) == (name, str(value))


@pytest.mark.parametrize(
    ("attribute", "kind"),
    [
        ("PLAYER-TEAM", "names and teams"),
        ("PLAYER-PTS_RANK_TEAM", "ranks and comparisons"),
        ("PLAYER-PTS+Ivo Crane-DAY", "players' numbers"),
        ("TEAM-PTS_MARGIN", "teams' numbers"),
        ("GAME-MARGIN", "result and course of the game"),
        ("TEAM-STREAK", "other games"),
        ("SEASON-NEXT_DAY", "other games"),
        ("NUMBER", "other claims"),
    ],
)
def test_kinds_of_claim(league, attribute, kind):
    claim = Claim(0, 1, None, attribute, 1, "unverifiable", None)
    assert marked_text("", league["test"][0], "1", [claim]).spans[0].kind == kind


@pytest.fixture
def stage(tmp_path):
    def make(name, files):
        (tmp_path / name).mkdir()
        for file, lines in files.items():
            texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
            (tmp_path / name / file).write_text("\n".join(texts) + "\n")
        return SimpleNamespace(folder=tmp_path / name)

    return make


def scored(keys):
    return {"scores": dict.fromkeys(keys, 2), "intervals": dict.fromkeys(keys, (1, 3))}


def test_a_run_shows_every_game_and_the_scores_that_its_stages_have(league, stage):
    games = [*league["train"][:21], replace(league["train"][21], summary=None)]
    star = games[-1].roster(games[-1].home)[0]
    chosen = {"records": [{"entity": star.name, "attribute": "PLAYER-PTS", "score": 75}]}
    selections = {
        "records.jsonl": [chosen] * 22,
        "scores.json": [scored(SELECTOR_HEADINGS)["scores"]],
    }
    newer = {"model": scored([*HEADINGS, "new_score"]), "template": scored(HEADINGS)}
    results = {
        "games": stage("games", {}),
        **dict.fromkeys(["select-test", "select-valid"], stage("select", selections)),
        "decode-test": stage("decode", {"summaries.txt": [f"{star.name} had 99 points."] * 22}),
        "score-test": stage("test", {"table.json": [newer]}),
        "score-valid": stage("valid", {"table.json": [{"model": scored(HEADINGS)}]}),
    }
    write_games(results["games"].folder / "test.json", games)
    report = summaries_report(load_job("quickstart"), results)
    test, valid, _ = report.score_tables
    assert test.columns == [*valid.columns, "New score"]
    assert [row.values[-1] is None for row in test.rows] == [False, True]
    last = report.browser.examples[21]
    assert (last.errors, [text.name for text in last.texts]) == (1, ["Model"])
    shaded = [cell for table in last.tables for row in table.rows for cell in row if cell.shade]
    assert [(cell.text, cell.shade) for cell in shaded] == [(str(star.stats["PLAYER-PTS"]), 0.75)]


def test_a_headline_run_shows_every_article(stage):
    article = Article("It sold 5 boats.", "5 Boats Sold", "____ Boats Sold", "5", "Copy(5)")
    right = {"answer": "5", "calculation": "Copy(5)", "source": "ranker"}
    silent = {"answer": None, "calculation": None, "source": "none"}
    row = scored(["accuracy", "rows"]) | {
        "addition": "",
        "operator_rows": dict.fromkeys(OPERATORS, 0),
    }
    row["scores"]["left_out"] = 0
    scores = stage("score", {"table.json": [[row]], "predictions.jsonl": [*[right] * 24, silent]})
    results = {"articles": stage("articles", {}), "score-ranker-test": scores}
    write_articles(results["articles"].folder / "test.json", [article] * 25)
    report = headlines_report(load_job("numhg-ranker", ["splits=[test]"]), results)
    assert [example.errors for example in report.browser.examples] == [0] * 24 + [1]
    assert "Most wrong answers first" in render_report(report)


@pytest.mark.parametrize(
    ("calculation", "marked"),
    [
        ("Copy(5)", ["5"]),
        ("Round(Paraphrase(1500,K),0)", ["1,500"]),
        ("Add(Trans(two dozen),2.5)", ["Two  dozen", "2.5"]),
        ("Copy(9/11)", ["9/11"]),
        ("Span(a (red) boat)", ["a (red) boat"]),
        ("Trans(one)", []),
        ("Add(5", []),
        (None, []),
    ],
)
def test_operands_are_whole_numbers_and_words(calculation, marked):
    text = "Two  dozen of 1,500 K saw 5 money men, 0 or 2.5 of 55 on a (red) boat after 9/11."
    assert [text[start:end] for start, end in operands_in(text, calculation)] == marked


@pytest.mark.slow
def test_headlines_are_judged_by_the_official_rule():
    article = Article("It sold 5 boats and 7 oars.", "5 Boats Sold")
    headlines = ["5 Sold", "7 Sold", "5 Boats, 400 Oars", "Boats Sold"]
    example = written_example(article, {each: {"headline": each} for each in headlines})
    verdicts = [{span.verdict for span in text.spans} for text in example.texts]
    assert verdicts == [{"supported"}, *[{"contradicted"}] * 3, {"supported"}]
    assert example.errors == 3
    assert [span.passages for span in example.texts[2].spans] == [[(8, 9)], []]
    unjudged = written_example(replace(article, headline="5 and 7"), {"A": {"headline": "5 Sold"}})
    assert (unjudged.errors, unjudged.texts[0].spans[0].verdict) == (0, "unverifiable")
    crowded = written_example(replace(article, text="5 " * (MAX_MENTIONS + 1)), {})
    assert crowded.texts[0].spans[0].passages == []


@pytest.fixture
def checked(tmp_path):
    def rows(games, texts, claims):
        check_page.write_check_page(tmp_path / "check.html", games, texts, claims)
        page = (tmp_path / "check.html").read_text()
        found = re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', page, re.S)
        return {name: re.findall("<td>(.*?)</td>", cells) for name, cells in found}

    return rows


def test_the_check_page_counts_verdicts_and_never_scores_a_text_against_itself(league, checked):
    games = league["test"][:2]
    wrong, right = (Claim(0, 1, None, "X", 1, each, 1) for each in ("contradicted", "supported"))
    rows = checked(games, [game.summary for game in games], [[wrong, wrong, right], [right]])
    assert list(rows) == ["2 supported", "2 contradicted", "0 unverifiable"]
    assert [re.findall(r"[\d.]+", cell) for cell in rows["2 contradicted"]] == [
        ["1.00", "0.00", "2.00"],
        ["50.00", "0.00", "66.67"],
        ["50.00", "0.00", "100.00"],
    ]
    assert checked([], [], []) == {}
    star = games[0].players[0].name
    assert "1 contradicted" in checked(games[:1], [f"{star} had 99 points."], None)


def test_the_check_page_scores_the_games_that_have_a_summary(league, checked):
    game = league["test"][0]
    text = game.summary[:300]
    rows = checked([replace(game, summary=None), game], ["Rain.", text], [[], []])
    scores = score_summaries([game], [text])
    assert rows["Texts"] == [f"{scores[key]:.2f}" for key in HEADINGS]
    assert rows["0 supported"][1] == "n/a"
