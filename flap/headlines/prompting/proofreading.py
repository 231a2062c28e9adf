"""The filler reads a written headline with each number masked, and corrects or vetoes it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flap.headlines.article import BLANK, Article
from flap.headlines.check import judge
from flap.headlines.numerals import parse_numeral
from flap.headlines.prompting.completions import Written, read_headline
from flap.headlines.prompting.predicting import Completions, underivable_numbers
from flap.headlines.ranker.answers import ordinal_ending
from flap.headlines.reading import BLANKABLE
from flap.models.settings import GenerationSettings

if TYPE_CHECKING:
    from flap.headlines.filling import Filling
    from flap.headlines.ranker.model import Candidate

_ANSWERS = 12
_NUMBER = re.compile(rf"({BLANKABLE.pattern})((?i:st|nd|rd|th)\b)?")


@dataclass(frozen=True)
class _Read:
    headline: str
    corrections: tuple[tuple[str, str], ...] = ()
    vetoed: tuple[str, ...] = ()


def proofread(
    articles: Sequence[Article],
    completions: Completions,
    filling: "Filling",
    settings: GenerationSettings,
) -> list[Written]:
    """For each article, the first beam with a number and no veto, or else the first with a number.

    Beams that the checker passes come first. A later one is only read where the earlier ones were
    vetoed, as the filler is the slow part.
    """
    drafts = [[read_headline(each) for each in beams] for beams in completions]
    chosen = {row: (0, _Read(own[0])) for row, own in enumerate(drafts)}
    waiting = {
        row: beams for row, own in enumerate(drafts) if (beams := _in_turn(row, articles[row], own))
    }
    is_first = True
    while waiting:
        turn = {row: beams.pop(0) for row, beams in waiting.items()}
        texts = [(articles[row].text, drafts[row][beam]) for row, beam in turn.items()]
        for (row, beam), read in zip(turn.items(), _read(texts, filling, settings), strict=True):
            if is_first or not read.vetoed:
                chosen[row] = beam, read
            if not read.vetoed or not waiting[row]:
                del waiting[row]
        is_first = False
    return [
        Written(
            read.headline,
            drafts[row][0],
            underivable_numbers(row + 1, articles[row], read.headline),
            completions[row][beam],
            read.corrections,
            read.vetoed,
        )
        for row, (beam, read) in chosen.items()
    ]


def _in_turn(row: int, article: Article, headlines: Sequence[str]) -> list[int]:
    beams = [i for i, text in enumerate(headlines) if _NUMBER.search(text) and "___" not in text]
    return sorted(beams, key=lambda i: bool(underivable_numbers(row + 1, article, headlines[i])))


def _read(
    texts: Sequence[tuple[str, str]], filling: "Filling", settings: GenerationSettings
) -> list[_Read]:
    """Takes articles with their headlines."""
    blanks = [
        Article(text, masked_headline=headline[: found.start()] + BLANK + headline[found.end(1) :])
        for text, headline in texts
        for found in _NUMBER.finditer(headline)
    ]
    answers = iter(filling(blanks, _ANSWERS))
    return [
        _judged(text, headline, [next(answers) for _ in _NUMBER.finditer(headline)], settings)
        for text, headline in texts
    ]


def _judged(
    text: str, headline: str, answers: Sequence[Sequence["Candidate"]], settings: GenerationSettings
) -> _Read:
    corrections, vetoed, remaining = [], [], iter(answers)

    def is_supported(found: re.Match[str], number: str) -> bool:
        start = found.start()
        claims = judge(text, headline[:start] + number + headline[found.end() :])
        own = (each for each in claims if each.start < start + len(number) and start < each.end)
        return all(each.verdict == "supported" for each in own)

    def kept(found: re.Match[str]) -> str:
        (number, ending), own = found.groups(), next(remaining)
        if own and own[0].score >= settings.correct_above and _replaces(own[0].answer, found):
            new = own[0].answer + (ordinal_ending(own[0].answer) if ending else "")
            # The filler can be sure and wrong, so the checker must side with it.
            if is_supported(found, new) and not is_supported(found, found[0]):
                corrections.append((number, own[0].answer))
                return new
        value = parse_numeral(number)
        chance = sum(each.score for each in own if parse_numeral(each.answer) == value)
        if chance < settings.veto_below:
            vetoed.append(number)
        return found[0]

    return _Read(_NUMBER.sub(kept, headline), tuple(corrections), tuple(vetoed))


def _replaces(answer: str, written: re.Match[str]) -> bool:
    """Whether it differs, and needs no other words: "1 Years" and "2.5th" would."""
    number, ending = written.groups()
    values = {parse_numeral(number), parse_numeral(answer)}
    before, after = written.string[: written.start()], written.string[written.end() :]
    if "/" in number or re.search(r"\w-$", before):  # A name, such as 9/11 or F-35.
        return False
    if ending:
        return len(values) == 2 and bool(ordinal_ending(answer))
    counts_a_noun = after.startswith(" ") and not before.endswith("$")
    return len(values) == 2 and not (counts_a_noun and 1 in values)
