"""Running one function on every worker of a stage, under Ray Train."""

import os
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import ray.train
from ray.train.v2._internal.execution.context import get_train_context
from ray.train.v2.api.callback import UserCallback
from ray.train.v2.api.config import FailureConfig, RunConfig
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

from flap.errors import InputError, StageError
from flap.runtime.mailbox import Mailbox
from flap.runtime.process_group import process_group_config
from flap.runtime.stage import (
    CPU_WORKER_ENVIRONMENT,
    Stage,
    StoppedEarlyError,
    Worker,
    prepare_worker,
)
from flap.store import mirror
from flap.store.files import is_full

_SECONDS_TO_WIND_DOWN = 15


def train_on_workers(function: Callable[[Worker], None], stage: Stage) -> None:
    """Call `function` on each worker, with torch.distributed started.

    If a worker dies, all are started again, so `function` should resume from `stage.scratch`.
    """
    mailbox = Mailbox()
    replies = Mailbox() if stage.stoppable else None
    bucket = mirror.remote_of(stage.scratch)
    posting = replace(
        stage,
        report=partial(_report, mailbox, replies),
        note=partial(_post, mailbox, "note"),
        notice=partial(_post, mailbox, "notice"),
    )
    trainer = DataParallelTrainer(
        lambda: _work(function, posting, mailbox),
        backend_config=process_group_config(),
        scaling_config=ray.train.ScalingConfig(
            num_workers=stage.placement.workers,
            use_gpu=stage.placement.gpu,
            resources_per_worker={"CPU": stage.placement.threads, "GPU": int(stage.placement.gpu)},
        ),
        run_config=RunConfig(  # type: ignore[arg-type]  # Ray annotates the old API's class.
            # A fresh name, as resuming is ours: Train would resume any run of the same name.
            name=f"train-{uuid.uuid4().hex[:12]}",
            storage_path=bucket.key if bucket else str(stage.scratch),
            storage_filesystem=bucket.file_system if bucket else None,
            failure_config=FailureConfig(max_failures=stage.resources.restarts),
            callbacks=[_Watcher(mailbox, stage.resources.restarts)],
            worker_runtime_env={"env_vars": {} if stage.placement.gpu else CPU_WORKER_ENVIRONMENT},
        ),
    )
    failures: list[Exception] = []

    def fit() -> None:
        try:
            trainer.fit()
        except Exception as error:
            failures.append(error)
        finally:
            with suppress(Exception):  # After a worker's error, the mailbox is gone.
                mailbox.put(None)

    thread = threading.Thread(target=fit, daemon=True)
    thread.start()
    try:
        while message := mailbox.get():
            _deliver(message, replies, stage, thread)
    finally:
        for queue in mailbox, replies:
            if queue is not None:
                queue.close()
    if failures:
        raise failures[0]
    mirror.pull(stage.out)


class _Watcher(UserCallback):
    """Without a word from it, a stage that waits for a lost node would seem to hang."""

    def __init__(self, mailbox: Mailbox, restarts: int) -> None:
        self._mailbox, self._restarts = mailbox, restarts

    def after_exception(self, run_context: Any, worker_exceptions: dict[int, Exception]) -> None:
        self._restarts -= 1
        if self._restarts >= 0:
            text = "A worker has failed. The stage starts again once the cluster has room."
            self._mailbox.put(("notice", (text,)))


def _deliver(
    message: tuple[str, Any], replies: Mailbox | None, stage: Stage, fit: threading.Thread
) -> None:
    kind, arguments = message
    if kind == "error":
        error, controller = arguments
        # Train frees the cores once every worker has returned. One may be waiting for another.
        fit.join(_SECONDS_TO_WIND_DOWN)
        if fit.is_alive():
            with suppress(ray.exceptions.RayError):
                ray.get(controller.abort.remote())
        raise error
    stop = False
    try:
        getattr(stage, kind)(*arguments)
    except StoppedEarlyError:
        stop = True
    if kind == "report" and replies is not None:
        replies.put(stop)


def _report(mailbox: Mailbox, replies: Mailbox | None, *arguments: Any) -> None:
    """The workers leave their loop together, as a killed Train run keeps its placement group."""
    _post(mailbox, "report", *arguments)
    if replies is not None:
        import torch.distributed

        stop = [replies.get() if ray.train.get_context().get_world_rank() == 0 else None]
        torch.distributed.broadcast_object_list(stop)
        if stop[0]:
            raise StoppedEarlyError


def _post(mailbox: Mailbox, kind: str, *arguments: Any) -> None:
    if ray.train.get_context().get_world_rank() == 0:
        mailbox.put((kind, arguments))


def _work(function: Callable[[Worker], None], stage: Stage, mailbox: Mailbox) -> None:
    try:
        prepare_worker(stage.inputs)
        worker = _take_place(stage)
        function(worker)
        if worker.rank == 0:
            mirror.push(stage.out)
    except (InputError, StageError, StoppedEarlyError) as error:
        _give_up(mailbox, error)
    except Exception:
        if not is_full(stage.scratch):
            raise
        _give_up(mailbox, StageError(f"the disk is full, at {stage.scratch}"))


def _give_up(mailbox: Mailbox, error: Exception) -> None:
    """For an error that starting again would only meet again."""
    mailbox.put(("error", (error, get_train_context().controller_actor)))


def _take_place(stage: Stage) -> Worker:
    import torch

    # DeepSpeed would otherwise take any GPU that the machine has.
    os.environ["DS_ACCELERATOR"] = "cuda" if stage.placement.gpu else "cpu"
    torch.set_num_threads(stage.placement.threads)
    context = ray.train.get_context()
    device = "cpu"
    if stage.placement.gpu:
        # A node's workers all see the same GPUs, and DeepSpeed takes the one of the local rank.
        device = f"cuda:{os.environ['LOCAL_RANK']}"
        torch.cuda.set_device(device)
    stage.out.mkdir(parents=True, exist_ok=True)
    return Worker(stage, context.get_world_rank(), context.get_world_size(), device)
