"""`flap check` on texts in each layout, and `flap data inspect` on articles."""

import json

import pytest

import flap

BOX = """\
Game ID,Date,Player,Team,Home,PTS
07,2021-11-02,Omar Vellowe,Herons,home,31
07,2021-11-02,Kofi Ashowe,Foxes,away,27
08,2021-11-05,Omar Vellowe,Herons,home,12
08,2021-11-05,Lars Doveby,Otters,away,20
"""
WRONG = ("Omar Vellowe had 99 points.", "Lars Doveby had 98 points.")


def corrected(text):
    return text.replace("99", "31").replace("98", "20")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "box.csv").write_text(BOX)
    (tmp_path / "one.csv").write_text("".join(BOX.splitlines(True)[:3]))
    return tmp_path


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.txt", "{0}\n{1}\n"),
        ("a.txt", '{{"summary": "{0}"}}\n{{"summary": "{1}", "n": 1.5}}\n'),
        ("a.jsonl", '{{"game_id": 8, "output": "{1}"}}\n{{"game_id": 7, "output": "{0}"}}\n'),
        ("a.json", '[\n "{0}",\n "{1}"\n]\n'),
        ("a.json", '{{"by": "us", "recaps": [{{"text": "{0}"}}, {{"text": "{1}"}}]}}\n'),
        ("a.csv", "summary\n{0}\n{1}\n"),
        ("a.csv", "summary\nWell, {0}\n{1}\n"),
        ("a.csv", 'Week 3\nDate;Recap\n5 Nov 2021;"Hi.\n\n{1}"\n2 Nov 2021;{0}\n'),
        ("a.md", "# Week 3\n\n## Foxes\n\nHi.\n\n{0}\n\n## Otters\n\n*{1}*\n"),
        ("a.html", "<body>\n<h1>One</h1><p>{0}</p>\n<h1>Two</h1>\n<p>{1}</p>\n</body>\n"),
        ("a.txt", "{0}\n\n{1}\n"),
    ],
)
def test_a_fix_keeps_the_files_layout(cli, folder, name, layout):
    (folder / name).write_text(content := layout.format(*WRONG))
    assert cli("check", "box.csv", name, "--fix").out == corrected(content)
    found = flap.check("box.csv", name)
    assert [[claim.expected for claim in own if claim.entity] for own in found] == [[31], [20]]


def test_markup_hides_no_claim_and_offsets_are_the_files(cli, folder):
    text = "<h1>Herons</h1>\n\n<p>Omar Vel\u200blowe had <b>99</b>&nbsp;points.</p>\n"
    (folder / "a.html").write_text(text)
    options = ("--json", "--fix", "--strict", "--html", "page.html")
    found = json.loads(cli("check", "one.csv", "a.html", *options, status=1).out)
    [claim] = found["claims"]
    assert (text[claim["start"] : claim["end"]], found["fixed"]) == ("99", corrected(text))
    assert "the text says 99" in (folder / "page.html").read_text()


@pytest.mark.parametrize(
    "names",
    [
        ("game2.md", "game10.md"),
        ("z-7.txt", "a-8.txt"),
        ("z 2021-11-02.md", "a 20211105.html"),
        ("herons-v-foxes.md", "at-the-otters.md"),
    ],
)
def test_a_folder_with_a_file_a_game(cli, folder, names):
    (folder / "texts").mkdir()
    for name, text in zip(names, WRONG, strict=True):
        (folder / "texts" / name).write_text(f"# Recap\n\n{text}\n")
    cli("check", "box.csv", "texts", "--fix", "--out", "fixed")
    for name in names:
        assert (folder / "fixed" / name).read_text() == corrected(
            (folder / "texts" / name).read_text()
        )
    (folder / "texts/notes.md").write_text("Hi.")
    assert "3 files for 2 games" in cli("check", "box.csv", "texts", status=2).err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '{"words": "x"}\n{"words": "y"}',
            'line 1: no field SUMMARY or TEXT among "words"',
        ),
        ("a.jsonl", '{"text": "x"}\n{"text": 3}', "line 2, text: must be text"),
        ("a.jsonl", '{"text": "x"}', "1 summaries for 2 games"),
        ("a.csv", "id,words\n1,x\n2,y\n", "no header row names the texts' column"),
        ("a.csv", "summary,prediction\nx,y\nx,y", "two columns could be the summary"),
        ("a.md", "# Title\n\nOne.\n\nTwo.\n\nThree.\n", "7 lines for 2 games"),
    ],
)
def test_texts_that_do_not_fit_are_refused(cli, folder, name, content, message):
    (folder / name).write_text(content)
    assert message in cli("check", "box.csv", name, status=2).err


def test_summaries_beside_their_games_may_be_json_lines(folder):
    (folder / "box.summaries.jsonl").write_text('{"game_id": 8, "summary": "Later."}\n')
    assert [game.summary for game in flap.read_games("box.csv")] == [None, "Later."]


def test_inspecting_articles(cli, folder):
    (folder / "news").mkdir()
    (folder / "news/train.csv").write_text("title,text\n3 Go,Three go.\nAll Go,Three go!\n")
    found = json.loads(cli("data", "inspect", "news", "--json").out)
    assert [found[key] for key in ("articles", "distinct_articles", "answers")] == [2, 1, 1]
    (folder / "box.txt").write_text("Who,Side,Score\nAl Vo,Herons,3\n")
    assert "box score's columns" in cli("data", "inspect", "box.txt", status=2).err
