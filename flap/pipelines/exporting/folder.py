"""An export is a run's folder without its predictions, so every command that takes a run loads it.

A model that transformers or peft can use by itself is at the top too, where those look for it.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml

from flap.arguments import File
from flap.config.yaml_text import MAX_BYTES, parse_yaml
from flap.errors import InputError
from flap.files.text import read_text
from flap.pipelines.exporting.card import CARD, Described, card, without_places
from flap.pipelines.exporting.hub import open_repository, upload
from flap.pipelines.exporting.standard import is_adapter, save_merged, standard_model
from flap.pipelines.registry.loading import SHIPPED, shipped_task
from flap.pipelines.registry.lookup import shipped_tasks
from flap.runtime.versions import versions
from flap.store import runs
from flap.store.files import folder_digests, follow_umask, read_json, write_json


def export(
    run: File,
    destination: File | None = None,
    *,
    merge: bool = False,
    push: str | None = None,
    public: bool = False,
) -> str | None:
    """Write a run's model as a folder with a model card, or upload that to the Hugging Face Hub.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        destination: The folder to write. With `push`, it may be left out.
        merge: Write the whole model with the adapter merged in, not the adapter alone.
        push: The repository on the Hub, such as `me/my-model`.
        public: Let anyone see that repository.

    Returns:
        The repository's URL, if there is one.
    """
    if not destination and not push:
        raise InputError("name a folder to write, or a repository with --push")
    if public and not push:
        raise InputError("--public goes with --push")
    model = runs.model_folder(run)
    described = _describe(run, model, merge)
    with ExitStack() as stack:
        temporary = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="flap-")))
        folder = Path(destination).expanduser() if destination else temporary / "export"
        with new_folder(folder, model) as draft:
            repository = open_repository(push, public) if push else None
            _write(draft, model, described)
        return upload(folder.resolve(), repository) if repository else None


@contextmanager
def new_folder(destination: Path, source: Path) -> Iterator[Path]:
    """A draft to fill. `destination` must be new or empty, and appears only when it is whole."""
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise InputError(f"{destination}: already exists. Name a new or empty folder.")
    if destination.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{destination}: lies inside the model's folder. Name another.")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=destination.resolve().parent) as temporary:
            draft = Path(temporary, "draft")
            draft.mkdir()
            yield draft
            follow_umask(draft)
            draft.replace(destination.resolve())
    except OSError as error:
        raise InputError(f"{destination}: {error.strerror or error}") from None


def _describe(run: File, model: Path, merge: bool) -> Described:
    """No plug-in is loaded, so a plug-in's run exports without its code."""
    if not model.is_dir() or not any(model.iterdir()):
        raise InputError(f"{run}: keeps no model, so there is nothing to export")
    settings: dict[str, Any] = {}
    metrics = {}
    if model.name == "model" and (model.parent / runs.MANIFEST).is_file():
        whole = runs.Run(model.parent)
        path, metrics = whole.checked(runs.JOB), read_json(whole.checked(runs.METRICS))
        settings = parse_yaml(read_text(path, MAX_BYTES), str(path))
    name = settings.get("task")
    tasks = [shipped_task(name)] if name in SHIPPED else [] if name else shipped_tasks()
    usage: Sequence[str] = []
    file_keys: Sequence[str] = ("data.path",)
    for task in tasks:
        if usage := task.usage(model):
            name, file_keys = task.name, task.file_keys
            break
    if not name:
        raise InputError(f"{run}: not a run's folder, nor the `model/` of one of flap's own tasks")
    standard = standard_model(model)
    if merge and not (standard and is_adapter(standard)):
        raise InputError(f"--merge: {run} has no adapter to merge")
    shown = without_places(settings or {"task": name}, file_keys)
    return Described(name, shown, metrics, usage, standard, merge)


def _write(folder: Path, model: Path, described: Described) -> None:
    shutil.copytree(model, folder / "model", copy_function=shutil.copyfile)
    (folder / runs.JOB).write_text(yaml.safe_dump(described.settings, sort_keys=False), "utf-8")
    write_json(folder / runs.METRICS, described.metrics)
    if described.standard and described.merged:
        save_merged(described.standard, folder)
    elif described.standard:
        for file in (folder / "model" / described.standard.relative_to(model)).iterdir():
            if file.is_file() and file.name != CARD and not (folder / file.name).exists():
                _link(file, folder / file.name)
    # The card has no checksum, since its owner may well edit it.
    manifest = {"format": runs.FORMAT, "versions": versions(), "files": folder_digests(folder)}
    write_json(folder / runs.MANIFEST, manifest)
    (folder / CARD).write_text(card(described), encoding="utf-8")


def _link(file: Path, other: Path) -> None:
    try:
        os.link(file, other)
    except OSError:  # Not every file system has hard links.
        shutil.copyfile(file, other)
