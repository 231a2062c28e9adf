"""Plug-ins, as docs/extending.md and examples/ show them."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import flap
from flap import submitting
from flap.pipelines.jobs import load_job
from flap.runtime.cluster import connect
from flap.sweeps.objectives import sign_of

ROOT = Path(__file__).parents[2]
ROUNDING, DATA = "examples/rounding/rounding.yaml", "examples/rounding/data"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    page = (ROOT / "docs/extending.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S)
    for name, code in zip(["length", "shouting", "opening", "wire"], blocks, strict=True):
        Path(f"{name}.py").write_text(code)


def ran(run):
    return {name for name, stage in run.manifest["stages"].items() if not stage["cached"]}


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def rounding(*overrides, name="a"):
    return flap.run(ROUNDING, overrides, data=DATA, name=name, quiet=True)


def test_a_task_from_outside_runs_and_compares_without_its_code():
    good, bad = rounding(), rounding("most_digits=1", name="b")
    assert (good.folder / "model/rounding/digits.txt").read_text() == "2"
    rows = json.loads(Path(DATA, "test.json").read_text())
    lines = (good.folder / "predictions/test.txt").read_text().splitlines()
    right = sum(row["text"] == line for row, line in zip(rows, lines, strict=True))
    assert good.metrics["test"] == {"exact": 10 * right} and right > 5
    assert "Exact" in good.report.read_text()

    shutil.rmtree("examples")
    [table] = flap.compare([good.folder, bad.folder]).score_tables
    [first], [second] = (row.values for row in table.rows[:2])
    assert (first.value, second.value) == (10 * right, bad.metrics["test"]["exact"])
    assert first.interval[0] < first.value and second.p_value < 0.05


def test_editing_a_plugin_reruns_its_stages_alone():
    plugins = "plugins=[examples/rounding/rounding.py, length.py, shouting.py]"
    before = rounding(plugins).metrics["test"]["length"]
    edit("length.py", "len(text.split())", "2 * len(text.split())")
    run = rounding(plugins)
    assert ran(run) == {"length-valid", "length-test"}
    assert run.metrics["test"]["length"] == 2 * before
    edit("shouting.py", "upper", "title")
    assert ran(rounding(plugins)) == {"shout"}
    assert "Million" in (run.folder / "predictions/test.loud.txt").read_text()


def test_two_versions_of_a_task_are_paired_and_not_averaged_as_seeds():
    before = rounding()
    edit("examples/rounding/rounding.py", "range(1,", "range(3,")
    [table] = flap.compare([before.folder, rounding("seed=2", name="b").folder]).score_tables
    assert [row.name for row in table.rows] == ["a", "b"] * 2
    assert table.rows[1].values[0].p_value and "file differs" in " ".join(table.notes)


FACTORY = """
from flap.plugins import Extension, recipe

def scorer(name):
    @recipe()
    def score(stage, texts):
        (stage.out / "s.json").write_text('{"%s": %d}' % (name, len(texts)))
    return score

def add(job, e):
    for name in "one", "two":
        stage = e.graph.add(name, scorer(name), texts=tuple(e.predictions.values()))
        e.metrics["test"].append(stage / "s.json")

SCORES = Extension("scores", add)
"""


def test_stages_from_one_factory_keep_their_own_scores():
    Path("two.py").write_text(FACTORY)
    scores = rounding("plugins=[examples/rounding/rounding.py, two.py]").metrics["test"]
    assert (scores["one"], scores["two"]) == (2, 2)


def test_a_reader_and_a_family_serve_one_of_our_tasks():
    stories = [f"Port Sells {n} Boats\nPort Sells {n} Boats on day {n + 500}." for n in range(60)]
    Path("news.wire").write_text("\n\n".join(stories))
    settings = ["plugins=[opening.py, wire.py, length.py]", "systems=[opening]"]

    def scores(words):
        overrides = [*settings, f"opening.words={words}"]
        return flap.run("numhg-headline", overrides, data="news.wire", quiet=True).metrics["test"]

    assert (scores(4)["accuracy"], scores(4)["length"]) == (100, 4)
    assert (scores(2)["accuracy"], scores(2)["length"]) == (0, 2)
    with pytest.raises(flap.InputError, match="plug-in"):
        flap.headline("runs/numhg-headline", [{"text": "Two boats."}])
    assert sign_of("length", load_job("numhg-headline", settings)) == -1


def test_a_reader_of_a_folder_is_planned_before_the_games():
    edit("wire.py", "headlines", "summaries")
    Path("data").mkdir()
    Path("data/train.wire").touch()
    with pytest.raises(flap.InputError, match=r"no valid\.wire or test\.wire"):
        flap.plan("quickstart", "plugins=[wire.py]", data="data")
    Path("data/valid.wire").touch(), Path("data/test.wire").touch()
    plan = flap.plan("quickstart", "plugins=[wire.py]", data="data")
    assert list(plan.cached)[:4] == ["read-train", "read-valid", "read-test", "games"]
    assert "plug-in" in plan.estimates()[0].unknown[0]


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("x = 1", "has no Metric"),
        ("\nimport absent_library", "bad.py, line 3: ModuleNotFoundError"),
        ("def f(:", "SyntaxError"),
        ("M = Metric('exact')", "already a Metric called exact"),
        ("M = Metric('../up')", "can't be a name"),
        ("M = Metric('seed', settings=Settings)", "already has a key seed"),
        ("F = Family('f', print, print)", "has no model families"),
        ("T = Task('summaries', Job, print)", "already a Task"),
        ("M = Metric('m', lambda row, text: text)", "must give numbers"),
        ("M = Metric('m', lambda row, text: (1, 2))", "needs `aggregate`"),
        ("import length", "imports length from its folder"),
        ("M = Metric('m', task='roundng')", "no task 'roundng'"),
        ("M = Metric('m', settings=Settings())", "subclass of Settings"),
        ("E = Extension('e', lambda job, e: e.graph.add('s', print))", "needs @recipe"),
        ("E = Extension('e', lambda job, e: e.outputs.update({'../a': 0}))", "must be in model/"),
    ],
)
def test_a_faulty_plugin_is_named(code, problem):
    Path("bad.py").write_text(f"from flap.plugins import *\n{code}\n")
    with pytest.raises(flap.InputError, match=problem):
        rounding("plugins=[examples/rounding/rounding.py, bad.py]")


@pytest.mark.parametrize("plugins", ["[absent.py]", "[absent]", "{a: 1}"])
def test_a_plugin_that_is_not_there(plugins):
    with pytest.raises(flap.InputError, match=r"^plugins: "):
        load_job("quickstart", [f"plugins={plugins}"])


def test_a_file_and_an_installed_package_go_with_a_submitted_job(tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "my_tasks-1.dist-info").mkdir(parents=True)
    (site / "my_tasks-1.dist-info/METADATA").write_text("Name: my_tasks\nVersion: 1\n")
    entry = "[flap.plugins]\nrounding = my_tasks.rounding\n"
    (site / "my_tasks-1.dist-info/entry_points.txt").write_text(entry)
    shutil.copytree("examples/rounding", site / "my_tasks")
    monkeypatch.syspath_prepend(site)
    Path("mine.yaml").write_text("task: rounding\nplugins: [length.py]\n")
    parcel = submitting._code()
    arguments = submitting._arguments(parcel, "run", "mine.yaml", [], DATA)
    with zipfile.ZipFile(submitting._pack(parcel, tmp_path / "job.zip")) as archive:
        archive.extractall("cluster")
    Path("length.py").unlink()
    command = [sys.executable, "-m", "flap", "run", *arguments, "--json"]
    output = subprocess.check_output(command, cwd="cluster")
    assert json.loads(output)["metrics"]["test"].keys() == {"exact", "length"}


@pytest.fixture
def one_ray(here, tmp_path):
    with connect(None, tmp_path / "ray.log"):
        yield


@pytest.mark.slow
def test_the_example_metric_is_run_swept_and_compared(one_ray):
    run = flap.run("examples/variety.yaml", quiet=True)
    assert "three-word phrases" in run.report.read_text()
    sweep = flap.sweep("examples/variety-space.yaml", quiet=True)
    long, short = (trial.scores["variety"] for trial in sweep.trials)
    assert long == run.metrics["valid"]["variety"] != short
    assert sweep.best.scores["variety"] == max(long, short)
    tables = flap.compare([run.folder, sweep.run.folder]).score_tables
    [row, *_] = next(table.rows for table in tables if table.columns == ["Variety"])
    assert row.values[0].value == run.metrics["test"]["variety"]

    edit("examples/variety.py", "100 *", "1 *")
    assert ran(flap.run("examples/variety.yaml", quiet=True)) == {"variety-valid", "variety-test"}

    Path("terse.py").write_text(TERSE)
    terse = flap.run("examples/variety.yaml", ["plugins=[terse.py]", "target=terse"], quiet=True)
    assert terse.metrics["test"]["rg_precision"] == 100
    assert (terse.folder / "model/terse/verb.txt").is_file()


TERSE = """
import flap
from flap.plugins import Family, recipe

@recipe()
def learn(stage):
    (stage.out / "verb.txt").write_text("scored")

@recipe()
def write(stage, model, games):
    verb = (model / "verb.txt").read_text()
    best = [game.roster(game.home)[0] for game in flap.read_games(games)]
    lines = [f"{each.name} {verb} {each.stats['PLAYER-PTS']} points.\\n" for each in best]
    (stage.out / "a.txt").write_text("".join(lines))

def predict(job, e, model, split):
    return e.graph.add(f"write-{split}", write, model=model, games=e.examples[split]) / "a.txt"

TERSE = Family("terse", lambda job, e: e.graph.add("learn", learn), predict)
"""
