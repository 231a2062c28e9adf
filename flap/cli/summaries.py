"""Commands on games and their summaries."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, is_watched, print_json, print_scores
from flap.errors import InputError

RunFolder = Annotated[str, Argument(metavar="RUN", help="A run's folder or URI.")]
Games = Annotated[Path, Argument(metavar="GAMES", help="Box scores, as a table or JSON.")]
GamesOrTables = Annotated[
    Path, Argument(metavar="INPUT", help="Box scores or general tables, as the run learnt from.")
]
Overrides = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as decode.threshold=0.2.")
]
Season = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Other games, for form and fixtures. Repeat it, or give a folder."),
]


def select(run: RunFolder, games: GamesOrTables, as_json: AsJson = False) -> None:
    """Print the records worth a mention."""
    from flap.summaries.stages.selector import selection_json
    from flap.tables.selector.model import NamedCell

    for number, selection in enumerate(flap.select(run, games), 1):
        if as_json:
            print_json(selection_json(selection))
            continue
        is_table = any(isinstance(record, NamedCell) for record, _ in selection)
        print(f"{'table' if is_table else 'game'} {number}")
        for record, chance in selection:
            print(f"  {record.entity:<26} {record.attribute:<15} {record.value:>4} {chance:>5.0%}")


def plan(run: RunFolder, games: Games, overrides: Overrides = None, season: Season = None) -> None:
    """Print each game's plan, to edit and give to `summarize --plans`."""
    print(*flap.plan_summaries(run, games, overrides or (), season=season or ()), sep="\n", end="")


def summarize(
    run: RunFolder,
    games: GamesOrTables,
    overrides: Overrides = None,
    as_json: AsJson = False,
    verified: Annotated[
        bool, Option("--verified", help="Correct or remove what the table contradicts.")
    ] = False,
    plans: Annotated[
        Path | None, Option(metavar="FILE", help="Write these plans, as `flap plan` prints them.")
    ] = None,
    season: Season = None,
) -> None:
    """Print one text a line, for each game or table."""
    from flap.pipelines.predictors import summary_json
    from flap.summarizing import texts_as_they_come

    options: Any = {"verified": verified, "plans": plans, "season": season or ()}
    for summary in texts_as_they_come(run, games, overrides or (), quiet=is_watched(), **options):
        if as_json:
            print_json(summary_json(summary))
        else:
            print(summary, flush=True)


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
