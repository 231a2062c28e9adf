"""Joining a Ray cluster, or starting an embedded one that contacts nothing but loopback."""

import io
import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.runtime.placement import Machine
from flap.runtime.private_apis import forbid_automatic_start, loopback_node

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
            stack.enter_context(environment(_QUIET))
            if address == "local":
                _start_embedded(stack)
            else:
                _join(address, stack)
        try:
            yield _machines()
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


def _start_embedded(stack: ExitStack) -> None:
    stack.enter_context(environment(_PRIVATE))
    import ray

    # Ray's dashboard process asks cloud metadata addresses for its provider, even with usage
    # statistics off, unless its home folder has this file. Workers get the real home back.
    home = stack.enter_context(tempfile.TemporaryDirectory(prefix="flap-"))
    Path(home, "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
    workers = {"env_vars": {"HOME": str(Path.home())}}
    stack.enter_context(loopback_node())
    stack.callback(ray.shutdown)
    with environment({"HOME": home, "PYTHONUSERBASE": site.getuserbase()}):
        ray.init(
            "local", include_dashboard=False, logging_level=logging.WARNING, runtime_env=workers
        )


def _join(address: str, stack: ExitStack) -> None:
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
    stack.callback(ray.shutdown)


def _machines() -> list[Machine]:
    import ray

    resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [Machine(int(each.get("CPU", 0)), int(each.get("GPU", 0))) for each in resources]
