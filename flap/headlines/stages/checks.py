"""What a dry run refuses in a job on articles, beyond what it does for every task."""

from collections.abc import Sequence

from flap.headlines.stages import filler, models
from flap.models.fast_decoding import check_fast_model
from flap.models.pretrained import check_config
from flap.pipelines.estimates.inputs import known_config
from flap.pipelines.graph import Node


def check_stages(nodes: Sequence[Node]) -> None:
    for inputs in (node.inputs for node in nodes if node.recipe == filler.check):
        if config := known_config(inputs["source"]):
            from flap.headlines.filler.encoder import check_encoder

            check_encoder(inputs["name"], config, inputs["max_length"])
    for inputs in (node.inputs for node in nodes if node.recipe == models.check):
        if config := known_config(inputs["source"]):
            check_config(inputs["source"], config, inputs["max_length"], inputs["encoder"])
            if inputs.get("fast"):
                check_fast_model(config)
