"""Fine-tuning, beside transformers' `Seq2SeqTrainer` on the same batches with the same dropout."""

import random
from typing import Any

import torch
from harness import Options, Turn, compare, losses_agree, take_turns, throughput
from inputs import games, labelled, save_base
from training import SEED, timed_fit

from flap.config.settings import Resources
from flap.runtime.batches import plan_steps
from flap.runtime.engine import choose_precision
from flap.summaries.generator.finetuning import Finetuning
from flap.summaries.generator.targets import training_targets
from flap.summaries.job import TrainSettings

# The paper's settings, with one micro-batch a step, so that a short run has several steps.
SETTINGS = TrainSettings(epochs=1, batch_tokens=Resources().micro_batch_tokens)


def measure(options: Options) -> dict[str, Any]:
    save_base(options)
    turns = take_turns({"ours": ours, "peer": peer}, options)
    agreement = losses_agree(turns, 1e-3 if options.device == "cpu" else 0.05)
    return compare(turns) | agreement | throughput(turns["ours"], options)


def ours(options: Options, turn: Turn) -> None:
    timed_fit(_task(options), SETTINGS, options, turn)


def peer(options: Options, turn: Turn) -> None:
    from transformers import Seq2SeqTrainer, Seq2SeqTrainingArguments, TrainerCallback

    class Clock(TrainerCallback):
        def on_train_begin(self, *_: Any, **__: Any) -> None:
            turn.start()

        def on_step_begin(self, _: Any, state: Any, *__: Any, **___: Any) -> None:
            torch.manual_seed(random.Random(f"{SEED} {state.global_step} 0").getrandbits(63))

        def on_train_end(self, *_: Any, **__: Any) -> None:
            turn.stop()

    class TableTrainer(Seq2SeqTrainer):
        def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
            return model(
                inputs_embeds=model.get_encoder().embed_tokens(inputs["streams"]).mean(dim=1),
                attention_mask=inputs["mask"],
                labels=inputs["labels"],
                use_cache=False,
            ).loss

    task, precision = _task(options), choose_precision("auto", options.device)
    arguments = Seq2SeqTrainingArguments(
        str(options.folder / "peer"),
        num_train_epochs=1,
        per_device_train_batch_size=1,  # Each row is one of our batches, padded to its longest.
        train_sampling_strategy="sequential",
        optim="adamw_torch_fused",
        learning_rate=SETTINGS.learning_rate,
        lr_scheduler_type="constant",
        weight_decay=SETTINGS.weight_decay,
        max_grad_norm=SETTINGS.clip_norm,
        use_cpu=options.device == "cpu",
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        dataloader_pin_memory=options.device == "cuda",
        remove_unused_columns=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    batches = [task.batch(step.examples, 0) for step in plan_steps(task.sizes, SETTINGS, SEED)]
    trainer = TableTrainer(
        task.model.bart, arguments, lambda rows: rows[0], batches, callbacks=[Clock]
    )
    trainer.train()
    turn.results["losses"] = [log["loss"] for log in trainer.state.log_history if "loss" in log]


def _task(options: Options) -> Finetuning:
    texts = training_targets(games("train", options.size), "text").sentences
    train = labelled("train", options.size)
    return Finetuning(options.folder / "base", train, texts, [], SETTINGS, SEED, 1)
