"""The stage in which the filler corrects or vetoes the numbers of a system's headlines."""

from collections.abc import Sequence
from pathlib import Path

from flap.headlines.article import Article
from flap.headlines.prompting.completions import Written
from flap.headlines.prompting.predicting import underivable_numbers
from flap.headlines.prompting.proofreading import proofread as proofread_headlines
from flap.headlines.reading import read_articles
from flap.headlines.stages.filler import filling_on_workers
from flap.headlines.stages.models import read_completions
from flap.models.prompts import Completion
from flap.models.settings import GenerationSettings
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json

PROOFREAD = "proofread.json"


# The checker orders the beams and allows the corrections, so new rules need a new version here.
@recipe(name="proofread", version=3, needs="accelerators")
def proofread(
    stage: Stage, filler: Path, articles: Path, completions: Path, settings: GenerationSettings
) -> None:
    filling = filling_on_workers(stage, filler)
    beams = read_completions(completions)
    read = proofread_headlines(read_articles(articles), beams, filling, settings)
    rows = [[w.headline, w.first, w.corrections, w.vetoed] for w in read]
    write_json(stage.out / PROOFREAD, rows)
    corrected, vetoed = sum(bool(w.corrections) for w in read), sum(bool(w.vetoed) for w in read)
    stage.note(
        f"Headlines that the filler corrected: {corrected:,} of {len(read):,}."
        f" Flagged, as it vetoed every beam: {vetoed:,}."
    )


def read_proofread(path: Path, articles: Sequence[Article]) -> list[Written]:
    """The checker's verdicts aren't stored, so that they are always the present checker's."""
    read = []
    for number, (article, row) in enumerate(zip(articles, read_json(path), strict=True), 1):
        text, first, fixes, vetoed = row
        lacking, pairs = underivable_numbers(number, article, text), (*map(tuple, fixes),)
        read.append(Written(text, first, lacking, Completion(text), pairs, (*vetoed,)))
    return read
