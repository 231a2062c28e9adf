"""Box scores to summaries, as the engine sees it."""

from flap.arguments import checked
from flap.games.reading import read_games, write_games
from flap.pipelines.counts import COUNTS, Comparison, stored_counts, summing
from flap.pipelines.experiment import Experiment
from flap.pipelines.registry.records import Task
from flap.report.overlap import aggregate_selections
from flap.store.locations import fetched
from flap.summaries.contradictions import CONTRADICTED
from flap.summaries.export import usage
from flap.summaries.job import SummaryJob
from flap.summaries.metrics import HEADINGS, METRICS, OF_PRETRAINING, SELECTOR_HEADINGS
from flap.summaries.scores import aggregate
from flap.summaries.stages.checks import check_stages
from flap.summaries.stages.estimates import ESTIMATORS
from flap.summaries.stages.families import FAMILIES
from flap.summaries.stages.pipeline import summaries
from flap.summaries.stages.routing import fetch_config
from flap.summaries.stages.scoring import count_summaries
from flap.summaries.stages.variants import BY_SEASON, ROWS
from flap.summaries.using import CHECKER, load


def _score_names(job: SummaryJob, experiment: Experiment) -> list[str]:
    if job.until == "selector":
        return list(SELECTOR_HEADINGS)
    names = [*HEADINGS, CONTRADICTED]
    # Without data, as in a dry run, the folder may yet turn out to have tuples.
    if "tuples/valid" in experiment.data or experiment.missing:
        names += [f"tuples_{name}" for name in HEADINGS if name.startswith("cs_")]
    names += [f"verified_{name}" for name in HEADINGS]
    for variant in (each for each in ROWS if f"{each}-valid" in experiment.graph):
        names += [f"{variant}_{name}" for name in (*HEADINGS, CONTRADICTED)]
    names += [BY_SEASON] * ("season-valid" in experiment.graph)
    pretraining = OF_PRETRAINING if "score-pretrain" in experiment.graph else ()
    return [*names, *SELECTOR_HEADINGS, *(metric.name for metric in pretraining)]


def _validation_basis(job: SummaryJob) -> list[object]:
    simulated = not job.data.path and job.data.simulate
    # One file is split by seed. An archive isn't, but only its content would show that.
    dealt = job.data.path and fetched(job.data.path).is_file() and (job.seed,)
    data = [job.data.path, job.data.summaries, job.data.limit]
    return [*data, dealt, simulated and (simulated.valid, job.seed)]


SUMMARIES = Task(
    "summaries",
    SummaryJob,
    summaries,
    METRICS,
    read_games,
    checked(write_games),
    families=FAMILIES,
    family_key="target",
    kept_family=lambda job: job.target if job.until == "summaries" else None,
    score_names=_score_names,
    validation_basis=_validation_basis,
    main_scores=("bleu", "cs_f1", "selector_f1"),
    comparisons=(
        Comparison(
            "summaries",
            "Summaries",
            HEADINGS,
            "game",
            stored_counts(COUNTS),
            summing(aggregate),
            count_lines=count_summaries,
        ),
        Comparison(
            "selectors",
            "Content selectors",
            SELECTOR_HEADINGS,
            "game",
            stored_counts(f"records.{COUNTS}"),
            summing(aggregate_selections),
        ),
    ),
    estimators=ESTIMATORS,
    check=check_stages,
    usage=usage,
    load=load,
    checker=CHECKER,
    file_keys=("data.path", "data.summaries", "data.season"),
    model_keys=("model.pretrained",),
    prepare=fetch_config,
    secrets=lambda job: [job.endpoint.api_key_variable] if job.endpoint.url else [],
)
