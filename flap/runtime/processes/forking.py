"""The driver's side of `fork_server.py` and `launcher.py`."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

SERVER = "FLAP_FORK_SERVER"
"""The variable that holds the server's socket."""
MODEL_LIBRARIES = ("torch", "transformers.modeling_utils", "transformers.generation.utils")

_HERE = Path(__file__).parent
_SECONDS_TO_END = 10


@contextmanager
def fork_server(address: str, variables: Mapping[str, str]) -> Iterator[None]:
    """When it ends, it removes the folder of `address`."""
    server = subprocess.Popen(
        [sys.executable, "-P", _HERE / "fork_server.py", address],
        env={**os.environ, **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # To outlive a kill of the driver's whole group.
    )
    try:
        yield
    finally:
        try:
            server.communicate(b"\n", _SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def launcher(address: str) -> list[str]:
    """What to put before a command. With an empty `address`, nothing is forked."""
    if sys.platform != "linux":
        return []
    return [sys.executable, "-I", "-S", str(_HERE / "launcher.py"), address]


def preload(*modules: str) -> None:
    """Have later workers start with these imported. Only the embedded Ray's do."""
    if address := os.environ.get(SERVER):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(b"\n" + json.dumps({"import": modules}).encode() + b"\n")
