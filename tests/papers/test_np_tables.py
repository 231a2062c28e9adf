"""What the second paper's tables say, from predictions whose scores are known."""

from types import SimpleNamespace

import pytest

from flap.headlines.article import Article
from flap.headlines.paper import systems as np_paper
from flap.headlines.paper import tables as np_tables
from flap.headlines.reading import write_articles
from flap.headlines.settings import HeadlineScoreSettings
from flap.report import statistics
from flap.store.cache import find_slot
from flap.store.files import read_json

COPY = Article("It sold 5 boats.", "5 Boats Sold", "____ Boats Sold", "5", "Copy(5)")
SUM = Article("2 nets and 4 tore.", "6 Nets Tear", "____ Nets Tear", "6", "Add(2,4)")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("np")


@pytest.fixture(scope="module")
def report(root):
    write_articles(root / "articles.json", [COPY] * 9 + [SUM] * 3)

    def counted(name, subtask, for_copies, for_sums):
        out = root / name
        out.mkdir()
        (out / "predictions.txt").write_text(f"{for_copies}\n" * 9 + f"{for_sums}\n" * 3)
        files = root / "articles.json", out / "predictions.txt"
        stage = SimpleNamespace(out=out, placement=SimpleNamespace(workers=0))
        np_paper.count.function(stage, subtask, *files, HeadlineScoreSettings(), [])
        return out

    def trained(name, losses):
        slot = find_slot(root, name, 1, {})
        return slot.commit(slot.new_attempt(), 0, [], {"loss": losses} if losses else {}).folder

    counts = {
        "headline": {"test": {"SFT": [counted("written", "headline", "5 Boats Sold", "Gulls")]}},
        "fill": {
            "test": {
                "SFT": [counted("sft", "fill", "", "6")],
                "DPO": [counted("dpo-1", "fill", "5", "6"), counted("dpo-2", "fill", "5", "")],
            }
        },
    }
    models = {
        "headline": {"sft": trained("a", [(1, 3), (4, 1)]), "bart": trained("b", [(2, 5)])},
        "fill": {"dpo": trained("skipped", [])},
    }
    models["headline"]["dpo"] = trained("c", [(1, 0.7)])
    saved = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statistics, "RESAMPLES", 60)
        patch.setattr(np_tables, "save_content", lambda _, report: saved.append(report))
        np_tables.tables.function(SimpleNamespace(out=root), [], counts, models)
    return saved[0]


def rows(report, file):
    [table] = (table for table in report.score_tables if table.file == file)
    return {row.label: dict(zip(table.columns, row.values, strict=True)) for row in table.rows}


def test_the_headline_table_has_the_papers_columns(report, root):
    found = rows(report, "headlines")
    ours, theirs = found["SFT"], found["NP_PROBLEM (paper)"]
    assert [ours[name].value for name in ("Accuracy", "Reasoning", "ROUGE-1")] == [75, 0, 75]
    assert ours["MoverScore"] is None
    assert (theirs["Accuracy"].value, theirs["BERTScore F1"].value) == (73.487, 37.816)
    assert read_json(root / "written/scores.json")["rougeL"] == 75


def test_fill_in_is_the_mean_over_seeds_and_is_tested_against_sft(report):
    by_kind, overall = rows(report, "fill-by-kind"), rows(report, "fill")
    assert [score.value for score in by_kind["DPO"].values()] == [100, 50]
    assert [score.value for score in by_kind["NP_PROBLEM (paper)"].values()] == [92.2, 78.4]
    assert (overall["SFT"]["Accuracy"].value, overall["DPO"]["Accuracy"].value) == (25, 87.5)
    assert overall["DPO"]["Accuracy"].p_value < 0.05


def test_losses_share_an_axis_and_a_skipped_dpo_has_no_plot(report):
    assert {curve.title: curve.series for curve in report.curves} == {
        "Headlines: fine-tuning loss": {"SFT": [(25, 3), (100, 1)], "BART": [(100, 5)]},
        "Headlines: DPO loss": {"DPO": [(100, 0.7)]},
    }
