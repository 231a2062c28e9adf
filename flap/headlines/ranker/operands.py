"""How a calculation's operands stand to each other and to the blank, for the wide ranker."""

from bisect import bisect
from typing import NamedTuple

from flap.headlines.ranker.answers import magnitude
from flap.headlines.ranker.candidates import RESTATEMENTS, Derivation
from flap.headlines.ranker.lists import person_stems
from flap.headlines.ranker.mentions import Mention
from flap.headlines.ranker.question import Question

_OUTCOMES = ("<death>", "<injury>", "<arrest>", "<missing>", "<rescue>")
_OUTCOME_REACH = 8
_DENIALS = ("not", "no", "never", "without", "lack", "fail", "oppos")
_HEDGES = ("above", "below", "about")


class Operands(NamedTuple):
    count: int  # type: ignore[assignment]
    sentence_gap: int
    tokens_between: int
    joined_by_and: int
    is_from_to: int
    has_part_word: int  # "Including" or "of" says that one holds the other.
    has_more_word: int  # "Another" or "more" says that it doesn't.
    people: int  # How many of them count people,
    named_by_blank: int  # and how many count what the blank does.
    same_noun: int
    shared_outcome: int  # 2 if all are, say, the dead, as the blank is. 0 if they differ.
    shown: int  # How many of them the headline has already.
    denied: int  # 1 if the headline has a "not", 2 if the first one's clause has, 3 if both.
    first_is_larger: int
    size_ratio: int


def describe_operands(question: Question, way: Derivation) -> Operands:
    passage, blank, noun = question.passage, question.blank, question.blank.noun
    mentions = [passage.mentions[index] for index in way.sources]
    first, last = mentions[0], mentions[-1]
    # A list's stand-in has its words within it.
    between = passage.between(first, last) if first is not last else []
    between = between or passage.stems[first.start + 1 : first.end]
    before = passage.stems[max(first.start - 3, 0) : first.start]
    outcomes = {_outcome(question, each) for each in mentions}
    is_wanted = outcomes <= blank.topic_distances.keys()
    small, large = sorted(float(each.value or 0) * each.scale for each in (first, last))
    return Operands(
        count=len(mentions),
        sentence_gap=min(passage.sentence_gap(first, last), 4),
        tokens_between=bisect((1, 2, 3, 4, 6, 10, 20, 40), len(between)),
        joined_by_and="and" in between[-3:],
        is_from_to=("from" in before and "to" in between[-3:]) + 2 * ("from" in between[-4:]),
        has_part_word=bool({"includ", "of", "among"} & {*between[-3:], passage.stem_at(last.end)}),
        has_more_word=bool({"anoth", "other", "more"} & {*between[-2:], passage.stem_at(last.end)}),
        people=sum(each.noun.stem in person_stems() for each in mentions),
        named_by_blank=sum(bool(noun.stem) and each.noun.topic == noun.topic for each in mentions),
        same_noun=first.noun.topic == last.noun.topic,
        shared_outcome=0 if len(outcomes) > 1 else 1 + is_wanted,
        shown=sum(float(each.value or 0) in blank.other_numbers for each in mentions),
        denied=_denies(blank.after) + 2 * _denies(passage.stems[first.end : first.end + 8]),
        first_is_larger=float(first.value or 0) * first.scale > small,
        size_ratio=bisect((1.01, 1.5, 3, 10, 100), large / (small or 1)),
    )


def find_echoes(question: Question) -> dict[Derivation, str]:
    """A round span of years and the exact one that it stands for: "nearly 40 years", and 37.

    Both get the round one's hedge, and the side on which the exact one lies.
    """
    if question.blank.stem_after() != "year":
        return {}
    passage = question.passage
    exact = [way for way in question.derivations if way.kind == "years_since"]
    echoes = {}
    for way in question.derivations:
        mention, years = passage.mentions[way.sources[0]], magnitude(way.answer)
        is_span = mention.role == "duration" or mention.spelling.endswith(("decade", "century"))
        if way.kind not in RESTATEMENTS or not is_span or years % 5:
            continue
        hedge = next((each for each in question.traits[way.sources[0]] if each in _HEDGES), "")
        for other in exact:
            if 0 < abs(off := magnitude(other.answer) - years) <= 0.12 * years:
                echoes[way] = echoes[other] = f"{hedge}{off > 0}"
    return echoes


def _denies(stems: list[str]) -> bool:
    return any(word in _DENIALS or word.endswith(("n't", "n\u2019t")) for word in stems)


def _outcome(question: Question, mention: Mention) -> str:
    """What befell those whom it counts: the nearest such word, and of two the earlier."""
    passage = question.passage
    for far in range(_OUTCOME_REACH):
        for place in (mention.start - 1 - far, mention.end + far):
            is_near = 0 <= place < len(passage.topics) and passage.topics[place] in _OUTCOMES
            if is_near and passage.sentences[place] == passage.sentences[mention.start]:
                return passage.topics[place]
    return ""
