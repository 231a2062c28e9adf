"""Checking texts against any kind of source. A file's content tells which kind it is."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from flap.arguments import File, Rows
from flap.errors import InputError
from flap.facts.aliases import Aliases
from flap.facts.verdicts import Claim
from flap.files.json_values import JSON_SUFFIXES
from flap.files.tables import BINARY_SUFFIXES, DELIMITED_SUFFIXES
from flap.files.text import unpacked_name
from flap.games.game import Game
from flap.games.reading import read_games_and_ids
from flap.games.sheets.rows import NoBoxScoreError, is_header, may_be_of_any_sport
from flap.games.summary_files import Ids
from flap.games.text_files import read_texts, texts_file
from flap.headlines.article import Article
from flap.headlines.check import commands as of_articles
from flap.headlines.check.files import (
    are_articles,
    given_articles,
    headlines_for,
    holds_articles,
    read_for_checking,
)
from flap.summaries import commands as of_games
from flap.summaries.commands import Files
from flap.tables import commands as of_tables
from flap.tables.formats.folders import table_files
from flap.tables.reading import has_table_records, read_tables
from flap.tables.table import Table
from flap.tables.values import amounts

Kind = Literal["games", "tables", "articles"]
Given = File | Sequence[Game] | Sequence[Table] | Sequence[Article] | Rows

_OF_ONE_TABLE = (*DELIMITED_SUFFIXES, *BINARY_SUFFIXES, ".md")


class Sources(NamedTuple):
    kind: Kind
    examples: Any
    ids: Ids = ()
    """Those that a file gives its games or articles."""


def check(
    games: Given,
    texts: File | Sequence[str] | None = None,
    *,
    season: Files = (),
    aliases: File | Aliases | None = None,
    run: File | None = None,
) -> list[list[Claim]]:
    """Find what each text claims, and judge it by its game, its general table or its article.

    Args:
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
            Or `Table`s, or a file or folder of them. Or `Article`s, their rows, or their file.
        texts: A list in their order, or a file or folder of texts as in docs/data.md. They may be
            Markdown or HTML. Default: their own summaries or headlines.
        season: Files of games, or folders of them, that hold the games' past and fixtures.
        aliases: A file or a dict of nicknames, each with the name that the game's table has.
        run: For articles, a run with a ranker or a filler, whose opinion is added to the rules'.

    Returns:
        For each text, its claims in order, each with a `verdict` and the value `expected`.
        A contradiction that isn't `sure` is only doubtful. A table's claims have their `cells`,
        and a headline's their `calculation`.
    """
    sources, texts = _paired(games, texts, season, aliases, run)
    if sources.kind == "articles":
        return [list(each.placed_claims()) for each in _judged(sources, texts, run)]
    if sources.kind == "tables":
        return [list(claims) for claims in of_tables.check(sources.examples, texts)]
    return of_games.check(sources.examples, texts, season=season, aliases=aliases)


def fix(
    games: Given,
    texts: File | Sequence[str] | None = None,
    *,
    season: Files = (),
    aliases: File | Aliases | None = None,
    run: File | None = None,
) -> list[str]:
    """Correct what is surely contradicted, or remove its sentence. A headline is never cut.

    Args:
        games: As for `check`.
        texts: As for `check`.
        season: Files of games, or folders of them, that hold the games' past and fixtures.
        aliases: A file or a dict of nicknames, each with the name that the game's table has.
        run: As for `check`.

    Returns:
        The corrected texts, with their paragraphs and markup.
    """
    sources, texts = _paired(games, texts, season, aliases, run)
    if sources.kind == "articles":
        return [each.fixed() for each in _judged(sources, texts, run)]
    if sources.kind == "tables":
        return of_tables.fix(sources.examples, texts)
    return of_games.fix(sources.examples, texts, season=season, aliases=aliases)


def read_sources(path: Path, kind: Kind | None = None) -> Sources:
    """Games, unless the content shows that it holds something else."""
    if kind == "tables":
        return Sources("tables", read_tables(path))
    if kind == "articles":
        return Sources("articles", *read_for_checking(path))
    try:
        return Sources("games", *read_games_and_ids(path))
    except InputError as error:
        if kind:
            raise
        if holds_articles(path) and not has_table_records(path):
            return read_sources(path, "articles")
        return Sources("tables", tables_instead(path, error))


def tables_instead(
    path: Path, as_games: InputError, error: InputError | None = None
) -> list[Table]:
    """The tables of what couldn't be read as games. Else it raises `error`, or `as_games`."""
    error = error or as_games
    if holds_tables(path) if path.is_dir() else path.is_file() and has_table_records(path):
        return read_tables(path)
    if unpacked_name(path).suffix.lower() not in _OF_ONE_TABLE or not path.is_file():
        raise error from None
    has_no_box_score = isinstance(as_games, NoBoxScoreError)
    try:
        tables = read_tables(path)
    except InputError as as_table:
        if not has_no_box_score:
            raise error from None
        raise InputError(f"{error}\nNor is it a general table. {as_table}") from None
    if not has_no_box_score:
        header = tables[0].header
        if is_header(header) and may_be_of_any_sport(header):
            raise InputError(f"{error}\nIf it isn't basketball, use `flap check --kind tables`.")
        raise error from None
    # Any lines of text pass for a table of one column.
    if not any(map(amounts, tables)):
        raise InputError(f"{error}\nNor is it a general table: no cell is a number.") from None
    return tables


def holds_tables(folder: Path) -> bool:
    """Judged by its first file."""
    try:
        first = table_files(folder)[0]
    except InputError:
        return False
    if unpacked_name(first).suffix.lower() in JSON_SUFFIXES:
        return has_table_records(first)
    try:
        read_games_and_ids(first)
    except InputError as error:
        return isinstance(error, NoBoxScoreError)
    return False


def refuse_options_of_others(kind: Kind, season: object, aliases: object, run: object) -> None:
    these = "general tables" if kind == "tables" else kind
    if kind != "games" and (season or aliases):
        raise InputError(f"a season and aliases go with games, and these are {these}")
    if kind != "articles" and run:
        raise InputError(f"a run goes with articles, and these are {these}")


def _judged(
    sources: Sources, texts: File | Sequence[str] | None, run: File | None
) -> list[of_articles.Judged]:
    headlines = headlines_for(sources.examples, texts, sources.ids)
    return of_articles.judge_headlines(sources.examples, headlines.texts, run)


def _paired(
    given: Given, texts: File | Sequence[str] | None, season: Files, aliases: object, run: object
) -> tuple[Sources, File | Sequence[str] | None]:
    if isinstance(given, str | PathLike):
        sources = read_sources(Path(given))
        # Only here are the games' ids known, by which a file may name them.
        if sources.kind == "games" and (file := texts_file(texts)):
            texts = read_texts(file, sources.examples, sources.ids).texts
    else:
        listed: Any = list(given) if isinstance(given, Iterator) else given
        are_tables = any(isinstance(each, Table) for each in listed)
        sources = Sources("tables" if are_tables else "games", listed)
        if are_articles(listed):
            sources = Sources("articles", *given_articles(listed))
    refuse_options_of_others(sources.kind, season, aliases, run)
    return sources, texts
