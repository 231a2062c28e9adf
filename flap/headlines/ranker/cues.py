"""The sparse cues of a derivation: pairs of what the headline says and what the article says."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from flap.headlines.ranker.alignment import Alignment, content_words
from flap.headlines.ranker.answers import magnitude, shape
from flap.headlines.ranker.candidates import LISTS, RESTATEMENTS, Derivation
from flap.headlines.ranker.mentions import Mention
from flap.headlines.ranker.operands import Operands, describe_operands, find_echoes
from flap.headlines.ranker.question import Question
from flap.headlines.ranker.words import topics

_DISTANCE_BINS = (1, 2, 3, 5, 8, 14, 30)
_OVERLAP_BINS = (0.02, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3)
_LIFT_BINS = (-2.5, -1.5, -0.8, -0.3, 0.3, 0.8, 1.5, 2.5)
_OVERLAPS = tuple(name for name in Alignment._fields if name.endswith("_overlap"))
_NEAR_BINS = (2, 6, 30)
_DIRECTED = tuple(name for name in Alignment._fields if name.endswith(("ahead", "behind")))
_COUNTS = tuple(name for name in Alignment._fields if name not in (*_OVERLAPS, "position"))
# These count what their operand counts, so what speaks for copying it speaks for them too.
_LIKE_THEIR_OPERAND = ("sum", "sum_of_three", "one_more", "one_less", "convert", "percent", "era")

# A method that yields a group's cues, followed by its arguments.
_GroupKey = tuple[Callable[..., Iterable[str]], *tuple[object, ...]]


def cue_groups(question: Question) -> tuple[list[list[str]], list[list[int]]]:
    """Groups of cues, and each derivation's groups. Derivations share most of their cues."""
    context = _QuestionCues(question)
    groups: list[list[str]] = []
    places: dict[_GroupKey, int] = {}
    members = []
    for derivation in question.derivations:
        own = []
        for key in context.group_keys(derivation):
            if key not in places:
                places[key] = len(groups)
                groups.append(list(key[0](*key[1:])))
            own.append(places[key])
        members.append(own)
    return groups, members


def _nearness(row: Alignment) -> int:
    return bisect(_DISTANCE_BINS, min(row.unit_topic_distance, row.lead_topic_distance))


class _QuestionCues:
    """One question's cues. `frame` describes the blank, and most cues are crossed with it."""

    def __init__(self, question: Question) -> None:
        self.question = question
        blank = question.blank
        self.slot = f"{blank.role}{blank.prefix}_{blank.ending}"
        self.left, self.right = blank.stem_before(blank.prefix == "$"), blank.stem_after()
        self.lead = "".join(topics(content_words(blank.before, 1)))
        self.unit = "".join(topics(content_words(blank.after, 1)))
        self.grammar = f"{blank.role}_{blank.syntax}"
        self.kinds: dict[str, set[str]] = {}
        for derivation in question.derivations:
            self.kinds.setdefault(derivation.answer, set()).add(derivation.kind)
        self.frame = [
            f"slot={self.slot}",
            f"left={self.left}",
            f"right={self.right}",
            f"lead={self.lead}",
            f"unit={self.unit}",
            f"around={self.left}_{self.right}",
            f"left2={blank.stem_before(1)}_{blank.stem_before()}",
            f"right2={self.right}_{blank.stem_after(1)}",
            f"grammar={self.grammar}",
            f"noun={blank.noun.topic}",
            f"syntax={self.left}_{blank.syntax}",
        ]
        self.headline_words = [f"word={word}" for word in blank.topic_distances]
        self.best = {
            name: max((getattr(row, name) for row in question.alignments), default=0)
            for name in _OVERLAPS
        }
        self.repeats = Counter(mention.value for mention in question.passage.mentions)
        self.echoes = find_echoes(question) if question.wide else {}

    def group_keys(self, derivation: Derivation) -> list[_GroupKey]:
        question, answer, kind = self.question, derivation.answer, derivation.kind
        fit = f"{question.scale_fits(derivation):d}{question.unit_fits(derivation):d}"
        keys: list[_GroupKey] = [
            (self.of_kind, kind),
            (self.of_shape, shape(answer)),
            (self.of_answer, answer),
            (self.of_fit, kind, fit, derivation.unit, shape(answer)),
        ]
        if question.wide and (echo := self.echoes.get(derivation)):
            keys.append((self.of_echo, kind in RESTATEMENTS, echo))
        if kind in RESTATEMENTS:
            return [*keys, (self.of_mention, derivation.sources[0])]
        keys += [(self.of_operand, kind, source) for source in derivation.sources]
        if len(derivation.sources) > 1:
            keys.append((self.of_pair, kind, derivation.sources[0], derivation.sources[1]))
        return keys + self._wide_keys(derivation) if question.wide else keys

    def _wide_keys(self, derivation: Derivation) -> list[_GroupKey]:
        kind, sources = derivation.kind, derivation.sources
        keys: list[_GroupKey] = [(self.of_need, kind)]
        if kind in _LIKE_THEIR_OPERAND:
            best = max(sources, key=lambda index: self.question.alignments[index].topic_overlap)
            keys.append((self.of_mention, best))
        if len(sources) > 1 or kind in (*LISTS, "remainder"):
            keys.append((self.of_operands, kind, describe_operands(self.question, derivation)))
        return keys

    def of_echo(self, is_stated: bool, echo: str) -> list[str]:
        return [f"echo|{is_stated}", f"echo|{is_stated}|{echo}"]

    def of_need(self, kind: str) -> list[str]:
        """A calculation is likelier where the article states nothing that would do."""
        question, role = self.question, self.question.blank.role
        stated = sum(mention.role == role for mention in question.passage.mentions)
        named = max((row.same_noun for row in question.alignments), default=0)
        return [f"{kind}|stated={min(stated, 2)}|{role}", f"{kind}|named={named}|{self.grammar}"]

    def of_operands(self, kind: str, operands: Operands) -> Iterator[str]:
        for name, value in zip(Operands._fields, operands, strict=True):
            yield f"{kind}|{name}={value:d}"
        pattern = f"{kind}|{operands.joined_by_and:d}{min(operands.people, 2)}"
        yield f"{pattern}{operands.named_by_blank}{operands.shared_outcome}"
        yield f"{pattern}|{self.grammar}"
        yield f"{pattern}|noun={self.question.blank.noun.topic}"
        yield f"{kind}|order={operands.is_from_to}{operands.first_is_larger:d}"

    def of_kind(self, kind: str) -> list[str]:
        return [f"{kind}|{cue}" for cue in ("", *self.frame, *self.headline_words)]

    def of_shape(self, name: str) -> list[str]:
        words = self.headline_words if self.question.blank.role == "open" else []
        return [f"{name}|{cue}" for cue in ("", *self.frame, *words)]

    def of_answer(self, answer: str) -> list[str]:
        return [
            f"={answer}",
            f"={answer}|left={self.left}",
            f"={answer}|right={self.right}",
            f"breaks={self.question.blank.breaks_grammar(answer)}",
            f"taken={magnitude(answer) in self.question.blank.other_numbers}",
            f"length={min(len(answer), 5)}|{self.question.blank.length // 8}",
            *(f"also={kind}|{self.question.blank.role}" for kind in sorted(self.kinds[answer])),
            *(
                f"lift{place}={bisect(_LIFT_BINS, lift)}"
                for place, lift in enumerate(self.question.expectation.of(answer))
            ),
        ]

    def of_fit(self, kind: str, fit: str, unit: str, name: str) -> list[str]:
        role = self.question.blank.role
        return [
            f"fit={fit}|{self.slot}",
            f"fit={fit}|{kind}|{role}",
            f"{kind}|{unit}|{self.right}",
            f"{kind}|{name}|{bool(unit)}",
            f"{kind}|{name}|{self.slot}",
            f"{kind}|{self.question.passage.year}",
        ]

    def of_mention(self, index: int) -> Iterator[str]:
        yield from self._alignment_cues(index)
        yield from self._wording_cues(self.question.passage.mentions[index])

    def _alignment_cues(self, index: int) -> Iterator[str]:
        passage, row = self.question.passage, self.question.alignments[index]
        mention, role = passage.mentions[index], self.question.blank.role
        for name in _COUNTS:
            yield f"{name}={bisect(_DISTANCE_BINS, getattr(row, name))}"
        for name in _OVERLAPS:
            overlap = getattr(row, name)
            yield f"{name}={bisect(_OVERLAP_BINS, overlap)}"
            yield f"{name}/best={int(4 * overlap / (self.best[name] or 1))}"
        for name in _DIRECTED:
            yield f"{name}={bisect(_NEAR_BINS, getattr(row, name))}|{self.grammar}"
        for trait in self.question.traits[index]:
            yield from (
                trait,
                f"{trait}|{self.grammar}",
                f"{trait}|{mention.role}",
                f"{trait}|left={self.left}",
            )
        yield f"noun={mention.noun.topic}|{self.grammar}"
        yield f"noun={mention.noun.topic}|{self.question.blank.noun.topic}"
        to_unit = bisect(_NEAR_BINS, min(row.unit_topic_distance, row.noun_distance))
        closeness = f"{to_unit}{bisect(_NEAR_BINS, row.lead_topic_distance)}"
        yield f"close={closeness}|{self.grammar}"
        yield f"close={closeness}|{mention.role}|{role}"
        yield f"order={min(row.order_in_role, 3)}|{mention.role}|{self.grammar}"
        yield f"noun_match={row.same_noun}|{bool(mention.noun.stem)}|{self.grammar}"
        yield f"repeats={min(self.repeats[mention.value], 4)}"
        yield f"same={min(row.same_before, 2)}{min(row.same_after, 2)}|{role}"
        yield f"sentence={min(row.sentence, 4)}|{role}"

    def _wording_cues(self, mention: Mention) -> Iterator[str]:
        passage, role = self.question.passage, self.question.blank.role
        kind = f"{mention.role}_{mention.form}"
        yield from (f"{kind}|{cue}" for cue in ("", *self.frame))
        yield from (f"{mention.role}|{cue}" for cue in self.headline_words)
        left, right = self._neighbours(mention)
        yield f"before={left}"
        yield f"after={right}"
        yield f"before2={passage.stem_at(mention.start - 2)}_{passage.stem_at(mention.start - 1)}"
        yield f"after2={right}_{passage.stem_at(mention.end + 1)}"
        yield f"spelling={mention.spelling.lower()}|{role}"
        for cue in self.frame[:5]:
            yield f"before={left}|{cue}"
            yield f"after={right}|{cue}"
        for word in self._nearby(mention, 6):
            yield f"near={word}"
            yield f"near={word}|unit={self.unit}"
            yield f"near={word}|lead={self.lead}"

    def of_operand(self, kind: str, index: int) -> Iterator[str]:
        row, mention = self.question.alignments[index], self.question.passage.mentions[index]
        left, right = self._neighbours(mention)
        yield f"{kind}|before={left}"
        yield f"{kind}|after={right}"
        yield f"{kind}|{mention.role}_{mention.form}|{self.question.blank.role}"
        yield f"{kind}|sentence={min(row.sentence, 4)}"
        yield f"{kind}|order={min(row.order_in_role, 3)}"
        yield f"{kind}|unit={_nearness(row)}"
        yield f"{kind}|overlap={int(3 * row.topic_overlap / (self.best['topic_overlap'] or 1))}"
        yield f"operand|overlap={int(4 * row.loose_overlap / (self.best['loose_overlap'] or 1))}"
        yield f"operand|noun={bisect(_DISTANCE_BINS, row.noun_distance)}"
        yield from (f"{kind}|{trait}" for trait in self.question.traits[index])
        yield f"{kind}|same={row.same_noun}{min(row.same_after, 1)}"
        yield from (f"{kind}|near={word}" for word in self._nearby(mention, 3))

    def of_pair(self, kind: str, first_index: int, second_index: int) -> Iterator[str]:
        passage = self.question.passage
        first, second = passage.mentions[first_index], passage.mentions[second_index]
        gap = passage.sentences[second.start] - passage.sentences[first.start]
        yield f"{kind}|gap={min(gap, 3)}|{min(second_index - first_index, 3)}"
        yield f"{kind}|far={bisect(_DISTANCE_BINS, second.start - first.end)}"
        yield f"{kind}|join={passage.stem_at(second.start - 1)}"
        yield f"{kind}|equal={first.value == second.value}"
        rows = [self.question.alignments[index] for index in (first_index, second_index)]
        yield f"{kind}|both={max(map(_nearness, rows))}"
        yield f"{kind}|both_named={bisect(_NEAR_BINS, max(row.noun_distance for row in rows))}"
        yield f"{kind}|same_noun={first.noun.topic == second.noun.topic}"
        shared = {*self._nearby(first, 4)} & {*self._nearby(second, 4)}
        yield f"{kind}|shared={min(len(shared), 2)}"

    def _neighbours(self, mention: Mention) -> tuple[str, str]:
        passage = self.question.passage
        skip = passage.stem_at(mention.start - 1) == "$"
        return passage.stem_at(mention.start - 1 - skip), passage.stem_at(mention.end)

    def _nearby(self, mention: Mention, reach: int) -> list[str]:
        words = self.question.passage.topics
        window = (
            words[max(mention.start - reach, 0) : mention.start]
            + words[mention.end : mention.end + reach]
        )
        return list(dict.fromkeys(content_words(window, 2 * reach)))
