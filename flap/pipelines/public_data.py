"""The public data set that a job names, for when it is given no data of its own."""

from collections.abc import Callable
from typing import Any, TypeVar

from flap.config.settings import Job
from flap.store import datasets

J = TypeVar("J", bound=Job)


def public_data(job: Any) -> str | None:
    has_own = job.data.path or getattr(job.data, "simulate", None)
    return None if has_own else job.data.fetch


def with_public_data(job: J, say: Callable[[str], None] | None = None) -> J:
    """Point the job at the data set. Without `say`, only a copy that is here already is used."""
    name = public_data(job)
    if not name or not (say or datasets.is_fetched(name)):
        return job
    folder = datasets.fetch(name, say=say) if say else datasets.default_folder(name)
    settings = job.model_dump()
    settings["data"]["path"] = str(folder)
    return job.model_validate(settings)
