"""Commands on articles, their headlines and their numbers."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import flap
from flap.cli.printing import AsJson, is_watched, print_json, print_scores
from flap.errors import InputError

RunFolder = Annotated[str, Argument(metavar="RUN", help="A run's folder or URI.")]
Articles = Annotated[Path, Argument(metavar="ARTICLES", help="Articles in a table, JSON or text.")]
Overrides = Annotated[
    list[str] | None,
    Argument(metavar="[KEY=VALUE]...", help="Such as generation.candidates=4."),
]
Predictions = Annotated[list[Path], Argument(metavar="PREDICTIONS...", help="One a line.")]

_UNSURE_BELOW = 0.5


def headline(
    run: RunFolder, articles: Articles, overrides: Overrides = None, as_json: AsJson = False
) -> None:
    """Print one headline a line, and flag numbers that the article doesn't give."""
    from flap.headlines.commands import results_as_they_come
    from flap.headlines.prompting.predicting import prediction_json

    results = results_as_they_come("headline", run, articles, overrides or (), is_watched())
    for number, row in enumerate(results, 1):
        if as_json:
            print_json(prediction_json(row))
            continue
        print(row.headline, flush=True)
        if numbers := " and ".join(row.underivable):
            print(f"row {number}: {numbers} can't be derived from the article", file=sys.stderr)
        elif numbers := " and ".join(row.vetoed):
            print(f"row {number}: the filler finds {numbers} unlikely there", file=sys.stderr)


def fill(
    run: RunFolder, articles: Articles, overrides: Overrides = None, as_json: AsJson = False
) -> None:
    """Print the number for each headline's blank, one a line."""
    from flap.headlines.commands import results_as_they_come
    from flap.headlines.prompting.predicting import prediction_json

    results = results_as_they_come("fill", run, articles, overrides or (), is_watched())
    for number, row in enumerate(results, 1):
        if as_json:
            print_json(prediction_json(row))
            continue
        print(row.answer or "", flush=True)
        if row.calculation_error:
            problem = f"the model's calculation was set aside: {row.calculation_error}"
            print(f"row {number}: {problem}", file=sys.stderr)
        if row.answer is None:
            print(f"row {number}: no answer was found", file=sys.stderr)
        elif row.flagged:
            print(f"row {number}: {row.answer} can't be derived from the article", file=sys.stderr)
        elif row.confidence is not None and row.confidence < _UNSURE_BELOW:
            others = "".join(f", or {each.answer}" for each in row.alternatives[:2])
            doubt = f"unsure of {row.answer} ({row.confidence:.0%}){others}"
            print(f"row {number}: {doubt}", file=sys.stderr)


def calc(
    expression: Annotated[
        str | None,
        Argument(metavar="[EXPRESSION]", help="Default: one a line from standard input."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Execute a calculation, such as 'Add(19, Trans(two dozen))'."""
    piped = (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)
    failed = False
    for number, line in enumerate(piped if expression is None else [expression], 1):
        try:
            result = {"answer": flap.calc(line)}
        except InputError as error:
            failed, result = True, {"error": str(error)}
            place = f"line {number}: " if expression is None else ""
            print(f"flap: {place}{error}", file=sys.stderr)
        if as_json:
            print_json(result)
        elif expression is None or not failed:
            print(result.get("answer", ""))  # A line that fails keeps its place.
    if failed:
        raise Exit(2)


def score_headlines(
    references: Annotated[
        Path, Argument(metavar="REFERENCES", help="One headline a line, or a file of articles.")
    ],
    predictions: Predictions,
    numbers: Annotated[
        Path | None, Option(metavar="FILE", help="Gold numbers, one a line.")
    ] = None,
    types: Annotated[
        Path | None, Option(metavar="FILE", help="0 for copy or 1 for reasoning, one a line.")
    ] = None,
    bertscore: Annotated[bool, Option("--bertscore", help="Downloads roberta-large.")] = False,
    moverscore: Annotated[bool, Option("--moverscore", help="Downloads DistilBERT.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print numeral accuracy and ROUGE."""
    options = {"numbers": numbers, "types": types, "bertscore": bertscore, "moverscore": moverscore}
    scores = [flap.score_headlines(references, path, **options) for path in predictions]
    _print_files(predictions, scores, as_json)


def score_answers(articles: Articles, predictions: Predictions, as_json: AsJson = False) -> None:
    """Print the accuracy of numbers for headlines' blanks."""
    _print_files(predictions, [flap.score_answers(articles, path) for path in predictions], as_json)


def _print_files(paths: Sequence[Path], scores: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    if as_json:
        for path, own in zip(paths, scores, strict=True):
            print_json({"file": str(path), **own})
        return
    distinct = len({path.name for path in paths}) == len(paths)
    titles = [path.name if distinct else str(path) for path in paths]
    print_scores(list(zip(titles, scores, strict=True)))
    if "signature" in scores[0]:
        print(f"\nsignature: {scores[0]['signature']}")
