"""Stages that turn games into what the shared writer reads, and its candidates into summaries."""

from pathlib import Path

from flap.errors import InputError
from flap.facts.claims import CHECKER_VERSION, extract_claims
from flap.games.reading import read_games
from flap.models.questions import QUESTION_TYPES
from flap.models.writer.sources import Example, write_examples
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import write_json
from flap.summaries.job import DecodeSettings
from flap.summaries.marked.questions import ask, guessed_accuracy
from flap.summaries.marked.sources import VERSION, Shown, sources_of, text_of
from flap.summaries.marked.writing import SHOWN, save_shown
from flap.summaries.selector.model import load_selector
from flap.summaries.stages.data import read_records
from flap.summaries.stages.decoding import save_texts
from flap.writers.decoding import read_candidates
from flap.writers.preferring import Numbers, save_pairs

EXAMPLES = "examples.jsonl"


@recipe(name="game_examples", version=VERSION)
def examples(stage: Stage, selector: Path, games: Path, labels: Path, shown: Shown) -> None:
    """One a game, in order, with its summary."""
    split = read_games(games)
    made = sources_of(load_selector(selector), split, read_records(labels), None, shown, stage.note)
    write_examples(stage.out / EXAMPLES, map(Example, made, map(text_of, split)))


@recipe(name="game_sources", version=VERSION)
def sources(
    stage: Stage,
    selector: Path,
    games: Path,
    gold: Path | None,
    threshold: float | None,
    shown: Shown,
) -> None:
    """Without the summaries."""
    split, given = read_games(games), read_records(gold) if gold else None
    made = sources_of(load_selector(selector), split, given, threshold, shown, stage.note)
    write_examples(stage.out / EXAMPLES, map(Example, made))


@recipe(name="game_questions", version=VERSION)
def questions(
    stage: Stage, games: dict[str, Path], a_game: int, of_each_type: int, cells: int, seed: int
) -> None:
    train, valid = read_games(games["train"]), read_games(games["valid"])
    asked = {
        "train": ask(train, a_game * len(train), cells, seed),
        "valid": ask(valid, of_each_type * len(QUESTION_TYPES), cells, 0),
    }
    for split, own in asked.items():
        if not own:
            raise InputError(f"no game in {split} has two players to ask a question about")
        write_examples(stage.out / f"{split}.jsonl", (example for _, example in own))
    guessed = guessed_accuracy(train, [question for question, _ in asked["valid"]])
    write_json(stage.out / "guess.json", guessed)


@recipe(name="game_pairs", version=(1, CHECKER_VERSION))
def pairs(stage: Stage, data: Path, examples: Path, candidates: Path) -> None:
    """False is what the table contradicts. What it can't judge counts for nothing."""
    games = read_games(data)

    def count(index: int, text: str) -> Numbers:
        verdicts = [claim.verdict for claim in extract_claims(games[index], text)]
        return Numbers(verdicts.count("supported"), verdicts.count("contradicted"))

    save_pairs(stage, examples, candidates, count)


@recipe(name="game_texts", version=1)
def texts(stage: Stage, candidates: Path, settings: DecodeSettings, shown: Shown) -> None:
    save_texts([beams[0].text for beams in read_candidates(candidates)], settings, stage.out)
    save_shown(shown, stage.out / SHOWN)
