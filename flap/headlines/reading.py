"""Reads and writes articles: NumHG's CSV, SemEval's JSON, and users' own files."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from flap.arguments import File, Rows, as_json, row_dicts
from flap.errors import InputError
from flap.files.ids import id_of
from flap.files.rows import SourceRow
from flap.files.tables import within_memory
from flap.headlines.article import BLANK, MAX_CHARACTERS, Article
from flap.headlines.calculator import calculate
from flap.headlines.numerals import NUMERAL, parse_numeral
from flap.headlines.ranker.mentions import MAX_MENTIONS, read_passage
from flap.headlines.records import FORMAT_VERSION, json_records, read_records

# Each field's usual column names, in tiers: a later tier counts only if no earlier name is there.
_NAMES = {
    "text": (("text",), ("news", "article", "articletext", "body", "content", "story", "document")),
    "headline": (("headline",), ("title",), ("summary",)),
    "masked_headline": (("maskedheadline",), ("cloze", "masked")),
    "answer": (("answer",), ("ans", "clozegt")),
    "calculation": (("calculation",), ("clozeannotation", "annotation")),
}
# How R, pandas and spreadsheets write an empty cell.
_NO_VALUE = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "nan"})
_ANY_BLANK = re.compile(r"_{3,}")
_OTHER_BLANK = re.compile(r"(?i)_|[\[<{(]\W*(?:mask|blank|num\w*)?\W*[\]>})]|\?\?|\bxx+\b|---")
BLANKABLE = re.compile(rf"{NUMERAL}(?:/[0-9]+)?")
_ANSWER = re.compile(rf"[-+]?(?:{NUMERAL}|\.[0-9]+)(?:[-:/.][0-9]+)*")


def read_articles(
    path: File,
    columns: Mapping[str, str] | None = None,
    *,
    require: Collection[str] = (),
    check_blanks: bool = False,
) -> list[Article]:
    """Read a file's articles, and complete each one's fields from the others.

    Args:
        path: A table, JSON or text file, in any format in docs/data.md.
        columns: Maps `Article`'s fields to the file's columns, where their names are unusual.
        require: Fields that every row must have. A required `masked_headline` has one blank. If
            these are no more than `text` and `masked_headline`, the articles are only to be
            answered, and a fault in another field costs a row its other fields instead of being
            refused.
        check_blanks: Require one blank only of the rows that give a `masked_headline`.

    Returns:
        The articles, in the file's order.
    """
    return _read(path, columns or {}, require, check_blanks)[0]


def articles_with_ids(
    given: File | Rows, columns: Mapping[str, str], require: Collection[str]
) -> tuple[list[Article], list[object]]:
    """A file's articles or those of rows, and each one's `id` or None."""
    if isinstance(given, str | Path):
        articles, records = _read(given, columns, require, check_blanks=False)
    else:
        records = _records_of(given)
        articles = _articles("articles", records, columns, require, check_blanks=False)
    return articles, [id_of(record.cells) for record in records]


def _read(
    path: File, columns: Mapping[str, str], require: Collection[str], check_blanks: bool
) -> tuple[list[Article], list[SourceRow]]:
    if unknown := [field for field in columns if field not in _NAMES]:
        raise InputError(
            f"cannot map a column to {unknown[0]!r}; the fields are {', '.join(_NAMES)}"
        )
    with within_memory(path):
        records = read_records(Path(path), partial(is_text_column, columns))
        return _articles(path, records, columns, require, check_blanks), records


def articles_from_rows(
    rows: Rows, columns: Mapping[str, str], require: Collection[str]
) -> list[Article]:
    """They are read as their JSON file would be."""
    return _articles("articles", _records_of(rows), columns, require, check_blanks=False)


def _records_of(rows: Rows) -> list[SourceRow]:
    return json_records("articles", as_json(row_dicts(rows), "articles"))


def _articles(
    path: File,
    records: list[SourceRow],
    columns: Mapping[str, str],
    require: Collection[str],
    check_blanks: bool,
) -> list[Article]:
    if not records:
        raise InputError(f"{path}: holds no articles")
    present = list(dict.fromkeys(name for record in records for name in record.cells))
    sources = _find_columns(path, present, columns)
    articles = []
    for place, cells in records:
        try:
            try:
                article = _checked(cells, sources, require, check_blanks)
            except InputError:
                used = _used_sources(cells, sources, require)
                article = _checked(cells, used, require, check_blanks)
        except InputError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        articles.append(article)
    return articles


def write_articles(path: Path, articles: Iterable[Article]) -> None:
    """Write versioned JSON that `read_articles` reads back."""
    stored = {"format_version": FORMAT_VERSION, "articles": [asdict(one) for one in articles]}
    path.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def check_fields(article: Article, fields: Collection[str]) -> None:
    """Raise InputError unless the article has these fields. The caller adds the place."""
    for field in fields:
        if getattr(article, field) is None:
            hint = f": give a headline with {BLANK} for its number" * (field == "masked_headline")
            raise InputError(f"{field} is missing{hint}")
    masked = article.masked_headline or ""
    if "masked_headline" in fields and (blanks := masked.count(BLANK)) != 1:
        raise InputError(
            f"masked_headline needs one blank ({BLANK}), but {masked[:80]!r} has {blanks or 'none'}"
        )


def blanked(article: Article) -> list[Article]:
    """The rows that it gives a model of blanks: itself, or one for each number of its headline."""
    if article.answer and (article.masked_headline or "").count(BLANK) == 1:
        return [article]
    headline = article.headline or ""
    return [
        Article(article.text, headline, _masked(headline, found), found[0])
        for found in BLANKABLE.finditer(headline)
    ]


def _masked(headline: str, number: re.Match[str]) -> str:
    return headline[: number.start()] + BLANK + headline[number.end() :]


def is_text_column(columns: Mapping[str, str], name: str) -> bool:
    return any(_plain(name) in tier for tier in _tiers("text", columns))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _tiers(field: str, columns: Mapping[str, str]) -> tuple[tuple[str, ...], ...]:
    return ((_plain(columns[field]),),) if field in columns else _NAMES[field]


def _find_columns(
    path: File, present: list[str], columns: Mapping[str, str]
) -> dict[str, list[str]]:
    """Each field's column. JSON rows may spell one column's name in several ways."""
    mapped = {_plain(name) for name in columns.values()}
    sources = {}
    for field in _NAMES:
        free = [name for name in present if field in columns or _plain(name) not in mapped]
        by_tier = ([n for n in free if _plain(n) in tier] for tier in _tiers(field, columns))
        sources[field] = found = next(filter(None, by_tier), [])
        if len({_plain(name) for name in found}) > 1:
            raise InputError(
                f"{path}: {field} may be {' or '.join(map(repr, found))}. Map it to one,"
                f" with data.columns.{field}=NAME."
            )
        if not found and (field == "text" or field in columns):
            raise InputError(
                f"{path}: no column {columns.get(field, field)!r} among "
                f"{', '.join(map(repr, present[:20]))}. Map {field} to one of them, with"
                f" data.columns.{field}=NAME, or rename it."
            )
    return sources


def _checked(
    cells: dict[str, object],
    sources: dict[str, list[str]],
    require: Collection[str],
    check_blanks: bool,
) -> Article:
    given = _article(cells, sources)
    if "masked_headline" in require and _has_mistyped_blank(given):
        check_fields(given, ["masked_headline"])
    article = _completed(given)
    check_fields(article, require)
    if check_blanks and article.masked_headline:
        check_fields(article, ["masked_headline"])
    return article


def _used_sources(
    cells: dict[str, object], sources: dict[str, list[str]], require: Collection[str]
) -> dict[str, list[str]]:
    """The columns that this row's required fields come from."""

    def given(field: str) -> str:
        text = "".join(str(cells.get(name) or "") for name in sources[field]).strip()
        return "" if text in _NO_VALUE else text

    if not require or not set(require) <= {"text", "masked_headline"}:
        return sources
    if "masked_headline" not in require:
        used = []
    elif given("masked_headline"):
        used = ["masked_headline"]
    elif _ANY_BLANK.search(given("headline")):
        used = ["headline"]
    else:
        used = ["headline", "answer" if given("answer") else "calculation"]
    return {field: sources[field] for field in ("text", *used)}


def _article(cells: dict[str, object], sources: dict[str, list[str]]) -> Article:
    fields: dict[str, str] = {}
    for field, names in sources.items():
        for name in names:
            cell = cells.get(name)
            if not isinstance(cell, str | None):
                raise InputError(f"{name} must be text or a number")
            value = (cell or "").strip()
            if field != "text" and value in _NO_VALUE:
                continue
            if value and fields.setdefault(field, value) != value:
                raise InputError(f"{field} is given twice, as {' and '.join(map(repr, names))}")
    if "text" not in fields:
        raise InputError(f"{sources['text'][0]} is empty")
    if len(fields["text"]) > MAX_CHARACTERS:
        raise InputError(
            f"{sources['text'][0]} is longer than the limit of {MAX_CHARACTERS:,} characters"
        )
    if len(fields["text"]) > 2 * MAX_MENTIONS:
        # Too many numbers would otherwise be refused only after a model had done its work.
        read_passage(fields["text"])
    if "answer" in fields and not _ANSWER.fullmatch(fields["answer"]):
        raise InputError(
            f"answer {fields['answer'][:80]!r} is not a number such as 12, 1,300, 2.5 or 9/11"
        )
    return Article(**fields)


def _has_mistyped_blank(article: Article) -> bool:
    """A headline's one numeral is its blank, but not in "__ Dead on Route 9"."""
    headline = article.headline or ""
    is_marked = article.masked_headline or _ANY_BLANK.search(headline)
    is_placed = is_marked or article.answer or article.calculation
    return not is_placed and bool(_OTHER_BLANK.search(headline))


def _completed(article: Article) -> Article:
    headline, masked, answer = article.headline, article.masked_headline, article.answer
    if headline and _ANY_BLANK.search(headline):
        headline, masked = None, masked or headline
    masked = masked and _ANY_BLANK.sub(BLANK, masked)
    has_blank = masked is not None and masked.count(BLANK) == 1
    if masked and has_blank and headline and (filling := _filling(masked, headline)):
        if answer and not _is_same_number(answer, filling):
            raise InputError(f"answer is {answer}, but the headline has {filling} in the blank")
        answer = filling
    if article.calculation and not answer:
        answer = calculate(article.calculation)
    if masked and has_blank and answer and not headline:
        headline = masked.replace(BLANK, answer)
    if headline and not masked:
        numbers = [
            found
            for found in BLANKABLE.finditer(headline)
            if not answer or _is_same_number(answer, found[0])
        ]
        if len(numbers) == 1:
            answer = numbers[0][0]
            masked = _masked(headline, numbers[0])
    return replace(article, headline=headline, masked_headline=masked, answer=answer)


def _is_same_number(first: str, second: str) -> bool:
    """Spreadsheets respell 1300 as 1,300 or 1300.0. The headline's spelling is the one scored."""
    value = parse_numeral(first)
    return first == second or (value is not None and value == parse_numeral(second))


def _filling(masked: str, headline: str) -> str | None:
    before, _, after = masked.partition(BLANK)
    middle = headline.removeprefix(before).removesuffix(after)
    return middle if before + middle + after == headline and _ANSWER.fullmatch(middle) else None
