"""Joining a Ray cluster, or starting an embedded one that contacts nothing but loopback."""

import io
import logging
import os
import secrets
import site
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from flap.errors import InputError
from flap.runtime.placement import Machine

_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this makes 127.0.0.1 the node's address on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "AWS_EC2_METADATA_DISABLED": "true",
    # Given a token, Ray writes none to the home folder. It reads one once a process.
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "no_proxy": "127.0.0.1,localhost,::1",
}
_QUIET = {
    "RAY_COLOR_PREFIX": "0",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
}
_SECONDS_FOR_CALLS_UNDER_WAY = 0.5


class _Log(io.TextIOWrapper):
    def write(self, text: str) -> int:
        # Without a dashboard, Train's cleaner says this once a second.
        is_noise = "State API may be temporarily unavailable" in text or text == "\n"
        return len(text) if is_noise else super().write(text.removesuffix("\n") + "\n")


@contextmanager
def connect(address: str | None, log_file: Path) -> Iterator[list[Machine]]:
    """Use `address`, else `RAY_ADDRESS`, else an embedded Ray. Ray's output goes to `log_file`.

    A process that is already connected keeps its connection.
    """
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    log_file.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        log = stack.enter_context(_Log(log_file.open("ab"), "utf-8", line_buffering=True))
        stack.enter_context(redirect_stdout(log))
        stack.enter_context(redirect_stderr(log))
        if not connected:
            stack.enter_context(patch.dict(os.environ, _QUIET))
            stack.enter_context(_embedded() if address == "local" else _remote(address))
        try:
            yield _machines()
        except BaseException:
            from ray._private import auto_init_hook

            # A stage's thread can outlive us, and its next call would start a default Ray.
            auto_init_hook.enable_auto_connect = False
            if not connected:
                _refuse_further_calls()
            raise


def _refuse_further_calls() -> None:
    """Ray ends the whole process if another thread calls its core while it shuts down."""
    from ray._private.worker import disconnect, global_worker

    disconnect()  # The first half of `ray.shutdown`, and the last to need the whole core.
    worker: Any = global_worker
    if hasattr(worker, "core_worker"):
        worker.core_worker = SimpleNamespace(shutdown_driver=worker.core_worker.shutdown_driver)
        time.sleep(_SECONDS_FOR_CALLS_UNDER_WAY)


def on_this_node() -> dict[str, Any]:
    """Options for a helper that takes no core, and must outlive the loss of any other node."""
    import ray

    return on_node(ray.get_runtime_context().get_node_id())


def on_node(node_id: str) -> dict[str, Any]:
    """These also keep it out of a trial's placement group."""
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    return {"num_cpus": 0, "scheduling_strategy": NodeAffinitySchedulingStrategy(node_id, False)}


@contextmanager
def _embedded() -> Iterator[None]:
    with patch.dict(os.environ, _PRIVATE), tempfile.TemporaryDirectory(prefix="flap-") as home:
        import ray
        from ray._private import ray_constants

        # Ray's dashboard process asks cloud metadata addresses for its provider, even with usage
        # statistics off, unless its home folder has this file. Workers get the real home back.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
        real_home = str(Path.home())
        private_home = {"HOME": home, "PYTHONUSERBASE": site.getuserbase()}
        # The constant is set too, in case the caller imported Ray before us.
        with patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False):
            try:
                with patch.dict(os.environ, private_home):
                    ray.init(
                        address="local",
                        include_dashboard=False,
                        logging_level=logging.WARNING,
                        runtime_env={"env_vars": {"HOME": real_home}},
                    )
                yield
            finally:
                ray.shutdown()


@contextmanager
def _remote(address: str) -> Iterator[None]:
    if "://" in address:
        raise InputError(
            f"{address}: give the head's HOST:PORT (or `auto`) from one of the cluster's nodes."
            " From elsewhere, use `flap submit`."
        )
    import ray

    try:
        ray.init(address=address, logging_level=logging.WARNING)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"can't join the Ray cluster at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


def _machines() -> list[Machine]:
    import ray

    resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [Machine(int(each.get("CPU", 0)), int(each.get("GPU", 0))) for each in resources]
