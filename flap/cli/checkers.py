"""What `flap check` needs of each kind of source. A new kind adds a function to `CHECKERS`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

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


def _games(
    sources: "Sources", texts: Path | None, season: Sequence[Path], aliases: Path | None
) -> Checked:
    from flap.facts.explaining import describe
    from flap.games.text_files import one_a_line, read_texts
    from flap.summaries.commands import texts_of, with_their_season

    _, read, ids = sources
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


def _tables(
    sources: "Sources", texts: Path | None, season: Sequence[Path], aliases: Path | None
) -> Checked:
    from flap.checking import refuse_options_of_games
    from flap.files.markup import plain_text
    from flap.tables import commands
    from flap.tables.explaining import describe, remark
    from flap.tables.text_files import texts_for

    refuse_options_of_games(season, aliases)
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


CHECKERS: Mapping[str, Callable[..., Checked]] = {"games": _games, "tables": _tables}
