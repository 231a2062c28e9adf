import pytest

from flap.config.jobs import shipped_jobs
from flap.errors import InputError
from flap.sweeps.space_files import job_at, load_space, space_yaml
from flap.sweeps.spaces import Asha

SPACE = """\
job: quickstart
metric: bleu
search:
  train.learning_rate: {low: 1e-5, high: 1e-2, log: true}
  decode.beams: {choices: [1, 4]}
"""


@pytest.fixture
def load(tmp_path):
    def load(*overrides, text=SPACE):
        path = tmp_path / "space.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_space(str(path), overrides)

    return load


def test_a_range_has_the_type_of_its_key(load):
    space, _ = load("search.train.dropout={low: 0, high: 1}", "search.seed={low: 1.0, high: 1e2}")
    assert space.search["train.learning_rate"].ends == (1e-5, 1e-2)
    assert not space.search["train.dropout"].whole
    assert space.search["seed"].whole and space.search["seed"].ends == (1, 100)


def test_nested_keys_a_bom_and_crlf_change_nothing(load):
    nested = SPACE.replace("  train.", "  train:\n    ").replace("  decode.", "  decode:\n    ")
    assert load(text=nested.replace("\n", "\r\n").encode("utf-8-sig")) == load()


def test_the_resolved_space_is_a_space_file(load):
    space, job = load("trials=7", "search.train.epochs={low: 0.5, high: 2, relative: true}")
    assert space.search["train.epochs"].ends == (1, 4)
    assert load(text=space_yaml(space)) == (space, job)


def test_a_relative_range_follows_the_job():
    ranges = [
        load_space("bart", [f"job={job}"])[0].search["train.learning_rate"].ends
        for job in ("rotowire", "rotowire-cpu")
    ]
    assert ranges == [(1.25e-5, 2e-4), (5e-4, 8e-3)]


def test_overrides_go_to_the_space_or_to_the_job(load):
    space, job = load("trials=3", "minutes=2", "asha.reduction=3", "seed=5", "fixed.train.epochs=9")
    assert (space.trials, space.minutes, space.asha.reduction) == (3, 2, 3)
    assert (job.seed, job.train.epochs) == (5, 9)


@pytest.mark.parametrize("override", ["decode.beams=3", "decode={beams: 3}"])
def test_setting_a_searched_key_ends_its_search(load, override):
    space, job = load(override)
    assert list(space.search) == ["train.learning_rate"] and job.decode.beams == 3


def test_setting_part_of_a_searched_group_ends_only_the_search_that_would_undo_it():
    assert "lora" not in load_space("qlora", ["lora.rank=4"])[0].search
    assert list(load_space("qlora", ["lora={dropout: 0}"])[0].search)[1:] == ["lora"]


def test_a_search_can_be_replaced_in_whole_or_in_part(load):
    assert list(load("search={seed: {grid: [1, 2]}}")[0].search) == ["seed"]
    assert list(load("search.decode.beams=null")[0].search) == ["train.learning_rate"]
    changed = load("search.train.learning_rate.high=1")[0].search["train.learning_rate"]
    assert changed.ends == (1e-5, 1) and changed.log


def test_a_pure_grid_sets_the_count(load):
    grid = "search={seed: {grid: [1, 2]}, decode.beams: {grid: [1, 2, 3]}}"
    counts = [load(grid, *each)[0].trial_count for each in ([], ["trials=4"], ["trials=99"])]
    assert counts == [6, 4, 6] and load()[0].trial_count == 20


def test_a_job_file_is_found_beside_its_space(load, tmp_path):
    (tmp_path / "mine.yaml").write_text(shipped_jobs()["quickstart"].read_text() + "seed: 8\n")
    assert load(text=SPACE.replace("quickstart", "mine.yaml"))[1].seed == 8


@pytest.mark.parametrize("text", ["no", "1e3", "null", "a: b # c", "é😀\n", "=1+1"])
def test_a_choice_of_text_reaches_the_job_as_it_is(load, text):
    assert job_at(load()[1], {"model.revision": text}).model.revision == text


def test_rungs():
    assert Asha().rungs == [25, 50] and Asha(first_percent=10, reduction=3).rungs == [10, 30, 90]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("search.train.learnig_rate={low: 1, high: 2}", "Did you mean train.learning_rate"),
        ("search.train.learnig_rate=null", "learnig_rate: write {low"),
        ("trails=3", "Did you mean trials"),
        ("train.epoch=3", "Did you mean train.epochs"),
        ("trials=0", "trials: should be greater"),
        ("trials", "an override is KEY=VALUE"),
        ("job=quickstrat", "Did you mean quickstart"),
        ("metric=[]", "metric"),
        ("metric=[bleu, bleu]", "names a score twice"),
        ("search={}", "no key to search"),
        ("search=3", "search: is a mapping"),
        ("search.seed={low: 3, high: 3}", "search.seed: the range is empty"),
        ("search.seed={low: 4, high: 3}", "the range is empty"),
        ("search.seed={low: 4}", "needs both"),
        ("search.seed={low: a, high: 3}", "low: should be a number"),
        ("search.seed={low: 1, high: .inf}", "high: should be a number"),
        ("search.seed={low: no, high: 3}", "can't be false"),
        ("search.seed={low: 0.5, high: 3}", "whole number"),
        ("search.seed={low: 0, high: 3, log: true}", "above 0"),
        ("search.seed={low: 0, high: 10, step: 4}", "miss high"),
        ("search.seed={low: 1, high: 2, choices: [1]}", "give one of"),
        ("search.seed={min: 1, max: 2}", "search.seed.min: unknown key"),
        ("search.seed={choices: []}", "the list is empty"),
        ("search.seed={grid: [1, 1]}", "a value twice"),
        ("search.train.dropout={grid: [0, 0.0]}", "a value twice"),
        ("search.seed=[1, 2]", "write {low"),
        ("search.target={low: 1, high: 2}", "not a number"),
        ("search.train.max_steps={low: 1, high: 2, relative: true}", "above 0, not None"),
        ("search.resources.workers={grid: [1, 2]}", "don't change a result"),
        ("search={train.epochs: {grid: [1]}, train: {epochs: {grid: [2]}}}", "set twice"),
    ],
)
def test_a_fault_is_named(load, override, message):
    with pytest.raises(InputError) as refusal:
        load(override)
    assert message in str(refusal.value)


def test_a_huge_grid_is_refused_without_being_listed(load):
    keys = "seed", "train.epochs", "selector.rounds", "train.warmup_steps"
    with pytest.raises(InputError, match="1,600,000,000 points"):
        load(*(f"search.{key}={{grid: {list(range(1, 201))}}}" for key in keys))


def test_a_job_is_not_a_space():
    with pytest.raises(InputError, match="a space is a YAML mapping with job, metric and search"):
        load_space(str(shipped_jobs()["quickstart"]))
