"""A whole task: write an amount as a newspaper would, such as 2,361,000 as "2.4 million"."""

import json
from pathlib import Path

from pydantic import Field

from flap.plugins import Experiment, Job, Loading, Metric, Predictor, Settings, Stage, Task, recipe

SCALES = {"billion": 10**9, "million": 10**6}


class Data(Settings):
    path: str = Field(description="A folder with train.json, valid.json and test.json.")


class RoundingJob(Job):
    data: Data
    most_digits: int = Field(4, ge=1, description="The most significant digits to consider.")


def worded(amount: int, digits: int) -> str:
    name, scale = next((each for each in SCALES.items() if amount >= each[1]), ("", 1))
    return f"{float(f'{amount / scale:.{digits}g}'):,g} {name}".strip()


@recipe()
def learn(stage: Stage, rows: Path, most_digits: int) -> None:
    """The model is one number: how many digits the writers keep."""
    read = json.loads(rows.read_text())

    def matches(digits: int) -> int:
        return sum(worded(row["amount"], digits) == row["text"] for row in read)

    (stage.out / "digits.txt").write_text(str(max(range(1, most_digits + 1), key=matches)))


@recipe()
def write(stage: Stage, model: Path, rows: Path) -> None:
    digits = int((model / "digits.txt").read_text())
    lines = [worded(row["amount"], digits) for row in json.loads(rows.read_text())]
    (stage.out / "texts.txt").write_text("\n".join(lines) + "\n")


def stages(job: RoundingJob) -> Experiment:
    experiment = Experiment()
    rows = experiment.add_files(job.data.path, "train.json", "valid.json", "test.json")
    model = experiment.graph.add("learn", learn, rows=rows["train"], most_digits=job.most_digits)
    experiment.outputs["model/rounding"] = model
    for split in "valid", "test":
        texts = experiment.graph.add(f"write-{split}", write, model=model, rows=rows[split])
        experiment.predictions[split] = texts / "texts.txt"
    return experiment


def load(model: Path, loading: Loading) -> Predictor:
    """For `flap.load`, `flap predict` and `flap serve`."""
    digits = int((model / "rounding/digits.txt").read_text())
    return Predictor(lambda rows: [{"text": worded(row["amount"], digits)} for row in rows])


EXACT = Metric("exact", count=lambda row, text: 100 * (text == row["text"]), heading="Exact")
ROUNDING = Task("rounding", RoundingJob, stages, metrics=[EXACT], load=load)
