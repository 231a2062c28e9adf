"""For the docs: `python -m tests.report.picture` makes docs/report.png.

Given a page, it prints the median time that Chromium takes to open it and draw the first example.
"""

import io
import random
import statistics
import sys
import tempfile
from pathlib import Path

from PIL import Image

import flap
from flap.games.simulator import simulate
from flap.summaries.pages.check_page import write_check_page
from tests.report import chromium

WRONG_SHARE = 0.07
AFTER_PAINT = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"


def spoiled(text, claims, rng):
    """Some of the numbers that the text has right, made wrong."""
    numbers = {(claim.start, claim.end) for claim in claims if claim.verdict == "supported"}
    for start, end in sorted(numbers, reverse=True):
        if text[start:end].isdigit() and rng.random() < WRONG_SHARE:
            text = f"{text[:start]}{int(text[start:end]) + rng.randint(1, 3)}{text[end:]}"
    return text


def save_picture(driver, folder):
    games, rng = simulate({"test": 60}, seed=1)["test"], random.Random(1)
    pairs = zip(games, flap.check(games), strict=True)
    texts = [spoiled(game.summary, claims, rng) for game, claims in pairs]
    write_check_page(folder / "check.html", games, texts, flap.check(games, texts))
    chromium.emulate(driver, width=1440, height=1100)
    driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    driver.get((folder / "check.html").as_uri())
    driver.find_element("css selector", "#order option[value='-1']").click()
    driver.execute_script("[...document.querySelectorAll('.text .contradicted')].pop().focus()")
    driver.execute_async_script(AFTER_PAINT)
    picture = Image.open(io.BytesIO(driver.get_screenshot_as_png())).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save("docs/report.png", optimize=True)


def seconds_to_open(driver, page):
    driver.get("about:blank")
    driver.get(page.resolve().as_uri())
    return driver.execute_async_script(AFTER_PAINT) / 1000


if __name__ == "__main__":
    browser = chromium.start() or sys.exit("chromium and chromedriver are not both on PATH")
    with browser, tempfile.TemporaryDirectory() as scratch:
        chromium.emulate(browser)
        for name in sys.argv[1:]:
            times = [seconds_to_open(browser, Path(name)) for _ in range(7)]
            print(f"{name}: {statistics.median(times):.2f} s, at worst {max(times):.2f} s")
        if not sys.argv[1:]:
            save_picture(browser, Path(scratch))
