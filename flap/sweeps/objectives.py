"""What a job can be judged by: its validation scores, and what it reports while it trains."""

from dataclasses import dataclass

from flap.config.settings import Job
from flap.headlines.article import OPERATORS
from flap.headlines.job import HeadlineJob
from flap.pipelines.experiment import Experiment
from flap.store import mirror
from flap.summaries.contradictions import CONTRADICTED
from flap.summaries.job import SummaryJob
from flap.summaries.pages.report import HEADINGS, SELECTOR_HEADINGS


@dataclass(frozen=True)
class Signal:
    """The curve of the last training stage that ASHA compares."""

    stage: str
    curve: str
    sign: int = 1
    """-1 where lower is better."""
    averaged: bool = False
    """A training curve is noisy, so its mean since the last rung counts. Else the best so far."""


_HEADLINE_SIGNALS = {
    "bart": Signal("bart", "valid/loss", sign=-1),
    "sft": Signal("sft", "loss", sign=-1, averaged=True),
    # DPO's loss and margin grow with beta, so they don't compare across trials.
    "dpo": Signal("dpo", "reward_accuracy", averaged=True),
}


def sign_of(metric: str) -> int:
    """-1 for a score where lower is better."""
    return -1 if metric.removeprefix("unchecked_") == CONTRADICTED else 1


def signal_of(job: Job) -> Signal | None:
    """None if the last training is boosting, which reports nothing on its way."""
    if isinstance(job, SummaryJob) and job.until == "summaries":
        return Signal("finetune", "valid/bleu")
    return _HEADLINE_SIGNALS.get(job.kept_system) if isinstance(job, HeadlineJob) else None


def validation_basis(job: Job) -> list[object]:
    """The settings that decide which examples are in `valid`."""
    if isinstance(job, HeadlineJob):
        return [job.data.path, job.data.columns, job.data.limit.valid, job.seed]
    if isinstance(job, SummaryJob):
        simulated = not job.data.path and job.data.simulate
        # One file is split by seed. An archive isn't, but only its content would show that.
        dealt = job.data.path and mirror.fetched(job.data.path).is_file() and (job.seed,)
        data = [job.data.path, job.data.summaries, job.data.limit]
        return [*data, dealt, simulated and (simulated.valid, job.seed)]
    return []


def score_names(job: Job, experiment: Experiment) -> list[str]:
    """The scores that the job's `metrics.json` can have for `valid`."""
    if "valid" not in experiment.metrics:
        return []
    if isinstance(job, HeadlineJob):
        return _headline_scores(job)
    if not isinstance(job, SummaryJob):
        return []
    if job.until == "selector":
        return list(SELECTOR_HEADINGS)
    # Without data, as in a dry run, the folder may yet turn out to have tuples.
    has_tuples = "tuples/valid" in experiment.data or experiment.missing
    official = [f"tuples_{name}" for name in HEADINGS if has_tuples and name.startswith("cs_")]
    verified = [f"verified_{name}" for name in HEADINGS]
    if job.target == "plan" and job.decode.plan.check:
        verified += [f"unchecked_{name}" for name in (*HEADINGS, CONTRADICTED)]
    pretraining = ["pretrain_accuracy", "pretrain_chance"] if job.pretrain.epochs else []
    return [*HEADINGS, CONTRADICTED, *official, *verified, *SELECTOR_HEADINGS, *pretraining]


def _headline_scores(job: HeadlineJob) -> list[str]:
    names = ["accuracy", "copy_accuracy", "reasoning_accuracy"]
    if job.subtask == "headline":
        names += ["rouge1", "rouge2", "rougeL"]
    if job.scores.bertscore:
        names += ["bertscore_precision", "bertscore_recall", "bertscore_f1"]
    if job.scores.moverscore:
        names.append("moverscore")
    alone = [f"{system}_accuracy" for system in job.scored_systems]
    return [*names, *alone, *(f"accuracy/{operator}" for operator in OPERATORS)]
