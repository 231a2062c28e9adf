"""Every use of a private part of Ray or DeepSpeed. Each has a test that fails if the part moves."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, Literal

_SECONDS_TO_ABORT = _SECONDS_TO_ANSWER = 30
_IDLE = [sys.executable, "-I", "-S", "-c", "import signal; signal.pause()"]


@contextmanager
def loopback_node() -> Iterator[None]:
    """Ray reads the variable for this on import, which the caller may have done before us."""
    from ray._private import ray_constants

    before, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = before


@contextmanager
def lean_node(launcher: Callable[[bool], list[str]], agent_port: int) -> Iterator[None]:
    """A node started here has no dashboard or autoscaler, and starts processes through a launcher.

    `launcher` is told whether the process is a worker on a node without GPUs. Without
    `agent_port`, the raylet would give its agent 15 seconds to choose one, too few under load.
    """
    from unittest.mock import patch

    from ray._private import ray_constants, services
    from ray._private.node import Node

    def no_dashboard(node: Any, **_: Any) -> None:
        # Without an address, whatever asks for the dashboard would wait a minute for one.
        key, space = ray_constants.DASHBOARD_ADDRESS, ray_constants.KV_NAMESPACE_DASHBOARD
        node.get_gcs_client().internal_kv_put(key.encode(), b"127.0.0.1:0", True, space)

    def start(command: list[str], *arguments: Any, **options: Any) -> Any:
        started = start_process(_launched(command, launcher, agent_port), *arguments, **options)
        started.process.terminate = started.process.kill  # It holds SIGTERM back.
        return started

    start_process = services.start_ray_process
    with (
        patch.object(services, "start_ray_process", start),
        patch.object(Node, "start_api_server", no_dashboard),
        patch.object(Node, "start_monitor", lambda _: None),
    ):
        yield


def _launched(command: list[str], launcher: Callable[[bool], list[str]], port: int) -> list[str]:
    """The raylet's flags hold the commands of its children."""
    _raylet: Any = import_module("ray._raylet")
    flags = dict(each.partition("=")[::2] for each in command)
    if "--python_worker_command" not in flags:
        return command
    # It insists on an agent for the dashboard, and on its ports, of which -1 means none.
    for kind in "METRICS_AGENT", "METRICS_EXPORT", "DASHBOARD_AGENT_LISTEN":
        name = getattr(_raylet, f"{kind}_PORT_NAME")
        _raylet.persist_port(flags["--session_dir"], flags["--node_id"], name, -1)
    on_cpus = "GPU" not in flags["--static_resource_list"].split(",")
    workers, agents = (subprocess.list2cmdline(launcher(forks)) for forks in (on_cpus, False))
    agent = f"{flags['--runtime_env_agent_command']} --runtime-env-agent-port={port}"
    changed = {
        "--runtime_env_agent_port": str(port),
        "--python_worker_command": f"{workers} {flags['--python_worker_command']}",
        "--runtime_env_agent_command": f"{agents} {agent}",
        "--dashboard_agent_command": f"{agents} {subprocess.list2cmdline(_IDLE)}",
        "--num_prestart_python_workers": "0",
    }
    kept = [each for each in command if each.partition("=")[0] not in changed]
    return [*kept, *(f"{flag}={value}" for flag, value in changed.items())]


def job_importing_from(folders: Collection[str]) -> Any:
    """Ray puts the working folder and the script's first on workers' paths. Keep only `folders`."""
    from ray.job_config import JobConfig

    class Config(JobConfig):
        def _serialize(self) -> Any:
            self._py_driver_sys_path = [p for p in self._py_driver_sys_path if p in folders]
            return super()._serialize()

    return Config()


def forbid_automatic_start() -> None:
    """Without a connection, a call to Ray would start a default one, which looks for a cloud."""
    from ray._private import auto_init_hook

    auto_init_hook.enable_auto_connect = False


def autoscaler_answer(groups: Collection[Any]) -> Literal["adding", "unable", "silent"]:
    """What the autoscaler is doing about these pending placement groups."""
    from ray._private.ray_constants import DEBUG_AUTOSCALING_STATUS
    from ray.autoscaler.v2.utils import is_autoscaler_v2
    from ray.experimental.internal_kv import _internal_kv_get, internal_kv_get_gcs_client

    if is_autoscaler_v2(fetch_from_server=True):
        reply = internal_kv_get_gcs_client().get_cluster_status(timeout_s=_SECONDS_TO_ANSWER)
        messages: Any = import_module("ray.core.generated.autoscaler_pb2")
        state = messages.GetClusterStatusReply.FromString(reply).autoscaling_state
        if state.pending_instance_requests or state.pending_instances:
            return "adding"
        refused = " ".join(each.details for each in state.infeasible_gang_resource_requests)
        if all(group.id.hex() in refused for group in groups):
            return "unable"
        return "adding" if state.failed_instance_requests else "silent"  # It will try again.
    status = json.loads(_internal_kv_get(DEBUG_AUTOSCALING_STATUS) or "null")
    report = (status or {}).get("autoscaler_report") or {}
    if report.get("pending_launches") or report.get("pending_nodes"):
        return "adding"
    # Nodes that were started by hand have a type each, named after their id.
    by_hand = [re.fullmatch("node_[0-9a-f]+", kind) for kind in report.get("active_nodes", ())]
    return "unable" if status is None or (by_hand and all(by_hand)) else "silent"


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


def replica_on_loopback() -> None:
    """Each of Serve's replicas opens a port on every interface. Call this in its constructor."""
    from ray.serve._private import replica

    def add_port(server: Any, address: str) -> Any:
        return add_any_port(server, address.replace("[::]", "127.0.0.1"))

    add_any_port, replica.add_port_to_grpc_server = replica.add_port_to_grpc_server, add_port


def skip_deepspeed_operators() -> None:
    """Its shared-memory operator would need a C++ compiler and a minute. Gloo does the job."""
    import deepspeed

    deepspeed.ops.__compatible_ops__ = {}
