"""Running a command with no network, and noting every address that it tries."""

import ipaddress
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
PROXIED = [sys.executable, str(Path(__file__).with_name("proxy_recorder.py"))]
# strace slows every call of a thread until its first traced one, and each starts with this one.
FIRST_CALL = "set_robust_list"
CALLS = f"trace=connect,sendto,sendmmsg,{FIRST_CALL}"
TRACED = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", CALLS, "-o"]


def can_trace():
    tools = all(map(shutil.which, ("unshare", "ip", "strace")))
    return tools and not subprocess.run([*ISOLATED, *TRACED, os.devnull, "true"]).returncode


def run_traced(folder, command):
    """In `folder`, with a home of its own. Where it can be, it is traced with no network."""
    (folder / "home").mkdir()
    isolated, traced = (ISOLATED, [*TRACED, folder / "trace"]) if can_trace() else ([], [])
    plain = {
        k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "GLOO_", "AWS_", "HF_"))
    }
    process = subprocess.run(
        [*isolated, *PROXIED, folder / "proxied", *traced, *command],
        cwd=folder,
        env=plain | {"HOME": str(folder / "home")},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    return process


def assert_only_loopback_and_home_left_alone(folder):
    assert [path.name for path in (folder / "home").iterdir() if "ray" in path.name] == []
    assert (folder / "proxied").read_text() == ""
    if not (folder / "trace").exists():
        pytest.skip("needs strace and network namespaces")
    calls = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', (folder / "trace").read_text())
    addresses = {ipaddress.ip_address(address.removeprefix("::ffff:")) for _, address in calls}
    assert {address.is_loopback for address in addresses} == {True}, addresses
    assert "53" not in {port for port, _ in calls}
