"""The manual's commands and code, taken from its pages and run."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import flap
from flap.store.datasets import DATA_SETS
from tests.headlines.conftest import harbour_news, tiny_mistral, tiny_tokenizer  # noqa: F401
from tests.headlines.stages.conftest import news  # noqa: F401
from tests.summaries.stages.test_plan_job import save_tiny_bart

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", ROOT / "cluster/README.md", *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def follow(page, folder, **variables):
    """Run a page's shell blocks. `make` only plans, since it would install and run these tests."""
    shrunk = shlex.join([sys.executable, str(Path(__file__).with_name("shrunk.py"))])
    script = [
        f'flap() {{ {shrunk} "$@"; }}',
        f'make() {{ command make -n -C {shlex.quote(str(ROOT))} "$@"; }}',
        *blocks(page, "sh"),
    ]
    shell = subprocess.run(
        ["bash", "-euc", "\n".join(script)],
        cwd=folder,
        env=os.environ | {"TINY_MODEL": ""} | variables,
        capture_output=True,
        text=True,
    )
    assert shell.returncode == 0, shell.stderr
    return shell.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "small", ["yes", pytest.param("", marks=pytest.mark.long, id="as written")]
)
def test_the_tutorial(small, tmp_path):
    output = follow("docs/tutorial.md", tmp_path, SMALL_TUTORIAL=small)
    [findings] = blocks("docs/tutorial.md", "text")
    assert findings in output
    assert "on Tuesday. Omar Vellowe led the way with 31" in (tmp_path / "fixed.txt").read_text()
    assert "Omar Vellowe" in (tmp_path / "check.html").read_text()
    stages = json.loads((tmp_path / "runs/shorter/manifest.json").read_text())["stages"]
    again = {name.partition("-")[0] for name, stage in stages.items() if not stage["cached"]}
    assert "decode" in again and again <= {"decode", "score"}


@pytest.mark.slow
def test_the_tutorial_on_tables(tmp_path, cli):
    output = follow("docs/tutorial-tables.md", tmp_path, SMALL_TUTORIAL="yes")
    [findings] = blocks("docs/tutorial-tables.md", "text")
    assert findings in output
    assert "was $207.1 million" in (tmp_path / "fixed.txt").read_text()
    run, latest = tmp_path / "runs/tables-cpu", tmp_path / "latest.csv"
    assert "number_precision" in json.loads((run / "metrics.json").read_text())["test"]

    cli("export", run, tmp_path / "exported")
    assert cli("summarize", tmp_path / "exported", latest).out == cli("summarize", run, latest).out
    [tables] = run.glob("predictions/test.tables.*")
    references = [table.summary for table in flap.read_tables(tables)]
    (tmp_path / "people.txt").write_text("\n".join(references) + "\n")
    compared = cli("report", run, tmp_path / "people.txt", "--out", tmp_path / "compared").out
    assert re.search(r"people.* 100\.0", compared)


@pytest.mark.slow
@pytest.mark.long
def test_the_readme(tmp_path, league, news, tiny_mistral):  # noqa: F811
    games, articles = tmp_path / "public/rotowire", tmp_path / "public/numeval"
    for folder in games, articles, tmp_path / ".venv/bin":
        folder.mkdir(parents=True)
    assert {games.name, articles.name} <= set(DATA_SETS)
    for split, own in league.items():
        flap.write_games(games / f"{split}.json", own)
    (articles / "train.csv").write_text(news.read_text().replace("Report", "Text", 1))
    (tmp_path / ".venv/bin/activate").touch()
    save_tiny_bart(league["train"], tmp_path / "bart")

    output = follow("README.md", tmp_path, STAND_INS=games.parent, TINY_MODEL=tiny_mistral.name)
    assert len((tmp_path / "summaries.txt").read_text().splitlines()) == len(league["test"])
    for run in "rotowire-plan", "numhg-ranker", "numhg-headline-cpu":
        assert (tmp_path / "runs" / run / "report.html").is_file()
        assert run in output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)(#([^)]*))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme]
