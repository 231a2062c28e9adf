"""What `flap check` needs of each kind of source. A new kind adds a function to `CHECKERS`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import flap

if TYPE_CHECKING:
    from flap.checking import Sources
    from flap.facts.claims import Claim
    from flap.games.game import Game
    from flap.games.text_files import Texts


@dataclass(frozen=True)
class Checked:
    given: "Texts"
    claims: Sequence[Sequence["Claim"]]
    failing: tuple[str, ...]
    """The verdicts that are listed, and that `--strict` doesn't pass."""
    describe: Callable[[Any], str]
    fix: Callable[[], list[str]]
    write_page: Callable[[Path], None]


class Options(NamedTuple):
    season: Sequence[Path]
    aliases: Path | None
    run: str | None


def _games(sources: "Sources", texts: Path | None, options: Options) -> Checked:
    from flap.facts.explaining import describe
    from flap.games.text_files import one_a_line, read_texts
    from flap.summaries.commands import texts_of, with_their_season

    _, read, ids = sources
    season, aliases = options.season, options.aliases
    given = (
        read_texts(texts, read, ids) if texts else one_a_line(texts_of(read, None), len(read), "")
    )
    placed = with_their_season(read, season)
    found = flap.check(placed, given.texts, aliases=aliases)
    return Checked(
        given,
        found,
        ("contradicted",),
        describe,
        partial(flap.fix, placed, given.texts, aliases=aliases),
        lambda path: _write_games_page(path, placed, given.texts, found, aliases),
    )


def _tables(sources: "Sources", texts: Path | None, options: Options) -> Checked:
    from flap.files.markup import plain_text
    from flap.tables import commands
    from flap.tables.explaining import describe, remark
    from flap.tables.text_files import texts_for

    tables = sources.examples
    given = texts_for(tables, texts)

    def write_page(path: Path) -> None:
        from flap.tables.pages.check_page import write_check_page

        write_check_page(path, tables, [plain_text(text).text for text in given.texts])

    return Checked(
        given,
        commands.check(tables, given.texts),
        ("contradicted", "unverifiable"),
        lambda claim: " ".join(f"{describe(claim)} {remark(claim)}".split()),
        partial(commands.fix, tables, given.texts),
        write_page,
    )


def _articles(sources: "Sources", texts: Path | None, options: Options) -> Checked:
    from flap.headlines.check.commands import judge_headlines
    from flap.headlines.check.explaining import describe
    from flap.headlines.check.files import headlines_for

    given = headlines_for(sources.examples, texts, sources.ids)
    judged = judge_headlines(sources.examples, given.texts, options.run)

    def write_page(path: Path) -> None:
        from flap.headlines.pages.check_page import write_check_page

        write_check_page(path, judged)

    return Checked(
        given,
        [each.placed_claims() for each in judged],
        ("contradicted", "unverifiable"),
        lambda claim: f"{describe(claim)} {claim.note}".strip(),
        lambda: [each.fixed() for each in judged],
        write_page,
    )


def _write_games_page(
    path: Path,
    games: Sequence["Game"],
    texts: Sequence[str],
    found: Sequence[Sequence["Claim"]],
    aliases: Path | None,
) -> None:
    from flap.files.markup import plain_text
    from flap.summaries.pages.check_page import write_check_page

    # The page shows the words without their markup, so the claims need other offsets.
    if (plain := [plain_text(text).text for text in texts]) != list(texts):
        texts, found = plain, flap.check(games, plain, aliases=aliases)
    write_check_page(path, games, texts, found, processes=os.cpu_count() or 1)


CHECKERS: Mapping[str, Callable[["Sources", Path | None, Options], Checked]] = {
    "games": _games,
    "tables": _tables,
    "articles": _articles,
}
