"""What a language model is given, what it learns from, and what it writes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    """In three parts, so that the article can be cut and the instruction kept."""

    before: str
    article: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.article + self.after


@dataclass(frozen=True)
class Example:
    prompt: Prompt
    completion: str


@dataclass(frozen=True)
class Pair:
    """`rejected_ended` is false where the mistaken completion didn't end with EOS."""

    prompt: Prompt
    chosen: str
    rejected: str
    rejected_ended: bool = True


@dataclass(frozen=True)
class Completion:
    """`ended` is false where the limit of new tokens stopped the model."""

    text: str
    ended: bool = True


@dataclass(frozen=True)
class Completed:
    """Each prompt's completions, the likeliest first, and how many articles were cut to fit."""

    rows: list[list[Completion]]
    cut_articles: int
