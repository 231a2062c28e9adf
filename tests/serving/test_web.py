"""The server's routes and its page, with the real models in this process, in place of replicas."""

import asyncio
import hashlib
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
import requests
import uvicorn

import flap
from flap.games.rotowire import game_to_json
from flap.runtime.placement import Machine
from flap.serving import server
from flap.serving.backends import Check, Failed, Predict, load_checkers, load_model
from flap.serving.guard import refusal
from flap.serving.web import CHECKER, Limits, make_app
from tests.runtime.commands import wait_for
from tests.serving.conftest import article, nets, table

pytestmark = pytest.mark.slow
TOKEN = "a-token-for-these-tests"
HTTP = requests.Session()
HTTP.trust_env = False


@pytest.fixture(scope="module")
def backends(runs, asked):
    wanted, served = server.opened(server.ServerSettings(runs=[str(runs / "ranker"), str(asked)]))
    pools = {name: load_model(each) for name, each in wanted.items()}
    return served, pools | {CHECKER: load_checkers((), ())}


@contextmanager
def serving(backends, token=None):
    served, pools = backends
    state = SimpleNamespace(open=threading.Event(), waiting=0, counts=dict.fromkeys(pools, 1))
    state.open.set()

    async def ask(pool, request):
        state.waiting += 1
        await asyncio.to_thread(state.open.wait)
        return pools[pool]([request])[0]

    async def replicas():
        return state.counts

    digest = token and hashlib.sha256(token.encode()).digest()
    app = make_app(served, Limits(rows=4, bytes=50_000, queue=2), digest, ask, replicas)
    web = uvicorn.Server(uvicorn.Config(app, log_config=None, loop="asyncio"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=web.run, args=([listener],))
        thread.start()
        state.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            yield state
        finally:
            state.open.set()
            web.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def local(backends):
    with serving(backends) as state:
        yield state


@pytest.fixture(scope="module")
def guarded(backends):
    with serving(backends, TOKEN) as state:
        yield state


def post(state, path, status=200, **options):
    response = HTTP.post(state.url + path, **options)
    assert response.status_code == status, response.text
    return response.json()


def test_each_run_answers_under_its_name(local):
    good, bad = post(local, "/ranker/predict", json={"rows": [article(1), {"id": 5}]})["results"]
    assert (good["id"], good["answer"], bad["id"]) == ("a1", nets(1), 5)
    assert bad["error"].startswith("row 2: no column 'text'")
    [own] = post(local, "/sales/predict", json={"rows": [table(3)]})["results"]
    assert own["summary"].startswith("Sales were 53 units.")
    assert "error" in post(local, "/absent/predict", 404, json={"rows": []})


def test_a_batch_of_requests_is_one_call_and_each_gets_its_own_rows(backends, monkeypatch):
    from flap.headlines.prompting import predicting

    sizes, real = [], predicting.ranker_answers
    monkeypatch.setattr(
        predicting, "ranker_answers", lambda *given: sizes.append(len(given[0])) or real(*given)
    )
    rows = [[article(1), None, article(2)], [], [article(3)]]
    found = backends[1]["ranker"]([Predict(each, False) for each in rows])
    assert [[row["id"] for row in each] for each in found] == [["a1", 2, "a2"], [], ["a3"]]
    assert (found[2][0]["answer"], sizes) == (nets(3), [3])


@pytest.mark.parametrize("kind", [RuntimeError, OSError, MemoryError])
def test_an_unforeseen_exception_fails_only_its_own_request(kind, backends, local, monkeypatch):
    from flap.headlines.prompting import predicting

    real = predicting.ranker_answers

    def fragile(ranked, system):
        if any(own[0].answer == nets(2) for own in ranked):
            raise kind("it broke")
        return real(ranked, system)

    monkeypatch.setattr(predicting, "ranker_answers", fragile)
    [first], guilty, [last] = backends[1]["ranker"](
        [Predict([article(n)], False) for n in (1, 2, 3)]
    )
    cause = f"{kind.__name__}: it broke"
    assert (first["answer"], guilty, last["answer"]) == (nets(1), Failed(cause), nets(3))
    assert post(local, "/ranker/predict", 500, json={"rows": [article(2)]})["error"].endswith(cause)


def test_a_body_takes_its_place_in_the_queue_before_it_is_read_and_not_for_ever(local, monkeypatch):
    def stalled():
        connection = HTTPConnection(local.url.removeprefix("http://"), timeout=30)
        connection.request("POST", "/check", headers={"Content-Length": "100"})
        return connection

    clients = {each.sock: each for each in (stalled() for _ in range(3))}
    [refused], _, _ = select.select(list(clients), [], [], 30)
    assert clients.pop(refused).getresponse().status == 503
    for each in clients.values():
        each.send(b'{"rows": []}'.ljust(100))
        assert each.getresponse().status == 200
    monkeypatch.setattr("flap.serving.web._SECONDS_FOR_A_BODY", 0.01)
    assert stalled().getresponse().status == 408


def test_check_tells_each_rows_kind(local, game, runs):
    rows = [game, table(1), {"x": 1}]
    of_game, of_table, other = post(local, "/check", json={"rows": rows})["results"]
    [claims, *_] = flap.check(runs.parent / "games/test.json")
    assert [(c["start"], c["verdict"]) for c in of_game["claims"]] == [
        (claim.start, claim.verdict) for claim in claims
    ]
    assert [claim["verdict"] for claim in of_table["claims"]] == ["supported"]
    assert "kind can't be told" in other["error"]
    [other] = post(local, "/check", json={"rows": [game], "task": "games"})["results"]
    assert other["error"].endswith(
        "called 'games'. Set `task` to one of summaries, headlines, tables."
    )
    [own] = post(local, "/check", json={"rows": [table(1)], "texts": ["It was 88."]})["results"]
    assert own["claims"][0]["verdict"] != "supported"


def test_check_judges_a_headline_by_its_article(local):
    story = {"news": "It sold 19 boats. 35 nets tore.", "title": "35 Nets Tear"}
    rows = [story, story | {"title": "53 Nets Tear"}, table(1) | {"text": "A note"}, article(1)]
    *judged, bare = post(local, "/check", json={"rows": rows})["results"]
    is_supported = [[c["verdict"] == "supported" for c in each["claims"]] for each in judged]
    assert is_supported == [[True], [False], [True]] and judged[2]["claims"][0]["cells"]
    assert "no text of its own" in bare["error"]
    [long] = post(local, "/check", json={"rows": [story], "texts": ["1 " * 501]})["results"]
    assert long["error"] == "row 1: its headline is over the limit of 1,000 characters"


def test_check_knows_the_servers_season(league, tmp_path):
    first, *later = league["train"]
    flap.write_games(season := tmp_path / "season.json", league["train"])
    name = first.home.name
    fixture = next(game for game in later if name in (game.home.name, game.visitor.name))
    [rival] = {fixture.home.name, fixture.visitor.name} - {name}
    asked = Check([game_to_json(first)], [f"The {name} will play the {rival} next."], None, False)

    def supported(*files):
        [[result]] = load_checkers((), files)([asked])
        return [c["attribute"] for c in result["claims"] if c["verdict"] == "supported"]

    assert (supported(), supported(str(season))) == ([], ["SEASON-NEXT_OPPONENT"])


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"{", 400, "must be JSON"),
        (b"\xff", 400, "UTF-8"),
        (b"[]", 400, '{"rows"'),
        (b'{"rows": [], "text": []}', 400, "text: Extra inputs"),
        (b'{"rows": [1], "texts": []}', 400, "0 texts for 1 rows"),
        (b'{"rows": ' + b"[" * 99 + b"]" * 99 + b"}", 400, "nested"),
        (b"[" * 40_000, 400, "nested"),
        (b'{"rows": [1, 2, 3, 4, 5]}', 413, "limit of 4"),
        (b" " * 50_001, 413, "50,000 bytes"),
        ([b" " * 30_000] * 2, 413, "50,000 bytes"),  # In chunks, with no length.
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_why(local, body, status, message):
    data = iter(body) if isinstance(body, list) else body
    assert message in post(local, "/check", status, data=data)["error"]


def test_a_full_queue_answers_503_and_spares_the_other_models(local):
    local.open.clear()
    local.waiting, body = 0, {"json": {"rows": [article(1)]}}
    with ThreadPoolExecutor() as pool:
        held = [pool.submit(post, local, "/ranker/predict", **body) for _ in range(2)]
        held.append(pool.submit(post, local, "/sales/predict", json={"rows": []}))
        try:
            wait_for(lambda: local.waiting == 3, seconds=30)
            refused = HTTP.post(f"{local.url}/ranker/predict", **body)
        finally:
            local.open.set()
        assert [len(each.result()["results"]) for each in held] == [1, 1, 0]
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert post(local, "/ranker/predict", **body)["results"]


def test_health_fails_while_a_model_has_no_replica(local, monkeypatch):
    healthy = {"status": "ok", "replicas": {"ranker": 1, "sales": 1}}
    assert HTTP.get(f"{local.url}/health").json() == healthy
    monkeypatch.setitem(local.counts, "sales", 0)
    assert HTTP.get(f"{local.url}/health").status_code == 503


def test_openapi_describes_every_route(guarded):
    described = HTTP.get(f"{guarded.url}/openapi.json", headers=bearer(TOKEN)).json()
    paths = described["paths"]
    assert set(paths) == {"/health", "/models", "/check", "/ranker/predict", "/sales/predict"}
    route = paths["/ranker/predict"]["post"]
    assert route["requestBody"]["content"]["application/json"]["schema"]["required"] == ["rows"]
    assert {"200", "413", "500", "503"} <= set(route["responses"]) and route["security"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_with_a_token_only_health_and_the_empty_page_are_open(guarded):
    for headers in {}, bearer(TOKEN[:-1]), {"Authorization": TOKEN}:
        for path in "/check", "/ranker/predict":
            post(guarded, path, 401, json={"rows": []}, headers=headers)
        for path in "/models", "/openapi.json":
            assert HTTP.get(guarded.url + path, headers=headers).status_code == 401
    assert HTTP.get(f"{guarded.url}/health").json() == {"status": "ok"}
    assert "ranker" not in HTTP.get(guarded.url).text
    assert post(guarded, "/check", json={"rows": []}, headers=bearer(TOKEN)) == {"results": []}


def test_without_a_token_no_other_site_or_machine_is_answered(local):
    for headers in {"Origin": "http://example.test"}, {"Host": "example.test"}, {"Host": "["}:
        post(local, "/check", 403, json={"rows": []}, headers=headers)
    post(local, "/check", json={"rows": []}, headers={"Origin": local.url})
    from_afar = SimpleNamespace(
        headers={"host": "localhost"}, client=SimpleNamespace(host="10.0.0.2")
    )
    assert refusal(from_afar, None)[0] == 403


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ranker --host 0.0.0.0", "export FLAP_SERVE_TOKEN="),
        ("ranker ranker/model", "two runs are called ranker"),
        ("ranker other:generation.fallback=true", "other: no such run"),
        ("ranker summaries decode.beams=1", "unknown key"),
        ("ranker summaries summaries:decode.beams=1 --port TAKEN", "already in use"),
        ("ranker --replicas 0", "replicas: should be greater"),
        ("ranker --port 70000", "can't listen"),
    ],
)
def test_a_mistake_shows_before_ray_starts(arguments, message, runs, local, cli, monkeypatch):
    monkeypatch.chdir(runs)
    monkeypatch.setattr(server, "connect", None)
    arguments = arguments.replace("TAKEN", local.url.rpartition(":")[2])
    assert message in cli("serve", *arguments.split(), status=2).err


@pytest.mark.parametrize(
    ("nodes", "settings", "share"),
    [
        ([Machine(2)], {}, (2, 2, 0)),
        ([Machine(1), Machine(1)], {"replicas": 3}, (1, 0.5, 0)),
        ([Machine(0), Machine(64)], {"replicas": 2}, (8, 8, 0)),
        ([Machine(64), Machine(6, 1)], {"replicas": 3, "gpus": 1}, (2, 0, 0.333)),
    ],
)
def test_replicas_share_what_there_is(nodes, settings, share):
    assert server.share_of(server.ServerSettings(runs=["a"], **settings), nodes) == share


def test_an_editor_pastes_a_table_and_an_article_and_sees_the_claims_marked(guarded, tmp_path):
    from selenium.webdriver.support.select import Select

    from tests.report import chromium

    if not (driver := chromium.start()):
        pytest.skip("chromium and chromedriver are not both on PATH")

    def one(name):
        return driver.find_element("id", name)

    def press(button, **fields):
        for name, text in fields.items():
            driver.execute_script("arguments[0].value = arguments[1]", one(name), text)
        one(button).click()
        wait_for(one(button).is_enabled, seconds=60)
        marks = one("text").find_elements("tag name", "mark")
        return [(mark.text, mark.get_attribute("class")) for mark in marks]

    with driver:
        chromium.emulate(driver, height=700)
        driver.get(guarded.url)
        wait_for(one("token").is_displayed, seconds=60)
        one("token").send_keys(f"{TOKEN}\t")
        wait_for(one("model").is_displayed, seconds=60)
        Select(one("model")).select_by_visible_text("sales")
        marks = press("write", title="Sales", pasted="Year\tN\n2019\t64\n2018\t12\n")
        assert marks == [("64", "supported"), ("777", "unverifiable")]
        assert one("text").text == "Sales were 64 units. They <b>all</b> \U0001f4c8 cost 777 euros."
        assert one("findings").text.startswith("777: No source in the table")
        below = "return arguments[0].getBoundingClientRect().bottom - innerHeight"
        assert driver.execute_script(below, one("findings")) <= 0
        driver.save_screenshot(tmp_path / "table.png")
        assert press("check", own="In 2018, sales were 13.")[-1] == ("13", "contradicted")
        press("write", pasted="one line")
        assert "needs a header" in one("problem").text and not one("result").is_displayed()

        Select(one("model")).select_by_visible_text("ranker")
        story = "It sold 19 boats.\n\n35 nets tore."
        assert press("write", title="____ Nets Tear", pasted=story) == [("35", "supported")]
        assert one("text").text == "35 Nets Tear"
        assert press("check", own="53 Nets Tear")[0][1] != "supported"
        driver.save_screenshot(tmp_path / "article.png")
        logged = [each["message"] for each in driver.get_log("browser") if each["level"] != "DEBUG"]
        assert [message for message in logged if "401" not in message] == []
