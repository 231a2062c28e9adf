"""What the last stage of a paper's job leaves: the files of `tables/`, and the report's content."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part
from flap.report.content import Report
from flap.report.files import write_tables
from flap.store.cache import Result

_TABLES, _CONTENT = "tables", "content.json"


def save_content(out: Path, report: Report) -> None:
    write_tables(out / _TABLES, report)
    (out / _CONTENT).write_bytes(TypeAdapter(Report).dump_json(report))


def with_content(experiment: Experiment, stage: Part) -> Experiment:
    def report(results: Mapping[str, Result]) -> Report:
        return TypeAdapter(Report).validate_json((stage / _CONTENT).locate(results).read_bytes())

    outputs = {**experiment.outputs, _TABLES: stage / _TABLES}
    return replace(experiment, outputs=outputs, report=report)
