"""`flap predict` and `flap serve`."""

import re
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.cli.running import Address
from flap.cli.summaries import RunFolder

Verified = Annotated[
    bool, Option("--verified", help="Correct or remove what a game or a table contradicts.")
]
Season = Annotated[
    list[str] | None, Option(metavar="FILE", help="Other games, for form and fixtures.")
]
Plugins = Annotated[
    list[str] | None, Option("--plugin", metavar="FILE", help="The plug-in with the run's task.")
]


def predict(
    run: RunFolder,
    rows: Annotated[str, Argument(metavar="INPUT", help="A file, a folder of files, or a URI.")],
    output: Annotated[str, Argument(metavar="OUTPUT", help="A new folder or URI.")],
    overrides: Annotated[
        list[str] | None,
        Argument(metavar="[KEY=VALUE]...", help="Such as resources.gpus=4 or decode.beams=1."),
    ] = None,
    address: Address = None,
    format: Annotated[Literal["jsonl", "parquet"], Option(help="Of the output.")] = "jsonl",
    part_rows: Annotated[
        int | None, Option(metavar="N", help="Rows in each file. Default: by the model.")
    ] = None,
    verified: Verified = False,
    season: Season = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Put any number of rows through a run's model, on Ray Data."""
    of_model = {"verified": verified, "season": season or (), "plugins": plugins or ()}
    options = {"address": address, "format": format, "part_rows": part_rows}
    done = flap.predict(run, rows, output, overrides or (), **options, **of_model)
    if done.errors:
        print(f"The first error: {done.first_error}", file=sys.stderr)
    if as_json:
        print_json(asdict(done))
    else:
        print(f"Rows in {done.folder}: {done.rows:,}, {done.errors:,} with an error")


def serve(
    arguments: Annotated[
        list[str],
        Argument(metavar="RUN... [[NAME:]KEY=VALUE]...", help="Runs, and settings of decoding."),
    ],
    host: Annotated[str, Option(help="Any but loopback needs FLAP_SERVE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes a free one.")] = 8000,
    address: Address = None,
    replicas: Annotated[int, Option(help="Copies of each model.")] = 1,
    threads: Annotated[int | None, Option(help="For each replica. Default: its share.")] = None,
    gpus: Annotated[int, Option(help="GPUs that the replicas share.")] = 0,
    max_rows: Annotated[int, Option(help="In a request. More get 413.")] = 256,
    max_bytes: Annotated[int, Option(help="In a request. More get 413.")] = 8 * 2**20,
    max_queue: Annotated[int, Option(help="Requests for one model. More get 503.")] = 128,
    verified: Verified = False,
    season: Season = None,
    plugins: Plugins = None,
) -> None:
    """Serve runs over HTTP, with a page for editors, on Ray Serve."""
    from flap.serving.server import log_file

    overrides = [each for each in arguments if _is_override(each)]
    runs = [each for each in arguments if each not in overrides]
    of_model = {"verified": verified, "season": season or (), "plugins": plugins or ()}
    where = {"host": host, "port": port, "address": address}
    sizes = {"replicas": replicas, "threads": threads, "gpus": gpus}
    limits = {"max_rows": max_rows, "max_bytes": max_bytes, "max_queue": max_queue}
    output, notices = sys.stdout, sys.stderr  # While Ray runs, both go to its log.
    with flap.serve(runs, overrides, **where, **sizes, **limits, **of_model) as url:
        log = log_file(int(url.rpartition(":")[2]))
        print(f"Ready. Ctrl-C stops it. The models' notices go to {log}", file=notices)
        print(url, file=output, flush=True)
        while True:
            signal.pause()


def _is_override(argument: str) -> bool:
    return bool(re.match(r"([^/:=]+:)?[a-z_.]+=", argument)) and not Path(argument).is_dir()
