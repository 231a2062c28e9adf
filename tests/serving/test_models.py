"""`flap.load`, and the commands that use the same models."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import flap
from flap.errors import InputError, UnavailableError
from flap.serving.answering import answers, numbered
from tests.serving.conftest import article, json_lines, nets, table
from tests.without_ray import chat_server, without_ray

pytestmark = pytest.mark.slow
ROUNDING = Path(__file__).parents[2] / "examples/rounding"


def test_games_get_the_runs_own_texts_with_no_further_use_of_its_files(runs, game, tmp_path):
    moved = shutil.copytree(runs / "summaries/model", tmp_path / "moved")
    model, games = flap.load(moved), runs.parent / "games/test.json"
    model.predict([game])
    shutil.rmtree(moved)
    texts = (runs / "summaries/predictions/test.txt").read_text().splitlines()
    assert model.predict(games) == [{"id": n, "summary": t} for n, t in enumerate(texts, 1)]
    broken = {**game, "id": "b", "home_line": None}
    rows = [{**game, "id": 7}, broken, flap.read_games(games)[0], {"pasted": json.dumps(game)}, 5]
    found = model.predict(rows)
    assert [row["id"] for row in found] == [7, "b", 3, 4, 5]
    assert [row.get("summary") for row in found] == [texts[0], None, texts[0], texts[0], None]
    assert found[1]["error"].startswith("row 2: home_line")


def test_a_result_has_the_fields_of_the_command(ranker, runs, cli, tmp_path):
    rows = [article(number) for number in range(3)]
    (tmp_path / "a.jsonl").write_text(json_lines(rows))
    printed = cli("fill", runs / "ranker", tmp_path / "a.jsonl", "--json").out.splitlines()
    expected = [{"id": r["id"]} | json.loads(line) for r, line in zip(rows, printed, strict=True)]
    for given in rows, pd.DataFrame(rows), iter(rows), tmp_path / "a.jsonl":
        assert json.loads(json.dumps(ranker.predict(given))) == expected
    assert [row["answer"] for row in expected] == list(map(nets, range(3)))
    assert ranker.predict([]) == []
    with pytest.raises(InputError, match="must be a list of rows"):
        ranker.predict(rows[0])


def test_a_missing_file_is_named_and_an_empty_id_is_none(ranker, tmp_path):
    for path, message in (tmp_path / "absent", "absent: no such file"), (tmp_path, "is a folder"):
        with pytest.raises(InputError, match=message):
            ranker.predict(path)
    found = ranker.predict([article(1) | {"id": each} for each in (pd.NA, pd.NaT, 0)])
    assert [(row["id"], row["answer"]) for row in found] == [(n, nets(1)) for n in (1, 2, 0)]


def test_load_takes_the_keys_that_apply_and_the_released_command_takes_any(runs):
    model = flap.load(runs / "ranker", ["data.columns={text: words}"])
    row = {"words": article(1)["text"], "masked_headline": "____ Nets Tear"}
    assert model.predict([row])[0]["answer"] == nets(1)
    assert flap.fill(runs / "ranker", [article(1)], ["seed=3"], quiet=True)[0].answer == nets(1)


def test_loading_imports_no_ray_and_the_ranker_no_torch(runs):
    script = (
        f"import sys, flap; flap.load({str(runs / 'ranker')!r}).predict([{article(1)}]);"
        " print({'ray', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_tables_keep_their_spelling_and_can_be_verified(asked, endpoint, tmp_path):
    line = json.dumps(table(0)).replace("50", "51.50")
    (tmp_path / "t.jsonl").write_text(f'{line}\n{{"id": "x", "rows": [[1]]}}\n')
    good, bad = flap.load(asked).predict(tmp_path / "t.jsonl", check=True)
    assert "(51.50)" in endpoint.requests[-1][-1]["content"]
    assert (good["id"], good["summary"][:21]) == (0, "Sales were 51.5 units")
    marks = [(each["text"], each["verdict"]) for each in good["marked"] if each["verdict"]]
    assert marks == [("51.5", "supported"), ("777", "unverifiable")]
    assert bad["error"].startswith(f"{tmp_path}/t.jsonl, line 2: header: missing")
    pd.DataFrame([table(1) | {"rows": [["2019", "51"], ["2018", "12"]]}]).to_parquet(tmp_path / "p")
    verified = flap.load(asked, verified=True).predict(pd.read_parquet(tmp_path / "p"))
    assert verified == [{"id": 1, "summary": "Sales were 51 units."}]


def test_a_key_goes_only_to_an_address_that_the_user_gave(asked, endpoint, monkeypatch, cli):
    before_the_key, rows = flap.load(asked), asked / "predictions/test.examples.jsonl"
    monkeypatch.setenv("MY_KEY", "a-secret-of-mine")
    endpoint.keys.clear()
    for other in [], ["endpoint.model=another"], ["endpoint={retries: 0}"]:
        refusal = cli("summarize", asked, rows, *other, status=2).err
        assert f"send your MY_KEY to '{endpoint.url}'" in refusal
        assert f"add endpoint.url={endpoint.url}" in refusal and "a-secret" not in refusal
    with pytest.raises(UnavailableError, match="would send your MY_KEY"):
        before_the_key.predict([table(20)])
    assert endpoint.keys == []
    flap.load(asked, {"endpoint": {"url": endpoint.url}}).predict([table(21)])
    flap.load(asked, ["endpoint.api_key_variable=NO_SUCH_KEY"]).predict([table(22)])
    assert endpoint.keys == ["Bearer a-secret-of-mine", "Bearer none"]


@pytest.fixture(scope="module")
def asked_for_headlines(tmp_path_factory):
    home = tmp_path_factory.mktemp("headlines")
    for start, split in enumerate(("train", "valid", "test")):
        numbers = range(10 * start, 10 * start + 4)
        rows = [{"text": article(n)["text"], "headline": f"{nets(n)} Nets Tear"} for n in numbers]
        (home / f"{split}.jsonl").write_text(json_lines(rows))
    with chat_server(lambda _: "19 Boats Sold") as server:
        job = {"task": "headlines", "subtask": "headline", "systems": ["endpoint"]}
        job["endpoint"] = {"url": server.url, "model": "any", "api_key_variable": "MY_KEY"}
        (home / "news.yaml").write_text(json.dumps(job))
        with without_ray():
            run = flap.run(home / "news.yaml", data=home, storage=home / "runs", quiet=True)
        yield run.folder, server


@pytest.mark.parametrize("variable", ["MY_KEY", "OPENAI_CUSTOM_HEADERS"])
def test_no_command_sends_a_key_to_a_stored_address(
    variable, asked_for_headlines, cli, tmp_path, monkeypatch
):
    run, endpoint = asked_for_headlines
    monkeypatch.setenv(variable, "Authorization: a-secret-of-mine")
    monkeypatch.setattr("flap.serving.predicting.connect_for_data", None)
    monkeypatch.setattr("flap.serving.server.connect", None)
    (rows := tmp_path / "a.jsonl").write_text(json_lines([article(50)]))
    endpoint.keys.clear()
    for command, *rest in ["headline", rows], ["predict", rows, tmp_path / "out"], ["serve"]:
        assert f"send your {variable} to '{endpoint.url}'" in cli(command, run, *rest, status=2).err
    assert endpoint.keys == []
    assert cli("headline", run, rows, f"endpoint.url={endpoint.url}").out == "19 Boats Sold\n"
    assert ["a-secret-of-mine" in key for key in endpoint.keys] == [True]


def test_an_endpoint_that_is_down_is_no_rows_fault(asked):
    model = flap.load(asked, ["endpoint.url=http://127.0.0.1:9/v1", "endpoint.retries=0"])
    with pytest.raises(UnavailableError, match="could not be reached"):
        model.predict([table(1)])


def test_a_command_prints_before_its_last_row_is_begun(asked, endpoint, cli, tmp_path, monkeypatch):
    (tmp_path / "t.jsonl").write_text(json_lines(map(table, range(30, 42))))
    asked_so_far, before = [], len(endpoint.requests)

    def printing(*_, flush=False):
        asked_so_far.append((len(endpoint.requests) - before, flush))

    monkeypatch.setattr("flap.cli.summaries.print", printing, raising=False)
    cli("summarize", asked, tmp_path / "t.jsonl", "resources.decode_batch=1")
    assert asked_so_far == [(4, True)] * 4 + [(8, True)] * 4 + [(12, True)] * 4


def test_a_plugins_task_loads_only_from_a_file_that_the_user_names(tmp_path):
    options = {"data": ROUNDING / "data", "storage": tmp_path, "quiet": True}
    run = flap.run(ROUNDING / "rounding.yaml", **options).folder
    with pytest.raises(InputError, match="--plugin FILE"):
        flap.load(run)
    model = flap.load(run, plugins=ROUNDING / "rounding.py")
    assert model.predict([{"amount": 2_361_000}, {"id": "b"}]) == [
        {"id": 1, "text": "2.4 million"},
        {"id": "b", "error": "row 2: KeyError: 'amount'"},
    ]


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        ("selector", {}, "has no generator"),
        ("../games", {}, "has no model"),
        ("ranker", {"verified": True}, "verified: doesn't apply"),
        ("ranker", {"overrides": ["decode.beams=2"]}, "unknown key"),
        ("ranker", {"overrides": ["resources.gpus=4"]}, "resources.gpus: doesn't apply"),
        ("ranker", {"overrides": {"seed": 3}}, "seed: doesn't apply"),
        ("ranker", {"overrides": ["generation={proofread: true}"]}, "proofread: doesn't apply"),
    ],
)
def test_what_cannot_be_loaded_is_named(runs, run, options, message):
    with pytest.raises(InputError, match=message):
        flap.load(runs / run, **options)


def test_a_row_that_fails_its_batch_costs_no_other_but_a_machines_fault_ends_all():
    def inverses(numbers):
        if "full" in numbers:
            raise MemoryError
        return [{"inverse": 1 / number} for number in numbers]

    found = answers(numbered([1, 2, 0, 4, 5]), lambda row: row, inverses, 8)
    assert [row.get("inverse") for row in found] == [1, 0.5, None, 0.25, 0.2]
    assert found[2]["error"] == "row 3: ZeroDivisionError: division by zero"
    with pytest.raises(MemoryError):
        answers(numbered([1, "full"]), lambda row: row, inverses, 8)
