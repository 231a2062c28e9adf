"""`flap check`."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from flap.cli.checkers import CHECKERS, Checked, Options
from flap.cli.printing import AsJson, print_json
from flap.cli.summaries import Season
from flap.errors import InputError

if TYPE_CHECKING:
    from flap.facts.claims import Claim


def check(
    games: Annotated[
        Path, Argument(metavar="DATA", help="Box scores, general tables or articles.")
    ],
    texts: Annotated[
        Path | None,
        Argument(
            metavar="[TEXTS]",
            help="A file or folder of texts, or a file of headlines. Default: the data's own.",
        ),
    ] = None,
    as_json: AsJson = False,
    fix: Annotated[
        bool,
        Option("--fix", help="Print the texts, with sure contradictions corrected or cut."),
    ] = False,
    strict: Annotated[
        bool,
        Option(
            "--strict",
            help="Exit with 1 on a contradiction, or on a number that a table or article lacks.",
        ),
    ] = False,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write a page with each text beside its source."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="With --fix, write the texts here: a folder for a folder."),
    ] = None,
    season: Season = None,
    aliases: Annotated[
        Path | None, Option(metavar="FILE", help="Two columns: a nickname, and the table's name.")
    ] = None,
    every: Annotated[
        bool, Option("--all", help="List every claim, with where it comes from.")
    ] = False,
    kind: Annotated[
        Literal["games", "tables", "articles"] | None,
        Option(help="What DATA holds. Default: told from its content."),
    ] = None,
    run: Annotated[
        str | None,
        Option("--run", metavar="RUN", help="For articles, also ask this run's ranker or filler."),
    ] = None,
) -> None:
    """Check what texts claim against their games, tables or articles."""
    from flap.checking import read_sources, refuse_options_of_others

    is_an_input = html and html.resolve() in (games.resolve(), texts and texts.resolve())
    if html and html.is_file() and (is_an_input or html.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"--html would overwrite {html}. Give it a page's name, as check.html.")
    if out and (not fix or out.exists()):
        raise InputError(f"--out goes with --fix, and takes a new name: {out}")
    sources = read_sources(games, kind)
    options = Options(season or (), aliases, run)
    refuse_options_of_others(sources.kind, *options)
    checked = CHECKERS[sources.kind](sources, texts, options)
    fixed = checked.fix() if fix else None
    if html:
        checked.write_page(html)
    if as_json:
        for index, claims in enumerate(checked.claims):
            extra = {"fixed": fixed[index]} if fixed else {}
            print_json({"claims": [asdict(claim) for claim in claims], **extra})
    else:
        # With --fix, the texts are the result, and the findings are a remark.
        print(*_findings(checked, every), sep="\n", file=sys.stderr if fix else sys.stdout)
    if fixed and (out or not as_json):
        _write_fixed(checked.given.laid_out(fixed), out, is_folder=bool(texts and texts.is_dir()))
    if strict:
        _judge(checked.claims, checked.failing)


def _judge(found: Sequence[Sequence["Claim"]], failing: Sequence[str]) -> None:
    verdicts = [{claim.verdict for claim in claims} for claims in found]
    if idle := [n for n, own in enumerate(verdicts, 1) if own.isdisjoint(("supported", *failing))]:
        notice = f"Texts with no claim that could be checked: {len(idle)}, first text {idle[0]}."
        print(notice, file=sys.stderr)
    if any(own.intersection(failing) for own in verdicts):
        raise Exit(1)


def _write_fixed(files: Mapping[str, str], out: Path | None, is_folder: bool) -> None:
    if out and is_folder:
        out.mkdir(parents=True)
    for name, content in files.items():
        if out:
            (out / name if is_folder else out).write_text(content, encoding="utf-8", newline="\n")
        else:
            print(f"==> {name} <==\n" * (len(files) > 1) + content.removesuffix("\n"))


def _findings(checked: Checked, every: bool) -> Iterator[str]:
    found = checked.claims
    for number, (text, claims) in enumerate(zip(checked.given.texts, found, strict=True), 1):
        for claim in claims:
            if every or claim.verdict in checked.failing:
                place = f"text {number}, character {claim.start + 1}"
                words = " ".join(text[claim.start : claim.end].split())
                yield f'{place}, "{words}": {checked.describe(claim)}'
    verdicts = Counter(claim.verdict for claims in found for claim in claims)
    counts = [f"{verdicts[each]} {each}" for each in ("supported", "contradicted", "unverifiable")]
    if doubts := sum(c.verdict == "contradicted" and not c.sure for own in found for c in own):
        counts[1] += f" ({doubts} doubtful)"
    yield f"Claims in {len(found)} text{'' if len(found) == 1 else 's'}: {', '.join(counts)}"
