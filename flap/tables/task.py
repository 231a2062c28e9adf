"""Any table to text, as the engine sees it."""

from pathlib import Path

from flap.arguments import checked
from flap.pipelines.experiment import Experiment
from flap.pipelines.registry.records import Task
from flap.tables.job import TableJob
from flap.tables.metrics import COMPARISONS, METRICS, OF_PRETRAINING, SCORE_NAMES, SELECTOR_HEADINGS
from flap.tables.reading import read_tables, write_tables
from flap.tables.selector.model import is_selector_of_tables
from flap.tables.stages.estimates import ESTIMATORS
from flap.tables.stages.families import FAMILIES
from flap.tables.stages.pipeline import tables
from flap.tables.using import CHECKER, load
from flap.tables.writing import SETTINGS
from flap.writers.suiting import check_writers


def _score_names(job: TableJob, experiment: Experiment) -> list[str]:
    pretraining = OF_PRETRAINING if "score-pretrain" in experiment.graph else ()
    of_texts = SCORE_NAMES if job.until == "texts" else ()
    return [*of_texts, *SELECTOR_HEADINGS, *(metric.name for metric in pretraining)]


def _usage(model: Path) -> list[str]:
    if not is_selector_of_tables(model / "selector"):
        return []
    writes = (model / SETTINGS).is_file()
    commands = (f"flap {name} FOLDER table.csv\n" for name in ["select", *["summarize"] * writes])
    purpose = "writes a text about" if writes else "selects the cells worth telling in"
    return [f"It {purpose} a table with a title and a header.", f"```sh\n{''.join(commands)}```"]


TABLES = Task(
    "tables",
    TableJob,
    tables,
    METRICS,
    read_tables,
    checked(write_tables),
    families=FAMILIES,
    family_key="system",
    kept_family=lambda job: job.system if job.until == "texts" else None,
    score_names=_score_names,
    validation_basis=lambda job: [job.data.path, job.data.limit, job.data.valid_limit, job.seed],
    main_scores=("bleu", "number_precision", "selector_f1"),
    comparisons=COMPARISONS,
    estimators=ESTIMATORS,
    check=check_writers,
    usage=_usage,
    load=load,
    checker=CHECKER,
    model_keys=("model.pretrained",),
    secrets=lambda job: [job.endpoint.api_key_variable] if job.endpoint.url else [],
)
