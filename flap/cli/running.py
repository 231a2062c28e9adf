"""`flap run`."""

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json, print_scores

if TYPE_CHECKING:
    from flap.pipelines.estimates.forecasts import Forecast
    from flap.pipelines.running import Plan
    from flap.store.runs import Run

Data = Annotated[str | None, Option(metavar="PATH", help="The data set: a folder, file or URI.")]
Storage = Annotated[
    str, Option(metavar="PATH", help="A folder, or s3:// or gs://, for the stages and the runs.")
]
Mlflow = Annotated[str | None, Option(metavar="URI", help="Also log to this MLflow store.")]
Wandb = Annotated[
    str | None, Option(metavar="PROJECT", help="Also log to this Weights & Biases project.")
]
Address = Annotated[
    str | None, Option(help="A Ray cluster. Default: RAY_ADDRESS, else an embedded Ray.")
]
Force = Annotated[
    list[str] | None, Option(metavar="STAGE", help="Run this stage even if it is cached.")
]


def run(
    job: Annotated[str, Argument(metavar="JOB", help="A shipped job's name, or a YAML file.")],
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as train.epochs=3.")
    ] = None,
    data: Data = None,
    storage: Storage = "runs",
    name: Annotated[str | None, Option(help="The run's folder. Default: the job's name.")] = None,
    address: Address = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the job, and show it and what it will take.")
    ] = False,
    force: Force = None,
    mlflow: Mlflow = None,
    as_json: AsJson = False,
    wandb: Wandb = None,
) -> None:
    """Train and evaluate. Try `flap run quickstart`."""
    options = {"data": data, "storage": storage, "name": name, "force": force or ()}
    if dry_run:
        _print_plan(flap.plan(job, overrides or (), **options), as_json)
    else:
        done = flap.run(
            job, overrides or (), address=address, mlflow=mlflow, wandb=wandb, **options
        )
        _print_run(done, as_json)


def _print_plan(plan: "Plan", as_json: bool) -> None:
    from flap.config.jobs import job_yaml
    from flap.pipelines.public_data import public_data
    from flap.store.locations import shown

    forecast = plan.forecast()
    if as_json:
        job = plan.job.model_dump(mode="json")
        stages = {"cached": plan.cached, **forecast_json(forecast, plan.missing)}
        print_json({"job": job, "folder": shown(plan.folder), **stages})
        return
    # The rest is comments, so that the whole output is a job file.
    print(job_yaml(plan.job))
    for stage, cached in plan.cached.items():
        print(f"# {stage:<18} {'cached' if cached else 'to run'}")
    print_forecast(forecast)
    for notice in plan.notices:
        print(f"# {notice}")
    if name := public_data(plan.job):
        print(f"# It uses the public data set {name}, which it downloads once.")
    print(f"# The run's folder is {shown(plan.folder)}")
    if plan.missing:
        print(f"# Before it can run: {plan.missing}")


def print_forecast(forecast: "Forecast") -> None:
    from flap.pipelines.estimates import describe
    from flap.pipelines.estimates.hours import describe_hours

    for line in *describe(forecast.estimates), *describe_hours(forecast.time), *forecast.remarks:
        print("#", *line.splitlines())


def forecast_json(forecast: "Forecast", missing: str | None) -> dict[str, Any]:
    time = forecast.time
    is_known = time.stages or not time.not_counted
    return {
        "estimates": list(map(asdict, forecast.estimates)),
        "hours": time.hours if is_known else None,
        "gpu_hours": time.gpu_hours if is_known else None,
        "time": asdict(time),
        "remarks": forecast.remarks,
        "missing": missing,
    }


def _print_run(run: "Run", as_json: bool) -> None:
    if as_json:
        print_json({"folder": run.location, "metrics": run.metrics})
        return
    predictions = run.folder / "predictions" / "test.txt"
    if predictions.exists():
        first = predictions.read_text(encoding="utf-8").partition("\n")[0]
        print("\nThe first test prediction:\n")
        print(textwrap.indent(textwrap.fill(first, 78, break_on_hyphens=False), "  "))
    print()
    print_scores(list(run.metrics.items()))
    print(f"\nReport: {short_path(run.report)}")


def short_path(path: Path) -> str:
    from flap.store.locations import is_uri, shown

    here = Path.cwd()
    is_near = path.is_relative_to(here) and not is_uri(shown(path))
    return shown(path.relative_to(here) if is_near else path)
