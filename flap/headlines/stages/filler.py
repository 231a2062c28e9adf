"""Stages that weigh the encoder against the ranker, and fill blanks with both."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flap.headlines.article import Article
from flap.headlines.reading import read_articles
from flap.headlines.settings import RankerSettings
from flap.headlines.stages.ranker import CANDIDATES, KEPT, TABLE
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json
from flap.store.pretrained import Pretrained

if TYPE_CHECKING:
    from flap.headlines.filler.doubts import Doubt
    from flap.headlines.filler.encoder import EncoderInfo
    from flap.headlines.filler.model import Reading
    from flap.headlines.filling import Filling

_DOUBTS, _EVIDENCE = "doubts.json", "evidence.json"


@recipe(name="check_encoder", version=1)
def check(stage: Stage, source: Path, name: str, max_length: int) -> None:
    """It waits for no stage, so the wrong model is refused before the trees are grown."""
    from flap.headlines.filler.encoder import check_encoder

    check_encoder(name, read_json(source / "config.json"), max_length)


@recipe(name="doubts", version=1)
def doubts(
    stage: Stage,
    features: Path,
    articles: Path,
    trees: RankerSettings,
    sure: float,
    rows: int,
    seed: int,
) -> None:
    from flap.headlines.filler.doubts import training_doubts
    from flap.headlines.ranker.storage import load_table

    table = load_table(features / TABLE)
    found = training_doubts(read_articles(articles), table, trees, sure, rows, seed, threads=1)
    write_json(stage.out / _DOUBTS, list(map(asdict, found)))
    stage.note(f"The encoder is weighed on {len(found):,} rows that the trees are unsure of.")


@recipe(name="evidence", version=1, needs="accelerators")
def evidence(
    stage: Stage, doubts: Path, source: Path, max_length: int, random_seed: int | None
) -> None:
    from flap.headlines.filler.encoder import EncoderInfo
    from flap.headlines.filler.model import gather_evidence

    model = Pretrained.at(source)
    info = EncoderInfo(model.name, model.revision, max_length, random_seed)
    found = gather_evidence(_read_doubts(doubts), _read_on_workers(stage, info))
    rows = [own.tolist() for own in found]
    write_json(stage.out / _EVIDENCE, {"encoder": asdict(info), "rows": rows})


@recipe(name="filler", version=1)
def filler(
    stage: Stage, ranker: Path, doubts: Path, evidence: Path, sure: float, arithmetic_weight: float
) -> None:
    import numpy as np

    from flap.headlines.filler.encoder import EncoderInfo
    from flap.headlines.filler.model import Filler, Weighing, save_filler, weigh
    from flap.headlines.ranker.storage import load_ranker

    read = read_json(evidence / _EVIDENCE)
    calibration = weigh(_read_doubts(doubts), list(map(np.array, read["rows"])), arithmetic_weight)
    weighing = Weighing(EncoderInfo(**read["encoder"]), sure, calibration)
    save_filler(Filler(load_ranker(ranker), weighing), stage.out)


@recipe(name="fill", version=1, needs="accelerators")
def fill(stage: Stage, model: Path, articles: Path) -> None:
    filling = filling_on_workers(stage, model)
    write_json(stage.out / CANDIDATES, filling(read_articles(articles), KEPT))


def filling_on_workers(stage: Stage, folder: Path) -> "Filling":
    """For a stage that needs accelerators, given the result of `families.train_filler`."""
    from flap.headlines.filling import filling_from

    return filling_from(folder, partial(_read_on_workers, stage))


def _read_on_workers(stage: Stage, info: "EncoderInfo") -> "Reading":
    from flap.runtime.sharding import map_batches

    def load(device: str, threads: int) -> Callable[[Any], Any]:
        import torch

        from flap.headlines.filler.encoder import Encoder

        torch.set_num_threads(threads)
        return Encoder(info, device).read

    return lambda batches: map_batches(load, batches, stage)


def _read_doubts(folder: Path) -> list["Doubt"]:
    from flap.headlines.filler.doubts import Doubt

    stored = read_json(folder / _DOUBTS)
    return [Doubt(**row | {"article": Article(**row["article"])}) for row in stored]
