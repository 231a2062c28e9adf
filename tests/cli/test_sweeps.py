import json

from tests.cli.test_summaries import flap  # noqa: F401


def test_a_dry_run_shows_what_is_shared_and_writes_nothing(flap, tmp_path):  # noqa: F811
    status, output, _ = flap("sweep", "selector", "trials=8", "--dry-run")
    assert status == 0 and "# labels             to run once" in output
    assert "# 8 of 8 trials are to run." in output
    plan = json.loads(flap("sweep", "selector", "--dry-run", "--json", "--name", "mine")[1])
    assert plan["per_trial"] == ["selector", "select-valid"]
    assert plan["folder"] == str(tmp_path / "runs/mine") and not list(tmp_path.iterdir())


def test_a_bad_space_exits_with_2(flap):  # noqa: F811
    status, _, errors = flap("sweep", "selectr")
    assert status == 2 and "Did you mean selector?" in errors
