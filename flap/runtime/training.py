"""Running one function on every worker of a stage, under Ray Train."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import ray.train
from ray.train.v2.api.callback import UserCallback
from ray.train.v2.api.config import FailureConfig, RunConfig
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer
from ray.util.queue import Queue

from flap.errors import InputError, StageError
from flap.runtime.cluster import on_this_node
from flap.runtime.notices import send_warnings_to
from flap.runtime.private_apis import abort_training, controller_announcer
from flap.runtime.process_group import process_group_config
from flap.runtime.stage import CPU_WORKER_ENVIRONMENT, Stage, Worker, prepare_worker
from flap.runtime.waiting import SECONDS_BETWEEN_LOOKS, in_background
from flap.store.files import is_full
from flap.store.folders import SharedFolder


class Mailbox(Queue):
    """From the workers and Train's controller to the driver."""

    def __init__(self) -> None:
        super().__init__(actor_options=on_this_node())

    def take_all(self) -> list[Any]:
        """Without waiting: the queue's actor takes 3% of a core while anyone waits on it."""
        return self.get_nowait_batch(count) if (count := self.size()) else []

    def close(self) -> None:
        self.shutdown(force=True)


def train_on_workers(function: Callable[[Worker], None], stage: Stage) -> None:
    """Call `function` on each worker, with torch.distributed started.

    If a worker dies, all are started again, so `function` should resume from `stage.scratch`.
    However this call ends, the workers have ended too, and their cores are free.
    """
    stage.raise_if_stopped()
    with closing(Mailbox()) as mailbox, tempfile.TemporaryDirectory(prefix="flap-") as folder:
        fit = in_background(_trainer(function, stage, mailbox, folder).fit)
        controller, has_ended = None, False
        try:
            while not has_ended:
                has_ended = bool(wait([fit], SECONDS_BETWEEN_LOOKS).done)
                for kind, *arguments in mailbox.take_all():
                    if kind == "controller":
                        [controller] = arguments
                    elif kind == "error":
                        raise arguments[0]
                    else:
                        getattr(stage, kind)(*arguments)
                if controller and not has_ended:
                    stage.raise_if_stopped()
        finally:
            if controller and not fit.done():
                abort_training(controller)
                wait([fit])
    fit.result()
    SharedFolder(stage.out).fetch()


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
        prepare_worker(stage.inputs)
        worker = _take_place(stage)
        function(worker)
        if worker.rank == 0:
            SharedFolder(stage.out).share()
    except (InputError, StageError) as error:
        mailbox.put(("error", error))
    except Exception:
        if not is_full(stage.scratch):
            raise
        mailbox.put(("error", StageError(f"the disk is full, at {stage.scratch}")))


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
