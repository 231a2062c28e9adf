"""A Ray cluster on one machine, whose nodes share a network and nothing else that flap writes.

Each node has its own network, mount and process namespaces, and its own disk at one path. A hub
joins them, and has no route out. S3 and the user's commands run in the hub.
"""

import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import psutil

from tests.runtime.commands import Command, titled, wait_for

HUB, HEAD = "10.213.0.1", "10.213.0.2"
DASHBOARD = f"http://{HEAD}:8265"

_OFF = (
    "RAY_enable_metrics_collection",
    "RAY_TRAIN_METRICS_ENABLED",
    "RAY_task_events_report_interval_ms",
    "RAY_enable_worker_prestart",
    "RAY_worker_niceness",
)

_START = """
mount --bind "$1" "$2" && mount --bind "$3" /etc/hosts && mount -t tmpfs none /dev/shm || exit
hostname "$4"; cd "$2"; shift 4; "$@"; exit
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.disk, self.nodes = folder, folder / "d", {}
        self.token = secrets.token_hex(16)
        self.s3 = {}
        self._prefix, self._spaces, self._count = f"flap-{secrets.token_hex(3)}", [], 2
        self.disk.mkdir()
        hosts = "".join(f"10.213.0.{number} node-{number}\n" for number in range(2, 99))
        (folder / "hosts").write_text(f"127.0.0.1 localhost\n{hosts}")
        self._hub = self._new_space("hub")
        self.in_hub = ["ip", "netns", "exec", self._hub]
        _ip(self._hub, "link add bridge0 type bridge", f"addr add {HUB}/24 dev bridge0")
        _ip(self._hub, "link set bridge0 up")

    def start(self):
        head = ["--head", "--port=6379", "--dashboard-host", HEAD, "--disable-usage-stats"]
        self._start_node(2, *head, "--num-cpus=0")
        for _ in range(2):
            self.add_worker()

    def add_worker(self):
        self._count += 1
        self._start_node(self._count, f"--address={HEAD}:6379", "--num-cpus=1")

    def lose(self, number):
        """The node goes at once, with its disk and its network."""
        node, space, disk = self.nodes.pop(number)
        processes = psutil.Process(node.pid).children(recursive=True)
        node.kill()
        node.wait()
        psutil.wait_procs(processes, timeout=10)
        _ip(self._hub, f"link delete to{number}")
        self._spaces.remove(space)
        subprocess.check_call(["ip", "netns", "delete", space])
        disk.rename(disk.with_name(f"lost-{secrets.token_hex(3)}"))

    def close(self):
        for number in list(self.nodes):
            self.lose(number)
        for space in self._spaces:
            subprocess.call(["ip", "netns", "delete", space])

    def processes(self, title):
        """For each node that has any, its processes with this in their command line."""
        found = {
            number: titled(psutil.Process(node.pid).children(recursive=True), title)
            for number, (node, _, _) in self.nodes.items()
        }
        return {number: each for number, each in found.items() if each}

    def files(self, pattern):
        return [path for _, _, disk in self.nodes.values() for path in disk.glob(pattern)]

    def user(self, *command, cwd=None, **variables):
        """Start a command on the user's machine."""
        home = self.folder / "user"
        output = self.folder / f"output-{secrets.token_hex(3)}"
        with output.open("w") as file:
            process = subprocess.Popen(
                [*self.in_hub, *map(str, command)],
                cwd=cwd or home,
                env=self._environment(home) | variables,
                stdout=file,
                stderr=file,
            )
        return Command(process, output)

    def curve(self, run, stage):
        """A stage's losses, as the bucket has them."""
        script = (
            "import json, sys; from flap.store import cache, runs;"
            "run = runs.finished_run(sys.argv[1]);"
            "key = run.manifest['stages'][sys.argv[2]]['key'];"
            "slot = cache.Slot(run.folder.parent / cache.STAGES / sys.argv[2] / key);"
            "print(json.dumps(slot.load().curves['loss']))"
        )
        return dict(json.loads(self.user("python", "-c", script, run, stage).end()))

    def _start_node(self, number, *options):
        space, disk = self._new_space(number), self.folder / f"node-{number}"
        _ip(self._hub, f"link add to{number} type veth peer name eth0 netns {space}")
        _ip(self._hub, f"link set to{number} master bridge0 up")
        _ip(space, f"addr add 10.213.0.{number}/24 dev eth0", "link set eth0 up")
        self._environment(disk)
        own = ["unshare", "--mount", "--uts", "--pid", "--kill-child", "--mount-proc"]
        mounts = ["bash", "-c", _START, "bash", disk, self.disk, self.folder / "hosts"]
        ray = ["ray", "start", "--block", f"--node-ip-address=10.213.0.{number}", *options]
        ray.append("--object-store-memory=200000000")
        log = self.folder / f"node-{number}.log"
        with log.open("w") as file:
            node = subprocess.Popen(
                [*("ip", "netns", "exec", space), *own, *mounts, f"node-{number}", *ray],
                env=self._environment(self.disk) | {"GLOO_SOCKET_IFNAME": "eth0"},
                stdout=file,
                stderr=file,
            )
        self.nodes[number] = node, space, disk
        wait_for(lambda: "block forever" in log.read_text(), unless=Command(node, log).running)

    def _new_space(self, name):
        self._spaces.append(space := f"{self._prefix}-{name}")
        subprocess.check_call(["ip", "netns", "add", space])
        _ip(space, "link set lo up")
        return space

    def _environment(self, home):
        home.mkdir(exist_ok=True)
        # With this file, Ray's dashboard asks no cloud for its provider.
        (home / "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
        return self.s3 | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            **dict.fromkeys(("HOME", "TMPDIR"), str(home)),
            **dict.fromkeys(("HF_HUB_OFFLINE", "PYTHONUNBUFFERED"), "1"),
            "RAY_USAGE_STATS_ENABLED": "0",
            # The nodes share this machine's cores, so they spend none on waiting or metrics.
            "OMP_WAIT_POLICY": "PASSIVE",
            **dict.fromkeys(_OFF, "0"),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": self.token,
        }


def _ip(space, *commands):
    for command in commands:
        subprocess.check_call(["ip", "-n", space, *command.split()])
