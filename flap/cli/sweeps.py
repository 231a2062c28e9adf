"""`flap sweep`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json, print_scores
from flap.cli.running import (
    Address,
    Data,
    Force,
    Mlflow,
    Storage,
    Wandb,
    forecast_json,
    print_forecast,
    short_path,
)

if TYPE_CHECKING:
    from flap.sweeps.planning import SweepPlan
    from flap.sweeps.sweep import Sweep


def sweep(
    space: Annotated[str, Argument(metavar="SPACE", help="A shipped space's name, or a file.")],
    overrides: Annotated[
        list[str] | None,
        Argument(
            metavar="[KEY=VALUE]...", help="Such as trials=8, job=NAME or any key of the job."
        ),
    ] = None,
    data: Data = None,
    storage: Storage = "runs",
    name: Annotated[
        str | None, Option(help="The sweep's folder. Default: the space's name.")
    ] = None,
    address: Address = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the space, and show it and what is left to run.")
    ] = False,
    force: Force = None,
    mlflow: Mlflow = None,
    as_json: AsJson = False,
    wandb: Wandb = None,
) -> None:
    """Search a job's settings on validation data. The same command resumes."""
    where = {"data": data, "storage": storage, "name": name, "force": force or ()}
    if dry_run:
        plan = flap.plan_sweep(space, overrides or (), **where)
        _print_plan(plan, as_json)
    else:
        done = flap.sweep(
            space, overrides or (), address=address, mlflow=mlflow, wandb=wandb, **where
        )
        _print_sweep(done, as_json)


def _print_plan(plan: "SweepPlan", as_json: bool) -> None:
    from flap.store.locations import shown
    from flap.sweeps.space_files import space_yaml

    forecast = plan.forecast()
    if as_json:
        settings = {name: getattr(plan, name).model_dump(mode="json") for name in ("space", "job")}
        stages = {"shared": plan.shared, "per_trial": plan.per_trial, "due": plan.due}
        outlook = forecast_json(forecast, plan.missing)
        print_json({**settings, "folder": shown(plan.folder), **stages, **outlook})
        return
    print(space_yaml(plan.space))
    for stage, cached in plan.shared.items():
        print(f"# {stage:<18} {'cached' if cached else 'to run once'}")
    for stage in plan.per_trial:
        print(f"# {stage:<18} in each trial")
    print(f"# {len(plan.due)} of {plan.space.trial_count} trials are to run.")
    print_forecast(forecast)
    print(f"# The sweep's folder is {shown(plan.folder)}")
    if plan.missing:
        print(f"# Before it can run: {plan.missing}")


def _print_sweep(done: "Sweep", as_json: bool) -> None:
    from flap.store.locations import shown
    from flap.sweeps.records import BEST
    from flap.sweeps.spaces import as_overrides

    if as_json:
        print_json(
            {
                "folder": shown(done.folder),
                "run": done.run.location,
                "best": done.best.number,
                "values": done.best.values,
                "front": [trial.number for trial in done.front],
                "metrics": done.run.metrics,
            }
        )
        return
    if len(done.space.metric) > 1:
        print("\nThe Pareto front, on valid:\n")
        for trial in done.front:
            scores = (f"{name} {trial.scores[name]:.2f}" for name in done.space.metric)
            print(f"  trial {trial.number}", *scores, sep="  ")
    print(f"\nThe winner is trial {done.best.number} of {len(done.trials)}:\n")
    print(*(f"  {line}" for line in as_overrides(done.best.values)), sep="\n", end="\n\n")
    print_scores(list(done.run.metrics.items()))
    print(f"\nJob: {short_path(done.folder / BEST)}\nReport: {short_path(done.report)}")
