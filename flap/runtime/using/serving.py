"""Ray Serve: a web application in front of warm replicas, which take requests in batches."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import ray
from ray import serve

from flap.errors import InputError, StageError, UnavailableError
from flap.runtime.cluster import is_embedded
from flap.runtime.private_apis import replica_on_loopback
from flap.runtime.stage import CPU_WORKER_ENVIRONMENT, keep_to_share

_NAME = "flap"
_REQUESTS_IN_A_BATCH = 32
_MOST_CONNECTIONS = 2048
_SECONDS_BETWEEN_COUNTS = 1
_LOGGING = {"enable_access_log": False, "log_level": "WARNING"}
_WATCHED: dict[str, Any] = {
    "health_check_period_s": 2,
    "graceful_shutdown_wait_loop_s": 0.1,
    "logging_config": _LOGGING,
}


@dataclass(frozen=True)
class Pool:
    load: Callable[[], Callable[[Sequence[Any]], Sequence[Any]]]
    """Called once in each replica. What it gives answers several requests together."""
    replicas: int = 1
    threads: int = 1
    cpus: float = 0
    gpus: float = 0


MakeApp = Callable[
    [Callable[[str, Any], Awaitable[Any]], Callable[[], Awaitable[dict[str, int]]]], Any
]
"""Takes `ask(pool, request)`, and a function that counts each pool's live replicas."""


class _Replica:
    def __init__(self, pool: Pool) -> None:
        _keep_private()
        keep_to_share(pool.threads, bool(pool.gpus))
        self._answer = pool.load()

    # Nothing waits for a batch to fill: the next is whatever came during the last.
    @serve.batch(max_batch_size=_REQUESTS_IN_A_BATCH, batch_wait_timeout_s=0)
    async def __call__(self, requests: list[Any]) -> list[Any]:
        try:
            return list(await asyncio.to_thread(self._answer, requests))
        except UnavailableError as error:
            return [str(error)] * len(requests)


class _Front:
    def __init__(self, make_app: MakeApp, names: Sequence[str], handles: Sequence[Any]) -> None:
        _keep_private()
        self._handles = dict(zip(names, handles, strict=True))
        self._counted: tuple[float, dict[str, int]] = (-_SECONDS_BETWEEN_COUNTS, {})
        self._app_name = serve.get_replica_context().app_name
        self._web = make_app(self._ask, self._replicas)

    def __serve_build_asgi_app__(self) -> Any:
        return self._web

    async def _ask(self, pool: str, request: Any) -> Any:
        """If its replica dies, another is asked, but only once, as it may be what kills them."""
        for _ in range(2):
            with suppress(ray.exceptions.RayActorError, serve.exceptions.RayServeException):
                if isinstance(answer := await self._handles[pool].remote(request), str):
                    raise UnavailableError(answer)
                return answer
        raise UnavailableError(f"{pool} has no replica that answers")

    async def _replicas(self) -> dict[str, int]:
        if time.monotonic() - self._counted[0] >= _SECONDS_BETWEEN_COUNTS:
            status = await asyncio.to_thread(serve.status)
            pools: Mapping[str, Any] = status.applications[self._app_name].deployments
            counts = {
                name: pools[handle.deployment_name].replica_states.get("RUNNING", 0)
                for name, handle in self._handles.items()
            }
            self._counted = time.monotonic(), counts
        return self._counted[1]


def application(make_app: MakeApp, pools: Mapping[str, Pool]) -> Any:
    """What `serve.run` takes, and what KubeRay imports."""
    bound = [
        serve.deployment(
            _Replica,
            name=f"{number}-{re.sub(r'[^A-Za-z0-9_-]', '', name)}",
            num_replicas=pool.replicas,
            max_ongoing_requests=_REQUESTS_IN_A_BATCH,
            ray_actor_options={
                "num_cpus": pool.cpus,
                "num_gpus": pool.gpus,
                "runtime_env": _inherited_with({} if pool.gpus else CPU_WORKER_ENVIRONMENT),
            },
            **_WATCHED,
        ).bind(pool)
        for number, (name, pool) in enumerate(pools.items())
    ]
    front = serve.deployment(
        serve.ingress()(_Front),
        name="front",
        max_ongoing_requests=_MOST_CONNECTIONS,
        max_queued_requests=_MOST_CONNECTIONS,
        ray_actor_options={"num_cpus": 0},
        **_WATCHED,
    )
    return front.bind(make_app, list(pools), bound)


def _inherited_with(variables: Mapping[str, str]) -> dict[str, Any]:
    """Serve gives a RayService's `runtime_env` only to deployments that have none of their own."""
    inherited = dict(ray.get_runtime_context().runtime_env) if ray.is_initialized() else {}
    return inherited | {"env_vars": {**variables, **inherited.get("env_vars", {})}}


@contextmanager
def running(app: Any, host: str, port: int) -> Iterator[None]:
    """On the connected cluster's head."""
    logging.getLogger("ray.serve").setLevel(logging.WARNING)
    if (status := serve.status()).proxies or status.applications:
        raise InputError(
            "Ray Serve is already running on this cluster, and would keep its own host and port."
            " If nothing needs it, end it with `serve shutdown`."
        )
    try:
        try:
            where = {"host": host, "port": port}
            serve.start(proxy_location="HeadOnly", http_options=where, logging_config=_LOGGING)
            serve.run(app, name=_NAME)
        except (RuntimeError, TimeoutError, ray.exceptions.RayError) as error:
            if found := re.findall(r"flap\.errors\.\w+: (.*)", str(error)):
                raise InputError(found[-1]) from None
            cause = str(error).strip().rpartition("\n")[2]
            raise StageError(f"the server didn't start: {cause}") from error
        yield
    finally:
        serve.shutdown()


def _keep_private() -> None:
    if is_embedded():
        replica_on_loopback()
