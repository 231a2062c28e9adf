"""Joining a Ray cluster, or starting an embedded one that contacts nothing but loopback."""

import io
import logging
import os
import secrets
import site
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from flap.errors import InputError, StageError
from flap.runtime.placement import Machine
from flap.runtime.private_apis import (
    forbid_automatic_start,
    job_importing_from,
    lean_node,
    loopback_node,
)
from flap.runtime.processes.folders import private_folder
from flap.runtime.processes.forking import SERVER, fork_server, launcher
from flap.runtime.processes.signals import sigterm_held_back, sigterm_kept, sigterm_raises
from flap.runtime.stage import CPU_WORKER_ENVIRONMENT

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
_LEAN = {
    # Nothing reads these without a dashboard.
    "RAY_enable_metrics_collection": "0",
    "RAY_TRAIN_METRICS_ENABLED": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_event_stats": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.3",
    # A worker may wait for the fork server's imports, and the machine may be busy.
    "RAY_agent_register_timeout_ms": "600000",
    "RAY_worker_register_timeout_seconds": "600",
    # Workers hold SIGTERM back, so there is nothing to wait for before SIGKILL.
    "RAY_kill_worker_timeout_milliseconds": "100",
}
_LONGEST_TEMPORARY_PATH = 25  # Ray's sockets go below it, and their paths may have 107 bytes.
_QUIET = {
    "RAY_COLOR_PREFIX": "0",
    "RAY_DATA_USAGE_DISABLED": "1",  # It would ask a Prometheus server for its counters.
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
}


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
        stack.enter_context(sigterm_raises())
        if not connected:
            stack.enter_context(environment(_QUIET))
            if address == "local":
                _start_embedded(stack)
            else:
                _join(address, stack)
        try:
            yield machines()
        except BaseException:
            forbid_automatic_start()  # A stage that didn't stop in time can outlive us.
            raise


@contextmanager
def environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    """Set variables, or unset them with None. Whatever else is set meanwhile is undone too."""
    before = dict(os.environ)
    _set_environment(changes)
    try:
        yield
    finally:
        _set_environment(dict.fromkeys(os.environ) | before)


@contextmanager
def connect_for_data(address: str | None, log_file: Path) -> Iterator[None]:
    """Without Ray's native log, where Ray Data causes a false alarm with every pool of actors."""
    is_wanted = {"RAY_TMPDIR", "RAY_BACKEND_LOG_LEVEL"} & os.environ.keys()
    with ExitStack() as stack:
        stack.enter_context(environment({} if is_wanted else {"RAY_BACKEND_LOG_LEVEL": "fatal"}))
        with _native_errors_in(log_file):  # It announces that level as it starts.
            stack.enter_context(connect(address, log_file))
        yield


@contextmanager
def _native_errors_in(log_file: Path) -> Iterator[None]:
    log_file.parent.mkdir(parents=True, exist_ok=True)
    with log_file.open("ab") as log, os.fdopen(os.dup(2), "wb") as before:
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(before.fileno(), 2)


def _set_environment(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def on_this_node() -> dict[str, Any]:
    """Options for a helper that takes no core, and must outlive the loss of any other node."""
    import ray

    return on_node(ray.get_runtime_context().get_node_id())


def bundle_on_this_node() -> dict[str, float]:
    """The same for a placement group."""
    import ray

    return {f"node:{ray.util.get_node_ip_address()}": 0.001}


def on_node(node_id: str) -> dict[str, Any]:
    """Such options for any node. They also keep it out of a trial's placement group."""
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    return {"num_cpus": 0, "scheduling_strategy": NodeAffinitySchedulingStrategy(node_id, False)}


def is_embedded() -> bool:
    return SERVER in os.environ


def machines() -> list[Machine]:
    """The nodes that are up."""
    import ray

    resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [Machine(int(each.get("CPU", 0)), int(each.get("GPU", 0))) for each in resources]


def _start_embedded(stack: ExitStack) -> None:
    fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMPORARY_PATH
    folder = stack.enter_context(private_folder(None if fits else "/tmp"))
    server = str(folder / "forks")
    stack.enter_context(environment(_PRIVATE | _LEAN | {SERVER: server}))
    import ray

    # Ray's dashboard process asks cloud metadata addresses for its provider, even with usage
    # statistics off, unless its home folder has this file. Workers get the real home back.
    (folder / "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
    workers = {"env_vars": {"HOME": str(Path.home())}}
    stack.enter_context(loopback_node())
    port = stack.enter_context(_reserved_port())
    with sigterm_kept(), sigterm_held_back():
        stack.enter_context(fork_server(server, CPU_WORKER_ENVIRONMENT))
        stack.callback(_disconnect)
        with (
            environment({"HOME": str(folder), "PYTHONUSERBASE": site.getuserbase()}),
            lean_node(lambda forks: launcher(server if forks else ""), port),
        ):
            try:
                ray.init(
                    "local",
                    include_dashboard=False,
                    logging_level=logging.WARNING,
                    runtime_env=workers,
                    job_config=job_importing_from(_folders_in_use()),
                    _temp_dir=None if "RAY_TMPDIR" in os.environ else str(folder),
                )
            except Exception as error:
                advice = "To keep Ray's own logs, set RAY_TMPDIR to a folder."
                raise StageError(f"Ray didn't start: {error}\n{advice}") from error


@contextmanager
def _reserved_port() -> Iterator[int]:
    """The system gives it to nobody else, but a server that names it can listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1] if sys.platform == "linux" else 0


def _join(address: str, stack: ExitStack) -> None:
    if "://" in address:
        raise InputError(
            f"{address}: give the head's HOST:PORT (or `auto`) from one of the cluster's nodes."
            " From elsewhere, use `flap submit`."
        )
    import ray

    job = job_importing_from(_folders_in_use())
    try:
        with sigterm_kept():
            ray.init(address=address, logging_level=logging.WARNING, job_config=job)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"can't join the Ray cluster at {address}: {error}") from None
    stack.callback(_disconnect)


def _disconnect() -> None:
    import ray

    with sigterm_kept():
        ray.shutdown()


def _folders_in_use() -> set[str]:
    """Where this process has found its modules. Workers may need the same, and no others."""
    specs = [vars(each).get("__spec__") for each in list(sys.modules.values()) if _is_module(each)]
    tops = [spec for spec in specs if spec and "." not in spec.name]
    places = [place for spec in tops for place in spec.submodule_search_locations or [spec.origin]]
    return {
        str(Path(each).parent.resolve()) for each in places if each and Path(each).is_absolute()
    }


def _is_module(entry: object) -> bool:
    return issubclass(type(entry), ModuleType)
