"""Stages that turn tables into what a writer reads, and its candidates into texts."""

from pathlib import Path

from flap.errors import InputError
from flap.models.questions import QUESTION_TYPES
from flap.models.writer.sources import Example, write_examples
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import write_json
from flap.tables.check import CHECKER_VERSION, stated_cells, trace
from flap.tables.job import TableDecoding, TableInput
from flap.tables.questions import ask, guessed_accuracy
from flap.tables.reading import read_tables
from flap.tables.selector.model import cell_scores, load_selector
from flap.tables.sources import VERSION, source_of
from flap.tables.stages.selector import read_labels
from flap.tables.texts import backed_text, verified_text
from flap.tables.writing import SETTINGS, note_cuts, save_settings, selected_sources
from flap.writers.decoding import read_candidates
from flap.writers.preferring import Numbers, save_pairs

EXAMPLES, TEXTS, VERIFIED = "examples.jsonl", "texts.txt", "verified.txt"


@recipe(name="table_examples", version=(VERSION, CHECKER_VERSION))
def examples(
    stage: Stage, selector: Path, tables: Path, labels: Path, shown: TableInput, backed_only: bool
) -> None:
    """One a table, in order. The selected cells are those that its text states."""
    split, stated = read_tables(tables), read_labels(labels)
    texts = [" ".join(table.summary.split()) for table in split]
    if backed_only:
        backed = list(map(backed_text, split, texts))
        changed = [i for i, text in enumerate(backed) if text and text != texts[i]]
        for index in changed:
            texts[index] = backed[index]
            stated[index] = stated_cells(split[index], texts[index])
        stage.note(
            f"Texts that lost a sentence with a number from elsewhere: {len(changed):,} of"
            f" {len(texts):,}. Kept whole, as they have no other sentence: {backed.count(''):,}."
        )
    scored = cell_scores(load_selector(selector).booster, split)
    note_cuts(list(map(len, scored)), list(map(len, stated)), shown, stage.note)
    sources = (source_of(*each, shown) for each in zip(split, scored, stated, strict=True))
    write_examples(stage.out / EXAMPLES, map(Example, sources, texts))


@recipe(name="table_sources", version=(VERSION, CHECKER_VERSION))
def sources(
    stage: Stage, selector: Path, tables: Path, shown: TableInput, threshold: float | None
) -> None:
    """With the selector's cells, and without the tables' texts."""
    made = selected_sources(
        load_selector(selector), read_tables(tables), shown, threshold, stage.note
    )
    write_examples(stage.out / EXAMPLES, map(Example, made))


@recipe(name="table_questions", version=(VERSION, CHECKER_VERSION))
def questions(
    stage: Stage, tables: dict[str, Path], count: int, held_out: int | None, cells: int, seed: int
) -> None:
    train, valid = read_tables(tables["train"]), read_tables(tables["valid"])
    asked = {
        "train": ask(train, count, cells, seed),
        "valid": ask(valid, held_out or len(QUESTION_TYPES) * len(valid), cells, 0),
    }
    for split, own in asked.items():
        if not own:
            raise InputError(
                f"no table in {split} has a numeric column with two named rows to ask about."
                " Set pretrain.questions=0."
            )
        write_examples(stage.out / f"{split}.jsonl", (example for _, example in own))
    guessed = guessed_accuracy(*([question for question, _ in own] for own in asked.values()))
    write_json(stage.out / "guess.json", guessed)


@recipe(name="table_pairs", version=(1, CHECKER_VERSION))
def pairs(stage: Stage, data: Path, examples: Path, candidates: Path) -> None:
    tables = read_tables(data)

    def count(index: int, text: str) -> Numbers:
        supported = [claim.verdict == "supported" for claim in trace(tables[index], text)]
        return Numbers(supported.count(True), supported.count(False))

    save_pairs(stage, examples, candidates, count)


@recipe(name="table_texts", version=(1, CHECKER_VERSION))
def texts(stage: Stage, tables: Path, candidates: Path) -> None:
    written = read_candidates(candidates)
    raw = [beams[0].text for beams in written]
    for name, lines in (TEXTS, raw), (VERIFIED, map(verified_text, read_tables(tables), written)):
        (stage.out / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@recipe(name="table_settings", version=1)
def settings(stage: Stage, shown: TableInput, decode: TableDecoding) -> None:
    save_settings(shown, decode, stage.out / SETTINGS)
