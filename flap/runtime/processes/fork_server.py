"""`fork_server.py SOCKET`: imports libraries once, and forks the embedded Ray's workers.

A training stage takes seven processes or more, and each would spend up to ten seconds on imports.
The server computes nothing, so that it has no threads or state for a fork to spoil.

Its standard input is a pipe from the driver. When that closes, even by SIGKILL, the server ends the
workers and removes the socket's folder. It runs as a script, so that workers find flap as Ray does.
"""

import gc
import json
import os
import runpy
import select
import shutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

_SECONDS_BETWEEN_LOOKS = 0.2
_THREADS = "OMP_NUM_THREADS"


class Server:
    def __init__(self, address: str) -> None:
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(address)
        self._listener.listen(socket.SOMAXCONN)
        self._launchers: dict[int, socket.socket] = {}
        self._to_import = ["ray", "ray._private.node"]
        self._job: str | None = None

    def serve(self) -> dict[str, Any] | None:
        """Returns in each new worker, with its request, and in the server once the driver ends."""
        while True:
            watched: list[Any] = [sys.stdin, self._listener, *self._launchers.values()]
            ready = select.select(watched, [], [], _SECONDS_BETWEEN_LOOKS)[0]
            for worker, launcher in list(self._launchers.items()):
                if sys.stdin in ready or launcher in ready or _has_ended(worker):
                    self._end(worker)
            if sys.stdin in ready:
                return None
            if self._listener in ready and (request := self._answer()):
                return request

    def _answer(self) -> dict[str, Any] | None:
        connection, _ = self._listener.accept()
        streams: list[int] = []
        try:
            streams = socket.recv_fds(connection, 1, 2)[1]
            with connection.makefile("rb") as lines:
                request: dict[str, Any] = json.loads(lines.readline())
            self._to_import += request.get("import", [])
            if not streams or not self._prepare(request["variables"]):
                return None
            if worker := os.fork():
                self._launchers[worker] = connection.dup()
                connection.send(b"\n")
                return None
            self._leave(streams)
            return request
        except (OSError, ValueError):  # The launcher has died, or will start the worker itself.
            return None
        finally:
            connection.close()
            for stream in streams:
                os.close(stream)

    def _prepare(self, variables: dict[str, str]) -> bool:
        """Ray reads its job from the environment on import, so only that job's workers fit."""
        job = variables.get("RAY_JOB_ID")
        if self._job is None and job:
            self._job = job
            os.environ.update(variables | {_THREADS: "1", "DS_ACCELERATOR": "cpu"})
        if not job or job != self._job:
            return False
        while self._to_import:
            with suppress(Exception):  # The worker that needs it will say what is wrong.
                import_module(self._to_import.pop(0))
        gc.freeze()  # Or each worker's collector would touch, and so copy, all of this memory.
        return True

    def _leave(self, streams: list[int]) -> None:
        os.setpgid(0, 0)  # Ray ends a worker's whole group.
        for each in self._listener, *self._launchers.values():
            each.close()
        for number, stream in enumerate([os.open(os.devnull, os.O_RDONLY), *streams]):
            os.dup2(stream, number)

    def _end(self, worker: int) -> None:
        for kill in os.killpg, os.kill:  # A new worker has no group yet.
            with suppress(ProcessLookupError):
                kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)
        self._launchers.pop(worker).close()


def _has_ended(worker: int) -> bool:
    return bool(os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT))


def _work(arguments: list[str], variables: dict[str, str]) -> None:
    del os.environ[_THREADS]  # Ray sets it to the worker's cores.
    os.environ.update(variables)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    # A worker holds SIGTERM back, but must be able to end its own children with it.
    os.register_at_fork(
        after_in_child=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    )
    gc.enable()
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


def main(address: str) -> None:
    gc.disable()
    if request := Server(address).serve():
        _work(**request)
    else:
        shutil.rmtree(Path(address).parent, ignore_errors=True)
        os._exit(0)  # Taking the libraries apart would take a second.


if __name__ == "__main__":
    main(sys.argv[1])
