"""A server's one page, where an editor pastes a table or an article."""

from functools import cache
from importlib.resources import files

from flap.report.page import template


@cache
def editor_page() -> str:
    script = (files("flap.report") / "templates/editor.js").read_text(encoding="utf-8")
    return template("editor.html").render(title="flap", script=script)
