"""The public data set that a job names, for when it is given no data of its own."""

from typing import Any, TypeVar

from flap.config.settings import Job
from flap.store import datasets

J = TypeVar("J", bound=Job)


def public_data(job: Any) -> str | None:
    if not hasattr(getattr(job, "data", None), "fetch"):
        return None
    has_own = job.data.path or getattr(job.data, "simulate", None)
    return None if has_own else job.data.fetch


def with_public_data(job: J) -> J:
    """Point the job at the data set, if that has been fetched."""
    name = public_data(job)
    if not name or not datasets.is_fetched(name):
        return job
    settings = job.model_dump()
    settings["data"]["path"] = str(datasets.default_folder(name))
    return job.model_validate(settings)
