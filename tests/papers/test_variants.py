"""The stages of the papers' jobs. Nothing is run."""

from collections import Counter

import pytest

import flap
from flap.errors import InputError
from flap.headlines.paper.systems import subtask_job
from flap.pipelines.catalog import experiment_of
from flap.pipelines.graph import Part
from flap.pipelines.jobs import load_job


def nodes(job, *overrides):
    return {node.name: node for node in experiment_of(load_job(job, overrides)).graph.nodes}


def times(found):
    return Counter(node.recipe.function.__name__ for node in found.values())


def before(found, name):
    return {name}.union(*(before(found, parent) for parent in found[name].parents))


def test_flap_in_the_papers_job_is_the_rotowire_job():
    paper, plain = load_job("flap-paper", ["decode.min_lengths=[]"]), load_job("rotowire")
    assert plain.model_dump(exclude={"task"}).items() <= paper.model_dump().items()


@pytest.mark.parametrize("subtask", ["fill", "headline"])
def test_np_papers_subtasks_are_the_ordinary_jobs(subtask):
    paper, plain = subtask_job(load_job("np-paper"), subtask), load_job(f"numhg-{subtask}")
    unused = "bart" if subtask == "fill" else "ranker"
    shared = plain.model_dump(exclude={"task", "systems", "scores", unused})
    assert shared.items() <= paper.model_dump().items()


@pytest.mark.parametrize("job", ["flap-paper", "flap-paper-cpu"])
def test_variants_share_their_common_stages(job):
    found = times(nodes(job))
    assert (found["finetune"], found["selector"]) == (6, 4)
    assert found["games"] == found["labels"] == found["pretrain"] == found["cross_validate"] == 1
    assert found["lengths"] == 2


@pytest.mark.parametrize(
    ("system", "pretrained", "indication", "reads", "records"),
    [
        ("", True, True, "table", "gold"),
        ("bart.", False, False, "table", "gold"),
        ("pretrained.", True, False, "table", "gold"),
        ("pipe.", False, False, "records", "gold"),
        ("flap-cv.", True, True, "table", "predicted"),
        ("pipe-cv.", False, False, "records", "predicted"),
    ],
)
def test_each_system_is_trained_as_in_the_paper(system, pretrained, indication, reads, records):
    found = nodes("flap-paper")
    settings, earlier = (
        found[f"{system}finetune"].inputs["settings"],
        before(found, f"{system}finetune"),
    )
    assert (settings.indication, settings.input, settings.records) == (indication, reads, records)
    assert ("pretrain" in earlier) == pretrained
    assert ("flap-cv.cross-validate" in earlier) == (records == "predicted")


def test_gold_records_go_to_the_same_model_and_only_to_the_gold_rows():
    found = nodes("flap-paper")
    gold = {name: node.inputs for name, node in found.items() if "gold" in node.inputs}
    assert len(gold) == 4
    assert gold["pipe-gold.decode-test"]["model"] == found["pipe.decode-test"].inputs["model"]
    assert gold["flap-gold.decode-valid"]["gold"] == Part("labels", "valid.json")


def test_seeds_train_again_on_the_same_data():
    found = nodes("flap-paper-cpu", "data.simulate={}", "seed=9", "seeds=[1,2,3]")
    assert (times(found)["games"], found["games"].inputs["seed"]) == (1, 9)
    seeds = Counter(node.inputs["seed"] for name, node in found.items() if "finetune" in name)
    assert seeds == {1: 6, 2: 6, 3: 6}
    headlines = times(nodes("np-paper", "seeds=[1,2]"))
    assert (headlines["articles"], headlines["sft"], headlines["bart"]) == (2, 4, 2)


def test_rw_fg_adds_two_models_that_see_nothing_of_rotowire(league, tmp_path):
    for split, games in league.items():
        flap.write_games(tmp_path / f"{split}.jsonl", games[:1])
    found = nodes("flap-paper", f"rw_fg.path={tmp_path}")
    assert times(found)["finetune"] == 8
    for system in found["tables"].inputs["rw_fg"].values():
        earlier = before(found, system[0].stage)
        assert "rw-fg.games" in earlier
        assert "games" not in earlier


def test_until_selector_is_table_2_alone():
    found = nodes("flap-paper", "until=selector")
    assert set(times(found)) == {"games", "labels", "selector", "select", "tables"}


def test_our_additions_train_and_decode_nothing_more():
    plain, added = times(nodes("np-paper")), times(nodes("np-paper", "generation.calculator=true"))
    assert all(plain[stage] == added[stage] for stage in ("sft", "dpo", "predict"))
    assert added["count"] == plain["count"] + 2


@pytest.mark.parametrize(
    ("job", "override", "message"),
    [
        ("flap-paper", "seeds=[1,1]", "has a seed twice"),
        ("flap-paper", "seeds=[yes]", "seeds.0"),
        ("flap-paper", "train.indication=false", "the tables vary this themselves"),
        ("flap-paper", "selectors.svm.kind=table", "can only be svm"),
        ("flap-paper", "released.flap=a.txt", "already a row"),
        ("flap-paper", "rw_fg.released.HEnc=a.txt", "needs rw_fg.path"),
        ("np-paper", "systems=[ranker]", "needs sft"),
    ],
)
def test_a_setting_that_would_spoil_a_table_is_refused(job, override, message):
    with pytest.raises(InputError, match=message):
        load_job(job, [override])


def test_a_released_file_of_another_length_is_refused_even_under_a_limit(league, tmp_path):
    flap.write_games(tmp_path / "test.json", league["test"])
    (tmp_path / "theirs.txt").write_text("One.\nTwo.\n")
    node = nodes("flap-paper", "released.Theirs=theirs.txt")["released-1"]
    with pytest.raises(InputError, match=r"theirs\.txt: 2 lines for 5 games"):
        node.recipe.function(None, tmp_path / "test.json", tmp_path / "theirs.txt", limit=2)
