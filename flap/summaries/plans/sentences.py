"""Reading a summary as a plan: each sentence's facts, and its wording if they back all of it.

The same reading picks the writer's training sentences, and checks its candidates.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from flap.facts.check.sentence import read_sentences
from flap.facts.measures import player_named, team_of
from flap.facts.numbers import is_number
from flap.facts.tokens import split_words
from flap.facts.verdicts import Claim
from flap.games.game import Game
from flap.summaries.plans import cues
from flap.summaries.plans.clauses import Clause, clause_of, usable_parts
from flap.summaries.plans.facts import (
    GAME,
    LEADS,
    PERIODS,
    RANKS,
    Fact,
    Facts,
    cell_fact,
    edge_of,
    facts_of,
)
from flap.summaries.plans.references import (
    ARENA,
    CITIES,
    DAY,
    PLAYERS,
    REFERENCES,
    TEAMS,
    players_of,
)

# Raise it with any change to the facts, the cues or the clauses that can change a reading.
READING_VERSION = 2

_STRANGER = "<?>"
_SETTING = {"GAME-DAY": "day", "GAME-ARENA": "arena", "GAME-CITY": "city"}
_NAMED_BY_VALUE = ("TEAM-RESULT", "TEAM-VENUE", "PLAYER-ROLE", "PLAYER-DOUBLE")
_RANK = re.compile(r"PLAYER-(\w+)_RANK_(\w+)")
_PLACES = {"first": 1, "second": 2}
# True claims that only restate a number, or that a cue reads.
_IMPLIED = re.compile(r".*_EDGE|PLAYER-TEAM|GAME-LENGTH|GAME-MARGIN|TEAM-LEAD")
_NOT_COMPARED = ("points", "wins", "losses")


class Said(NamedTuple):
    facts: list[Fact]
    """The true ones, in order."""
    words: list[str] | None
    """With references for names. None if the sentence says anything beyond its facts."""


def read_summary(game: Game, summary: str) -> list[tuple[list[Fact], Said | None]]:
    """For each sentence: its true facts, and as much of it as its facts back."""
    text, true = cues.ASIDE.sub("", " ".join(split_words(summary))), facts_of(game)
    said = []
    for sentence in read_sentences(game, text):
        whole = clause_of(sentence)
        parts = (_said(game, true, part) for part in usable_parts(game, whole))
        usable = next((part for part in parts if part.words), None)
        said.append((_said(game, true, whole).facts, usable))
    return said


def read_ending(game: Game, true: Facts, text: str, start: int) -> list[Said]:
    """The sentences of a text from the character `start` on."""
    return [
        _said(game, true, clause_of(sentence))
        for sentence in read_sentences(game, text)
        if sentence.span[0] >= start
    ]


def _said(game: Game, true: Facts, clause: Clause) -> Said:
    placed = [(start, _fact(claim)) for start, _, claim in clause.claims if _is_stated(claim)]
    sound = all(claim.verdict == "supported" for *_, claim in clause.claims)
    line = " ".join(clause.words).lower()
    placed += [(len(clause.words), fact) for fact in _told(game, line, clause, placed)]
    facts = list(dict.fromkeys(fact for _, fact in sorted(placed, key=lambda each: each[0])))
    known = [fact for fact in facts if fact is not None and fact in true]
    if not sound or len(known) < len(facts) or not known:
        return Said(known, None)
    words, plain = _with_references(game, known, clause)
    return Said(known, words if _is_backed(game, true, known, words, plain) else None)


def _is_stated(claim: Claim) -> bool:
    return claim.verdict == "supported" and not _IMPLIED.fullmatch(claim.attribute)


def _fact(claim: Claim) -> Fact | None:
    """None for a claim that no plan can ask for."""
    entity = claim.entity or GAME
    if claim.attribute in _SETTING:
        return Fact(GAME, _SETTING[claim.attribute])
    if claim.attribute in _NAMED_BY_VALUE:
        return Fact(entity, str(claim.value))
    if rank := _RANK.fullmatch(claim.attribute):
        label = RANKS.get((rank[1], rank[2], _PLACES.get(str(claim.value), 0)))
        return Fact(entity, label) if label else None
    if claim.attribute in LEADS:
        return Fact(entity, LEADS[claim.attribute])
    return cell_fact(entity, claim.attribute)


def _told(
    game: Game, line: str, clause: Clause, placed: Sequence[tuple[int, Fact | None]]
) -> Iterator[Fact]:
    """The facts that cues tell of, true or not."""
    for label, cue in cues.TELLS.items():
        if cue.search(line):
            yield Fact(game.teams[0].name if label == "comeback" else GAME, label)
    players = players_of(game, [fact for _, fact in placed if fact])
    teams = {name.entity for name in clause.names if name.kind == "team"}
    if first := player_named(game, players[0]) if players else None:
        if cues.PRAISE.search(line):
            yield Fact(first.name, "big game")
        if cues.BLAME.search(line):
            yield Fact(first.name, "cold shooting")
        if teams == {team_of(game, first).name}:
            yield Fact(first.name, "team")


def _with_references(
    game: Game, facts: Sequence[Fact], clause: Clause
) -> tuple[list[str], list[str]]:
    """The words, and those of them that are neither a name nor a claimed number."""
    players = dict(zip(players_of(game, facts), PLAYERS, strict=False))
    sides = [team.name for team in game.teams]
    spans: dict[int, tuple[int, str]] = {}
    for name in clause.names:
        reference = players.get(name.entity or "", _STRANGER)
        if name.entity in sides:
            reference = (CITIES if name.form == "city" else TEAMS)[sides.index(name.entity)]
        spans[name.start] = name.stop, reference
    numbers: set[int] = set()
    for start, stop, claim in clause.claims:
        if claim.attribute in ("GAME-DAY", "GAME-ARENA"):
            spans[start] = stop, DAY if claim.attribute == "GAME-DAY" else ARENA
        elif isinstance(claim.value, int):
            numbers.update(range(start, stop))
    words, plain, covered = [], [], 0
    for index, word in enumerate(clause.words):
        if index >= covered:
            covered, word = spans.get(index, (index + 1, word))
            words.append(word)
            plain.append("#" if index in numbers or word in REFERENCES else word)
    return words, plain


def _is_backed(
    game: Game, true: Facts, facts: Sequence[Fact], words: Sequence[str], plain: Sequence[str]
) -> bool:
    rest = cues.HARMLESS.sub("", " ".join(plain))
    line = " ".join(words).lower()
    labels = {fact.label for fact in facts}
    return (
        words[-1] == "."
        and words.count("(") == words.count(")")
        and not re.search(r"[A-Z]", rest[1:])
        and not re.search(r"[\d<>\"`?!:;]|''", rest)
        and not any(map(is_number, rest.split()))
        and not cues.UNBACKED.search(line)
        and not cues.LEANS_ON_THE_LAST.match(line)
        and all(labels & needed for cue, needed in cues.NEEDS.items() if cue.search(line))
        and _names_fit(game, facts, words)
        and _judgements_hold(game, true, facts, line)
    )


def _names_fit(game: Game, facts: Sequence[Fact], words: Sequence[str]) -> bool:
    """The sentence names those whom its facts are about. A lone player may be "he"."""
    players = players_of(game, facts)
    named = {word for word in words if word in PLAYERS}
    sides = {word[1] for word in words if word in TEAMS + CITIES}
    if not players:
        before_a_team = " ".join(takewhile(lambda word: word not in TEAMS + CITIES, words))
        is_vague = cues.THEY.search(before_a_team.lower()) or cues.HE.search(
            " ".join(words).lower()
        )
        return bool(sides) and not is_vague
    if any(fact.label == "comeback" for fact in facts):
        return False
    if len(sides) > 1 or (sides and Fact(players[0], "team") not in facts):
        return False
    if len(players) == 1 and not named:
        return words[0] in ("He", "His")
    return len(named) == len(players)


def _judgements_hold(game: Game, true: Facts, facts: Sequence[Fact], line: str) -> bool:
    """Praise is for one player. Words that judge the teams go with the winner's edge."""
    judges = cues.PRAISE.search(line) or cues.COMPARISON.search(line.replace("as well", ""))
    if players := players_of(game, facts):
        return len(players) == 1 or not (cues.PRAISE.search(line) or cues.BLAME.search(line))
    compared = [fact.label for fact in facts if true[fact] is not None]
    compared = [label for label in compared if label not in _NOT_COMPARED]
    if not judges or "held off" in line:
        return True
    winner = game.teams[0].name
    return bool(compared) and all(
        (edge_of(game, true, Fact(winner, label)) or 0) > 0
        or (label in LEADS.values() and Fact(winner, label) in true)
        for label in compared
        if label not in PERIODS.values() or Fact(winner, "comeback") not in facts
    )
