"""The stages of `target=plan`: read the summaries, train a planner and a writer, and write."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from flap.errors import InputError
from flap.facts.claims import CHECKER_VERSION
from flap.facts.season import SEASON_VERSION
from flap.games.reading import read_games
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.pipelines.graph import Graph, Part, recipe
from flap.runtime.stage import Stage, Worker
from flap.store.files import read_json, write_json
from flap.store.pretrained import Pretrained
from flap.summaries.job import DecodeSettings, PlannerSettings, SummaryJob, TrainSettings
from flap.summaries.plans.examples import Example, Reading, choose_examples, examples_of
from flap.summaries.plans.facts import Fact
from flap.summaries.plans.season.examples import choose_season_examples
from flap.summaries.plans.sentences import READING_VERSION, Said, read_summary
from flap.summaries.seasons import in_season, not_found
from flap.summaries.stages.data import read_records
from flap.summaries.stages.decoding import games_for_a_worker, save_texts

if TYPE_CHECKING:
    from xgboost import Booster

PLANS, UNCHECKED = "plans.txt", "unchecked.txt"
SEASONLESS = "seasonless.txt"
# Each kind of sentence on other games comes on top of `plan.sentences`, at this rate.
_SENTENCES_FOR_ONE_OF_THE_SEASON = 25


def add_training(
    graph: Graph, job: SummaryJob, games: dict[str, Part], season: Sequence[Path] = ()
) -> tuple[Part, Part]:
    """The planner and the writer."""
    read = graph.add("sentences", plan_sentences, games=games)
    planner = graph.add(
        "planner",
        plan_planner,
        games=games["train"],
        readings=read / "train.json",
        settings=job.plan.planner,
        seed=job.seed,
    )
    examples = graph.add(
        "examples",
        plan_examples,
        games=games,
        readings=read,
        most=job.plan.sentences,
        valid_games=job.train.validation_games,
        season=list(season),
        seed=job.seed,
    )
    if job.model.pretrained:
        source = Pretrained(job.model.pretrained, job.model.revision)
        inputs = {"source": source, "trim": job.model.trim}
        base = graph.add("base", plan_pretrained_base, examples=examples / "train.json", **inputs)
    else:
        inputs = {"settings": job.model, "seed": job.seed}
        base = graph.add("base", plan_new_base, examples=examples / "train.json", **inputs)
    writer = graph.add(
        "finetune", plan_finetune, model=base, examples=examples, settings=job.train, seed=job.seed
    )
    return planner, writer / "model"


@recipe(name="plan_sentences", version=(READING_VERSION, CHECKER_VERSION))
def plan_sentences(stage: Stage, games: dict[str, Path]) -> None:
    for split, path in games.items():
        readings = [read_summary(game, game.summary or "") for game in read_games(path)]
        write_json(stage.out / f"{split}.json", readings)
        if split == "train":
            backed = [said is not None for reading in readings for _, said in reading]
            if not any(backed):
                raise InputError("no training summary has a sentence that its table backs")
            stage.note(
                f"The tables back {sum(backed):,} of {len(backed):,} training sentences, in whole"
                " or in part. The writer learns from those, and the planner from all."
            )


@recipe(name="plan_planner", version=1, needs="accelerators")
def plan_planner(
    stage: Stage, games: Path, readings: Path, settings: PlannerSettings, seed: int
) -> None:
    from flap.runtime.boosting import boost
    from flap.summaries.plans import planner
    from flap.summaries.plans.features import FACT_FEATURES, PAIR_FEATURES

    train = read_games(games)
    plans = [[facts for facts, _ in reading] for reading in _read_readings(readings)]
    trees = {"tree_method": "hist", "max_depth": settings.depth, "min_child_weight": 10}
    trees |= {"eta": settings.learning_rate, "seed": seed}
    features, told = planner.story_rows(train, plans)
    binary = {**trees, "objective": "binary:logistic"}
    story: Booster = boost(features, FACT_FEATURES, told, binary, settings.rounds, stage)
    features, layouts = planner.layout_rows(train, plans, seed)
    several = {**trees, "objective": "multi:softprob", "num_class": len(planner.LAYOUTS)}
    layout = boost(features, PAIR_FEATURES, layouts, several, settings.rounds, stage)
    planner.save_planner(planner.Planner(story, layout), stage.out)


@recipe(name="plan_examples", version=(2, CHECKER_VERSION, SEASON_VERSION))
def plan_examples(
    stage: Stage,
    games: dict[str, Path],
    readings: Path,
    most: int | None,
    valid_games: int | None,
    seed: int,
    season: Sequence[Path] = (),
) -> None:
    train, valid = read_games(games["train"]), read_games(games["valid"])
    chosen = choose_examples(train, _read_readings(readings / "train.json"), valid, most, seed)
    held_out = zip(valid[:valid_games], _read_readings(readings / "valid.json"), strict=False)
    checks = [example for game, reading in held_out for example in examples_of(game, reading)]
    if not chosen or not checks:
        split = "valid" if chosen else "train"
        raise InputError(f"no summary in {split} has a sentence that its table backs")
    if season:
        share = most and max(1, most // _SENTENCES_FOR_ONE_OF_THE_SEASON)
        more = choose_season_examples(in_season(train, season), valid, share, seed)
        if not more:
            raise InputError("data.season backs no training sentence on form or on a next game")
        kinds = Counter(kind for example in more for kind in example.kinds)
        stage.note(f"Sentences on other games: {', '.join(f'{n} {k}' for k, n in kinds.items())}.")
        chosen += more
    write_json(stage.out / "train.json", chosen)
    write_json(stage.out / "valid.json", checks)


@recipe(name="plan_pretrained_base", version=1)
def plan_pretrained_base(stage: Stage, source: Path, examples: Path, trim: Trim) -> None:
    from flap.summaries.plans.base import save_pretrained_base

    save_pretrained_base(source, _texts(examples), trim, stage.out)


@recipe(name="plan_new_base", version=1)
def plan_new_base(stage: Stage, examples: Path, settings: ModelSettings, seed: int) -> None:
    from flap.summaries.plans.base import save_new_base

    save_new_base(settings, _texts(examples), seed, stage.out)


@recipe(name="plan_finetune", version=1, needs="accelerators")
def plan_finetune(
    stage: Stage, model: Path, examples: Path, settings: TrainSettings, seed: int
) -> None:
    from flap.runtime.training import train_on_workers

    def work(worker: Worker) -> None:
        from flap.runtime.loop import fit
        from flap.summaries.plans.training import WriterTraining

        train, valid = (_read_examples(examples / f"{split}.json") for split in ("train", "valid"))
        fit(WriterTraining(model, train, valid, settings), settings, seed, worker)

    train_on_workers(work, stage)
    chosen = read_json(stage.out / "chosen.json")
    step, bleu = chosen["step"], chosen["scores"]["bleu"]
    stage.note(f"Step {step} had the best BLEU on valid's sentences, from their facts: {bleu:.2f}.")


@recipe(
    name="plan_decode",
    version=(2, READING_VERSION, CHECKER_VERSION, SEASON_VERSION),
    needs="accelerators",
)
def plan_decode(
    stage: Stage,
    model: Path,
    planner: Path,
    selector: Path,
    games: Path,
    settings: DecodeSettings,
    gold: Path | None = None,
    season: Sequence[Path] = (),
) -> None:
    from flap.runtime.sharding import map_batches
    from flap.summaries.plans.plan_text import plan_text
    from flap.summaries.plans.summarizing import make_plans, write_plans
    from flap.summaries.plans.writing import load_writer

    split = in_season(read_games(games), season)
    if notice := not_found(split):
        stage.note(notice)
    plans = make_plans(planner, selector, split, settings, read_records(gold) if gold else None)
    written = write_plans(
        split,
        plans,
        games_for_a_worker(len(split), stage),
        partial(map_batches, partial(load_writer, model, settings, both=True), stage=stage),
        stage.note,
    )
    save_texts([each.text for each in written], settings, stage.out)
    (stage.out / UNCHECKED).write_text("".join(f"{each.unchecked}\n" for each in written), "utf-8")
    (stage.out / SEASONLESS).write_text("".join(f"{e.seasonless}\n" for e in written), "utf-8")
    printed = map(plan_text, range(1, len(split) + 1), split, plans)
    (stage.out / PLANS).write_text("\n".join(printed), "utf-8")


def _read_readings(path: Path) -> list[Reading]:
    def facts(rows: list[list[str]]) -> list[Fact]:
        return [Fact(*row) for row in rows]

    return [
        [(facts(told), said and Said(facts(said[0]), said[1])) for told, said in reading]
        for reading in read_json(path)
    ]


def _read_examples(path: Path) -> list[Example]:
    return [Example(prompt, sentence, tuple(kinds)) for prompt, sentence, kinds in read_json(path)]


def _texts(examples: Path) -> list[str]:
    return [text for each in _read_examples(examples) for text in (each.prompt, each.sentence)]
