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

from tests.report import chromium

pytestmark = pytest.mark.slow

HOSTILE = "</script><script>document.title='run'</script><!-- <img src=x> \U0001f3c0 & "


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


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_tap_on_a_phone_brings_the_cell_into_view(visit, games_page, sub, scheme):
    page = visit(games_page, width=360, height=740, scheme=scheme)
    script = "arguments[0].scrollIntoView(); return arguments[0].getBoundingClientRect()"
    box = page.run(script, page.one(".text .contradicted"))
    for kind, points in ("touchStart", [{"x": box["x"] + 5, "y": box["y"] + 5}]), ("touchEnd", []):
        touch = {"type": kind, "touchPoints": points}
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
    page.settle()
    assert page.lit_cell[:2] == (sub.name, "BLK")
    assert page.shows("td.lit") and page.shows(".active")
    assert page.run("return document.documentElement.scrollWidth") == 360
    paper = page.run("return getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


def test_verdicts_and_choices_show_without_colour(visit, games_page, sub):
    page = visit(games_page)
    look = """return [getComputedStyle(arguments[0]).borderBottomStyle,
        getComputedStyle(arguments[0], '::after').content]"""
    assert page.run(look, page.one(".text .supported")) == ["solid", "none"]
    assert page.run(look, page.one(".text .contradicted")) == ["double", '"✗"']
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
    assert "Monday" in page.one("#tip").text and not page.texts(".lit")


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
