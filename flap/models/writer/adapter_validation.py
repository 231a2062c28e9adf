"""Validating an adapter as it trains, and keeping the best one through any restart."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import TrainerCallback

from flap.store.exchange import worker_rank
from flap.store.files import read_json, write_json

_WEIGHTS, _CHOSEN = "best.safetensors", "best.json"


class Validation(TrainerCallback):
    """It must come before the callback that seals a checkpoint, as it adds files to each."""

    def __init__(
        self,
        network: Any,
        steps: Collection[int],
        evaluate: Callable[[], dict[str, float]],
        goal: str | None,
    ) -> None:
        self._network, self._steps, self._evaluate, self._goal = network, steps, evaluate, goal
        self._best: dict[str, torch.Tensor] = {}
        self.chosen: dict[str, Any] = {}
        self.scores: dict[int, dict[str, float]] = {}

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step not in self._steps:
            return
        with _writing(self._network):
            scores = self.scores[state.global_step] = self._evaluate()
        if self._goal and self.chosen and scores[self._goal] < self.chosen["scores"][self._goal]:
            return
        self.chosen = {"step": state.global_step, "scores": scores}
        self._best = {
            name: weight.detach().to("cpu", copy=True)
            for name, weight in self._network.named_parameters()
            if weight.requires_grad
        }

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.chosen and worker_rank() == 0:
            checkpoint = Path(args.output_dir) / f"checkpoint-{state.global_step}"
            save_file(self._best, checkpoint / _WEIGHTS)
            write_json(checkpoint / _CHOSEN, self.chosen)

    def resume(self, checkpoint: Path) -> None:
        if (checkpoint / _CHOSEN).is_file():
            self.chosen = read_json(checkpoint / _CHOSEN)
            # Copies, as the file goes with its checkpoint.
            self._best = {k: v.clone() for k, v in load_file(checkpoint / _WEIGHTS).items()}

    @torch.no_grad()
    def restore_best(self) -> None:
        for name, weight in self._best.items():
            self._network.get_parameter(name).copy_(weight)


@contextmanager
def _writing(network: Any) -> Iterator[None]:
    network.eval()
    for module in network.modules():
        # Out of training, bitsandbytes repacks a 4-bit layer on some CPUs, and it trains no more.
        if hasattr(module, "quant_state"):
            module.train()
    try:
        yield
    finally:
        network.train()
