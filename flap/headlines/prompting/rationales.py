"""Why a blank has its answer: the gold calculation in words, or a teacher's explanation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from flap.errors import InputError
from flap.headlines.article import BLANK, Article
from flap.headlines.calculator import calculate
from flap.headlines.expression import Call, parse
from flap.headlines.numerals import parse_numeral
from flap.headlines.prompting.completions import NUMBER
from flap.headlines.prompting.prompts import one_line, sound_calculation
from flap.models.settings import TeacherSettings

_WORDING = {
    "Copy": "The passage states {0}.",
    "Trans": 'The passage says "{0}", which is {result}.',
    "Span": 'The passage mentions "{0}", which counts as {result}.',
    "Paraphrase": "{0} is {result}{1}.",
    "Round": "{0} rounds to {result}.",
    "SRound": "{0} rounds down to {result}.",
    "Add": "{0} plus {1} is {result}.",
    "Subtract": "{0} minus {1} is {result}.",
    "Multiply": "{0} times {1} is {result}.",
    "Divide": "{0} divided by {1} is {result}.",
}
_TEACHER_ROLE = (
    "Explain in at most three sentences how the passage gives the number for the blank. "
    "End with a line of the form ANSWER: <number>, with the number that your reasoning reaches."
)
_CONCLUSION = re.compile(rf"\banswer(?: is|:| is:)[\s*$\"]*(-?{NUMBER})", re.IGNORECASE)
_ANSWER_LINE = re.compile(rf"\**ANSWER:[\s*$]*-?{NUMBER}\W*$", re.IGNORECASE)
_MOST_CHARACTERS = 1200
"""Without `max_tokens`. A longer rationale would crowd the article out of the student's prompt."""


@dataclass(frozen=True)
class Rationales:
    """One text per article. A row whose teacher's text was discarded has the worded calculation."""

    texts: list[str]
    from_teacher: int = 0
    discarded: int = 0


def write_rationales(
    articles: Sequence[Article],
    settings: TeacherSettings,
    cache: Path,
    progress: Callable[[int, int], None] | None = None,
) -> Rationales:
    for number, article in enumerate(articles, 1):
        if not article.answer:
            raise InputError(f"row {number}, answer: missing, so there is nothing to explain")
        if BLANK not in (article.masked_headline or ""):
            raise InputError(f"row {number}, masked headline: it has no blank ({BLANK}) to fill")
    if settings.url is None:
        return Rationales([word_calculation(article) for article in articles])

    from flap.models.endpoint import Reply, ask_teacher

    def accepted(row: int, reply: Reply) -> str | None:
        text = accept_rationale(reply.text, articles[row].answer or "") if reply.complete else None
        is_too_long = settings.max_tokens is None and len(text or "") > _MOST_CHARACTERS
        return None if is_too_long else text

    conversations = [teacher_messages(article) for article in articles]
    replies = ask_teacher(
        conversations, settings, cache, progress, lambda *each: bool(accepted(*each))
    )
    taught = [accepted(row, reply) for row, reply in enumerate(replies)]
    discarded = taught.count(None)
    texts = [text or word_calculation(row) for text, row in zip(taught, articles, strict=True)]
    return Rationales(texts, len(taught) - discarded, discarded)


def word_calculation(article: Article) -> str:
    """One sentence per step of the calculation, innermost first."""
    calculation = sound_calculation(article)
    tree = parse(calculation) if calculation else None
    if not isinstance(tree, Call):
        return f"The passage leads to {article.answer}."
    try:
        return " ".join(_sentences(tree))
    except InputError:  # a step such as 1/3 may have no spelling of its own
        return f"The calculation {calculation} gives {article.answer}."


def teacher_messages(article: Article) -> list[dict[str, str]]:
    """The paper's prompt, after a request for a last line that can be checked."""
    question = (
        f"PASSAGE: {article.text.strip()}\nQUESTION: {article.masked_headline}\n"
        f"WHY ANSWER TO THIS IS {article.answer} ? EXPLAIN\nRESULT:"
    )
    return [{"role": "system", "content": _TEACHER_ROLE}, {"role": "user", "content": question}]


def accept_rationale(reply: str, answer: str) -> str | None:
    """The explanation, if its last stated answer, or failing that its last number, is `answer`."""
    reply = one_line(reply.rpartition("</think>")[2])  # Some servers leave the reasoning in.
    reached = _CONCLUSION.findall(reply) or re.findall(NUMBER, reply)
    if not reached or not _same_number(reached[-1], answer):
        return None
    explanation = _ANSWER_LINE.sub("", reply).strip()
    return explanation if any(map(str.isalpha, explanation)) else None


def _same_number(first: str, second: str) -> bool:
    value = parse_numeral(first)
    return first == second or (value is not None and value == parse_numeral(second))


def _sentences(call: Call) -> list[str]:
    inner = (arg for arg in call.arguments if isinstance(arg, Call))
    earlier = [sentence for arg in inner for sentence in _sentences(arg)]
    values = [arg if isinstance(arg, str) else calculate(_source(arg)) for arg in call.arguments]
    return [*earlier, _WORDING[call.operator].format(*values, result=calculate(_source(call)))]


def _source(part: Call | str) -> str:
    if isinstance(part, str):
        return part
    return f"{part.operator}({', '.join(map(_source, part.arguments))})"
