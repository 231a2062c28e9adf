"""Reading a sentence on other games back into the prompt that asks for it.

The same reading picks the writer's training sentences, and checks its candidates.
"""

import re
from collections.abc import Iterator

from flap.facts.check.sentence import read_sentences
from flap.facts.claims import claims_of
from flap.facts.season import with_season
from flap.facts.verdicts import Claim
from flap.games.game import Game
from flap.summaries.plans.clauses import Clause, clause_of
from flap.summaries.plans.examples import Example
from flap.summaries.plans.facts import same_city
from flap.summaries.plans.references import CITIES, FOE_CITIES, FOES, NEXT_DAYS, PLAYERS, TEAMS
from flap.summaries.plans.season.facts import (
    AVERAGED,
    averages_prompt,
    next_fixture,
    next_games_prompt,
    streak_prompt,
)
from flap.summaries.seasons import surroundings_of

# With only these words around its claims, a sentence says nothing that the season doesn't back.
_JOINTS = "the a an and , . ' 's their game games in on of now"
_WORDS = {
    "next": f"""{_JOINTS} up next will while as for to be at against with play plays host hosts take
        takes face faces visit visits travel travels head heads home road meanwhile night when they
        is are have has matchup contest welcome""",
    "streak": f"{_JOINTS} have has won lost dropped straight row consecutive last",
    "averages": f"""{_JOINTS} he his is has averaging averaged over last past across per contests
        outings points rebounds assists""",
}
KINDS = frozenset(_WORDS)
_ALLOWED = {kind: set(words.split()) for kind, words in _WORDS.items()}
_CUE = re.compile(r"day\b|averag|straight|in a row|consecutive|their last")
_AVERAGE = re.compile(rf"SEASON-AVERAGE:({'|'.join(AVERAGED)}):LAST(\d+)")

_Read = tuple[str, str, dict[int, tuple[int, str]]]
"""The kind, the prompt, and by its first word each stretch's end and what stands for it."""


def season_sentences(game: Game, text: str, start: int = 0) -> Iterator[tuple[str, Example]]:
    """From the character `start` on, those that are true and wholly on other games, with whom
    each is about."""
    own, ends = [], {}
    for sentence in read_sentences(game, text):
        first, end = sentence.span
        if first >= start and _CUE.search(text, first, end):
            own += claims_of(sentence)
            ends[first] = end
    if not ends:
        return
    claims = with_season(game, text, own, surroundings_of(game))
    for sentence in read_sentences(game, text):
        first = sentence.span[0]
        its = [claim for claim in claims if first <= claim.start < ends.get(first, 0)]
        if its and (example := _example(game, clause_of(sentence, its))):
            yield its[0].entity or "", example


def _example(game: Game, clause: Clause) -> Example | None:
    claims = [claim for *_, claim in clause.claims]
    if any(claim.verdict != "supported" for claim in claims):
        return None
    read = _next_games(game, clause) or _streak(game, clause) or _averages(clause)
    if not read:
        return None
    kind, prompt, spans = read
    teams = [team.name for team in game.teams]
    for name in clause.names:
        if name.entity in teams and kind != "averages":
            reference = (CITIES if name.form == "city" else TEAMS)[teams.index(name.entity)]
            spans.setdefault(name.start, (name.stop, reference))
        elif name.entity == claims[0].entity:
            spans.setdefault(name.start, (name.stop, PLAYERS[0]))
    words, covered = [], 0
    for index, word in enumerate(clause.words):
        if index < covered:
            continue
        if index not in spans and word.lower() not in _ALLOWED[kind]:
            return None
        covered, word = spans.get(index, (index + 1, word))
        words.append(word)
    sentence = " ".join(words)
    sides = [side for side, reference in enumerate(TEAMS) if reference in prompt]
    names_all = all(TEAMS[side] in words or CITIES[side] in words for side in sides)
    return Example(prompt, sentence, (kind,)) if names_all and sentence.endswith(".") else None


def _next_games(game: Game, clause: Clause) -> _Read | None:
    teams, spans = [team.name for team in game.teams], {}
    told: dict[str, set[str]] = {}
    for start, stop, claim in clause.claims:
        topic = claim.attribute.removeprefix("SEASON-NEXT_")
        fixture = next_fixture(game, claim.entity) if claim.entity in teams else None
        if topic == claim.attribute or not fixture or not claim.entity:
            return None
        side, words = teams.index(claim.entity), clause.words[start:stop]
        told.setdefault(claim.entity, set()).add(topic)
        if topic == "DAY":
            spans[start] = stop, NEXT_DAYS[side]
        elif topic == "CITY":
            if not fixture.home and same_city(game.teams[side].city, fixture.opponent_city):
                return None  # It doesn't travel to where it is.
            spans[start] = stop, (CITIES if fixture.home else FOE_CITIES)[side]
        elif topic == "OPPONENT":
            is_city = start == 0 or clause.words[start - 1].lower() != "the"
            is_whole = len(words) > len(fixture.opponent.split())
            name = f"{FOE_CITIES[side]} {FOES[side]}" if is_whole else FOES[side]
            spans[start] = stop, FOE_CITIES[side] if is_city else name
    if not all(topics >= {"DAY", "OPPONENT"} for topics in told.values()):
        return None
    return "next", next_games_prompt(game, list(told)), spans


def _streak(game: Game, clause: Clause) -> _Read | None:
    start, stop, claim = clause.claims[0]
    around, teams = surroundings_of(game), [team.name for team in game.teams]
    if len(clause.claims) > 1 or not around or not claim.entity or claim.entity not in teams:
        return None
    side, streak = teams.index(claim.entity), around.teams[claim.entity].streak
    wanted = ("SEASON-WIN_STREAK", "SEASON-LOSS_STREAK")[side]
    if claim.attribute != wanted or not streak or claim.value != streak.length:
        return None
    return "streak", streak_prompt(side, streak.length), {start: _kept(clause, start, stop)}


def _averages(clause: Clause) -> _Read | None:
    matches = [_AVERAGE.fullmatch(claim.attribute) for *_, claim in clause.claims]
    claims: list[Claim] = [claim for *_, claim in clause.claims]
    figures = {m[1]: claim.value for m, claim in zip(matches, claims, strict=True) if m}
    windows = {int(match[2]) for match in matches if match}
    if len(figures) < len(claims) or len(windows) > 1 or len({c.entity for c in claims}) > 1:
        return None
    spans = {start: _kept(clause, start, stop) for start, stop, _ in clause.claims}
    counts = [n + 1 for n, word in enumerate(clause.words[:-1]) if word in ("last", "past")]
    spans |= {index: _kept(clause, index, index + 1) for index in counts[:1]}
    return "averages", averages_prompt(figures, windows.pop()), spans


def _kept(clause: Clause, start: int, stop: int) -> tuple[int, str]:
    return stop, " ".join(clause.words[start:stop])
