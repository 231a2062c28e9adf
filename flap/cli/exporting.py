"""`flap export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json


def export(
    run: Annotated[str, Argument(metavar="RUN", help="A run's folder or URI.")],
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="A new or empty folder.")] = None,
    merge: Annotated[
        bool, Option("--merge", help="Write the whole model, with the adapter merged in.")
    ] = False,
    as_json: AsJson = False,
    push: Annotated[
        str | None, Option(metavar="REPO", help="Upload it to the Hugging Face Hub, in private.")
    ] = None,
    public: Annotated[bool, Option("--public", help="Let anyone see that repository.")] = False,
) -> None:
    """Write a run's model as a folder with a model card."""
    url = flap.export(run, folder, merge=merge, push=push, public=public)
    if as_json:
        print_json(
            {"folder": folder and str(folder), "merged": merge} | ({"url": url} if url else {})
        )
    else:
        print(*filter(None, [folder, url]), sep="\n")
