"""Which of a job's settings suit its kind of model. None is ignored without a word."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from flap.config.jobs import dotted
from flap.config.settings import Resources, Settings
from flap.errors import InputError
from flap.models.seq2seq.settings import StartingModel
from flap.models.writer.kinds import DECODER_ONLY, ENCODER_DECODER, Kind, kind_of
from flap.models.writer.settings import Adapting, Preference, WriterSearch, WriterTraining
from flap.pipelines.estimates.inputs import known_config
from flap.pipelines.graph import Graph, Node, recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json
from flap.store.pretrained import Pretrained

ByKind = Mapping[str, Sequence[str]]


def add_check(
    graph: Graph,
    model: StartingModel,
    adapting: Adapting,
    trainings: Mapping[str, WriterTraining],
    search: WriterSearch,
    resources: Resources,
    notices: Sequence[str] = (),
) -> None:
    """It waits for no stage, so a job is refused at once. `trainings` are those that will run."""
    refused: ByKind = {DECODER_ONLY: _beyond_qlora(model, trainings, search), ENCODER_DECODER: []}
    unused: dict[str, list[str]] = {
        DECODER_ONLY: [],
        ENCODER_DECODER: changed(adapting, names=["lora", "prompt"]),
    }
    unused[ENCODER_DECODER] += ["model.quantize"] * (not adapting.quantize)
    if isinstance(dpo := trainings.get("dpo"), Preference):
        unused[DECODER_ONLY] += changed(dpo, "dpo.", ["validate_every", "validation_examples"])
    unused[DECODER_ONLY] += changed(resources, "resources.", ["zero_stage"])
    graph.add(
        "check-model",
        check,
        source=model.pretrained and Pretrained(model.pretrained, model.revision),
        name=model.pretrained,
        refused=refused,
        unused=unused,
        notices=list(notices),
    )


@recipe(name="writer_check", version=1, describes=True)
def check(
    stage: Stage,
    source: Path | None,
    name: str | None,
    refused: ByKind,
    unused: ByKind,
    notices: Sequence[str],
) -> None:
    kind: Kind = ENCODER_DECODER
    if source and name:
        kind = _suited_kind(read_json(source / "config.json"), name, refused)
    for notice in notices:
        stage.note(notice)
    if kind == DECODER_ONLY:
        stage.note(f"{name} is decoder-only, so only an adapter is trained, on marked text.")
    if unused[kind]:
        stage.note(f"These do nothing for this {kind} model: {', '.join(unused[kind])}.")


def check_writers(nodes: Sequence[Node]) -> None:
    """For a dry run: the same refusals, where the model's config is on this machine."""
    for inputs in (node.inputs for node in nodes if node.recipe is check):
        if inputs["source"] and (config := known_config(inputs["source"])):
            _suited_kind(config, inputs["name"], inputs["refused"])


def _suited_kind(config: Any, name: str, refused: ByKind) -> Kind:
    kind = kind_of(config, name)
    if refused[kind]:
        raise InputError(f"{name} is {kind}, and trains by QLoRA. Set {' '.join(refused[kind])}")
    return kind


def changed(settings: Settings, prefix: str = "", names: Sequence[str] = ()) -> list[str]:
    """The keys that are not at their defaults, of all or of those in `names`."""
    values, defaults = (
        dict(dotted(each.model_dump(include=set(names) or None), prefix))
        for each in (settings, type(settings)())
    )
    return [key for key, value in values.items() if value != defaults[key]]


def _beyond_qlora(
    model: StartingModel, trainings: Mapping[str, WriterTraining], search: WriterSearch
) -> list[str]:
    """Each as the override that would put it right."""
    wrong = {
        "model.trim.encoder_layers=null": model.trim.encoder_layers,
        "model.trim.decoder_layers=null": model.trim.decoder_layers,
        "model.trim.vocabulary=false": model.trim.vocabulary,
        "decode.engine=auto": search.engine == "ctranslate2",
        "decode.precision=float32": search.precision != "float32",
    }
    for group, settings in trainings.items():
        wrong[f"{group}.label_smoothing=0"] = bool(settings.label_smoothing)
        wrong[f"{group}.precision=auto"] = settings.precision not in ("auto", "fastest")
    return [override for override, is_wrong in wrong.items() if is_wrong]
