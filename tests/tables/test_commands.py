"""`flap check` and `flap data` on general tables."""

import json
import shutil
from pathlib import Path

import pytest

import flap
from flap.tables.simulator import simulate_tables

EXAMPLES = Path(__file__).parents[2] / "examples/earnings"
WRONG = (EXAMPLES / "football.txt").read_text()
RIGHT = WRONG.replace("15 goals", "14 goals")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_wrong_goal_count_does_not_pass(cli):
    output = cli("check", "football.csv", "--strict", status=1).out
    assert '"15": Wrong. In the table: Teo Marlund, Goals: 14.' in output and "17" not in output
    cli("check", "football.csv", "--fix", "--out", "fixed.txt")
    assert Path("fixed.txt").read_text() == RIGHT
    cli("check", "football.csv", "fixed.txt", "--strict")


def test_goals_beside_minutes_and_points_are_not_basketball(cli):
    rows = "Player,Team,Minutes,Goals,Points\nAda Quill,Avon,90,2,3\nBo Renn,Brae,90,1,1\n"
    Path("match.csv").write_text(rows)
    Path("match.txt").write_text("Ada Quill scored 4 goals.")
    assert "Ada Quill, Goals: 2" in cli("check", "match.csv", "--strict", status=1).out


def test_what_looks_like_a_box_score_can_be_called_a_table(cli):
    Path("quiz.csv").write_text("Name,Points\nAda Quill,31\nBo Renn,17\n")
    Path("quiz.txt").write_text("Ada Quill had 31 points.")
    assert "--kind tables" in cli("check", "quiz.csv", status=2).err
    assert "1 supported" in cli("check", "quiz.csv", "--kind", "tables").out


def test_a_number_without_a_source_does_not_pass(cli):
    Path("a.txt").write_text("The league was founded in 1921.")
    output = cli("check", "football.csv", "a.txt", "--strict", status=1).out
    assert '"1921": No source in the table.' in output


def test_all_shows_the_calculation(cli):
    output = cli("check", "results.csv", "--all", "--strict").out
    [line] = [line for line in output.splitlines() if "8.6%" in line]
    assert "Q4 2018, Revenue: 1114.0" in line and "-8.56" in line


def test_markup_keeps_its_offsets_and_survives_a_fix(cli):
    text = "# Scorers\n\nTeo Marlund scored **15** goals.\n"
    Path("a.md").write_text(text)
    found = json.loads(cli("check", "football.csv", "a.md", "--json", "--fix").out)
    [claim] = found["claims"]
    assert text[claim["start"] : claim["end"]] == "15"
    assert (claim["verdict"], claim["expected"], claim["cells"]) == ("contradicted", 14, [[1, 3]])
    start, end, words = claim["correction"]
    assert found["fixed"] == text.replace("15", "14") == text[:start] + words + text[end:]


def test_a_folder_of_texts_is_paired_by_name(cli):
    Path("drafts").mkdir()
    Path("drafts/football.md").write_text(WRONG)
    cli("check", ".", "drafts", "--fix", "--out", "fixed")
    assert Path("fixed/football.md").read_text() == RIGHT
    Path("drafts/other.md").write_text(WRONG)
    assert "no table has the id 'other'" in cli("check", ".", "drafts", status=2).err


def test_the_functions_take_tables():
    tables = flap.read_tables("football.csv")
    assert flap.fix("football.csv") == flap.fix(iter(tables)) == [RIGHT.strip()]
    assert {claim.verdict for claim in flap.check(tables, [RIGHT])[0]} == {"supported"}
    ragged = flap.Table("a", "", ("Club", "Goals"), [["Avon", 31], ["Brae"]])
    assert flap.fix([ragged], ["Avon had 30 goals."]) == ["Avon had 31 goals."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"title": "A", "rows": [[1]]}', "line 1, header: missing"),
        ("a.csv", "A,B\nx,1\n", "has no text"),
        ("a.csv", "Some words,\nand more.\n", "no cell is a number"),
        ("a.json", '{"words": 1}', "neither RotoWire's JSON"),
    ],
)
def test_bad_input(cli, name, content, message):
    Path(name).write_text(content)
    assert message in cli("check", name, status=2).err


def test_a_season_goes_with_games(cli):
    assert "go with games" in cli("check", "football.csv", "--season", "x.json", status=2).err


def test_simulated_texts_are_true_to_their_tables():
    found = flap.check(simulate_tables(60, seed=5))
    assert {claim.verdict for claims in found for claim in claims} == {"supported"}
    assert all(any(claim.calculation for claim in claims) for claims in found)


def test_simulated_files_are_inspected(cli):
    command = ["data", "simulate", "made", "--kind=earnings", "--train=4", "--valid=2", "--test=1"]
    cli(*command)
    assert "exists already" in cli(*command, status=2).err
    assert flap.read_tables("made/train") == simulate_tables(4)
    flap.write_tables("copy.jsonl", simulate_tables(1))
    output = cli("data", "inspect", "made", "copy.jsonl", "results.csv", "--json").out
    found = list(map(json.loads, output.splitlines()))
    assert [each["tables"] for each in found] == [4, 2, 1, 1, 1]
    assert "made/train has too: 1" in found[3]["notes"][0]
    assert "header: Quarter | Revenue" in cli("data", "inspect", "results.csv").out
