"""The NP_PROBLEM paper's tables and loss curves, from the systems' counts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flap.headlines.metrics import AGAINST_REFERENCES
from flap.headlines.paper import published
from flap.headlines.paper.job import NpPaperJob
from flap.headlines.scores import SCORER_VERSION
from flap.headlines.stages.counts import estimate_headlines, left_out_notes
from flap.headlines.stages.families import NAMES
from flap.pipelines.counts import COUNTS, read_counts
from flap.pipelines.graph import recipe
from flap.pipelines.paper_content import save_content
from flap.pipelines.registry.records import headings
from flap.report.comparison import (
    SPLIT_TITLES,
    Figures,
    against,
    compared_rows,
    counted,
    method_notes,
)
from flap.report.content import Curve, Report, ScoreTable
from flap.report.statistics import Resampled
from flap.runtime.stage import Stage
from flap.store.cache import Slot

HEADINGS = headings(AGAINST_REFERENCES)
_OTHER_ROWS = "The paper's figures are from SemEval's evaluation, on other rows than ours."

Estimates = Mapping[str, Mapping[str, Resampled]]
"""By split and by system."""


def model_notes(job: NpPaperJob) -> list[str]:
    notes = [f"Our language model is {job.model.name}, and the paper's is Mistral-7B."]
    if job.data.limit.train:
        notes.append(f"It learnt from at most {counted(job.data.limit.train, 'row')}.")
    if job.model.marked_candidates:
        notes.append("Its fill-in prompts list the ranker's best candidates, which it can copy.")
    return notes


@recipe(name="tables", version=(1, SCORER_VERSION))
def tables(
    stage: Stage,
    notes: Sequence[str],
    counts: Mapping[str, Mapping[str, Mapping[str, Sequence[Path]]]],
    trained: Mapping[str, Mapping[str, Path]],
) -> None:
    """`counts` is by subtask, split, system and seed."""
    headline, fill = (
        {
            split: {
                name: estimate_headlines([read_counts(seed / COUNTS) for seed in seeds])
                for name, seeds in systems.items()
            }
            for split, systems in counts[subtask].items()
        }
        for subtask in ("headline", "fill")
    )
    by_stage = {
        f"{team}, {phase} stage": figures
        for phase, teams in published.FILL_BY_STAGE.items()
        for team, figures in teams.items()
    }
    by_kind, kinds = published.FILL_BY_KIND, ["copy_accuracy", "reasoning_accuracy"]
    found = [
        _table("headlines", "Headlines", headline, list(HEADINGS), published.HEADLINES, notes),
        _table("fill-by-kind", "Fill-in: copy and reasoning", fill, kinds, by_kind, notes),
        _table("fill", "Fill-in: all rows", fill, ["accuracy"], by_stage, notes),
    ]
    report = Report("NP_PROBLEM's experiments", score_tables=found, curves=_losses(trained))
    save_content(stage.out, report)


def _table(
    file: str,
    caption: str,
    estimates: Estimates,
    scores: Sequence[str],
    figures: Figures,
    notes: Sequence[str],
) -> ScoreTable:
    rows = []
    for split in (split for split in SPLIT_TITLES if split in estimates):
        baseline = estimates[split][NAMES["sft"]]
        group = f"{SPLIT_TITLES[split]}, {counted(baseline.examples, 'row')}"
        rows += compared_rows(group, against(baseline, estimates[split]), scores)
        notes = [*notes, *left_out_notes({group: baseline})]
    rows += compared_rows("SemEval-2024 Task 7", [], scores, figures)
    notes = [*notes, _OTHER_ROWS, *method_notes(rows, NAMES["sft"])]
    return ScoreTable(caption, [HEADINGS[score] for score in scores], rows, notes, file)


def _losses(trained: Mapping[str, Mapping[str, Path]]) -> list[Curve]:
    """The paper's Figure 5 is the first. The models' steps differ in size, so each is a share."""
    curves = []
    for subtask, title in ("headline", "Headlines"), ("fill", "Fill-in"):
        for systems, kind in (("sft", "bart"), "fine-tuning"), (("dpo",), "DPO"):
            series = {
                NAMES[system]: [(100 * step / points[-1][0], loss) for step, loss in points]
                for system in systems
                if system in trained[subtask] and (points := _loss(trained[subtask][system]))
            }
            if series:
                curves.append(Curve(f"{title}: {kind} loss", "percent of steps", series, "losses"))
    return curves


def _loss(folder: Path) -> list[tuple[int, float]]:
    """A stage's curves are in its manifest. DPO has none if there was no mistake to learn from."""
    result = Slot(folder.parent).load()
    return result.curves.get("loss", []) if result else []
