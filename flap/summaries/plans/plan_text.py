"""Plans as text that a person can edit: a line for each game, then a line for each sentence.

game 1: Foxes at Herons
Herons: won, 101 points | Foxes: 95 points | game: day
Omar Vellowe: led team, 31 points, 7 rebounds, team
"""

import re
from collections.abc import Sequence

from flap.config.jobs import suggest
from flap.errors import InputError
from flap.facts.names import name_key
from flap.games.game import Game
from flap.summaries.plans.facts import Fact, Facts, Part, Plan
from flap.summaries.plans.references import PLAYERS, players_of
from flap.summaries.plans.season.facts import all_facts, can_be_one_sentence, is_of_the_season

MAX_PARTS, MAX_FACTS = 200, 30

_HEADING = re.compile(r"game\s+(\d{1,9})\s*(?::(.*))?", re.IGNORECASE)
_FACT = re.compile(r"(-?\d{1,9}\s+)?(.*)")


def plan_text(number: int, game: Game, plan: Plan) -> str:
    true = all_facts(game)
    lines = [f"game {number}: {_title(game)}", *(part_text(true, part) for part in plan)]
    return "\n".join(lines) + "\n"


def part_text(true: Facts, part: Part) -> str:
    rows: dict[str, list[str]] = {}
    for fact in part:
        value = "" if true[fact] is None else f"{true[fact]} "
        rows.setdefault(fact.entity, []).append(value + fact.label)
    return " | ".join(f"{entity}: {', '.join(row)}" for entity, row in rows.items())


def parse_plans(text: str, games: Sequence[Game], source: str) -> dict[int, Plan]:
    """The plans that the text has, by their games' indices. Every fact must be true of its game."""
    plans: dict[int, list[Part]] = {}
    index, true = None, {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            if heading := _HEADING.fullmatch(line):
                index = _game_index(heading, games, plans)
                plans[index], true = [], all_facts(games[index])
            elif line and not line.startswith("#"):
                if index is None:
                    raise InputError('a plan starts with a line such as "game 1"')
                if len(plans[index]) == MAX_PARTS:
                    raise InputError(f"a game's plan has at most {MAX_PARTS} lines")
                plans[index].append(_part(line, games[index], true))
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
    if not plans:
        raise InputError(f"{source}: holds no plan. `flap plan` prints some.")
    if empty := [index + 1 for index, plan in plans.items() if not plan]:
        raise InputError(f"{source}: the plan of game {empty[0]} has no line")
    return dict(plans)


def _title(game: Game) -> str:
    return f"{game.visitor.name} {'at' if game.home_known else 'and'} {game.home.name}"


def _game_index(heading: re.Match[str], games: Sequence[Game], plans: dict[int, list[Part]]) -> int:
    index = int(heading[1]) - 1
    if not 0 <= index < len(games):
        raise InputError(f"there is no game {index + 1}: the games' file has {len(games)}")
    if index in plans:
        raise InputError(f"a second plan for game {index + 1}")
    if (title := name_key(heading[2] or "")) and title != name_key(_title(games[index])):
        raise InputError(f"game {index + 1} is {_title(games[index])}, so the games have changed")
    return index


def _part(line: str, game: Game, true: Facts) -> Part:
    entities = {name_key(fact.entity): fact.entity for fact in true}
    entities |= {name_key(team.full_name): team.name for team in game.teams}
    facts = []
    for row in filter(str.strip, line.split("|")):
        name, colon, listed = row.rpartition(":")
        if not colon:
            raise InputError(f'"{row.strip():.60}" needs a name and a colon before its facts')
        entity = entities.get(name_key(name))
        if entity is None:
            hint = suggest(name.strip(), sorted(set(entities.values())))
            raise InputError(
                f'"{name.strip():.60}" is no team of this game, and didn\'t play.{hint}'
            )
        facts += [_fact(entity, each, true) for each in re.split("[,;]", listed) if each.strip()]
    part = list(dict.fromkeys(facts))
    if not 0 < len(part) <= MAX_FACTS or len(players_of(game, part)) > len(PLAYERS):
        raise InputError(f"a line has 1 to {MAX_FACTS} facts, of at most {len(PLAYERS)} players")
    if is_of_the_season(part) and not can_be_one_sentence(part):
        raise InputError(
            "a streak, a player's averages and the next games each need their own line"
        )
    return part


def _fact(entity: str, written: str, true: Facts) -> Fact:
    match = _FACT.fullmatch(" ".join(written.split()))
    assert match
    own = {name_key(fact.label): fact for fact in true if fact.entity == entity}
    fact = own.get(name_key(match[2])) or own.get(f"{name_key(match[2])}s")
    if fact is None:
        labels = ", ".join(fact.label for fact in own.values())
        if is_of_the_season([Fact(entity, match[2].lower())]):
            labels += ". That fact needs --season, with no game missing"
        raise InputError(
            f'the table doesn\'t back "{match[2]:.60}" for {entity}. It has: {labels}.'
        )
    if match[1] and int(match[1]) != true[fact]:
        given = "no number" if true[fact] is None else true[fact]
        raise InputError(f"{entity}, {fact.label}: the table gives {given}, not {int(match[1])}")
    return fact
