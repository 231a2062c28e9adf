"""A head without cores, and Ray's fake provider, in namespaces that have only loopback."""

import json
import os
import re
import secrets
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.runtime.commands import CHECKOUT, FLAP, descendants, start, wait_for, write_counting_job

pytestmark = [pytest.mark.slow, pytest.mark.cluster]

ADDRESS = "127.0.0.1:6379"
FAKE_HEAD = "f" * 51 + "00000"
LEAN = "tests.cluster.lean_nodes"
APART = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc"]
WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && "$@"', "sh"]
ASK_FOR_GPUS = f"""
import pathlib, sys
from flap.config.settings import Resources
from flap.runtime.autoscaling import Demand, grow
from flap.runtime.cluster import connect

with connect("{ADDRESS}", pathlib.Path("ray.log")):
    import ray
    nodes = grow([Demand({{"accelerators", "cpus"}})], Resources(gpus=2), print, lambda: None)
    groups = {{each["state"] for each in ray.util.placement_group_table().values()}}
print(sum(node.gpus for node in nodes), *groups)
"""


def fake_provider():
    def kind(most, **resources):
        resources["object_store_memory"] = 10**8
        return {"resources": resources, "node_config": {}, "min_workers": 0, "max_workers": most}

    provider = {"type": "external", "module": f"{LEAN}.Provider"}
    alone = ("use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check")
    commands = ("initialization", "setup", "head_setup", "worker_setup", "head_start_ray")
    return {
        "cluster_name": "fake",
        "max_workers": 3,
        "idle_timeout_minutes": 30,
        "upscaling_speed": 1.0,
        "provider": provider | dict.fromkeys(alone, True),
        "head_node_type": "ray.head.default",
        "available_node_types": {
            "ray.head.default": kind(0, CPU=0),
            "cpu": kind(2, CPU=1),
            "gpu": kind(1, CPU=2, GPU=2),
        },
        **{f"{name}_commands": [] for name in (*commands, "worker_start_ray")},
        **{name: {} for name in ("auth", "docker", "file_mounts")},
        **{name: [] for name in ("cluster_synced_files", "rsync_exclude", "rsync_filter")},
        "file_mounts_sync_continuously": False,
    }


@contextmanager
def head(grows):
    """Gives the working folder, and a function that starts a command on the head."""
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("needs root and iproute2, for network namespaces")
    with tempfile.TemporaryDirectory(prefix="fa", dir="/tmp") as name:  # Short, for Ray's sockets.
        folder = Path(name)
        write_counting_job(folder)
        # With this file, Ray's dashboard asks no cloud for its provider.
        (folder / "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
        (folder / "fake.json").write_text(json.dumps(fake_provider()))
        variables = {
            **dict.fromkeys(("HOME", "TMPDIR"), folder),
            **dict.fromkeys(("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"), 0),
            "RAY_enable_metrics_collection": 0,
            "RAY_agent_register_timeout_ms": 300_000,
            "RAY_worker_register_timeout_seconds": 300,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
        }
        ray = [sys.executable, "-m", LEAN, "start", "--block", "--head", "--num-cpus=0"]
        ray += ["--include-dashboard=false", "--object-store-memory=100000000"]
        own = {"AUTOSCALER_UPDATE_INTERVAL_S": 1, "PYTHONPATH": CHECKOUT}
        if grows:
            ray.append(f"--autoscaling-config={folder / 'fake.json'}")
            own |= dict.fromkeys(("RAY_FAKE_CLUSTER", "RAY_enable_autoscaler_v2"), 1)
            own |= {"RAY_CLOUD_INSTANCE_ID": FAKE_HEAD, "RAY_NODE_TYPE_NAME": "ray.head.default"}
            own |= {"RAY_OVERRIDE_NODE_ID_FOR_TESTING": FAKE_HEAD}
        node = start(folder, *APART, *WITH_LOOPBACK, *ray, **variables, **own)
        try:
            wait_for(lambda: "block forever" in node.output.read_text(), unless=node.running)
            inside = ["nsenter", "-t", descendants(node)[0].pid, "-n", "-p", "-m", f"--wd={folder}"]
            yield folder, lambda *command: start(folder, *inside, *command, **variables)
        finally:
            node.process.kill()
            node.process.wait()


def test_a_run_a_sweep_and_a_gpu_job_each_get_the_nodes_that_they_lack():
    with head(grows=True) as (folder, on_head):
        run = [*FLAP, "run", "job.yaml", "--address", ADDRESS]
        too_many = on_head(*run, "resources.workers=9").end(2)
        assert "9 workers" in too_many and "wait_minutes" not in too_many
        assert "resources.wait_minutes" in on_head(*run, "resources.wait_minutes=1e-9").end(2)

        assert "asking the autoscaler for 1 core, for up to 20 min" in on_head(*run).end()
        nodes = json.loads((folder / "runs/job/manifest.json").read_text())["hardware"]["nodes"]
        assert sorted(node["cpus"] for node in nodes) == [0, 1]

        sweep = [*FLAP, "sweep", "space.yaml", "concurrency=2", "resources.threads=1"]
        printed = on_head(*sweep, "--address", ADDRESS).end()
        assert re.search("asking the autoscaler for 2 cores.*2 at a time", printed, re.S)

        assert on_head(sys.executable, "-c", ASK_FOR_GPUS).end().endswith("2 REMOVED\n")


def test_a_cluster_without_an_autoscaler_is_refused_without_a_wait():
    with head(grows=False) as (_, on_head):
        printed = on_head(*FLAP, "run", "job.yaml", "--address", ADDRESS).end(2)
        assert "Ray found 0 cores" in printed and "autoscaler" not in printed
