import json
import subprocess
import sys

import pytest

from flap.cli.main import main
from flap.config.jobs import load_job
from flap.games.reading import read_games


@pytest.fixture
def flap(monkeypatch, capsys, tmp_path):
    """Runs the command in `tmp_path`, and gives its exit status, its output and its errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["flap", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def games(flap, tmp_path):
    assert flap("data", "simulate", ".", "--train", "2", "--valid", "2", "--test", "3")[0] == 0
    return read_games(tmp_path / "test.json")


def test_gold_scores_100_and_an_empty_line_shifts_nothing(flap, games, tmp_path):
    texts = [game.summary for game in games]
    (tmp_path / "gold.txt").write_bytes("\r\n".join([*texts, "", ""]).encode("utf-8-sig"))
    (tmp_path / "gap.txt").write_text("\n".join(["", *texts[1:]]))
    _, output, _ = flap("score", "summaries", "test.json", "gold.txt", "gap.txt", "--json")
    gold, gap = map(json.loads, output.splitlines())
    assert [gold[name] for name in ("cs_f1", "co", "bleu")] == pytest.approx([100] * 3)
    assert gap["rg_precision"] == 100
    assert gap["cs_recall"] == pytest.approx(200 / 3)


def test_check_gives_offsets_and_the_true_value(flap, games, tmp_path):
    star = games[0].roster(games[0].home)[0]
    text = f"{star.name} had ninety-nine points."
    (tmp_path / "texts.txt").write_text(f"{text}\n\n\n")
    lines = flap("check", "test.json", "texts.txt", "--json")[1].splitlines()
    [claim], *rest = (json.loads(line)["claims"] for line in lines)
    assert text[claim.pop("start") : claim.pop("end")] == "ninety-nine"
    assert (
        claim.items()
        >= {
            "entity": star.name,
            "attribute": "PLAYER-PTS",
            "value": 99,
            "verdict": "contradicted",
            "expected": star.stats["PLAYER-PTS"],
        }.items()
    )
    assert rest == [[], []]


def test_strict_fails_until_the_texts_are_fixed(flap, games, tmp_path):
    star = games[0].roster(games[0].home)[0]
    true = f"{star.name} had {star.stats['PLAYER-PTS']} points."
    (tmp_path / "raw.txt").write_text(f"{star.name} had 99 points.\n\n{games[2].summary}\n")
    assert flap("check", "test.json", "raw.txt")[0] == 0
    status, output, _ = flap("check", "test.json", "raw.txt", "--strict")
    assert status == 1
    assert f'"99": {star.name}, points: the text says 99, but the table gives' in output

    status, fixed, remarks = flap("check", "test.json", "raw.txt", "--fix")
    assert (status, fixed) == (0, f"{true}\n\n{games[2].summary}\n")
    assert "1 contradicted" in remarks
    first = flap("check", "test.json", "raw.txt", "--fix", "--json")[1].splitlines()[0]
    assert json.loads(first)["fixed"] == true

    (tmp_path / "fixed.txt").write_text(fixed)
    assert flap("check", "test.json", "fixed.txt", "--strict")[0] == 0
    output = flap("score", "summaries", "test.json", "raw.txt", "fixed.txt", "--json")[1]
    assert [json.loads(line)["contradicted"] for line in output.splitlines()] == [1 / 3, 0]


def test_a_text_about_another_game_is_pointed_out(flap, games, tmp_path):
    (tmp_path / "raw.txt").write_text(f"{games[0].summary}\nZyx had 40 points.\n\n")
    assert "can't be checked: 1, first text 2" in flap("check", "test.json", "raw.txt")[2]
    assert not flap("check", "test.json")[2]


def test_the_page_is_written_even_when_strict_fails(flap, games, tmp_path):
    star = games[0].roster(games[0].home)[0]
    (tmp_path / "raw.txt").write_text(f"{star.name} had 99 points.\n\n\n")
    assert flap("check", "test.json", "raw.txt", "--html", "page.html", "--strict")[0] == 1
    assert "the text says 99, but the table gives" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score summaries test.json one.txt", "one.txt: 1 lines for 3 games"),
        ("check absent.json", "absent.json"),
        ("check test.json --html one.txt", "--html would overwrite one.txt"),
        ("summarize absent test.json", "absent: no such folder"),
        ("select . test.json", "not the folder of a run on games"),
        ("run quickstart --force finetun", "Did you mean finetune?"),
        ("run rotowire-selector labels=tuples --data .", "tuples/train.txt"),
    ],
)
def test_bad_input_exits_2_with_its_cause(flap, games, arguments, message, tmp_path):
    (tmp_path / "one.txt").write_text("Only one.\n")
    status, output, errors = flap(*arguments.split())
    assert (status, output) == (2, "")
    assert message in errors


def test_a_dry_run_prints_a_job_file(flap, tmp_path):
    output = flap("run", "rotowire", "seed=7", "--dry-run")[1]
    (tmp_path / "job.yaml").write_text(output)
    assert load_job("job.yaml") == load_job("rotowire", ["seed=7"])
    assert "# finetune           to run" in output


def test_help_loads_nothing_heavy():
    script = (
        "import sys, flap.cli.main; print({'numpy', 'pydantic', 'ray', 'torch'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
