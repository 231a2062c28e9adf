"""Ray's job server: sending it a folder and a command, and following the job."""

import asyncio
import logging
import shlex
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flap.errors import InputError
from flap.runtime.cluster import environment
from flap.runtime.secrets import ray_token, seal_secrets

MAX_UPLOAD_BYTES = 100 * 2**20
"""Ray's job server takes no more."""
_SECONDS_TO_RECONNECT = 120


class JobServer:
    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise InputError("--address is the URL of Ray's dashboard, such as http://HOST:8265")
        self.address, self._token = address.rstrip("/"), ray_token()
        from ray.job_submission import JobSubmissionClient

        for module in "dashboard_sdk", "job.sdk":
            logging.getLogger(f"ray.dashboard.modules.{module}").setLevel(logging.WARNING)
        headers = {"authorization": f"Bearer {self._token}"} if self._token else {}
        # Ray prefers these variables to the address that it is given.
        with self._explained(), environment({"RAY_ADDRESS": None, "RAY_API_SERVER_ADDRESS": None}):
            self._client = JobSubmissionClient(self.address, headers=headers)

    @property
    def can_seal(self) -> bool:
        return self._token is not None

    def start(self, command: Sequence[str], archive: Path, secrets: Mapping[str, str]) -> str:
        """Run a command in the zip's folder, and give the job's id."""
        variables = {"PYTHONUNBUFFERED": "1"}
        if secrets and self._token:
            variables |= seal_secrets(secrets, self._token)
        with self._explained():
            return self._client.submit_job(
                entrypoint=shlex.join(command),
                submission_id=f"flap-{uuid.uuid4().hex[:12]}",
                runtime_env={"working_dir": str(archive), "env_vars": variables},
            )

    def follow(self, job: str, write: Callable[[str], object]) -> int:
        """Pass on the job's output until it ends, and give its exit status."""
        written, last_contact = 0, time.monotonic()

        async def pass_on() -> None:
            nonlocal written, last_contact
            seen = 0  # After a break, the server starts from the top.
            async for text in self._client.tail_job_logs(job):
                seen += len(text)
                if seen > written:
                    write(text[-(seen - written) :])
                written, last_contact = max(written, seen), time.monotonic()

        while True:
            try:
                with self._explained():
                    asyncio.run(pass_on())
                    info = self._client.get_job_info(job)
                if info.status.is_terminal():
                    return _exit_status(info, write)
            except InputError as error:
                if time.monotonic() - last_contact > _SECONDS_TO_RECONNECT:
                    raise InputError(f"{error}\nThe job {job} may still be running.") from None
            time.sleep(2)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from aiohttp import ClientError
        from ray.exceptions import AuthenticationError

        try:
            yield
        except AuthenticationError:
            fault = "refused the token" if self._token else "asks for a token"
            raise InputError(f"{self.address} {fault}. Set RAY_AUTH_TOKEN to its own.") from None
        except BrokenPipeError:
            raise
        except (OSError, RuntimeError, ValueError, ClientError) as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise InputError(f"no use can be made of Ray at {self.address}: {cause}") from None


def _exit_status(info: Any, write: Callable[[str], object]) -> int:
    if info.status == "SUCCEEDED":
        return 0
    code = info.driver_exit_code
    if code and code > 0:
        return int(code)
    reason = (info.message or "").partition(", last available logs")[0]
    write(f"The job is {info.status.lower()}. {reason}".rstrip() + "\n")
    return 128 - code if code else 1
