"""`flap submit` and `flap doctor`."""

import sys
from dataclasses import asdict
from functools import partial
from itertools import groupby
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.cli.running import Address, Storage
from flap.errors import InputError

_OF_A_PREDICTION = ("run", "rows", "output", "season", "plugins")


def submit(
    context: Context,
    command: Annotated[
        list[str],
        Argument(metavar="-- COMMAND...", help="run, sweep, predict or doctor."),
    ],
    address: Annotated[str, Option(metavar="URL", help="Ray's dashboard: http://HOST:8265.")],
    wait: Annotated[bool, Option(help="Follow the output, and end as the job does.")] = True,
) -> None:
    """Send a command to a cluster, with the code, the job file and local data."""
    from flap.submitting import submit_prediction

    name, values, options = _parsed(context, command)
    send: Any = partial(flap.submit, address, name)
    if name == "predict":
        send = partial(submit_prediction, address)
    hints: list[str] = []

    def started(job: str) -> None:
        hints.extend(
            f"  ray job {verb} {job} --address {address}" for verb in ("logs --follow", "stop")
        )
        print(f"Submitted {job}.", *([] if wait else hints), sep="\n", file=sys.stderr)

    try:
        done = send(**values, options=options, wait=wait, started=started)
    except KeyboardInterrupt:
        if hints:
            print("\nThe job goes on. To follow it again, or end it:", file=sys.stderr)
            print(*hints, sep="\n", file=sys.stderr)
        raise
    if not wait:
        print(done.id)
    raise Exit(done.status or 0)


def _parsed(context: Context, command: list[str]) -> tuple[str, dict[str, Any], list[str]]:
    """The command's own parser reads it, so that a mistake shows before anything is sent."""
    name, *arguments = command
    if name not in ("run", "sweep", "predict", "doctor"):
        raise InputError(f"{name}: after `--` comes run, sweep or doctor, or predict")
    group: Any = context.find_root().command
    inner = group.commands[name]
    given = inner.make_context(name, arguments, context.parent).params
    if given.pop("address"):
        raise InputError("--address goes before `--`. A submitted job uses the cluster it is on.")
    values = {"overrides": given.pop("overrides", None) or ()}
    if name == "predict":
        values |= {each: given.pop(each) or () for each in _OF_A_PREDICTION}
    else:
        values["source"] = given.pop("job", None) or given.pop("space", None)
        values |= {"data": given.pop("data", None), "storage": given.pop("storage")}
    options = []
    for parameter in inner.params:
        value, flag = given.get(parameter.name), parameter.opts[0]
        if value is True:
            options.append(flag)
        elif value:
            listed = value if isinstance(value, list | tuple) else [value]
            options += [f"{flag}={each}" for each in listed]
    return name, values, options


def doctor(
    address: Address = None,
    storage: Storage = "runs",
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help="A model that the nodes must be able to get.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check each node: versions, GPUs, libraries, storage, disk and models."""
    findings = flap.doctor(address=address, storage=storage, models=model or ())
    for node, own in groupby(findings, lambda finding: finding.node):
        if not as_json:
            print(node)
        for finding in own:
            if as_json:
                print_json(asdict(finding))
            else:
                print(f"  {finding.state:<8}{finding.check:<14}{finding.text}")
    raise Exit(int(any(finding.state == "failed" for finding in findings)))
