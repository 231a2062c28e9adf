"""The browser of examples, in headless Chromium."""

from dataclasses import replace
from datetime import date

import pytest

from flap.facts.claims import Claim
from flap.headlines.article import Article
from flap.headlines.pages.examples import VERDICTS, filled_example
from flap.report.content import Browser, Report
from flap.report.page import write_report
from flap.summaries.pages.check_page import write_check_page
from flap.summaries.pages.examples import game_example, marked_text

pytest.importorskip("selenium")
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.report import chromium

pytestmark = pytest.mark.slow

HOSTILE = "</script><script>document.title='run'</script><!-- <img src=x> \U0001f3c0 & "
LOOK = """return [getComputedStyle(arguments[0]).borderBottomStyle,
    getComputedStyle(arguments[0], '::after').content]"""


@pytest.fixture(scope="module")
def driver():
    started = chromium.start()
    if started is None:
        pytest.skip("chromium and chromedriver are not both on PATH")
    yield started
    started.quit()


class Page:
    def __init__(self, driver, path, **screen):
        self.driver, self.run = driver, driver.execute_script
        chromium.emulate(driver, **screen)
        driver.get(path.as_uri())

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {found}.map(each => each.textContent)", selector)

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def point(self, selector):
        ActionChains(self.driver, duration=0).move_to_element(self.one(selector)).perform()

    def tap(self, selector, block="start"):
        """After scrolling it to that edge of the screen."""
        script = """arguments[0].scrollIntoView({block: arguments[1]});
            return arguments[0].getClientRects()[0]"""
        box = self.run(script, self.one(selector), block)
        finger = [{"x": box["x"] + 5, "y": box["y"] + 5}]
        for kind, points in ("touchStart", finger), ("touchEnd", []):
            touch = {"type": kind, "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        self.settle()

    def pick(self, **values):
        for name, value in values.items():
            self.one(f'[name={name}] option[value="{value}"]').click()

    def open(self, address):
        """As a new page, and not by a change of fragment."""
        self.driver.get("about:blank")
        self.driver.get(address)

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def shows(self, selector):
        """Whether its middle is on the screen, with nothing over it."""
        self.settle()
        script = """const box = arguments[0].getBoundingClientRect();
            return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
                === arguments[0]"""
        return self.run(script, self.one(selector))

    @property
    def lit_cell(self):
        """Its row's heading, its column's and its text."""
        script = """const [cell] = arguments, head = cell.closest('table').rows[0];
            return [cell.parentElement.cells[0], head.cells[cell.cellIndex], cell]
                .map(each => each.textContent)"""
        return tuple(self.run(script, self.one("td.lit")))

    @property
    def listed(self):
        return [int(card.split()[0].lstrip("#")) for card in self.texts("#nearby span + span")]

    @property
    def number(self):
        return int(self.texts("[aria-current] span")[1].split()[0].lstrip("#"))


@pytest.fixture
def visit(driver):
    yield lambda path, **screen: Page(driver, path, **screen)
    assert driver.get_log("browser") == []


@pytest.fixture(scope="module")
def sub(league):
    """The player in the last row with any numbers, whose cells are furthest out of view."""
    game = league["test"][0]
    return [player for player in game.roster(game.home) if player.played][-1]


@pytest.fixture(scope="module")
def games_page(league, sub, tmp_path_factory):
    """Five games, with 1, 0, 2, 0 and 0 errors."""
    games = league["test"]
    stars = [game.roster(game.home)[0].name for game in games]
    texts = [
        f"{sub.name} had {sub.stats['PLAYER-PTS']} points and 77 blocks. {'It was loud. ' * 90}",
        "Šarić watched a quiet night.",
        f"{stars[2]} had 98 points and 76 rebounds.",
        "The night was quiet.",
        "",
    ]
    examples = [
        game_example(game, [marked_text("Model", game, text)], {(sub.name, "PLAYER-MIN"): 80})
        for game, text in zip(games, texts, strict=True)
    ]
    path = tmp_path_factory.mktemp("browser") / "games.html"
    write_report(path, Report("Run", browser=Browser("Games", examples)))
    return path


def test_pointing_and_focus_light_the_cell_and_give_the_true_value(visit, games_page, sub):
    page = visit(games_page, height=600)
    blocks, points = (str(sub.stats[f"PLAYER-{name}"]) for name in ("BLK", "PTS"))
    page.point(".text .contradicted")
    assert page.lit_cell == (sub.name, "BLK", blocks)
    assert page.shows("td.lit")
    assert f"the text says 77, but the table gives {blocks}." in page.one("#tip").text
    page.point("h1")
    assert not page.texts(".lit") and not page.one("#tip").is_displayed()

    page.press("/", Keys.ENTER, Keys.TAB)
    assert page.lit_cell == (sub.name, "PTS", points)
    page.press("e")
    assert page.lit_cell == (sub.name, "BLK", blocks)
    page.press(Keys.ESCAPE)
    assert not page.texts(".lit")


def test_keys_step_through_every_example_and_a_link_returns_to_one(visit, games_page):
    page = visit(games_page)
    page.press(Keys.LEFT)
    assert page.texts("#position") == ["1 of 5"]
    page.press(*[Keys.RIGHT] * 6, "k", "k", "j")
    assert page.texts("#position") == ["4 of 5"]
    page.driver.refresh()
    assert page.texts(".text") == ["The night was quiet."]


def test_sorting_and_searching(visit, games_page):
    page = visit(games_page)
    page.one("#order option[value='-1']").click()
    cards = page.texts("#nearby span + span")
    assert cards[:3] == ["#3 · ✗ 2 errors", "#1 · ✗ 1 error", "#2 · no errors"]
    for query, position, number in [
        ("QUIET night", "1 of 2", 2),
        ('"was quiet"', "1 of 1", 4),
        ("saric", "1 of 1", 2),
        ("#5", "1 of 1", 5),
    ]:
        page.one("#search").clear()
        page.press("/", query)
        assert (page.texts("#position"), page.number) == ([position], number)
    page.press(" (jk", Keys.ENTER, Keys.RIGHT, "e")
    assert page.texts("#position, #example") == ["0 of 0", "Nothing matches this search."]


def test_the_address_reopens_what_a_search_a_sort_or_a_filter_shows(visit, games_page):
    page = visit(games_page)

    def reopened():
        page.open(page.driver.current_url)
        return page.number, page.listed

    page.pick(order=-1)
    assert reopened() == (3, [3, 1, 2, 4, 5])
    page.pick(errors="none")
    assert reopened() == (2, [2, 4, 5])
    page.press("/", '"was quiet"')
    page.run("location.hash = 'job'")
    page.settle()
    assert reopened() == (4, [4])
    page.one("#clear").click()
    assert (page.number, page.listed) == (4, [3, 1, 2, 4, 5])
    page.driver.get(f"{games_page.as_uri()}#example-3&errors=none&order=sideways")
    page.settle()
    assert (page.number, page.listed) == (3, [1, 2, 3, 4, 5])


@pytest.mark.parametrize("setup", ["", "delete Navigator.prototype.clipboard"])
def test_copy_link_fills_the_clipboard_from_a_file(visit, games_page, setup):
    page = visit(games_page)
    page.run(setup)
    page.press(*"j" * (2 if setup else 1))
    page.one("#copy").click()
    WebDriverWait(page.driver, 10, 0.05).until(lambda _: page.texts("#copy") == ["Copied"])
    page.one("#search").send_keys(Keys.CONTROL, "v")
    pasted = page.one("#search").get_property("value")
    assert pasted == f"{games_page.as_uri()}#example-{3 if setup else 2}"


@pytest.mark.parametrize(("scheme", "edge"), [("light", "start"), ("dark", "end")])
def test_a_tap_on_a_phone_brings_the_cell_into_view(visit, games_page, sub, scheme, edge):
    page = visit(games_page, width=360, height=740, scheme=scheme)
    page.tap(".text .contradicted", edge)
    assert page.lit_cell[:2] == (sub.name, "BLK")
    assert page.shows("td.lit") and page.shows(".active")
    assert page.run("return document.documentElement.scrollWidth") == 360
    paper = page.run("return getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


def test_verdicts_and_choices_show_without_colour(visit, games_page, sub):
    page = visit(games_page)
    assert page.run(LOOK, page.one(".text .supported")) == ["solid", "none"]
    assert page.run(LOOK, page.one(".text .contradicted")) == ["double", '"✗"']
    assert page.texts(".chosen") == [str(sub.stats["PLAYER-MIN"])]
    chosen = page.one(".chosen")
    assert chosen.value_of_css_property("font-weight") == "700"
    assert "gradient" in chosen.value_of_css_property("background-image")


@pytest.fixture(scope="module")
def odd_page(league, tmp_path_factory):
    """A player named <script>, and claims that overlap, or have no cell or no entity."""
    game = league["test"][0]
    player = replace(game.roster(game.home)[0], name="<script>")
    game = replace(game, players=(player,), summary=HOSTILE, day=date(2020, 1, 6))
    text = HOSTILE + "<script> led with 99 on Friday " + "w" * 200

    def claim(words, *fields):
        return Claim(text.index(words), text.index(words) + len(words), *fields)

    claims = [
        claim("led with 99", "<script>", "PLAYER-ROLE", "starter", "supported", None),
        claim("99", "<script>", "PLAYER-PTS", 99, "contradicted", player.stats["PLAYER-PTS"]),
        claim("Friday", None, "GAME-DAY", "Friday", "contradicted", "Monday"),
    ]
    path = tmp_path_factory.mktemp("browser") / "odd.html"
    write_check_page(path, [game], [text], [claims])
    return path, text


def test_markup_in_names_and_texts_stays_text(visit, odd_page):
    path, text = odd_page
    page = visit(path, width=360, height=740)
    assert page.texts(".texts .text") == [text, HOSTILE]
    assert page.texts(".evidence tbody th")[-1] == "<script>"
    page.press("e")
    assert page.lit_cell[0] == "<script>"
    assert page.texts("#tip span")[0].startswith("<script>, points")
    assert (len(page.texts("script, img")), page.driver.title) == (2, "Fact check of 1 text")
    assert page.run("return document.documentElement.scrollWidth") == 360


def test_overlapping_claims_and_those_without_a_cell(visit, odd_page):
    page = visit(odd_page[0])
    assert page.texts(".text mark") == ["led with ", "99", "Friday"]
    page.point(".text .supported")
    assert page.texts("tr.lit th") == ["<script>"] and not page.texts("td.lit")
    page.point(".text .contradicted")
    assert page.texts("#tip b") == ["contradicted", "supported"]
    page.point(".text mark:last-of-type")
    assert "Monday" in page.one("#tip").text
    assert page.texts(".lit") == ["Monday, 6 January 2020"]


OTHER_GAMES = (HOSTILE, *(f"Game {number}: 20 points" for number in range(40)))


@pytest.fixture(scope="module")
def season_page(league, tmp_path_factory):
    """Three texts with claims found beforehand. The last game's reference has a wrong day."""
    games = [replace(game, summary="A fine game.") for game in league["test"][:3]]
    games[2] = replace(
        games[2], day=date(2022, 1, 3), summary=f"The {games[2].teams[0].name} won on Friday."
    )
    star = games[0].players[0].name
    text = "He had 31 on Friday.\n\nHe averages 25."
    points = Claim(7, 9, star, "PLAYER-PTS", 31, "contradicted", 30)
    doubt = replace(points, sure=False, note=HOSTILE)
    day = Claim(13, 19, None, "GAME-DAY", "Friday", "supported", "Friday")
    average = Claim(34, 36, star, "PLAYER-PTS_LATELY", 25, "contradicted", 20, evidence=OTHER_GAMES)
    unknown = Claim(34, 36, star, "SEASON-NEXT_DAY", 25, "unverifiable", None)
    claims = [[doubt, day, average], [points, day], [unknown]]
    path = tmp_path_factory.mktemp("browser") / "season.html"
    write_check_page(path, games, [text] * 3, claims)
    return path


def test_one_claim_of_the_judged_text_must_pass_the_filters(visit, season_page):
    page = visit(season_page)
    for verdict, kind, numbers in [
        ("contradicted", "", [1, 2]),
        ("contradicted", "day and place", []),
        ("contradicted", "players' numbers", [2]),
        ("", "other games", [1, 3]),
        ("doubtful", "", [1]),
    ]:
        page.pick(verdict=verdict, kind=kind)
        assert page.listed == numbers
    assert page.texts(".text mark:not(.filtered-out)") == ["31"]
    page.driver.get(f"{season_page.as_uri()}#example-3")
    page.settle()
    assert page.texts(".text .contradicted") == ["Friday"]


def test_a_doubt_its_note_and_the_games_behind_a_verdict(visit, season_page):
    page = visit(season_page)
    assert page.texts(".scores tbody th")[1:3] == ["2 contradicted", "1 doubtful"]
    assert page.run(LOOK, page.one(".text .doubtful")) == ["dashed", '"✗?"']
    page.press("e")
    assert page.texts("#tip b, #tip i") == ["doubtful", HOSTILE]
    assert not page.one("#elsewhere").is_displayed()
    page.press("e")
    assert page.shows("#elsewhere li") and not page.texts("table .lit")
    page.one("#elsewhere li:last-child").click()
    assert page.texts("#elsewhere li") == list(OTHER_GAMES)


def test_the_reference_is_beside_the_text_unless_the_screen_is_a_phones(visit, season_page):
    page = visit(season_page)
    text, reference = (page.one(f".texts > :nth-child({n})").rect for n in (1, 2))
    assert text["y"] == reference["y"] and text["x"] + text["width"] < reference["x"]
    day, average = (page.one(f".text .{each}").rect for each in ("supported", "contradicted"))
    assert average["y"] - day["y"] > 2 * day["height"], "an empty line parts the paragraphs"

    page = visit(season_page, width=360, height=740)
    text, reference = (page.one(f".texts > :nth-child({n})").rect for n in (1, 2))
    assert text["x"] == reference["x"]
    for mark, evidence in (".contradicted", "#elsewhere li"), (".supported", ".subtitle .lit"):
        page.tap(f".text {mark}")
        assert page.shows(evidence) and page.shows(".active")
    page.one(".definitions summary").click()
    assert "on average" in page.one(".definitions dd").text
    assert page.run("return document.documentElement.scrollWidth") == 360


def test_the_policy_refuses_the_network_and_other_scripts(visit, games_page):
    page = visit(games_page)
    refused = page.driver.execute_async_script(
        """const [done] = arguments, seen = [];
        addEventListener('securitypolicyviolation', (event) => {
            if (seen.push(event.effectiveDirective) === 3) done(seen.sort());
        });
        fetch('data:,').catch(() => {});
        new Image().src = 'data:,';
        document.body.appendChild(document.createElement('script')).textContent = '1';"""
    )
    assert refused == ["connect-src", "img-src", "script-src-elem"]
    assert page.driver.get_log("browser")


def test_wrong_answers_sort_first_and_light_their_operands(visit, tmp_path):
    text = "\U0001f41f Four nets tore on dock 9, and 12 more on Sunday."
    article = Article(text, "16 Nets Tear", "____ Nets Tear", "16", "Add(Trans(Four),12)")
    rows = [
        {"answer": "16", "calculation": "Add(Trans(Four),12)", "source": "ranker"},
        {"answer": "9", "calculation": "Copy(9)", "source": "ranker"},
    ]
    examples = [filled_example(article, {"Ranker": row}) for row in rows]
    browser = Browser("Articles", examples, VERDICTS, "wrong answer")
    write_report(tmp_path / "fill.html", Report("Run", browser=browser))
    page = visit(tmp_path / "fill.html")
    page.one("#order option[value='-1']").click()
    assert (page.number, page.texts(".operand")) == (2, ["Four", "9", "12"])
    page.point(".text .contradicted")
    assert page.texts(".lit, #tip b, #tip span") == ["9", "wrong", "The answer is 16."]
    page.point(".text .supported")
    assert page.texts(".lit") == ["Four", "12"]


def test_articles_filter_by_operator_and_by_who_is_wrong(visit, tmp_path):
    def example(calculation, ranker, sft):
        text = f"{'It rained. ' * 300}Then 4 and 5 nets tore."
        article = Article(text, "9 Tear", "____ Tear", "9", calculation)
        row = {"calculation": calculation, "source": "model"}
        answers = {"Ranker": {**row, "answer": ranker}, "SFT": {**row, "answer": sft}}
        return filled_example(article, answers)

    rows = [("Add(4,5)", "9", "9"), ("Add(4,5)", "9", "1"), ("Copy(9)", "1", "9"), (None, "9", "9")]
    browser = Browser("Articles", [example(*row) for row in rows], VERDICTS, "wrong answer")
    write_report(tmp_path / "fill.html", Report("Run", browser=browser))
    page = visit(tmp_path / "fill.html", width=360, height=740)
    page.run("arguments[0].scrollIntoView()", page.one(".evidence"))
    assert page.shows(".operand")
    for operator, errors, numbers in [
        ("Add", "", [1, 2]),
        ("Add", "some", [2]),
        ("", "by Ranker", [3]),
        ("", "none", [1, 4]),
    ]:
        page.pick(operator=operator, errors=errors)
        assert page.listed == numbers
