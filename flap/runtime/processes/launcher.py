"""`launcher.py SOCKET COMMAND...`: how the embedded Ray starts its agents and each of its workers.

The process ends when Ray does. A worker is forked by the server at SOCKET if it can be, and this
process then stands in for it. It runs as a script, on the standard library alone, to start fast.
"""

import ctypes
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import Any

_PR_SET_PDEATHSIG = 1
_CONTEXT = "--serialized-runtime-env-context="


def main(server: str, command: list[str]) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if server and (request := fork_request(command)):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(server)
            socket.send_fds(connection, [b"\n"], [1, 2])
            connection.sendall(json.dumps(request).encode() + b"\n")
            if connection.recv(1):
                connection.recv(1)  # It closes when the worker ends.
                return
    os.execvp(command[0], command)


def fork_request(command: list[str]) -> dict[str, Any] | None:
    """None for a worker that needs a Python of its own, with other packages or flags."""
    python, _set_up, *arguments = command
    contexts = (each.removeprefix(_CONTEXT) for each in arguments if each.startswith(_CONTEXT))
    context = json.loads(next(contexts, "") or "{}")
    variables = context.pop("env_vars", {})
    if context.pop("py_executable", python) != python or any(context.values()):
        return None
    if any(name.startswith(("PYTHON", "LD_")) or "$" in text for name, text in variables.items()):
        return None
    if not arguments[0].endswith(".py"):
        return None
    return {
        "arguments": [each for each in arguments if not each.startswith((_CONTEXT, "--language="))],
        "variables": os.environ | variables,
    }


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
