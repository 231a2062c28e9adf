import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from flap.errors import InputError
from flap.report.content import (
    Cell,
    Curve,
    Example,
    MarkedText,
    Report,
    Score,
    ScoreRow,
    ScoreTable,
    ShadedTable,
    Span,
    StageTime,
)
from flap.report.page import render_report, write_report


def report_with_every_text(text):
    span = Span(0, len(text), "doubtful", text, note=text, evidence=[text])
    marked = MarkedText(text, f"{text} scored 12", [span])
    rows = [ScoreRow(text, [Score(41.236, (40, 42.5))])]
    table = ShadedTable(text, [text, text], [[Cell(text), Cell(text, 0.7, text)]])
    curve = Curve(
        text, text, {text: [(0, 2.0), (1, 1.5)], "empty": [], "lost": [(0, float("nan"))]}
    )
    return Report(
        title=text,
        notes=[text],
        score_tables=[ScoreTable(text, [text], rows, definitions={text: text})],
        curves=[curve, curve],
        stages=[StageTime(text, 0.0, cached=True)],
        job_yaml=text,
        examples=[Example(text, [marked], [table])],
    )


def paragraph(text, spans):
    page = render_report(Report("Run", examples=[Example("", [MarkedText("", text, spans)])]))
    return re.search(r'<p class="text">(.*?)</p>', page, re.DOTALL)[1]


@pytest.fixture(scope="module")
def page():
    return render_report(report_with_every_text("Lars Doveby"))


def test_a_player_named_script_stays_text(page):
    name = '"><script>$x^$ {{ 7 }}</script>'
    escaped = "&#34;&gt;&lt;script&gt;$x^$ {{ 7 }}&lt;/script&gt;"
    assert render_report(report_with_every_text(name)) == page.replace("Lars Doveby", escaped)


def test_the_page_loads_nothing_and_repeats_no_id(page):
    assert not re.search(r'<script|<link|@import|\bsrc=|href="(?!#)|url\((?!#)', page)
    ids = re.findall(r'\bid="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', page)) <= set(ids)


def test_plots_take_every_colour_from_the_page(page):
    style, body = page.split("<body>")
    assert not re.search(r"(stroke|fill): #", body)
    used = set(re.findall(r"var\((--[\w-]+)\)", body))
    assert "--series-0" in used
    assert all(style.count(f"{variable}:") == 2 for variable in used)


def test_scores_show_their_intervals(page):
    assert "41.24 <small>40.00\N{EN DASH}42.50</small>" in page
    assert "95% bootstrap interval" in page


def test_an_absent_score_and_empty_sections():
    table = ScoreTable("Test", ["A", "B"], [ScoreRow("model", [None, Score(float("nan"))])])
    page = render_report(Report("Run", score_tables=[table]))
    assert page.count(">n/a<") == 2
    assert re.findall(r"<h2.*>(.*)</h2>", page) == ["Scores"]
    assert "bootstrap" not in page


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0.42, "0.4 s"), (59.97, "1 min 0 s"), (3725, "1 h 2 min")]
)
def test_stage_times(seconds, shown):
    assert f"<td>{shown}</td>" in render_report(Report("Run", stages=[StageTime("a", seconds)]))


def test_claims_on_one_number_share_a_mark_with_the_worst_verdict():
    spans = [Span(9, 11, "contradicted", "Ivan had 9"), Span(9, 11, "supported", "Omar had 11")]
    assert paragraph("Each had 11.", spans) == (
        'Each had <mark class="contradicted" tabindex="0" '
        'title="contradicted: Ivan had 9\nOmar had 11">11</mark>.'
    )


@given(st.text("ab <>&\"'\n", max_size=30), st.data())
def test_marks_never_change_the_text(text, data):
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = [Span(*pair, "supported") for pair in data.draw(st.lists(offsets, max_size=4))]
    assert html.unescape(re.sub(r"</?mark[^>]*>", "", paragraph(text, spans))) == text


def test_a_claim_inside_a_longer_one_keeps_its_own_verdict():
    spans = [Span(0, 10, "supported", "he led"), Span(8, 10, "contradicted", "he had 9")]
    marks = re.findall(r'class="(\w+)"[^>]*>([^<]*)', paragraph("led with12", spans))
    assert marks == [("supported", "led with"), ("contradicted", "12")]


def test_scores_come_first_and_the_stages_notes_are_folded(page):
    assert page.index('id="scores"') < page.index('class="notes"')
    stages = [StageTime("sft", 1, notes=["Cut 3 rows.", "<b>"]), StageTime("dpo", 1)]
    folded = re.search("<details>.*</details>", render_report(Report("Run", stages=stages)), re.S)
    assert re.findall("<li>(.*)</li>", folded[0]) == ["sft: Cut 3 rows.", "sft: &lt;b&gt;"]


def test_content_stored_by_the_first_release_loads_and_gains_definitions():
    stored = """{"title": "Run",
        "score_tables": [{"caption": "", "columns": ["BLEU"], "rows": [], "notes": [], "file": ""}],
        "examples": [{"title": "", "texts": [{"name": "", "text": "12", "lists": {}, "spans": [
            {"start": 0, "end": 2, "verdict": "supported", "cells": [[0, 1, 2]], "passages": []}
        ]}]}]}"""
    page = render_report(TypeAdapter(Report).validate_json(stored))
    assert "<dt>BLEU</dt>" in page and ">12</mark>" in page


def test_the_file_is_utf8_and_a_bad_path_is_named(tmp_path):
    write_report(tmp_path / "report.html", Report("Šarić"))
    assert "<h1>Šarić</h1>".encode() in (tmp_path / "report.html").read_bytes()
    with pytest.raises(InputError, match="absent"):
        write_report(tmp_path / "absent" / "report.html", Report("Run"))
