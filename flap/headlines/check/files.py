"""Articles to check, and a headline for each: its own, or one from a list or a second file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from flap.arguments import DataFrame, File, row_dicts
from flap.errors import InputError
from flap.files.ids import id_of
from flap.files.rows import SourceRow, cell_text
from flap.files.tables import within_memory
from flap.games.sheets.columns import plain
from flap.games.sheets.rows import is_header as is_a_box_scores_header
from flap.games.summary_files import Ids
from flap.games.text_files import Texts, one_a_line, read_text_file, texts_file
from flap.headlines.article import Article
from flap.headlines.reading import articles_from_rows, read_articles
from flap.headlines.records import read_records

MAX_HEADLINE_CHARACTERS = 1000

_OWN_COLUMNS = ("headline", "title", "summary")
_COLUMNS = ("headline", "headlines", "prediction", "output", *_OWN_COLUMNS[1:])
_LEAST_WORDS = 4

Cells = Mapping[str, Any]


def holds_articles(path: Path) -> bool:
    """Whether it is lines of prose, or rows with a column of prose that is named as a text's."""
    try:
        with within_memory(path):
            return _have_prose([row.cells for row in read_records(path, _is_text_column)])
    except InputError:
        return False


def are_articles(given: Any) -> bool:
    rows = row_dicts(given) if isinstance(given, DataFrame) else given
    if any(isinstance(each, Article) for each in rows):
        return True
    return all(isinstance(each, Mapping) for each in rows) and _have_prose(list(rows))


def read_for_checking(path: Path) -> tuple[list[Article], Ids]:
    articles = read_articles(path, require=["text"])
    return as_written(articles, [row.cells for row in read_records(path, _is_text_column)])


def given_articles(given: Any) -> tuple[list[Article], Ids]:
    """`Article`s, or rows as dicts or a DataFrame."""
    if isinstance(given, DataFrame) or not any(isinstance(each, Article) for each in given):
        return as_written(articles_from_rows(given, {}, ["text"]), row_dicts(given))
    for number, each in enumerate(given, 1):
        if not isinstance(each, Article) or not isinstance(each.text, str):
            raise InputError(f"article {number}: expected a flap.Article with a text")
    return list(given), ()


def headlines_for(
    articles: Sequence[Article], headlines: File | Sequence[str] | None, ids: Ids = ()
) -> Texts:
    """From a file, from a list in the articles' order, or their own if None."""
    if path := texts_file(headlines):
        pair = partial(_rows_of_articles, path, ids or [None] * len(articles))
        found = read_text_file(path, len(articles), "article", pair, _COLUMNS)
    else:
        listed = _own_headlines(articles) if headlines is None else list(headlines)  # type: ignore[arg-type]
        found = one_a_line(listed, len(articles), "headlines", "article")
    for number, headline in enumerate(found.texts, 1):
        if len(headline) > MAX_HEADLINE_CHARACTERS:
            raise InputError(
                f"{path or 'headlines'}, headline {number}: longer than the limit of"
                f" {MAX_HEADLINE_CHARACTERS:,} characters"
            )
    return found


@lru_cache(maxsize=1024)
def _is_text_column(name: str) -> bool:
    """Whether the reader of articles takes a column of this name for their text."""
    try:
        return bool(articles_from_rows([{name: "words"}], {}, ["text"]))
    except InputError:
        return False


def _have_prose(rows: Sequence[Cells]) -> bool:
    names = [str(name) for name in rows[0]] if rows else []
    if (
        not any(map(_is_text_column, names))
        or "box_score" in names
        or is_a_box_scores_header(names)
    ):
        return False
    texts = [
        " ".join(cell_text(cell) for name, cell in cells.items() if _is_text_column(str(name)))
        for cells in rows[:100]
    ]
    counts = [sum(word.isalpha() for word in text.split()) for text in texts]
    return sum(counts) >= _LEAST_WORDS * len(counts) or (
        any(counts) and "headline" in map(plain, names)
    )


def as_written(articles: Sequence[Article], rows: Sequence[Cells]) -> tuple[list[Article], Ids]:
    """The reader drops a headline that contradicts its row's answer, which is one to check."""
    kept = []
    for article, cells in zip(articles, rows, strict=True):
        own = None if article.headline or article.masked_headline else _cell(cells, _OWN_COLUMNS)
        kept.append(replace(article, headline=own) if own else article)
    return kept, [_id_text(cells) or None for cells in rows]


def _id_text(cells: Cells) -> str:
    return cell_text(id_of(cells)).strip()


def _cell(cells: Cells, names: Sequence[str]) -> str:
    found = (cell for wanted in names for name, cell in cells.items() if plain(name) == wanted)
    return cell_text(next(found, None)).strip()


def _own_headlines(articles: Sequence[Article]) -> list[str]:
    for number, article in enumerate(articles, 1):
        if not article.headline:
            raise InputError(
                f"article {number} has no headline. Give it one in a column called headline, or"
                " give a file of headlines, one a line."
            )
    return [article.headline or "" for article in articles]


def _rows_of_articles(
    path: Path, ids: Ids, rows: Sequence[SourceRow], texts: Sequence[str]
) -> list[int | None]:
    """By `id` if both files have one, and else in order."""
    keys = [_id_text(row.cells) for row in rows]
    if not (any(keys) and any(ids)) or keys == list(ids):
        if len(rows) != len(ids):
            raise InputError(
                f"{path}: {len(rows):,} headlines for {len(ids):,} articles. Each needs one."
            )
        return list(range(len(rows)))
    unused = set(ids)
    if len(unused) < len(ids):
        raise InputError("two articles have the same id. Give the headlines one a line, in order.")
    for key, row in zip(keys, rows, strict=True):
        if key not in unused:
            problem = "a second headline for" if key in ids else "no article has"
            raise InputError(f"{path}, {row.place}: {problem} the id {key!r:.80}")
        unused.remove(key)
    places: dict[str | None, int] = {key: index for index, key in enumerate(keys)}
    return list(map(places.get, ids))
