"""From plans to summaries, a part at a time. The games of a batch advance together."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from flap.games.game import Game
from flap.summaries.job import DecodeSettings
from flap.summaries.plans.arranging import with_teams_named
from flap.summaries.plans.candidates.drafts import Draft
from flap.summaries.plans.candidates.faults import COST_OF_MISSED_NEWS, NEWS, cost_of_faults
from flap.summaries.plans.candidates.repeats import phrases
from flap.summaries.plans.facts import ATTEMPTS, Fact, Part, Plan
from flap.summaries.plans.search import Candidate, Searcher, load_searcher
from flap.summaries.plans.season.facts import all_facts, is_of_the_season

Request = tuple[Game, Plan]

# A part whose best candidate has a fault is searched again, with this many times the beams.
_WIDER = 3
_COST_OF_A_THIRD_USE = 11.0


class Written(NamedTuple):
    text: str
    unchecked: str
    """What the writer gives when the checker has no say."""
    left_out: list[int]
    """The parts, from 0, for which the checker accepted no candidate."""
    seasonless: str
    """The text without its sentences on other games."""


class _Choice(NamedTuple):
    score: float
    words: list[str]
    part: Part
    worn: tuple[str, ...]
    """Its phrases that the text would then have three times."""
    faults: float = 0
    """The cost of the facts that it leaves out of its part, or adds."""


def load_writer(
    folder: Path, settings: DecodeSettings, device: str, threads: int, both: bool = False
) -> Callable[[Sequence[Request]], list[Written]]:
    """A function that writes one batch. Only with `both` does `unchecked` differ from `text`."""
    search = load_searcher(folder, settings, device, threads)
    return lambda batch: write(search, settings, batch, both)


def write(
    search: Searcher, settings: DecodeSettings, batch: Sequence[Request], both: bool = False
) -> list[Written]:
    modes = dict.fromkeys([settings.plan.check, *[False] * both])
    games = [[Draft(game, all_facts(game), plan, mode) for mode in modes] for game, plan in batch]
    ahead = _searched_ahead(search, settings, [own[0] for own in games])
    for number in range(max((len(plan) for _, plan in batch), default=0)):
        drafts = [draft for own in games for draft in own if number < len(draft.plan)]
        choices = _next(search, settings, drafts, number, ahead)
        for draft, choice in zip(drafts, choices, strict=True):
            if choice:
                draft.add(choice.part, choice.words)
            else:
                draft.left_out.append(number)
    return [Written(own[0].text, own[-1].text, own[0].left_out, own[0].seasonless) for own in games]


def _searched_ahead(
    search: Searcher, settings: DecodeSettings, drafts: Sequence[Draft]
) -> dict[str, list[Candidate]]:
    """By prompt. One game's parts in turn would have the writer's weights read once for each."""
    if not settings.plan.at_once:
        return {}
    prompts = list(dict.fromkeys(each.blind_prompt(part) for each in drafts for part in each.plan))
    return dict(zip(prompts, search(prompts, settings.beams, ()), strict=True)) if prompts else {}


def _next(
    search: Searcher,
    settings: DecodeSettings,
    drafts: Sequence[Draft],
    number: int,
    ahead: Mapping[str, Sequence[Candidate]],
) -> list[_Choice | None]:
    """Each draft's next sentence. Only one with a fault is searched again."""
    parts = [_part(draft, number) for draft in drafts]
    choices: list[_Choice | None] = [None] * len(drafts)
    worn: list[set[str]] = [set() for _ in drafts]

    def offer(row: int, part: Part, candidates: Sequence[Candidate]) -> None:
        new = _choose(drafts[row], part, candidates, settings)
        worn[row].update(new.worn if new else ())
        choices[row] = max(filter(None, [choices[row], new]), default=None)

    def attempt(beams: int, wanted: Mapping[int, Part]) -> None:
        asked: dict[tuple[str, ...], dict[int, str]] = {}
        for row, part in wanted.items():
            asked.setdefault(tuple(sorted(worn[row])), {})[row] = drafts[row].prompt(part)
        for banned, prompts in asked.items():
            distinct = list(dict.fromkeys(prompts.values()))  # A game's two drafts mostly agree.
            found = dict(zip(distinct, search(distinct, beams, banned), strict=True))
            for row, text in prompts.items():
                offer(row, wanted[row], found[text])

    def where(is_lacking: Callable[[_Choice | None], object]) -> dict[int, Part]:
        return {row: parts[row] for row, each in enumerate(choices) if is_lacking(each)}

    for row, part in enumerate(parts if ahead else ()):
        offer(row, part, ahead.get(drafts[row].blind_prompt(part), ()))
    attempt(settings.beams, where(lambda each: not each))
    attempt(settings.beams, where(lambda each: each and each.worn))
    attempt(_WIDER * settings.beams, where(lambda each: not each or each.worn or each.faults))
    # It is better to tell a line plainly than without its news, or not at all.
    lacking = where(lambda each: not each or each.faults >= COST_OF_MISSED_NEWS)
    attempt(2 * settings.beams, {row: _plainer(drafts[row], part) for row, part in lacking.items()})
    return choices


def _part(draft: Draft, number: int) -> Part:
    """The plan may have been edited, or a part left out, so a change of team is found here."""
    part = draft.plan[number]
    return (
        part if is_of_the_season(part) else with_teams_named(draft.game, [draft.last[0], part])[1]
    )


def _plainer(draft: Draft, part: Part) -> Part:
    """Without its asides, in the commonest order: the winner or a feat first, and shots last."""
    plain = [fact for fact in part if draft.true[fact] is not None or fact.label in NEWS]
    winner, shots = draft.game.teams[0].name, {*ATTEMPTS, *ATTEMPTS.values()}

    def place(fact: Fact) -> tuple[bool, ...]:
        return fact.entity != winner, fact.label != "triple-double", fact.label in shots

    return sorted(plain or part, key=place)


def _choose(
    draft: Draft, part: Part, candidates: Sequence[Candidate], settings: DecodeSettings
) -> _Choice | None:
    best = None
    for choice in sorted((_by_wording(draft, part, c, settings) for c in candidates), reverse=True):
        if best and best.score >= choice.score:
            break  # The checker only ever lowers a score.
        cost = cost_of_faults(draft, part, choice.words) if draft.checked else 0
        if cost < math.inf and (not best or choice.score - cost > best.score):
            best = choice._replace(score=choice.score - cost, faults=cost)
    return best


def _by_wording(
    draft: Draft, part: Part, candidate: Candidate, settings: DecodeSettings
) -> _Choice:
    own = phrases(() if is_of_the_season(part) else candidate.words)
    uses = {phrase: draft.used[phrase] for phrase in own}
    # Within one sentence, only a whole phrase counts twice: "scored" may well be said of both.
    totals = {each: uses[each] + (count if len(each) > 2 else 1) for each, count in own.items()}
    worn = sorted(" ".join(each) for each in own if totals[each] > 2 and settings.phrase_penalty)
    score = candidate.likelihood + settings.plan.word_bonus * len(candidate.words)
    score -= settings.phrase_penalty * sum(uses.values()) + _COST_OF_A_THIRD_USE * len(worn)
    return _Choice(score, candidate.words, part, tuple(worn))
