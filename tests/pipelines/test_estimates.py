import csv
import json
import random
import subprocess
import sys

import pytest

from flap.config.jobs import shipped_jobs
from flap.games.reading import write_games
from flap.headlines.splits import load_splits
from flap.models.causal.batch_plan import plan_batches
from flap.models.memory import MicroBatch, bart_activations, block_activations
from flap.models.shapes import SHIPPED, Bart, Causal, find_shape, new_shape
from flap.pipelines.estimates import Estimate, describe, disk_needed, estimate
from flap.pipelines.jobs import load_job
from flap.pipelines.variants import varied
from flap.runtime.batches import plan_steps
from flap.store.pretrained import Pretrained
from flap.summaries.generator.folder import load_codec

GIB = 2**30
BART, MISTRAL = "facebook/bart-base", "mistralai/Mistral-7B-v0.1"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def by_stage(job, *overrides, data=None):
    return {each.stage: each for each in estimate(load_job(job, overrides, data))}


def built(config, **options):
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

    auto = AutoModelForSeq2SeqLM if config["model_type"] == "bart" else AutoModelForCausalLM
    return auto.from_config(AutoConfig.for_model(**config, **options))


def with_adapter(model, rank, dropout=0.0):
    from peft import LoraConfig, get_peft_model

    lora = LoraConfig(target_modules="all-linear", r=rank, lora_dropout=dropout)
    return get_peft_model(model, lora)


def kept_for_backward(model, **inputs):
    import torch

    kept = {}

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        model.train()(**inputs, use_cache=False)
    for weight in model.parameters():
        kept.pop(weight.untyped_storage().data_ptr(), None)
    return sum(tensor.untyped_storage().nbytes() for tensor in kept.values())


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("news") / "news.csv"
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["text", "headline"])
        for boats in range(100, 330):
            text = f"The harbour sold {boats} boats. " + "The tide came in. " * rng.randrange(40)
            rows.writerow([text, f"Harbour Sells {boats} Boats" if boats % 10 else "Boats Sold"])
    return path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes", "published"),
    [
        (BART, {}, 139_420_416),
        (BART, {"encoder_layers": 2, "decoder_ffn_dim": 100}, None),
        (MISTRAL, {}, 7_241_732_096),
        (MISTRAL, {"head_dim": 64, "num_hidden_layers": 2}, None),
        (SMOL, {}, 134_515_008),
    ],
)
def test_weights_are_those_of_the_real_model(name, changes, published):
    import torch

    config = SHIPPED[name] | changes
    shape = (Bart if name == BART else Causal)(**config)
    with torch.device("meta"):
        model = built(config)
        assert shape.weights == model.num_parameters() == (published or shape.weights)
        if name != BART:
            blocks = [each for each in model.model.modules() if isinstance(each, torch.nn.Linear)]
            assert shape.linear_weights == sum(each.weight.numel() for each in blocks)
            trained, _ = with_adapter(model, 24).get_nb_trainable_parameters()
            assert shape.adapter_weights(24) == trained


@pytest.mark.slow
@pytest.mark.parametrize("attention_dropout", [0.0, 0.1])
def test_barts_activations_are_what_autograd_keeps(attention_dropout):
    import torch

    shape = new_shape(load_job("rotowire-cpu").model)
    model = built(shape.model_dump(), attention_dropout=attention_dropout).model
    source, target = torch.full((2, 120), 5), torch.full((2, 70), 5)
    kept = kept_for_backward(model, input_ids=source, decoder_input_ids=target)
    expected = bart_activations(shape, MicroBatch(2, 120, 70), 4, attention_dropout > 0)
    assert expected == pytest.approx(kept, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("dropout", [0.0, 0.05])
def test_a_blocks_activations_are_what_autograd_keeps(dropout):
    import torch

    small = {"vocab_size": 50, "hidden_size": 256, "intermediate_size": 896}
    config = SHIPPED[MISTRAL] | small | {"num_attention_heads": 8, "num_key_value_heads": 2}

    def kept(layers):
        model = with_adapter(built(config | {"num_hidden_layers": layers}), 8, dropout)
        return kept_for_backward(model, input_ids=torch.full((2, 30), 5))

    expected = 60 * block_activations(Causal(**config), 8, dropout > 0, 4)
    assert expected == pytest.approx(kept(2) - kept(1), rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["text", "cells"])
def test_a_generators_steps_and_weights_are_the_real_ones(target, league, tiny_base, tmp_path):
    from flap.summaries.generator.finetuning import Finetuning
    from flap.summaries.generator.pretraining import Pretraining
    from flap.summaries.generator.targets import training_targets

    for split, games in league.items():
        write_games(tmp_path / f"{split}.json", games)
    size = "pretrained: null, width: 32, heads: 2, encoder_layers: 1, decoder_layers: 1"
    overrides = [f"target={target}", f"model={{{size}, vocabulary: 900}}", "train.epochs=7"]
    job = load_job("rotowire", [*overrides, "train.batch_tokens=3000"], tmp_path)
    pretrain, finetune = estimate(job)

    base, train = tiny_base(target), league["train"]
    asking = Pretraining(base, train, league["valid"], job.pretrain, 1, 1)
    texts = training_targets(train, target).sentences
    writing = Finetuning(base, [(game, []) for game in train], texts, [], job.train, 1, 1)
    real_steps = len(plan_steps(asking.sizes, job.pretrain, job.seed))
    assert pretrain.steps == pytest.approx(real_steps, rel=0.05)
    real_steps = len(plan_steps(writing.sizes, job.train, job.seed))
    assert finetune.steps == pytest.approx(real_steps, rel=0.05)
    # A small corpus doesn't fill the vocabulary.
    unused = 900 - load_codec(base).tokenizer.get_vocab_size(with_added_tokens=False)
    assert finetune.weights == writing.model.bart.num_parameters() + 32 * unused

    with_its_tokenizer = varied(job, {"model.pretrained": str(base)})
    assert estimate(with_its_tokenizer)[1].steps == pytest.approx(real_steps, rel=0.05)


@pytest.mark.parametrize("subtask", ["headline", "fill"])
@pytest.mark.parametrize(("epochs", "batch"), [(3, 8), (0.35, 5)])
def test_sft_steps_are_those_of_the_real_plan(news, subtask, epochs, batch):
    overrides = [f"subtask={subtask}", f"sft={{epochs: {epochs}, batch_size: {batch}}}"]
    job = load_job("numhg-fill", overrides, news)
    splits = load_splits(news, job.seed, task=subtask)
    sft, dpo = estimate(job)
    assert sft.steps == len(plan_batches(len(splits.train), job.sft, 1, job.seed).steps)
    most = len(plan_batches(len(splits.mine), job.dpo, 1, job.seed).steps)
    assert dpo.steps is None
    assert dpo.unknown == (f"its steps depend on SFT's mistakes, and are at most {most}",)


def test_limits_and_longest_runs_are_counted_without_planning_them():
    assert by_stage("numhg-headline-cpu")["sft"].steps == 96 // 4
    assert by_stage("rotowire", "train.max_steps=7")["finetune"].steps == 7
    one_a_step = ["train={epochs: 100000, batch_tokens: 1}", "pretrain.epochs=0"]
    assert by_stage("rotowire", *one_a_step)["finetune"].steps == 3398 * 100_000
    assert by_stage("rotowire", *one_a_step, "data.limit=9")["finetune"].steps == 900_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("job", "stage", "rising"),
    [
        ("rotowire", "finetune", [f"resources.zero_stage={stage}" for stage in (3, 2, 1, 0)]),
        ("rotowire", "finetune", ["train.precision=bf16", "train.precision=fp32"]),
        ("rotowire", "finetune", [f"resources.gpus={gpus}" for gpus in (8, 4, 1)]),
        ("rotowire", "finetune", [f"resources.micro_batch_tokens={n}" for n in (1000, 4000)]),
        ("numhg-fill", "sft", ["model.quantize=true", "model.quantize=false"]),
        ("numhg-fill", "sft", ["resources.gpus=1", "resources.gpus=0"]),
        ("numhg-fill", "sft", ["lora.rank=8", "lora.rank=128"]),
        ("numhg-fill", "sft", ["sft.micro_batch_size=1", "sft.micro_batch_size=8"]),
        ("numhg-fill", "sft", ["model.max_length=128", "model.max_length=1024"]),
        ("numhg-fill", "sft", ["teacher.url=null", "teacher={url: 'http://127.0.0.1', model: m}"]),
        ("numhg-fill", "dpo", ["dpo.micro_batch_size=1", "dpo.micro_batch_size=2"]),
    ],
)
def test_a_setting_moves_memory_and_not_the_steps(job, stage, rising):
    found = [by_stage(job, override)[stage] for override in rising]
    memory = [each.memory for each in found]
    assert memory == sorted(set(memory))
    assert len({each.steps for each in found}) == 1


def test_activation_checkpointing_is_on_by_default_on_a_gpu():
    default, on, off = (
        estimate(varied(load_job("numhg-fill"), {"sft.activation_checkpointing": value}))[0].memory
        for value in (None, True, False)
    )
    assert default == on < off


def test_the_sizes_of_the_papers_models_follow_from_their_weights():
    sft = by_stage("numhg-fill")["sft"]
    assert sft.weights == 335_544_320
    assert (sft.kept_disk, sft.disk) == (4 * sft.weights, 2 * (4 + 8) * sft.weights)
    assert 7_241_732_096 / 2 + 12 * sft.weights < sft.memory < 16 * GIB
    bart = by_stage("numhg-bart")["bart"]
    assert (bart.kept_disk, bart.disk) == (4 * bart.weights, 2 * (2 + 12 + 4) * bart.weights)


def test_a_models_own_config_is_read_and_a_bad_one_is_a_reason(tmp_path):
    def sft():
        return by_stage("numhg-fill", f"model.name={tmp_path}")["sft"]

    config = tmp_path / "config.json"
    assert sft().unknown == (f"{tmp_path} has no config.json on this machine",)
    config.write_text(json.dumps(SHIPPED[SMOL]))
    assert sft().weights == find_shape(Pretrained(SMOL), Causal).adapter_weights(128)
    for content, reason in [
        ("{", "damaged JSON"),
        ("[]", "config.json: Input should be"),
        (json.dumps(SHIPPED[SMOL] | {"model_type": "gpt2"}), "config.json, model_type"),
        (json.dumps(SHIPPED[SMOL] | {"num_attention_heads": 0}), "num_attention_heads"),
    ]:
        config.write_text(content)
        found = sft()
        assert (found.memory, found.disk) == (None, None)
        assert found.steps
        assert reason in found.unknown[0]


@pytest.mark.parametrize(
    ("content", "reason"),
    [("", "news.csv"), ("text,headline\nIt sold 4 boats.,4 Boats Sold\n", "too few articles")],
)
def test_unusable_data_is_a_reason(tmp_path, content, reason):
    (tmp_path / "news.csv").write_text(content)
    [bart] = by_stage("numhg-bart", data=tmp_path / "news.csv").values()
    assert (bart.steps, bart.memory, bart.disk) == (None, None, None)
    assert reason in bart.unknown[0]


@pytest.mark.slow
def test_every_shipped_job_is_estimated_without_torch_or_ray():
    script = """
import json, sys
from flap.config.jobs import shipped_jobs
from flap.pipelines.jobs import load_job
from flap.pipelines.estimates import estimate
sized = {job: {e.stage: e.memory for e in estimate(load_job(job))} for job in shipped_jobs()}
print(json.dumps([sized, sorted({"torch", "ray", "transformers"} & set(sys.modules))]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    sized, imported = json.loads(done.stdout)
    assert imported == []
    assert set(sized) == set(shipped_jobs())
    only_trees = {"numhg-ranker", "numhg-fill-laptop", "rotowire-selector"}
    assert {job for job in sized if not sized[job]} == only_trees
    # Tables have no usual size to go by, so those jobs need their data.
    unsized = {job for job, stages in sized.items() if not all(stages.values())}
    assert unsized == {"statista", "statista-cpu", "tables-cpu"}
    assert list(sized["numhg-headline"]) == ["bart", "sft", "dpo"]
    assert {"finetune", "pipe.finetune"} < set(sized["flap-paper"])


def test_the_wording():
    sizes = {"memory": 3 * GIB, "disk": 2 * GIB, "kept_disk": GIB // 2, "examples_from": "a.csv"}
    estimates = [
        Estimate("sft", 4, True, steps=1200, **sizes),
        Estimate("dpo", 1, False, **sizes | {"disk": 2**22}, unknown=("no pairs\nyet",)),
        Estimate("bart", 1, False, steps=1, unknown=("no model",)),
    ]
    assert disk_needed(estimates) == 3 * GIB
    assert describe(estimates) == [
        "Rough estimates:",
        "  sft   1,200 steps, 3.0 GiB of GPU memory on each of 4 workers, 2.0 GiB of checkpoints",
        "  dpo   unknown steps, 3.0 GiB of RAM on 1 worker, 4 MiB of checkpoints",
        "  bart  1 step, unknown memory and disk",
        "dpo: no pairs yet",
        "bart: no model",
        "The examples' number and lengths are from a.csv.",
        "Training needs at least 3.0 GiB of storage.",
    ]
    assert (describe([]), disk_needed([])) == ([], 0)
