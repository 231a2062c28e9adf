"""Running one function on every worker of a stage, under Ray Train."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import ray.train
from ray.train.v2.api.callback import UserCallback
from ray.train.v2.api.config import FailureConfig, RunConfig
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

from flap.errors import InputError, StageError
from flap.runtime.mailbox import Mailbox
from flap.runtime.notices import send_warnings_to
from flap.runtime.private_apis import abort_training, controller_announcer
from flap.runtime.process_group import process_group_config
from flap.runtime.processes.folders import private_folder
from flap.runtime.processes.forking import MODEL_LIBRARIES, preload
from flap.runtime.stage import (
    CPU_WORKER_ENVIRONMENT,
    Stage,
    StoppedEarlyError,
    Worker,
    prepare_worker,
)
from flap.runtime.waiting import SECONDS_BETWEEN_LOOKS, in_background
from flap.store.files import is_full
from flap.store.folders import SharedFolder

_SECONDS_BETWEEN_ASKS = 0.5
_LIBRARIES = (
    "ray.train.v2.api.data_parallel_trainer",
    *MODEL_LIBRARIES,
    "torch._dynamo",  # Torch's optimizers import it.
    "deepspeed",
)


def train_on_workers(function: Callable[[Worker], None], stage: Stage) -> None:
    """Call `function` on each worker, with torch.distributed started.

    If a worker dies, all are started again, so `function` should resume from `stage.scratch`.
    If the run is stopped, its `CheckpointTimer` falls due, and it has `stop_seconds` to save.
    However this call ends, the workers have ended too, and their cores are free.
    """
    stage.raise_if_stopped()
    preload(*_LIBRARIES)
    with closing(Mailbox()) as mailbox, private_folder() as folder:
        fit = in_background(_trainer(function, stage, mailbox, str(folder)).fit)
        follower = _Follower(stage, mailbox, fit)
        try:
            follower.follow()
        finally:
            if follower.controller and not fit.done():
                abort_training(follower.controller)
                wait([fit])
    fit.result()
    SharedFolder(stage.out).fetch()


@dataclass
class _Follower:
    """The driver's side of a training: it passes messages on, and sees a stop through."""

    stage: Stage
    mailbox: Mailbox
    fit: Future[Any]
    controller: bytes | None = None
    has_started: bool = False
    has_saved: bool = False
    give_up_at: float | None = None
    """Set once the workers have been asked to save."""

    def follow(self) -> None:
        while True:
            has_ended = bool(wait([self.fit], SECONDS_BETWEEN_LOOKS).done)
            for kind, *arguments in self.mailbox.take_all():
                self._hear(kind, arguments)
            if has_ended:
                return
            if self.controller and self._is_stopping():
                self._stop()

    def _hear(self, kind: str, arguments: list[Any]) -> None:
        if kind == "controller":
            [self.controller] = arguments
        elif kind == "started":
            self.has_started = True
        elif kind == "saved":
            self.has_saved = True
            self.give_up_at = time.monotonic() + SECONDS_BETWEEN_LOOKS  # For the step's report.
        elif kind == "error":
            raise arguments[0]
        else:
            try:
                getattr(self.stage, kind)(*arguments)
            except StoppedEarlyError:
                if not self._is_stopping():  # A weak trial, whose checkpoint nobody wants.
                    raise

    def _stop(self) -> None:
        if self.give_up_at is None:
            self.give_up_at = time.monotonic() + self.stage.resources.stop_seconds
            self.mailbox.ask_to_stop()
        if not self.has_started or time.monotonic() >= self.give_up_at:
            if self.has_started and not self.has_saved:
                self.stage.show_status(
                    "No checkpoint was saved within resources.stop_seconds, so the steps since"
                    " the last one will be taken again."
                )
            raise StoppedEarlyError

    def _is_stopping(self) -> bool:
        try:
            self.stage.raise_if_stopped()
        except StoppedEarlyError:
            return True
        return False


def _trainer(
    function: Callable[[Worker], None], stage: Stage, mailbox: Mailbox, folder: str
) -> DataParallelTrainer:
    posts: Any = {kind: partial(_post, mailbox, kind) for kind in ("report", "note", "notice")}
    posting = replace(stage, raise_if_stopped=lambda: None, **posts)
    announcer = controller_announcer(lambda controller: mailbox.put(("controller", controller)))
    return DataParallelTrainer(
        lambda: _work(function, posting, mailbox),
        backend_config=process_group_config(folder),
        scaling_config=ray.train.ScalingConfig(
            num_workers=stage.placement.workers,
            use_gpu=stage.placement.gpu,
            resources_per_worker={"CPU": stage.placement.threads, "GPU": int(stage.placement.gpu)},
        ),
        run_config=RunConfig(  # type: ignore[arg-type]  # Ray annotates the old API's class.
            # Resuming is ours, so Train is given no checkpoint, and no worker needs its folder.
            storage_path=folder,
            failure_config=FailureConfig(max_failures=stage.resources.restarts),
            callbacks=[announcer, _RestartNotices(mailbox, stage.resources.restarts)],
            worker_runtime_env={"env_vars": {} if stage.placement.gpu else CPU_WORKER_ENVIRONMENT},
        ),
    )


class _RestartNotices(UserCallback):
    """Without them, a stage that waits for a lost node would seem to hang."""

    def __init__(self, mailbox: Mailbox, restarts: int) -> None:
        self._mailbox, self._restarts = mailbox, restarts

    def after_exception(self, run_context: Any, worker_exceptions: dict[int, Exception]) -> None:
        self._restarts -= 1
        if self._restarts >= 0:
            text = "A worker has failed. The stage starts again once the cluster has room."
            self._mailbox.put(("show_status", text))


def _post(mailbox: Mailbox, *message: Any) -> None:
    if ray.train.get_context().get_world_rank() == 0:
        mailbox.put(message)


def _work(function: Callable[[Worker], None], stage: Stage, mailbox: Mailbox) -> None:
    """An error that starting again would only meet again goes to the driver, not to Train."""
    send_warnings_to(lambda text: mailbox.put(("warn", text)))
    try:
        prepare_worker(stage.inputs, stage.placement.threads)
        worker = _take_place(stage)
        if worker.rank == 0:
            mailbox.put(("started",))
            in_background(_save_when_asked, mailbox)
        function(worker)
        if worker.rank == 0:
            SharedFolder(stage.out).share()
    except (InputError, StageError) as error:
        mailbox.put(("error", error))
    except Exception:
        if not is_full(stage.scratch):
            raise
        mailbox.put(("error", StageError(f"the disk is full, at {stage.scratch}")))


def _save_when_asked(mailbox: Mailbox) -> None:
    """One worker's timer is enough, as a checkpoint is due for all when it is for any."""
    from flap.store.checkpoints import running_timers

    while not mailbox.is_asked_to_stop():
        time.sleep(_SECONDS_BETWEEN_ASKS)
    for timer in list(running_timers):
        timer.save_now()
    mailbox.put(("saved",))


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
