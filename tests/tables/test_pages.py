import json
from types import SimpleNamespace

import pytest

from flap.config.settings import Job
from flap.pipelines.counts import read_counts
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import recipe
from flap.report.page import render_report
from flap.store.files import read_json, write_json
from flap.tables.job import TableData
from flap.tables.metrics import SCORE_NAMES, TEXT_COUNTS
from flap.tables.pages import report
from flap.tables.pages.check_page import write_check_page
from flap.tables.reading import write_tables
from flap.tables.scores import aggregate
from flap.tables.simulator import simulate_tables
from flap.tables.stages.data import add_tables
from flap.tables.stages.scoring import add_scoring
from flap.tables.table import Table

TABLES = simulate_tables(3)
HOSTILE = "</script><script>document.title='run'</script><img src=x> \U0001f3c0 &"


class DataJob(Job):
    task: str = "data"
    data: TableData


@recipe()
def written(stage):
    texts = [table.summary for table in TABLES]
    (stage.out / "verified.txt").write_text("\n".join(texts))
    (stage.out / "raw.txt").write_text("\n".join(["It has 987654 shops.", *texts[1:]]))


@recipe()
def selected(stage):
    line = json.dumps({"cells": [{"row": 2, "column": 1, "score": 80}]})
    (stage.out / "cells.jsonl").write_text(f"{line}\n" * len(TABLES))
    scores = {f"selector_{name}": 50 for name in ("precision", "recall", "f1")}
    write_json(stage.out / "scores.json", scores)


@pytest.fixture
def run(tmp_path, run_stages):
    for split in "train", "valid", "test":
        write_tables(tmp_path / f"{split}.jsonl", TABLES)
    job, experiment = DataJob(data=TableData(path=str(tmp_path))), Experiment()
    add_tables(job, experiment)
    experiment.graph.add("select-test", selected)
    texts = experiment.graph.add("written", written)
    add_scoring(experiment, "test", texts / "raw.txt", texts / "verified.txt")
    return job, experiment, run_stages(experiment.graph)


def test_a_run_keeps_raw_and_verified_scores_apart(run):
    _, experiment, results = run
    scores = read_json(experiment.metrics["test"][0].locate(results))
    assert scores.keys() == {*SCORE_NAMES, "signature"}
    assert scores["bleu"] < scores["verified_bleu"] == pytest.approx(100)
    assert scores["number_precision"] < scores["verified_number_precision"]
    counts = read_counts(experiment.outputs[f"predictions/test.{TEXT_COUNTS}"].locate(results))
    assert aggregate(counts.rows.sum(axis=0)).items() <= scores.items()


def test_the_report(run, monkeypatch):
    job, _, results = run
    curves = {"loss": [(1, 2.0)], "rate": [(1, 0.1)], "valid/bleu": [(1, 9.0)]}
    content = report.tables_report(job, results | {"finetune": SimpleNamespace(curves=curves)})
    texts, selector = content.score_tables
    assert [row.name for row in texts.rows] == ["model", "model, verified", "template"]
    assert selector.rows[0].values[0].value == 50
    assert [curve.title for curve in content.curves] == ["Fine-tuning: loss", "Fine-tuning: BLEU"]
    first, second, _ = content.browser.examples
    assert [text.name for text in first.texts] == ["Model", "Model, verified", "Reference"]
    assert len(second.texts) == 2 and second.tables[0].rows[2][1].shade == 0.8
    assert "Number P" in render_report(content)

    monkeypatch.setattr(report, "MOST_CELLS_SHOWN", 30)
    content = report.tables_report(job, {name: results[name] for name in ("tables", "select-test")})
    assert content.notes == ["The page has the first 1 of 3 test tables. All are scored."]


@pytest.mark.slow
def test_a_number_lights_its_cell_in_a_wide_long_and_hostile_table(tmp_path):
    pytest.importorskip("selenium")
    from selenium.webdriver.support.wait import WebDriverWait

    from tests.report import chromium

    header = (HOSTILE, *(f"Measure {n}" for n in range(58)), "Rainfall")
    rows = [(HOSTILE, *(str(1000 + row) for _ in range(59))) for row in range(200)]
    rows.append(("Norbury", *["1"] * 58, "77.25"))
    table = Table("a", HOSTILE, header, tuple(rows))
    write_check_page(tmp_path / "a.html", [table], [f"{HOSTILE}. Norbury's rainfall was 77.25."])
    if (driver := chromium.start()) is None:
        pytest.skip("chromium and chromedriver are not both on PATH")
    with driver:
        chromium.emulate(driver)
        driver.get((tmp_path / "a.html").as_uri())
        driver.find_element("css selector", ".text mark.supported").click()
        in_view = """const box = document.querySelector("td.lit").getBoundingClientRect();
            return document.elementFromPoint(box.x + 5, box.y + 5)?.textContent"""
        WebDriverWait(driver, 10).until(lambda _: driver.execute_script(in_view) == "77.25")
        assert "Norbury, Rainfall: 77.25" in driver.find_element("id", "tip").text
        assert driver.find_element("css selector", "#example h3").text == HOSTILE
        assert driver.title != "run" and not driver.get_log("browser")
        assert driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
