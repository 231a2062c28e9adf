"""Commands on games and their summaries."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import flap
from flap.cli.printing import AsJson, print_json, print_scores
from flap.errors import InputError

if TYPE_CHECKING:
    from flap.facts.claims import Claim
    from flap.games.game import Game

RunFolder = Annotated[str, Argument(metavar="RUN", help="A run's folder or URI.")]
Games = Annotated[Path, Argument(metavar="GAMES", help="Box scores, as a table or JSON.")]
Overrides = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as decode.threshold=0.2.")
]


def select(run: RunFolder, games: Games, as_json: AsJson = False) -> None:
    """Print the records worth a mention."""
    from flap.summaries.stages.selector import selection_json

    for number, selection in enumerate(flap.select(run, games), 1):
        if as_json:
            print_json(selection_json(selection))
            continue
        print(f"game {number}")
        for record, chance in selection:
            print(f"  {record.entity:<26} {record.attribute:<15} {record.value:>4} {chance:>5.0%}")


def plan(run: RunFolder, games: Games, overrides: Overrides = None) -> None:
    """Print each game's plan, to edit and give to `summarize --plans`."""
    print(*flap.plan_summaries(run, games, overrides or ()), sep="\n", end="")


def summarize(
    run: RunFolder,
    games: Games,
    overrides: Overrides = None,
    as_json: AsJson = False,
    verified: Annotated[
        bool, Option("--verified", help="Correct or remove what the table contradicts.")
    ] = False,
    plans: Annotated[
        Path | None, Option(metavar="FILE", help="Write these plans, as `flap plan` prints them.")
    ] = None,
) -> None:
    """Print one summary a line."""
    for summary in flap.summarize(run, games, overrides or (), verified=verified, plans=plans):
        if as_json:
            print_json({"summary": summary})
        else:
            print(summary)


def check(
    games: Games,
    texts: Annotated[
        Path | None,
        Argument(metavar="[TEXTS]", help="A file or folder of texts. Default: the games' own."),
    ] = None,
    as_json: AsJson = False,
    fix: Annotated[
        bool,
        Option("--fix", help="Print the texts, with contradictions corrected or removed."),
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
) -> None:
    """Check what texts claim against their games."""
    from flap.games.reading import read_games_and_ids
    from flap.games.text_files import one_a_line, read_texts
    from flap.summaries.commands import texts_of

    if html and html.is_file() and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html would overwrite {html}. Give it a page's name, as check.html.")
    if out and (not fix or out.exists()):
        raise InputError(f"--out goes with --fix, and takes a new name: {out}")
    read, ids = read_games_and_ids(games)
    given = (
        read_texts(texts, read, ids) if texts else one_a_line(texts_of(read, None), len(read), "")
    )
    lines = given.texts
    found = flap.check(read, lines)
    fixed = flap.fix(read, lines) if fix else None
    if html:
        _write_page(html, read, lines, found)
    if as_json:
        for index, claims in enumerate(found):
            extra = {"fixed": fixed[index]} if fixed else {}
            print_json({"claims": [asdict(claim) for claim in claims], **extra})
    else:
        # With --fix, the texts are the result, and the findings are a remark.
        print(*_findings(lines, found), sep="\n", file=sys.stderr if fix else sys.stdout)
    if fixed and (out or not as_json):
        _write_fixed(given.laid_out(fixed), out, is_folder=bool(texts and texts.is_dir()))
    if strict and any(claim.verdict == "contradicted" for claims in found for claim in claims):
        raise Exit(1)


def _write_page(
    path: Path, games: Sequence["Game"], texts: Sequence[str], found: Sequence[Sequence["Claim"]]
) -> None:
    from flap.files.markup import plain_text
    from flap.summaries.pages.check_page import write_check_page

    # The page shows the words without their markup, so the claims need other offsets.
    if (plain := [plain_text(text).text for text in texts]) != list(texts):
        texts, found = plain, flap.check(games, plain)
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
    counts = (f"{verdicts[each]} {each}" for each in ("supported", "contradicted", "unverifiable"))
    yield f"Claims in {len(found)} text{'' if len(found) == 1 else 's'}: {', '.join(counts)}"


def score(
    games: Games,
    texts: Annotated[
        list[Path], Argument(metavar="TEXTS...", help="Files or folders of summaries.")
    ],
    tuples: Annotated[
        Path | None,
        Option(metavar="FILE", help="The official extractor's output for TEXTS, in place of ours."),
    ] = None,
    reference_tuples: Annotated[
        Path | None, Option(metavar="FILE", help="The same, for the games' own summaries.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print RG, CS, CO, BLEU and the contradicted claims a summary."""
    from flap.games.reading import read_games_and_ids
    from flap.games.text_files import read_texts

    if tuples and len(texts) > 1:
        raise InputError("--tuples belongs to one file of texts, so score the files one by one")
    read, ids = read_games_and_ids(games)
    options = {
        "tuples": tuples,
        "reference_tuples": reference_tuples,
        "processes": os.cpu_count() or 1,
    }
    rows = [
        (str(path), flap.score_summaries(read, read_texts(path, read, ids).texts, **options))
        for path in texts
    ]
    if as_json:
        for path, scores in rows:
            print_json({"file": path, **scores})
        return
    distinct = len({path.name for path in texts}) == len(texts)
    print_scores([(Path(path).name if distinct else path, scores) for path, scores in rows])
    print(f"\nsignature: {rows[0][1]['signature']}")
    print(f"checker_signature: {rows[0][1]['checker_signature']}")
