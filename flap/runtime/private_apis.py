"""Every use of a private part of Ray or DeepSpeed. Each has a test that fails if the part moves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_SECONDS_TO_ABORT = 30


@contextmanager
def loopback_node() -> Iterator[None]:
    """Ray reads the variable for this on import, which the caller may have done before us."""
    from ray._private import ray_constants

    before, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = before


def forbid_automatic_start() -> None:
    """Without a connection, a call to Ray would start a default one, which looks for a cloud."""
    from ray._private import auto_init_hook

    auto_init_hook.enable_auto_connect = False


def controller_announcer(send: Callable[[bytes], None]) -> Any:
    """A callback for Ray Train, which has no public way to end a run. See `abort_training`."""
    import ray
    from ray.train.v2._internal.execution.callback import ControllerCallback

    class Announcer(ControllerCallback):
        def after_controller_start(self, train_run_context: Any) -> None:
            # Pickled, or each process that passes it on would import Ray Train.
            send(ray.cloudpickle.dumps(ray.get_runtime_context().current_actor))

    return Announcer()


def abort_training(announced: bytes) -> None:
    """End the workers and free their placement group, which killing them would leave behind."""
    import ray

    controller = ray.cloudpickle.loads(announced)
    with suppress(ray.exceptions.RayError):  # It exits instead of answering.
        ray.get(controller.abort.remote(), timeout=_SECONDS_TO_ABORT)
    ray.kill(controller)  # One that waits for room hears nothing.


def skip_deepspeed_operators() -> None:
    """Its shared-memory operator would need a C++ compiler and a minute. Gloo does the job."""
    import deepspeed

    deepspeed.ops.__compatible_ops__ = {}
