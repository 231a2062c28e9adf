"""The selector, the planner and the writer together. They need no Ray."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

from flap.games.game import Game, Record
from flap.summaries.job import DecodeSettings
from flap.summaries.plans.arranging import make_plan
from flap.summaries.plans.facts import Plan
from flap.summaries.plans.plan_text import part_text
from flap.summaries.plans.planner import Planner, load_planner
from flap.summaries.plans.season.facts import all_facts, with_season_parts
from flap.summaries.plans.writing import Request, Written
from flap.summaries.selector.model import selected_records


def make_plans(
    planner: Path,
    selector: Path,
    games: Sequence[Game],
    settings: DecodeSettings,
    gold: Sequence[Sequence[Record]] | None = None,
) -> list[Plan]:
    cells = gold or selected_records(selector, games, settings.threshold)
    return plans_by(load_planner(planner), games, cells, settings)


def plans_by(
    loaded: Planner,
    games: Sequence[Game],
    cells: Sequence[Sequence[Record]],
    settings: DecodeSettings,
) -> list[Plan]:
    return [
        with_season_parts(game, make_plan(loaded, game, own, settings.plan), settings.plan.averages)
        for game, own in zip(games, cells, strict=True)
    ]


def write_plans(
    games: Sequence[Game],
    plans: Sequence[Plan],
    batch_size: int,
    write_all: Callable[[list[list[Request]]], Iterable[list[Written]]],
    note: Callable[[str], None],
) -> list[Written]:
    requests = list(zip(games, plans, strict=True))
    batches = [requests[start : start + batch_size] for start in range(0, len(games), batch_size)]
    written = list(chain.from_iterable(write_all(batches)))
    left_out = [(game, part) for game, each in enumerate(written) for part in each.left_out]
    if left_out:
        game, part = left_out[0]
        note(
            f"The checker accepted no sentence for {len(left_out):,} of {sum(map(len, plans)):,}"
            f" parts, so they are left out. The first is in game {game + 1}:"
            f" {part_text(all_facts(games[game]), plans[game][part])}"
        )
    return written
