"""How well the words around a mention match the words around the blank."""

from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from flap.headlines.ranker.blank import Blank
from flap.headlines.ranker.mentions import Mention, Passage
from flap.headlines.ranker.words import Noun, stop_stems, topics

_FAR = 30
_CLAUSE_ENDS = {*",.;:?!()\u2014", "and", "but", "while"}


class Alignment(NamedTuple):
    same_after: float  # How many stems in a row agree after the number,
    same_before: float  # and before it.
    same_noun: float  # 2 if both count the same noun, 1 if nouns of one topic.
    unit_ahead: float  # Tokens from the mention on to the blank's next content word,
    unit_behind: float  # and back to it.
    lead_ahead: float  # The same for the content word before the blank.
    lead_behind: float
    unit_topic_distance: float
    lead_topic_distance: float
    noun_distance: float  # How far from the blank the mention's next content word stands.
    tight_overlap: float  # Headline words near the mention, by three measures of near.
    loose_overlap: float
    blank_overlap: float
    ordered_overlap: float  # Only those on the same side of the number as in the headline.
    topic_overlap: float
    sentence_overlap: float
    rare_overlap: float  # The same, weighted by rarity.
    clause_overlap: float  # Headline words between the commas around the mention.
    claimed_overlap: float  # Headline words to which no other mention is nearer.
    sentence: float
    position: float
    order: float
    order_in_role: float
    order_in_sentence: float


def align(passage: Passage, blank: Blank, rarity: dict[str, float]) -> list[Alignment]:
    """One alignment a mention. `rarity` has each of the headline's content words."""
    words = _occurrences(passage.stems, blank.word_distances)
    word_topics = _occurrences(passage.topics, blank.topic_distances)
    anchors = _anchors(passage, blank)
    unit, lead = content_words(blank.after, 1), content_words(blank.before, 1)
    unit_places, lead_places = (words.get("".join(word), []) for word in (unit, lead))
    unit_topic, lead_topic = (word_topics.get("".join(topics(word)), []) for word in (unit, lead))
    distances = [
        {word: _distance(passage, mention, places) for word, places in words.items()}
        for mention in passage.mentions
    ]
    nearest = {word: min((row[word] for row in distances), default=0) for word in words}
    # A word that the article repeats says less about any one place.
    weights = {word: 2 * rarity[word] * len(places) ** -0.5 for word, places in words.items()}
    sentences = {word: {passage.sentences[p] for p in places} for word, places in words.items()}
    total = max(len(blank.word_distances), 1)
    seen: Counter[str | int] = Counter()
    alignments = []
    for order, (mention, row) in enumerate(zip(passage.mentions, distances, strict=True)):
        sentence = passage.sentences[mention.start]
        after = passage.stems[mention.end : mention.end + 4]
        before = passage.stems[max(mention.start - 4, 0) : mention.start][::-1]
        nouns = topics(content_words(after, 2))
        # Each match's weight, its distance from the mention, and its distance from the blank.
        matches = [(weights[word], far, blank.word_distances[word]) for word, far in row.items()]
        matches += [
            (1, _distance(passage, mention, places), off)
            for places, off in anchors
            if mention.start not in places
        ]
        in_sentence = [word for word in words if sentence in sentences[word]]
        claimed = [word for word, far in row.items() if far == nearest[word] < _FAR]
        alignment = Alignment(
            same_after=_agreement(after, blank.after),
            same_before=_agreement(before, blank.before),
            same_noun=_noun_agreement(mention.noun, blank.noun),
            unit_ahead=_ahead(mention, unit_places),
            unit_behind=_behind(mention, unit_places),
            lead_ahead=_ahead(mention, lead_places),
            lead_behind=_behind(mention, lead_places),
            unit_topic_distance=_distance(passage, mention, unit_topic),
            lead_topic_distance=_distance(passage, mention, lead_topic),
            noun_distance=min((blank.topic_distances.get(n, _FAR) for n in nouns), default=_FAR),
            tight_overlap=sum(weight * 0.7**far for weight, far, _ in matches),
            loose_overlap=sum(weight * 0.92**far for weight, far, _ in matches),
            blank_overlap=sum(0.85**far * 0.6**off for _, far, off in matches),
            ordered_overlap=sum(
                rarity[word] * _closeness_in_order(mention, blank, word, places)
                for word, places in words.items()
                if row[word] < _FAR
            ),
            topic_overlap=sum(
                0.85 ** _distance(passage, mention, places) * 0.8 ** blank.topic_distances[name]
                for name, places in word_topics.items()
            ),
            sentence_overlap=len(in_sentence) / total,
            rare_overlap=sum(rarity[word] for word in in_sentence) / (sum(rarity.values()) or 1),
            clause_overlap=len(_clause(passage, mention) & blank.topic_distances.keys()) / total,
            claimed_overlap=len(claimed) / total,
            sentence=sentence,
            position=mention.start / len(passage.stems),
            order=order - seen["dateline"],
            order_in_role=seen[mention.role],
            order_in_sentence=seen[sentence],
        )
        alignments.append(alignment)
        seen.update((mention.role, sentence))
    return alignments


def content_words(stems: list[str], count: int) -> list[str]:
    stop = stop_stems()
    return [word for word in stems if word not in stop and word not in "$%"][:count]


def _anchors(passage: Passage, blank: Blank) -> list[tuple[list[int], int]]:
    """The headline's other numerals: places in the article, and distance from the blank."""
    stated = [each for each in passage.mentions if each.value and each.role != "dateline"]
    return [
        ([each.start for each in stated if float(each.value or 0) == value], distance)
        for value, distance in blank.other_numerals.items()
    ]


def _occurrences(stems: list[str], wanted: dict[str, int]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for position, word in enumerate(stems):
        if word in wanted:
            places.setdefault(word, []).append(position)
    return places


def _distance(passage: Passage, mention: Mention, places: list[int]) -> int:
    """Tokens to the nearest place. A sentence's end counts as several."""
    best, sentence = 2 * _FAR, passage.sentences[mention.start]
    for place in places:
        far = place - mention.end if place >= mention.end else abs(mention.start - 1 - place)
        if far < best:
            best = min(best, far + 8 * (passage.sentences[place] != sentence))
    return best


def _clause(passage: Passage, mention: Mention) -> set[str]:
    before = passage.topics[max(mention.start - _FAR, 0) : mention.start][::-1]
    after = passage.topics[mention.end : mention.end + _FAR]
    return {
        word
        for side in (before, after)
        for word in takewhile(lambda word: word not in _CLAUSE_ENDS, side)
    }


def _ahead(mention: Mention, places: list[int]) -> int:
    return min([_FAR, *(place - mention.end for place in places if place >= mention.end)])


def _behind(mention: Mention, places: list[int]) -> int:
    return min([_FAR, *(mention.start - 1 - place for place in places if place < mention.start)])


def _closeness_in_order(mention: Mention, blank: Blank, word: str, places: list[int]) -> float:
    far = _ahead(mention, places) if word in blank.after else _behind(mention, places)
    return 0.85**far * 0.8 ** blank.word_distances[word]


def _noun_agreement(first: Noun, second: Noun) -> int:
    return (first.stem == second.stem) + (first.topic == second.topic) if second.stem else 0


def _agreement(first: list[str], second: list[str]) -> int:
    pairs = list(zip(first, second, strict=False))
    return next((place for place, (a, b) in enumerate(pairs) if a != b), len(pairs))
