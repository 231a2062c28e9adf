"""Eight minimum lengths from one greedy decoding: `python benchmarks/lengths.py RUN GAMES`.

It prints one JSON line: their time over that of the longest alone, and whether the summaries are
those of eight separate decodings.
"""

import json
import sys
import time
from functools import partial

import flap
from flap.store.files import read_json
from flap.store.runs import model_folder
from flap.summaries.generator.folder import load_codec
from flap.summaries.generator.targets import to_prose
from flap.summaries.generator.writing import load_drafter, load_writer
from flap.summaries.job import DecodeSettings
from flap.summaries.summarizer import summarize_in_batches

MINIMUMS = (0, 100, 200, 250, 300, 330, 400, 500)
BATCH = 64


def main(run: str, games_file: str) -> None:
    model, games = model_folder(run), flap.read_games(games_file)
    generator = model / "generator"
    stored = read_json(model / "decode.json")["decode"] | {"beams": 1, "engine": "transformers"}

    def decode(load, minimum):
        settings = DecodeSettings(**stored | {"min_length": minimum, "max_length": 600})
        write_all = partial(map, load(generator, settings, "cpu", 1))
        selector = model / "selector"
        return summarize_in_batches(generator, selector, games, settings, BATCH, write_all, len)

    def all_at_once():
        pairs = list(zip(games, decode(load_drafter, MINIMUMS[-1]), strict=True))
        codec = load_codec(generator)
        prose = partial(to_prose, codec.tokenizer, codec.target)
        return [[prose(game, draft.cut(least)) for game, draft in pairs] for least in MINIMUMS]

    shorter = [decode(load_writer, minimum) for minimum in MINIMUMS[:-1]]
    started = time.process_time()
    longest = decode(load_writer, MINIMUMS[-1])
    between = time.process_time()
    cut = all_at_once()
    alone, together = between - started, time.process_time() - between
    figures = {"longest_seconds": alone, "eight_seconds": together, "cost": together / alone}
    rounded = {name: round(value, 2) for name, value in figures.items()}
    print(json.dumps(rounded | {"identical": cut == [*shorter, longest]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
