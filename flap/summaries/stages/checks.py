"""What a dry run refuses in a job on games, beyond what it does for every task."""

from collections.abc import Sequence

from flap.errors import InputError
from flap.games.season import read_season
from flap.models.seq2seq.settings import Trim
from flap.models.seq2seq.tokenizer import BOS, EOS, PAD, read_tokenizer, token_id
from flap.models.shapes import Bart, find_shape
from flap.pipelines.estimates.inputs import folder_here, known_config
from flap.pipelines.graph import Node
from flap.store.pretrained import Pretrained
from flap.summaries.stages import generator, plans
from flap.writers.suiting import check_writers


def check_stages(nodes: Sequence[Node]) -> None:
    check_writers(nodes)
    for node in nodes:
        if node.recipe in (generator.pretrained_base, plans.plan_pretrained_base):
            _check_bart(node.inputs["source"], node.inputs["trim"])
    for files in {tuple(node.inputs.get("season", ())) for node in nodes} - {()}:
        read_season(files)


def _check_bart(model: Pretrained, trim: Trim) -> None:
    if not (config := known_config(model)):
        return
    if config["model_type"] != "bart":
        raise InputError(f"{model.name}: not a BART model, but of the type {config['model_type']}")
    shape = find_shape(model, Bart)
    for name in "encoder_layers", "decoder_layers":
        if (getattr(trim, name) or 0) > getattr(shape, name):
            raise InputError(f"model.trim.{name}: the model has only {getattr(shape, name)}")
    if folder := folder_here(model):
        tokenizer = read_tokenizer(folder)
        for token in BOS, PAD, EOS:
            token_id(tokenizer, token)
