"""TRL's trainers, fitted to rows that are already tokenised and ordered by a BatchPlan.

Every use of a private part of TRL is here, and has a test that fails if the part moves.
"""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, set_seed
from trl import DPOTrainer, SFTTrainer

from flap.errors import StageError
from flap.models.causal.batch_plan import BatchPlan
from flap.models.causal.language_model import compute_dtype, device
from flap.models.settings import SftSettings
from flap.models.tokenizing import NO_LABEL
from flap.store.checkpoints import CheckpointTimer, seal
from flap.store.exchange import worker_rank

OnStep = Callable[[int, int, dict[str, float]], None]

_METRICS = ("loss", "learning_rate", "grad_norm")
_PAIR_METRICS = {"rewards/accuracies": "reward_accuracy", "rewards/margins": "reward_margin"}


def trainer_arguments(
    settings: SftSettings, plan: BatchPlan, scratch: Path, seed: int
) -> dict[str, Any]:
    on_cpu = device().type == "cpu"
    recompute = settings.activation_checkpointing
    return {
        "output_dir": str(scratch),
        "seed": seed,
        "num_train_epochs": 1,  # the plan spells out every epoch
        "train_sampling_strategy": "sequential",
        "per_device_train_batch_size": plan.micro_batch_size,
        "gradient_accumulation_steps": plan.micro_steps,
        "optim": settings.optimizer,
        "learning_rate": settings.learning_rate,
        "lr_scheduler_type": settings.schedule,
        "warmup_steps": settings.warmup_steps,
        "weight_decay": settings.weight_decay,
        "max_grad_norm": settings.max_grad_norm,
        "max_length": None,  # TRL would cut completions and drop rows
        "use_cpu": on_cpu,
        "pad_to_multiple_of": None,  # TRL would pad for cuDNN's attention, which we turn off
        # TRL's defaults for these two suit a GPU, and each slows a CPU down.
        "bf16": compute_dtype(settings.precision) == torch.bfloat16,
        "activation_checkpointing": not on_cpu if recompute is None else recompute,
        "dataloader_pin_memory": not on_cpu,
        "ddp_find_unused_parameters": False,
        "save_steps": settings.checkpoint_every,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "report_to": "none",
        "disable_tqdm": True,
    }


def step_metrics(log: dict[str, float], plan: BatchPlan, step: int) -> dict[str, float]:
    metrics = {name: float(log[name]) for name in _METRICS}
    scale = _filler_correction(plan, step)
    return metrics | {new: log[old] * scale for old, new in _PAIR_METRICS.items() if old in log}


class StepCallback(TrainerCallback):
    """Seeds each step, seals each checkpoint, and reports a step once its checkpoint is safe."""

    def __init__(
        self, plan: BatchPlan, seed: int, run: dict[str, Any], report: OnStep, seconds: float
    ) -> None:
        self.plan, self.seed, self.run, self.report = plan, seed, run, report
        self.timer = CheckpointTimer(seconds)

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        set_seed(hash((self.seed, state.global_step, worker_rank())) % 2**32)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_save |= self.timer.is_due()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if "loss" not in logs:
            return
        if not math.isfinite(logs["loss"]):
            raise StageError(
                f"the loss is {logs['loss']} at step {state.global_step}. Lower learning_rate."
            )
        if not control.should_save:
            self._report(state)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        seal(Path(args.output_dir) / f"checkpoint-{state.global_step}", self.run)
        self.timer.restart()
        self._report(state)

    def _report(self, state: Any) -> None:
        step = state.global_step
        metrics = step_metrics(state.log_history[-1], self.plan, step)
        self.report(step, len(self.plan.steps), metrics)


class _Planned(Trainer):
    """What both trainers change. It comes first among their bases."""

    def __init__(self, *, plan: BatchPlan, model: Any, **arguments: Any) -> None:
        trained = [(each, each.data) for each in model.parameters() if each.requires_grad]
        super().__init__(model=model, **arguments)
        # TRL has just rounded a 4-bit model's adapter to bf16, which would lose most of each
        # update. The old values come back too, or DPO would not start at its reference.
        for parameter, values in trained:
            parameter.data = values.to(parameter.device, torch.float32)
        self.plan = plan
        self.remove_callback(PrinterCallback)
        if device().type == "cpu":
            _skip_prompt_logits(model.get_base_model())

    def _prepare_dataset(self, dataset: Any, *_: Any, **__: Any) -> Any:
        return dataset

    def _send_telemetry(self) -> None:
        """TRL would tell the hub about every run."""

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """TRL would write one beside every checkpoint."""


class PlannedSftTrainer(_Planned, SFTTrainer):
    """The loss is a mean over a step's labelled tokens, of which a filler has none."""


class PlannedDpoTrainer(_Planned, DPOTrainer):
    """The loss is a mean over slots. A filler has ln 2 and no gradient, and is taken out again."""

    def compute_loss(self, *arguments: Any, **options: Any) -> Any:
        loss = super().compute_loss(*arguments, **options)
        scale = _filler_correction(self.plan, self.state.global_step + 1)
        return math.log(2) + (loss - math.log(2)) * scale


def _filler_correction(plan: BatchPlan, step: int) -> float:
    return plan.slots / len(plan.steps[step - 1])


def _skip_prompt_logits(network: Any) -> None:
    """Off a GPU, TRL scores the whole vocabulary at every position. Spare it the prompt's."""
    fused_forward = network.forward

    @functools.wraps(fused_forward)
    def forward(*arguments: Any, labels: torch.Tensor | None = None, **options: Any) -> Any:
        if labels is None:  # It is writing, for a validation.
            return fused_forward(*arguments, **options)
        skipped = max(0, int((labels != NO_LABEL).any(dim=0).int().argmax()) - 1)

        def drop_prompt(_module: Any, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[:, skipped:]

        with network.base_model.register_forward_hook(drop_prompt):
            output = fused_forward(*arguments, labels=labels[:, skipped:], **options)
        for name, value in list(output.items()):
            if value.dim() == 2:
                output[name] = torch.nn.functional.pad(value, (skipped, 0))
        return output

    network.forward = forward
