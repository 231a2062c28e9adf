"""A source as plain text, for a model that has no embeddings for keys and flags."""

import re

from flap.models.writer.settings import TABLE, Prompting
from flap.models.writer.sources import Source


def marked_text(source: Source, marks: tuple[str, str]) -> str:
    """`Sales | Year: Revenue | [[2019:]] [[2.43 billion]] | 2018: 2.1 billion`"""
    opening, closing = marks
    texts = ((_without_marks(piece.text, marks), piece.selected) for piece in source)
    return " ".join(f"{opening}{text}{closing}" if chosen else text for text, chosen in texts)


def prompt_text(source: Source, prompt: Prompting, is_question: bool = False) -> str:
    """The table goes in last, so that nothing in it is taken for a placeholder."""
    template = prompt.question if is_question else prompt.text
    template = template.replace("{marks}", "like this".join(prompt.marks))
    return template.replace(TABLE, marked_text(source, prompt.marks))


def _without_marks(text: str, marks: tuple[str, str]) -> str:
    """A cell that has a mark in it gets a space there, or it could pass for selected."""
    for mark in marks:
        if len(mark) > 1 and mark in text:
            text = re.sub(f"({re.escape(mark[0])})(?={re.escape(mark[1:])})", r"\1 ", text)
    return text
