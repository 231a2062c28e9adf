"""The scores of texts and of selections, and the tables in which runs are compared."""

from collections.abc import Sequence
from pathlib import Path

from flap.pipelines.counts import COUNTS, Comparison, Counts, stored_counts, summing
from flap.pipelines.registry.records import Metric, headings
from flap.report.overlap import aggregate_selections
from flap.store.files import file_digest, json_digest
from flap.tables.reading import read_tables
from flap.tables.scores import COLUMNS, aggregate, signature, text_counts

# A run has each as `predictions/SPLIT.NAME`. No other task may use these names.
TEXT_COUNTS = f"texts.{COUNTS}"
VERIFIED_COUNTS = f"verified-texts.{COUNTS}"
CELL_COUNTS = f"cells.{COUNTS}"

OF_TEXTS = (
    Metric("bleu", heading="BLEU"),
    Metric("rouge1", heading="ROUGE-1"),
    Metric("rouge2", heading="ROUGE-2"),
    Metric("rougeL", heading="ROUGE-L"),
    Metric("number_precision", heading="Number P"),
    Metric("numbers", heading="Numbers"),
)
OF_SELECTIONS = (
    Metric("selector_precision", heading="P"),
    Metric("selector_recall", heading="R"),
    Metric("selector_f1", heading="F1"),
)
OF_PRETRAINING = (Metric("pretrain_accuracy"), Metric("pretrain_chance"))
METRICS = (*OF_TEXTS, *OF_SELECTIONS, *OF_PRETRAINING)

HEADINGS, SELECTOR_HEADINGS = headings(OF_TEXTS), headings(OF_SELECTIONS)
SCORE_NAMES = (*HEADINGS, *(f"verified_{name}" for name in HEADINGS))
"""What a scoring stage adds to `metrics.json`."""


def counts_basis(tables: Path) -> str:
    return json_digest([file_digest(tables), signature()])


def _count_lines(job: object, tables: Path, lines: Sequence[str]) -> Counts:
    return Counts(counts_basis(tables), text_counts(read_tables(tables), lines), COLUMNS)


COMPARISONS = (
    Comparison(
        "texts",
        "Texts",
        HEADINGS,
        "table",
        stored_counts(TEXT_COUNTS),
        summing(aggregate),
        count_lines=_count_lines,
    ),
    Comparison(
        "verified-texts",
        "Texts, after the checker",
        HEADINGS,
        "table",
        stored_counts(VERIFIED_COUNTS),
        summing(aggregate),
    ),
    Comparison(
        "cell-selectors",
        "Cell selectors",
        SELECTOR_HEADINGS,
        "table",
        stored_counts(CELL_COUNTS),
        summing(aggregate_selections),
    ),
)
