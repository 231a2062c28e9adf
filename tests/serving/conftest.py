"""The first release's stored runs, and a run on tables whose writer is an endpoint on loopback."""

import json
import re
import tarfile

import pytest

import flap
from flap.games.rotowire import game_to_json
from tests.released.test_storage import ARCHIVE
from tests.without_ray import chat_server, without_ray


def article(number):
    """The ranker's answer is `nets(number)`."""
    text = f"It sold 19 boats. {nets(number)} nets tore. Oars cost $17,000."
    return {"id": f"a{number}", "text": text, "masked_headline": "____ Nets Tear"}


def nets(number):
    return str(21 + number % 60)


def table(number):
    rows = [["2019", 50 + number], ["2018", 12]]
    text = f"Sales were {50 + number} units."
    return {"id": number, "title": "Sales", "header": ["Year", "N"], "rows": rows, "summary": text}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def written(folder):
    parts = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for part in parts for line in part.read_bytes().splitlines()]


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder / "runs"


@pytest.fixture(scope="session")
def ranker(runs):
    return flap.load(runs / "ranker")


@pytest.fixture(scope="session")
def game(runs):
    return game_to_json(flap.read_games(runs.parent / "games/test.json")[0])


@pytest.fixture(scope="session")
def endpoint():
    """It states the cell of 2019, and a number of its own."""

    def answer(messages):
        cell = re.search(r"2019\D*([\d.]*\d)", messages[-1]["content"])[1]
        return f"Sales were {cell} units. They <b>all</b> \U0001f4c8 cost 777 euros."

    with chat_server(answer) as server:
        yield server


@pytest.fixture(scope="session")
def asked(endpoint, tmp_path_factory):
    home = tmp_path_factory.mktemp("asked")
    for split, size in ("train", 16), ("valid", 2), ("test", 2):
        (home / f"{split}.jsonl").write_text(json_lines(map(table, range(size))))
    job = {"task": "tables", "system": "endpoint", "selector": {"rounds": 5}}
    job["endpoint"] = {"url": endpoint.url, "model": "any", "api_key_variable": "MY_KEY"}
    (home / "sales.yaml").write_text(json.dumps(job))
    with without_ray():
        return flap.run(home / "sales.yaml", data=home, storage=home / "runs", quiet=True).folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
