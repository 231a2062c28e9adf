"""The second model's input: a row of numbers for each of a question's likeliest answers."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from flap.headlines.ranker.alignment import Alignment
from flap.headlines.ranker.answers import magnitude
from flap.headlines.ranker.candidates import KINDS, RESTATEMENTS, Derivation
from flap.headlines.ranker.operands import Operands, describe_operands
from flap.headlines.ranker.question import Question
from flap.headlines.ranker.traits import TRAITS
from flap.headlines.ranker.usage import CONTEXTS

SHORTLIST = 12
# A headline seldom shows one number twice. NumHG's CSV files can't teach that, since none of their
# headlines has a second numeral, so it is a fixed cut in the logit.
_TAKEN_PENALTY = 5
# Each rule of grammar applies to too few headlines for its weight to be learned.
_GRAMMAR_PENALTY = 10

_MENTION_ROLES = (
    *("dateline", "date", "time", "name"),
    *("year", "age", "duration", "count", "percent", "money"),
)
_FORMS = ("digits", "words", "ordinal", "nth")
_BLANK_ROLES = ("open", "name", "ordinal", "age", "duration", "percent", "money")
_ENDINGS = ("", "name", "s", "th", "K", "M", "B", "T")
_SYNTAXES = ("end", "stop_word", "plural", "singular", "hyphen")
_PREFIXES = ("", "name", "'", "$")
_NAMED_FEATURES = (
    *("log_probability", "lexical_rank", "lexical_margin", "best_share", "kind", "is_restatement"),
    *("value", "decimals", "has_comma", "trailing_zeros", "breaks_grammar", "in_headline"),
    *("derivations", "stated", "restated", "computed", "scale_fits", "unit_fits"),
    *("mention_role", "mention_form", "mention_value", "roles_agree", "rounding_error"),
    *("blank_role", "blank_ending", "blank_prefix", "blank_syntax", "headline_length"),
    *("words_before", "words_after", "mentions", "answers_that_fit", "best_is_restatement"),
)
# Where less is better, the best mention has the minimum.
_MORE_IS_BETTER = ["overlap" in name or name.startswith("same") for name in Alignment._fields]
_DIRECTIONS = np.where(_MORE_IS_BETTER, 1, -1).astype(np.float32)
FEATURE_NAMES = (
    *_NAMED_FEATURES,
    *(f"{what}_lift_{context}" for what in ("shape", "answer") for context in CONTEXTS),
    *(f"trait_{name}" for name in TRAITS),
    *(f"{view}_{name}" for view in ("source", "best", "lead") for name in Alignment._fields),
)
_WEAKEST = ("same_noun", "unit_topic_distance", "topic_overlap", "sentence_overlap", "sentence")
WIDE_FEATURE_NAMES = (
    *FEATURE_NAMES,
    *("filled_length", "shares_rivals_source", "over_rival", "stated_in_role", "operand_share"),
    *(f"operands_{name}" for name in Operands._fields),
    *(f"weakest_{name}" for name in _WEAKEST),
)
_MOST_PLACES = 3

Place = list[int]
"""Where a derivation stands: each operand's first token."""


def feature_names(wide: bool) -> tuple[str, ...]:
    return WIDE_FEATURE_NAMES if wide else FEATURE_NAMES


@dataclass(frozen=True)
class Shortlist:
    """Each answer's likeliest derivation, its row of features, and its likeliest places."""

    derivations: list[Derivation]
    rows: NDArray[np.float32]
    places: list[list[Place]] = field(default_factory=list)


def shortlist(question: Question, logits: NDArray[np.float32]) -> Shortlist:
    if not question.derivations:
        return Shortlist([], np.empty((0, len(feature_names(question.wide))), np.float32))
    if question.blank.other_numerals:
        taken = np.array([question.is_taken(found) for found in question.derivations], np.float32)
        logits = logits - _TAKEN_PENALTY * taken
    broken = [question.blank.breaks_grammar(found.answer) for found in question.derivations]
    logits = logits - _GRAMMAR_PENALTY * np.array(broken, np.float32)
    odds = np.exp(np.maximum(logits.astype(np.float64) - logits.max(), -50))
    probabilities = (odds / odds.sum()).tolist()
    by_answer: dict[str, list[int]] = {}
    for index in np.argsort(-logits, kind="stable").tolist():
        by_answer.setdefault(question.derivations[index].answer, []).append(index)
    mass = {answer: sum(probabilities[i] for i in own) for answer, own in by_answer.items()}
    answers = sorted(mass, key=lambda answer: -mass[answer])[:SHORTLIST]
    ways = [[question.derivations[index] for index in by_answer[answer]] for answer in answers]
    runner_up = mass[answers[1]] if len(answers) > 1 else 1e-9
    shared = _question_features(question, [own[0] for own in ways])
    rows = []
    for rank, (answer, own) in enumerate(zip(answers, ways, strict=True)):
        features = {
            "log_probability": math.log(mass[answer]),
            "lexical_rank": rank,
            "lexical_margin": math.log(mass[answer] / (mass[answers[0]] if rank else runner_up)),
            "best_share": probabilities[by_answer[answer][0]] / mass[answer],
            **_answer_features(question, own),
            **shared,
        }
        traits = question.traits[own[0].sources[0]]
        rows.append(
            [
                *(features[name] for name in _NAMED_FEATURES),
                *question.expectation.of(answer),
                *(name in traits for name in TRAITS),
            ]
        )
    matrix = np.hstack([np.array(rows, np.float32), _alignment_features(question, ways)])
    if question.wide:
        matrix = np.hstack([matrix, _wide_features(question, ways, probabilities)])
    return Shortlist([own[0] for own in ways], matrix, [_places(question, own) for own in ways])


def _places(question: Question, ways: list[Derivation]) -> list[Place]:
    """The likeliest derivation's, and those of the next few that state the answer."""
    chosen = [ways[0], *(way for way in ways[1:] if way.kind in ("copy", "words"))]
    mentions = question.passage.mentions
    return [[mentions[index].start for index in way.sources] for way in chosen[:_MOST_PLACES]]


def _wide_features(
    question: Question, ways: list[list[Derivation]], probabilities: list[float]
) -> NDArray[np.float32]:
    blank, mentions = question.blank, question.passage.mentions
    as_operand = [0.0] * len(mentions)
    for way, probability in zip(question.derivations, probabilities, strict=True):
        for source in way.sources if way.kind not in RESTATEMENTS else ():
            as_operand[source] += probability
    stated = sum(mention.role == blank.role for mention in mentions)
    rows = []
    for rank, (best, *_) in enumerate(ways):
        rival = ways[0 if rank else min(1, len(ways) - 1)][0]
        aligned = [question.alignments[source] for source in best.sources]
        rows.append(
            [
                blank.length + len(best.answer),
                len({*best.sources} & {*rival.sources}),
                math.log1p(magnitude(best.answer)) - math.log1p(magnitude(rival.answer)),
                stated,
                as_operand[best.sources[0]],
                *describe_operands(question, best),
                *(
                    (min if _MORE_IS_BETTER[column] else max)(row[column] for row in aligned)
                    for column in map(Alignment._fields.index, _WEAKEST)
                ),
            ]
        )
    return np.array(rows, np.float32)


def _question_features(question: Question, best: list[Derivation]) -> dict[str, float]:
    blank = question.blank
    return {
        "blank_role": _BLANK_ROLES.index(blank.role),
        "blank_ending": _ENDINGS.index(blank.ending),
        "blank_prefix": _PREFIXES.index(blank.prefix),
        "blank_syntax": _SYNTAXES.index(blank.syntax),
        "headline_length": blank.length,
        "words_before": len(blank.before),
        "words_after": len(blank.after),
        "mentions": len(question.passage.mentions),
        "answers_that_fit": sum(map(question.unit_fits, best)),
        "best_is_restatement": best[0].kind in RESTATEMENTS,
    }


def _answer_features(question: Question, ways: list[Derivation]) -> dict[str, float]:
    best = ways[0]
    answer, value = best.answer, magnitude(best.answer)
    mention = question.passage.mentions[best.sources[0]]
    stated = float(mention.value or 0)
    restated = sum(way.kind in RESTATEMENTS for way in ways)
    error = math.log10(value / stated) if value > 0 and stated else math.nan
    return {
        "kind": KINDS.index(best.kind),
        "is_restatement": best.kind in RESTATEMENTS,
        "value": min(value, 1e12),
        "decimals": len(answer.partition(".")[2]),
        "has_comma": "," in answer,
        "trailing_zeros": len(answer) - len(answer.rstrip("0")),
        "breaks_grammar": question.blank.breaks_grammar(answer),
        "in_headline": value in question.blank.other_numbers,
        "derivations": len(ways),
        "stated": sum(way.kind in ("copy", "words") for way in ways),
        "restated": restated,
        "computed": len(ways) - restated,
        "scale_fits": question.scale_fits(best),
        "unit_fits": question.unit_fits(best),
        "mention_role": _MENTION_ROLES.index(mention.role),
        "mention_form": _FORMS.index(mention.form),
        "mention_value": min(stated * mention.scale, 1e15),
        "roles_agree": mention.role == question.blank.role,
        "rounding_error": (error + 1.5) % 3 - 1.5,  # Thousands and millions aside.
    }


def _alignment_features(question: Question, ways: list[list[Derivation]]) -> NDArray[np.float32]:
    """The source's alignment, the best of all that restate the answer, and its lead on a rival."""
    alignments = np.array(question.alignments, np.float32) * _DIRECTIONS
    source = alignments[[own[0].sources[0] for own in ways]]
    best = np.array(
        [
            alignments[
                [*own[0].sources, *(way.sources[0] for way in own if way.kind in RESTATEMENTS)]
            ].max(axis=0)
            for own in ways
        ]
    )
    # The rival is the lexicon's first choice, and for that one its second.
    rivals = best[[min(1, len(ways) - 1)] + [0] * (len(ways) - 1)]
    return np.hstack([source, best, best - rivals])
