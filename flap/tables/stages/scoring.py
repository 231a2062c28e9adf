"""The stage that scores one split's texts: raw, after the checker, and beside the template."""

from pathlib import Path

from flap.files.text import read_lines
from flap.pipelines.counts import write_counts
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part, recipe
from flap.report.statistics import with_intervals
from flap.runtime.stage import Stage
from flap.store.files import write_json
from flap.tables.check import SCORER_VERSION
from flap.tables.metrics import TEXT_COUNTS, VERIFIED_COUNTS, counts_basis
from flap.tables.reading import read_tables
from flap.tables.scores import COLUMNS, aggregate, signature, text_counts
from flap.tables.template import template_text

MODEL, VERIFIED, TEMPLATE = "model", "model, verified", "template"


def add_scoring(experiment: Experiment, split: str, texts: Part, verified: Part) -> None:
    """`texts` and `verified` are files with one text a line."""
    scores = experiment.graph.add(
        f"score-{split}", score, tables=experiment.examples[split], texts=texts, verified=verified
    )
    experiment.predictions[split] = experiment.outputs[f"predictions/{split}.txt"] = texts
    experiment.outputs[f"predictions/{split}.verified.txt"] = verified
    for name in TEXT_COUNTS, VERIFIED_COUNTS:
        experiment.outputs[f"predictions/{split}.{name}"] = scores / name
    experiment.metrics.setdefault(split, []).insert(0, scores / "scores.json")


@recipe(name="score-texts", version=(1, SCORER_VERSION))
def score(stage: Stage, tables: Path, texts: Path, verified: Path) -> None:
    """`scores.json` has the model's scores, and `table.json` every system's, with intervals."""
    split = read_tables(tables)
    systems = {
        MODEL: read_lines(texts),
        VERIFIED: read_lines(verified),
        TEMPLATE: list(map(template_text, split)),
    }
    counts = {system: text_counts(split, lines) for system, lines in systems.items()}
    basis = counts_basis(tables)
    write_counts(stage.out / TEXT_COUNTS, basis, counts[MODEL], COLUMNS)
    write_counts(stage.out / VERIFIED_COUNTS, basis, counts[VERIFIED], COLUMNS)
    table = {system: with_intervals(rows, aggregate) for system, rows in counts.items()}
    checked = {f"verified_{name}": value for name, value in table[VERIFIED]["scores"].items()}
    scores = {**table[MODEL]["scores"], "signature": signature(), **checked}
    write_json(stage.out / "scores.json", scores)
    write_json(stage.out / "table.json", table)
    # The report's examples come from here, whichever stages made them.
    write_json(stage.out / "texts.json", {name: systems[name] for name in (MODEL, VERIFIED)})
