"""Stages that prepare articles, their rationales and the examples that models learn from."""

from dataclasses import asdict
from pathlib import Path

from flap.headlines.job import Limits
from flap.headlines.prompting.prompts import fill_examples, headline_examples
from flap.headlines.prompting.rationales import write_rationales
from flap.headlines.reading import read_articles, write_articles
from flap.headlines.splits import SPLIT_NAMES, sample, split_files, without_shared
from flap.headlines.stages.ranker import read_candidates
from flap.models.prompts import Example, Prompt
from flap.models.settings import Subtask, TeacherSettings
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.cache import lasting_folder
from flap.store.files import read_json, write_json

WHOLE_TRAIN = "whole-train.json"
"""`train` and `mine` before any limit, which is what the ranker learns from."""


@recipe(name="articles", version=2)
def articles(
    stage: Stage,
    files: dict[str, list[Path]],
    columns: dict[str, str],
    subtask: Subtask,
    mine_share: float,
    drop_shared: bool,
    limit: Limits,
    seed: int,
) -> None:
    splits = split_files(files, seed, columns, task=subtask, mine_share=mine_share)
    if drop_shared:
        splits = without_shared(splits)
    write_articles(stage.out / WHOLE_TRAIN, splits.train + splits.mine)
    counts = []
    for split in SPLIT_NAMES:
        whole = getattr(splits, split)
        rows = sample(whole, getattr(limit, split), seed)
        write_articles(stage.out / f"{split}.json", rows)
        counts.append(f"{len(rows):,}{f' of {len(whole):,}' * (rows != whole)} {split}")
    stage.note(f"{', '.join(counts)} rows.")
    for notice in splits.notices:
        stage.note(notice)


@recipe(name="rationales", version=1)
def rationales(stage: Stage, articles: dict[str, Path], settings: TeacherSettings) -> None:
    for split, path in articles.items():
        written = write_rationales(
            read_articles(path),
            settings,
            lasting_folder(stage.scratch),
            lambda done, total: stage.report(done, total, {}),
        )
        write_json(stage.out / f"{split}.json", written.texts)
        if written.discarded:
            stage.note(
                f"Discarded {written.discarded:,} of the teacher's {len(written.texts):,} {split}"
                " rationales, as they were refused, empty, too long or reached another answer."
                " Those rows have the gold calculation in words."
            )


@recipe(name="examples", version=1)
def examples(
    stage: Stage,
    articles: dict[str, Path],
    rationales: Path | None,
    candidates: Path | None,
    marked: int,
    prompt: str | None = None,
) -> None:
    """Prompts and completions. With rationales they are for fill-in, and without, for headlines."""
    for split, path in articles.items():
        rows = read_articles(path)
        if rationales:
            ranked = read_candidates(candidates / f"{split}.json") if candidates else None
            made = fill_examples(
                rows, read_json(rationales / f"{split}.json"), ranked, marked, prompt
            )
        else:
            made = headline_examples(rows, prompt)
        write_json(stage.out / f"{split}.json", list(map(asdict, made)))


def read_examples(path: Path) -> list[Example]:
    return [Example(Prompt(**row["prompt"]), row["completion"]) for row in read_json(path)]
