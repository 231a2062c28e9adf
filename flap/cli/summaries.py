"""Commands on games and their summaries."""

import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json, print_scores
from flap.errors import InputError

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Games = Annotated[Path, Argument(metavar="GAMES", help="Games in RotoWire's JSON.")]


def select(run: RunFolder, games: Games, as_json: AsJson = False) -> None:
    """Print the records worth a mention."""
    from flap.pipelines.summaries.selector import selection_json

    for number, selection in enumerate(flap.select(run, games), 1):
        if as_json:
            print_json(selection_json(selection))
            continue
        print(f"game {number}")
        for record, chance in selection:
            print(f"  {record.entity:<26} {record.attribute:<15} {record.value:>4} {chance:>5.0%}")


def summarize(
    run: RunFolder,
    games: Games,
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as decode.beams=1.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print one summary a line."""
    for summary in flap.summarize(run, games, overrides or ()):
        if as_json:
            print_json({"summary": summary})
        else:
            print(summary)


def check(
    games: Games,
    texts: Annotated[
        Path | None,
        Argument(metavar="[TEXTS]", help="One text a line. Default: the games' own summaries."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the numbers in texts against their games."""
    found = flap.check(games, texts)
    if as_json:
        for claims in found:
            print_json({"claims": [asdict(claim) for claim in claims]})
        return
    for number, claims in enumerate(found, 1):
        for claim in claims:
            if claim.verdict == "contradicted":
                truth = "no such cell" if claim.expected is None else claim.expected
                print(
                    f"text {number}, character {claim.start + 1}: {claim.entity} {claim.attribute}"
                    f" is given as {claim.value}, and the table has {truth}"
                )
    verdicts = Counter(claim.verdict for claims in found for claim in claims)
    counts = (f"{verdicts[each]} {each}" for each in ("supported", "contradicted", "unverifiable"))
    print(f"Claims in {len(found)} text{'' if len(found) == 1 else 's'}: {', '.join(counts)}")


def score(
    games: Games,
    texts: Annotated[list[Path], Argument(metavar="TEXTS...", help="One summary a line.")],
    tuples: Annotated[
        Path | None,
        Option(metavar="FILE", help="The official extractor's output for TEXTS, in place of ours."),
    ] = None,
    reference_tuples: Annotated[
        Path | None, Option(metavar="FILE", help="The same, for the games' own summaries.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print RG, CS, CO and BLEU."""
    if tuples and len(texts) > 1:
        raise InputError("--tuples belongs to one file of texts, so score the files one by one")
    read = flap.read_games(games)
    options = {
        "tuples": tuples,
        "reference_tuples": reference_tuples,
        "processes": os.cpu_count() or 1,
    }
    rows = [(str(path), flap.score_summaries(read, path, **options)) for path in texts]
    if as_json:
        for path, scores in rows:
            print_json({"file": path, **scores})
        return
    distinct = len({path.name for path in texts}) == len(texts)
    print_scores([(Path(path).name if distinct else path, scores) for path, scores in rows])
    print(f"\nsignature: {rows[0][1]['signature']}")
