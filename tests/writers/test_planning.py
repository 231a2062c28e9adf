"""What a job's model decides before anything runs: its path, its notices and its estimates."""

import json

import pytest

import flap
from flap.errors import InputError
from flap.models.shapes import t5_shape
from flap.pipelines.catalog import experiment_of
from flap.pipelines.graph import outline
from flap.pipelines.jobs import load_job
from flap.store.pretrained import Pretrained
from flap.summaries.marked.questions import ask
from flap.summaries.marked.sources import Shown, column_words, source_of
from flap.tables.reading import write_tables
from flap.tables.simulator import simulate_tables
from flap.tables.task import TABLES


def recipes(job, *overrides):
    experiment = experiment_of(load_job(job, overrides))
    return {node.name: node.recipe.name for node in experiment.graph.nodes}, experiment.notices


@pytest.fixture
def folder_of(tmp_path):
    def make(**config):
        (tmp_path / "config.json").write_text(json.dumps(config))
        return f"model.pretrained={tmp_path}"

    return make


def test_the_config_decides_a_games_path_and_unused_settings_are_named(folder_of):
    assert recipes("quickstart", folder_of(model_type="bart"))[0]["finetune"] == "finetune"
    stages, [notice] = recipes("quickstart", folder_of(model_type="t5"))
    assert stages["finetune"] == "writer_finetune"
    assert "target=cells, model.primed, model.row_names, pretrain.drill" in notice
    assert recipes("rotowire", folder_of(model_type="t5"))[1] == []


@pytest.mark.parametrize(("name", "path"), [("a/bart-x", "finetune"), ("a/x", "writer_finetune")])
def test_a_plan_says_what_it_assumed(name, path):
    stages, [notice] = recipes("rotowire", f"model.pretrained={name}")
    assert stages["finetune"] == path
    assert "is assumed" in notice


def test_a_bart_takes_dpo_only_through_the_shared_writer():
    with pytest.raises(InputError, match=r"dpo\.examples: only for the shared writer"):
        recipes("rotowire", "dpo.examples=9")
    assert recipes("rotowire", "dpo.examples=9", "target=writer")[0]["dpo"] == "writer_dpo"


def test_a_tables_graph_is_the_same_for_any_model():
    assert recipes("statista", "model.pretrained=a/x") == recipes("statista")
    inputs = {n.name: n.inputs for n in experiment_of(load_job("statista")).graph.nodes}
    assert set(inputs["base"]) == {"source", "examples", "trim"}


def test_an_endpoint_trains_nothing_and_its_key_is_a_secret():
    asking = ["system=endpoint", "endpoint={url: 'http://localhost:9/v1', model: any}"]
    job = load_job("statista", [*asking, "endpoint.api_key_variable=MY_KEY"])
    assert TABLES.secrets(job) == ["MY_KEY"]
    assert "finetune" not in outline(experiment_of(job).graph)


@pytest.mark.parametrize(
    ("overrides", "fault"),
    [
        (["system=endpoint"], "needs endpoint.url"),
        (["endpoint.url=http://localhost:9/v1"], "url needs endpoint.model"),
        (["prompt.text=Write."], "must have {table} once"),
        (["prompt.chat_template=chat.jinja"], "the text of a Jinja template"),
    ],
)
def test_bad_settings_are_refused(overrides, fault):
    with pytest.raises(InputError, match=fault.replace("{", r"\{")):
        load_job("statista", overrides)


def test_a_downloaded_model_is_named_by_its_commit(tmp_path):
    folder = tmp_path / "models--some--model-1" / "snapshots" / "abc"
    assert Pretrained.at(folder) == Pretrained("some/model-1", "abc")
    assert Pretrained.at(tmp_path) == Pretrained(str(tmp_path))


def test_a_game_keeps_its_chosen_cells_and_flags_only_them(league):
    game = league["train"][0]
    records = game.records()
    scores, chosen = {r: n / len(records) for n, r in enumerate(records)}, records[30:32]
    for flags in True, False:
        source = source_of(game, scores, chosen, Shown(cells=5, flags=flags, only_selected=False))
        cells = [piece for piece in source if piece.key > 1]
        assert len(cells) == 5
        assert [p.text.split()[-1] for p in cells[:2]] == [f"{r.value};" for r in chosen]
        assert [piece.selected for piece in cells] == [flags] * 2 + [False] * 3


def test_a_questions_table_has_its_values(league):
    for question, example in ask(league["train"], 30, 4, 1):
        rows = " ".join(piece.text for piece in example.source[1:]).split("|")
        for name, value in question.values.items():
            [row] = [row for row in rows if name in row]
            assert f"{column_words(question.attribute)} {value};" in row


@pytest.mark.slow
def test_a_t5s_weights_are_counted_exactly(tiny_t5):
    from transformers import AutoModelForSeq2SeqLM

    config = json.loads((tiny_t5() / "config.json").read_text())
    network = AutoModelForSeq2SeqLM.from_pretrained(tiny_t5())
    assert t5_shape(config).weights == network.num_parameters()


@pytest.mark.slow
@pytest.mark.parametrize("job", ["quickstart", "statista"])
@pytest.mark.parametrize("kind", ["t5", "decoder"])
def test_a_dry_run_has_steps_and_memory(job, kind, tiny_t5, tiny_decoder, tmp_path):
    model, data = tiny_t5() if kind == "t5" else tiny_decoder, None
    if job == "statista":
        write_tables(data := tmp_path / "tables.jsonl", simulate_tables(30))
    overrides = [f"model.pretrained={model}", "train.max_steps=3", "dpo.examples=5"]
    found = flap.plan(job, overrides, data=data, storage=tmp_path).estimates()
    assert [each.stage for each in found] == ["pretrain", "finetune", "dpo"]
    assert [each.steps for each in found[1:]] == [3, None]
    assert all(each.memory for each in found)
