"""`flap serve`: runs' models behind HTTP, on Ray Serve."""

import math
import os
import re
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from flap.arguments import Overrides
from flap.config.jobs import dotted_list
from flap.config.settings import Settings
from flap.errors import InputError
from flap.runtime.cluster import connect, machines
from flap.runtime.placement import Machine
from flap.runtime.processes.forking import preload
from flap.serving.backends import load_checkers, load_model
from flap.serving.guard import is_loopback, token_digest
from flap.serving.models import Files, Reference, listed, reference
from flap.serving.web import CHECKER, Limits, Served, make_app
from flap.store.files import user_cache
from flap.store.locations import absolute

_MOST_THREADS = 8


class ServerSettings(Settings):
    """Also the `args` of a RayService. `serve` describes each."""

    runs: list[str] = Field(min_length=1)
    overrides: list[str] = Field(default_factory=list)
    replicas: int = Field(1, ge=1)
    threads: int | None = Field(None, ge=1)
    gpus: int = Field(0, ge=0)
    max_rows: int = Field(256, ge=1)
    max_bytes: int = Field(8 * 2**20, ge=1)
    max_queue: int = Field(128, ge=1, le=1024)
    verified: bool = False
    season: list[str] = Field(default_factory=list)
    plugins: list[str] = Field(default_factory=list)


@contextmanager
def serve(
    runs: Files,
    overrides: Overrides = (),
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    address: str | None = None,
    replicas: int = 1,
    threads: int | None = None,
    gpus: int = 0,
    max_rows: int = 256,
    max_bytes: int = 8 * 2**20,
    max_queue: int = 128,
    verified: bool = False,
    season: Files = (),
    plugins: Files = (),
) -> Iterator[str]:
    """Serve runs over HTTP, for as long as the `with` block lasts.

    Args:
        runs: Finished runs' folders or URIs. Each answers at `/NAME/predict`.
        overrides: Those of `load`, for every run, or as `NAME:KEY=VALUE` for one.
        host: Where to listen. Any but loopback needs a token in `FLAP_SERVE_TOKEN`.
        port: 0 takes a free one, on the embedded Ray.
        address: A Ray cluster's, on whose head it then listens. Default: `RAY_ADDRESS`.
        replicas: Copies of each model.
        threads: For each replica. Default: an equal share of the cores, up to 8.
        gpus: How many GPUs the replicas share.
        max_rows: In one request. More get 413.
        max_bytes: The same, for its body.
        max_queue: The requests that one model may have in hand. More get 503.
        verified: As for `load`.
        season: As for `load`.
        plugins: As for `load`.

    Returns:
        The server's URL, once every replica is ready.
    """
    lists = {"runs": listed(runs), "season": listed(season), "plugins": listed(plugins)}
    sizes = {"replicas": replicas, "threads": threads, "gpus": gpus, "verified": verified}
    limits = {"max_rows": max_rows, "max_bytes": max_bytes, "max_queue": max_queue}
    settings = _settings({**lists, "overrides": dotted_list(overrides), **sizes, **limits})
    digest = token_digest(is_needed=not is_loopback(host))
    wanted, served = opened(settings)
    if (address or os.environ.get("RAY_ADDRESS") or "local") == "local":
        port = _free_port(host, port)
    elif not 0 < port < 2**16:
        raise InputError(f"port: on a cluster it must be from 1 to 65535, not {port}")
    with connect(address, log_file(port)):
        from flap.runtime.using.serving import running

        preload("ray.serve", __name__)
        with running(_application(settings, wanted, served, digest, machines()), host, port):
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def application(arguments: dict[str, Any]) -> Any:
    """For a RayService, whose proxies listen on every interface, so it always needs the token."""
    settings = _settings(arguments)
    return _application(settings, *opened(settings), token_digest(is_needed=True), None)


def log_file(port: int) -> Path:
    return user_cache() / "logs" / f"serve-{port}.log"


def _settings(given: Mapping[str, Any]) -> ServerSettings:
    try:
        return ServerSettings.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{fault['loc'][0]}: {fault['msg'].removeprefix('Input ')}") from None


def opened(settings: ServerSettings) -> tuple[dict[str, Reference], list[Served]]:
    names = [_name(run) for run in settings.runs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two runs are called {repeated[0]}, and each is served under its name")
    scoped = [re.fullmatch(r"(?s)(?:([^=:]*):)?(.*)", each) for each in settings.overrides]
    overrides = [(found[1], found[2]) for found in scoped if found]
    if strangers := {scope for scope, _ in overrides if scope} - set(names):
        raise InputError(f"{min(strangers)}: no such run. They are {', '.join(names)}.")
    wanted, served = {}, []
    for name, run in zip(names, settings.runs, strict=True):
        own = [override for scope, override in overrides if scope in (None, name)]
        wanted[name] = reference(run, own, settings.verified, settings.season, settings.plugins)
        model = wanted[name].open()
        inputs, task = model.predictor.inputs, model.task
        served.append(
            Served(name, task.name, inputs.labels, bool(task.checker), inputs.floats_as_text)
        )
    return wanted, served


def _name(run: str) -> str:
    path = Path(absolute(run) if Path(run).name in ("", "..") else run)
    name = Path(absolute(run)).parent.name if path.name == "model" else path.name
    if not re.fullmatch(r"\w[\w .+=,@()-]*", name):
        raise InputError(f"{run}: {name!r} can't be a name in a URL. Rename the folder.")
    return name


def _application(
    settings: ServerSettings,
    wanted: Mapping[str, Reference],
    served: Sequence[Served],
    digest: bytes | None,
    nodes: Sequence[Machine] | None,
) -> Any:
    from flap.runtime.using import serving

    share = share_of(settings, nodes)
    pools = {
        name: serving.Pool(partial(load_model, each), settings.replicas, *share)
        for name, each in wanted.items()
    }
    first = next(iter(wanted.values()))
    pools[CHECKER] = serving.Pool(partial(load_checkers, first.plugins, first.season))
    limits = Limits(settings.max_rows, settings.max_bytes, settings.max_queue)
    return serving.application(partial(make_app, served, limits, digest), pools)


def share_of(settings: ServerSettings, nodes: Sequence[Machine] | None) -> tuple[int, float, float]:
    """A replica's threads, and the cores and GPUs that it reserves. `nodes` may be yet to come."""
    count, gpus = settings.replicas * len(settings.runs), settings.gpus

    def part_of(whole: int) -> float:
        return math.floor(1000 / math.ceil(count / whole)) / 1000 if whole else 0

    if nodes is None:
        return settings.threads or 1, settings.threads or 1, part_of(gpus)
    if gpus > (present := sum(node.gpus for node in nodes)):
        raise InputError(f"gpus is {gpus}, but Ray found {present}")
    cores = [node.cpus for node in nodes if node.gpus or not gpus]
    # With GPUs, a replica must sit beside its own, wherever the cores are.
    for threads in [settings.threads] if settings.threads else range(_MOST_THREADS, 0, -1):
        if sum(each // threads for each in cores) >= count:
            return threads, 0 if gpus else threads, part_of(gpus)
    if settings.threads and settings.threads > 1:
        raise InputError(
            f"{count} replicas with {settings.threads} threads each don't fit: Ray found"
            f" {sum(cores)} cores. Lower replicas or threads."
        )
    return 1, 0 if gpus else part_of(sum(cores)), part_of(gpus)


def _free_port(host: str, port: int) -> int:
    """Serve would share a port that another server of its own holds, and split the requests."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"can't listen at {host}:{port}: {cause}") from None
