"""The benchmarks' data, from FLAP_TEST_DATA or else the simulator, and their first models."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from harness import Options
from shapes import save_random_bart

from flap.games.game import Game, Record
from flap.games.reading import read_games
from flap.games.simulator import simulate
from flap.store.pretrained import Pretrained
from flap.summaries.scores import stated_records

_SIMULATED = {"train": 600, "valid": 75, "test": 150}


def real_data() -> Path | None:
    folder = os.environ.get("FLAP_TEST_DATA")
    return Path(folder) if folder else None


@cache
def games(split: str, count: int | None = None) -> list[Game]:
    """A split's first games. It is gone through again if it has too few."""
    if folder := real_data():
        found = read_games(folder / "rotowire" / f"{split}.json")
    else:
        seed = list(_SIMULATED).index(split)
        found = simulate({split: count or _SIMULATED[split]}, seed)[split]
    return [found[index % len(found)] for index in range(count or len(found))]


@cache
def labelled(split: str, count: int | None = None) -> list[tuple[Game, list[Record]]]:
    return [(game, stated_records(game, game.summary or "")) for game in games(split, count)]


def save_base(options: Options) -> None:
    """bart-base, or the options' shape, made ready for tables. It is left in `base/`."""
    from flap.summaries.generator.base import save_pretrained_base
    from flap.summaries.generator.folder import load_codec, save_codec
    from flap.summaries.generator.table import table_rows

    if options.shape:
        source, sample = options.folder / "random", games("train", 100)
        rows = [row for game in sample for row in table_rows(game, "text")]
        texts = [" ".join(field.value for field in row.fields) for row in rows]
        save_random_bart(options.shape, texts + [game.summary or "" for game in sample], source)
    else:
        source = Pretrained("facebook/bart-base").fetch()
    base = options.folder / "base"
    save_pretrained_base(source, "text", base)
    save_codec(replace(load_codec(base), indication=True), base)
