"""What the tables say, from systems whose scores are known."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import flap
from flap.pipelines import paper_content as content
from flap.pipelines.counts import COUNTS, write_counts
from flap.pipelines.jobs import load_job
from flap.report import statistics
from flap.store.files import write_json
from flap.summaries.paper import published
from flap.summaries.paper import tables as flap_tables
from flap.summaries.paper.cases import case_study
from flap.summaries.paper.systems import systems_of
from flap.summaries.scores import COLUMNS

GAMES = 12
# Each system's CS precision and recall in every game, for two seeds.
CS = {"bart": (10, 10), "flap": (50, 70), "flap-gold": (100, 100), "pipe-gold": (80, 80)}


@pytest.fixture(scope="module")
def report(league, tmp_path_factory):
    root = tmp_path_factory.mktemp("tables")

    def counts(name, rows):
        write_counts(root / name / COUNTS, "", rows)
        return root / name

    def system(name):
        padding = [0] * (len(COLUMNS) - 6)
        return [
            counts(f"{name}{seed}", [[1, 4, 3, cs / 100, cs / 100, 0, *padding]] * GAMES)
            for seed, cs in enumerate(CS.get(name, (20, 20)))
        ]

    def lengths(name, value):
        scores = dict.fromkeys(flap_tables.HEADINGS, value)
        write_json(root / name / "scores.json", {"100": scores, "20": scores})
        return root / name

    def both(folders):
        return {"valid": folders, "test": folders}

    job, saved = load_job("flap-paper-cpu", ["target=text", "train.borrow=0"]), []
    flap.write_games(root / "train.json", league["train"][:2])
    flap.write_games(root / "test.json", league["train"][:GAMES])
    (root / "texts.txt").write_text("\n" * GAMES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statistics, "RESAMPLES", 40)
        patch.setattr(flap_tables, "save_content", lambda _, report: saved.append(report))
        flap_tables.tables.function(
            SimpleNamespace(out=root),
            flap_tables.about(job),
            {
                kind: both([counts(kind, [[hits, 4, 8]] * GAMES)])
                for hits, kind in enumerate(["svm", "forest", "table", "record"], 1)
            },
            systems={name: both(system(name)) for name in systems_of(job)},
            others={"Template": system("template")[:1], "henc": system("henc")[:1]},
            rw_fg={"BART": system("flap-gold"), "FLAP": system("bart")},
            lengths={"FLAP": [lengths("first", 1), lengths("second", 3)]},
            games=root,
            texts={"FLAP": root / "texts.txt"},
        )
    return saved[0]


def column(report, number, heading, group=0):
    table = report.score_tables[number - 1]
    index = table.columns.index(heading)
    return {row.label: row.values[index] for row in table.groups[group][1]}


def test_a_papers_row_follows_ours_and_is_marked(report):
    scores = column(report, 1, "CS F1")
    assert list(scores)[:9] == [
        *("Template", "Template (paper)", "henc", "HEnc (paper)"),
        *("BART (small)", "BART (paper)", "FLAP (small)", "FLAP (paper)"),
        "NCP (paper)",
    ]
    assert (scores["FLAP (paper)"].value, scores["FLAP (paper)"].interval) == (49.46, None)


def test_seeds_give_a_mean_and_a_spread_and_tests_are_against_the_baseline(report):
    scores = column(report, 1, "CS F1")
    ours = scores["FLAP (small)"]
    assert (ours.value, ours.spread) == pytest.approx((60, 200**0.5))
    assert ours.p_value < 0.05
    assert scores["BART (small)"].p_value is None
    assert scores["Template"].spread is None
    assert column(report, 1, "RG P")["FLAP (small)"].p_value == 1


def test_table_1_has_the_unseen_games_and_rw_fg(report):
    assert [name for name, _ in report.score_tables[0].groups] == [
        "Test, 12 games",
        "Test games that aren't in train, 10 games",
        "RW-FG test, 12 games",
    ]
    scores = column(report, 1, "CS F1", group=2)
    assert (scores["BART (small)"].value, scores["FLAP (paper)"].value) == (100, 52.95)


def test_table_2_pools_the_cells(report):
    scores = {name: score.value for name, score in column(report, 2, "P", group=1).items()}
    assert [scores[name] for name in ("SVM", "Random forest", "XGBoost")] == [25, 50, 75]
    assert (scores["Record"], scores["XGBoost (paper)"]) == (100, 59.64)


def test_the_drop_is_from_gold_to_predicted(report):
    scores = column(report, 3, "CS F1")
    assert scores["FLAP, change in % (small)"].value == pytest.approx(-40)
    assert scores["BART-pipe, change in % (small)"].value == pytest.approx(-75)
    assert column(report, 3, "BLEU")["FLAP, change in % (small)"] is None


def test_the_ablation_adds_one_thing_at_a_time(report):
    ours = [score.value for name, score in column(report, 5, "CS P").items() if "small" in name]
    assert ours == pytest.approx([10, 20, 60])


def test_every_table_of_summaries_says_what_the_small_model_is(report):
    for number in (1, 3, 4, 5):
        assert "(small) is not the paper's model" in report.score_tables[number - 1].notes[0]
    assert flap_tables.about(load_job("flap-paper")).tag == ""


def test_figure_7_is_the_mean_over_seeds_in_order_of_length(report):
    assert [each.series for each in report.curves] == [{"FLAP (small)": [(20, 2), (100, 2)]}] * 7


def test_the_content_survives_its_file(report, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "write_tables", lambda *_: None)
    content.save_content(tmp_path, report)
    experiment = content.Experiment(None, {}, {}, {}, None)
    stored = content.with_content(experiment, content.Part("tables"))
    again = stored.report({"tables": SimpleNamespace(folder=tmp_path)})
    assert again.score_tables == report.score_tables


def test_the_case_study_lists_what_a_text_adds_misses_and_gets_wrong(league, tmp_path):
    game = league["test"][0]
    star = game.roster(game.home)[0]
    points, rebounds, minutes = (star.stats[f"PLAYER-{name}"] for name in ("PTS", "REB", "MIN"))
    game = replace(game, summary=f"{star.name} had {points} points and {rebounds} rebounds.")
    path = tmp_path / "texts.txt"
    path.write_text(f"{star.name} had {points} points and 99 assists in {minutes} minutes.\n")
    [example] = case_study([game], {"Ours": path})
    assert example.texts[1].lists == {
        "Adds to the reference: 1": [f"{star.name}: {minutes} MIN"],
        "Misses: 1": [f"{star.name}: {rebounds} REB"],
        "Gets wrong: 1": [f"{star.name}: 99 AST"],
    }


def test_the_papers_f1_follows_from_its_precision_and_recall():
    """A slip in copying would show. The tolerance allows for the paper's own slips."""
    tables = [published.ROTOWIRE, published.RW_FG]
    for by_split in (published.EXPOSURE, published.CROSS_VALIDATED, published.ABLATION):
        tables += by_split.values()
    rows = [row[2:5] for table in tables for name, row in table.items() if "change" not in name]
    rows += [row for table in published.SELECTORS.values() for row in table.values()]
    for precision, recall, f1 in rows:
        assert f1 == pytest.approx(2 * precision * recall / (precision + recall), abs=0.5)
