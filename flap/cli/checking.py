"""`flap check`."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.cli.summaries import Games, Season
from flap.errors import InputError

if TYPE_CHECKING:
    from flap.facts.claims import Claim
    from flap.games.game import Game


def check(
    games: Games,
    texts: Annotated[
        Path | None,
        Argument(metavar="[TEXTS]", help="A file or folder of texts. Default: the games' own."),
    ] = None,
    as_json: AsJson = False,
    fix: Annotated[
        bool,
        Option("--fix", help="Print the texts, with sure contradictions corrected or cut."),
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 1 if the given texts have a contradiction.")
    ] = False,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write a page with each text beside its box score."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="With --fix, write the texts here: a folder for a folder."),
    ] = None,
    season: Season = None,
    aliases: Annotated[
        Path | None, Option(metavar="FILE", help="Two columns: a nickname, and the table's name.")
    ] = None,
) -> None:
    """Check what texts claim against their games."""
    from flap.games.reading import read_games_and_ids
    from flap.games.text_files import one_a_line, read_texts
    from flap.summaries.commands import texts_of, with_their_season

    is_an_input = html and html.resolve() in (games.resolve(), texts and texts.resolve())
    if html and html.is_file() and (is_an_input or html.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"--html would overwrite {html}. Give it a page's name, as check.html.")
    if out and (not fix or out.exists()):
        raise InputError(f"--out goes with --fix, and takes a new name: {out}")
    read, ids = read_games_and_ids(games)
    given = (
        read_texts(texts, read, ids) if texts else one_a_line(texts_of(read, None), len(read), "")
    )
    placed, lines = with_their_season(read, season or ()), given.texts
    found = flap.check(placed, lines, aliases=aliases)
    fixed = flap.fix(placed, lines, aliases=aliases) if fix else None
    if html:
        _write_page(html, placed, lines, found, aliases)
    if as_json:
        for index, claims in enumerate(found):
            extra = {"fixed": fixed[index]} if fixed else {}
            print_json({"claims": [asdict(claim) for claim in claims], **extra})
    else:
        # With --fix, the texts are the result, and the findings are a remark.
        print(*_findings(lines, found), sep="\n", file=sys.stderr if fix else sys.stdout)
    if fixed and (out or not as_json):
        _write_fixed(given.laid_out(fixed), out, is_folder=bool(texts and texts.is_dir()))
    if strict:
        _judge(found)


def _judge(found: Sequence[Sequence["Claim"]]) -> None:
    verdicts = [{claim.verdict for claim in claims} for claims in found]
    if idle := [n for n, own in enumerate(verdicts, 1) if own <= {"unverifiable"}]:
        notice = f"Texts with no claim that could be checked: {len(idle)}, first text {idle[0]}."
        print(notice, file=sys.stderr)
    if any("contradicted" in own for own in verdicts):
        raise Exit(1)


def _write_page(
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


def _write_fixed(files: Mapping[str, str], out: Path | None, is_folder: bool) -> None:
    if out and is_folder:
        out.mkdir(parents=True)
    for name, content in files.items():
        if out:
            (out / name if is_folder else out).write_text(content, encoding="utf-8", newline="\n")
        else:
            print(f"==> {name} <==\n" * (len(files) > 1) + content.removesuffix("\n"))


def _findings(texts: Sequence[str], found: Sequence[Sequence["Claim"]]) -> Iterator[str]:
    from flap.facts.explaining import describe

    for number, (text, claims) in enumerate(zip(texts, found, strict=True), 1):
        for claim in claims:
            if claim.verdict == "contradicted":
                place = f"text {number}, character {claim.start + 1}"
                words = " ".join(text[claim.start : claim.end].split())
                yield f'{place}, "{words}": {describe(claim)}'
    verdicts = Counter(claim.verdict for claims in found for claim in claims)
    counts = [f"{verdicts[each]} {each}" for each in ("supported", "contradicted", "unverifiable")]
    if doubts := sum(c.verdict == "contradicted" and not c.sure for own in found for c in own):
        counts[1] += f" ({doubts} doubtful)"
    yield f"Claims in {len(found)} text{'' if len(found) == 1 else 's'}: {', '.join(counts)}"
