"""FLAP's stages, top to bottom."""

from functools import partial
from pathlib import Path

from flap.errors import InputError
from flap.games.reading import SPLITS, WHOLE, find_splits
from flap.games.summary_files import summaries_beside
from flap.pipelines.counts import COUNTS
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Part
from flap.store import mirror
from flap.store.pretrained import Pretrained
from flap.summaries.job import SummaryJob
from flap.summaries.pages.report import summaries_report
from flap.summaries.stages import data, decoding, generator, plans, scoring, selector

SCORED_SPLITS = ("valid", "test")


def summaries(job: SummaryJob) -> Experiment:
    graph = Graph()
    files, summary_files, tuple_files = _data_files(job)

    source = graph.add(
        "games",
        data.games,
        files=files,
        summary_files=summary_files,
        tuple_files=tuple_files,
        simulation=None if files else job.data.simulate,
        seed=None if "train" in files else job.seed,
        limit=job.data.limit,
        drop_shared=job.data.drop_shared,
    )
    games = {split: source / f"{split}.json" for split in SPLITS}
    tuples = {split: source / f"tuples/{split}.json" for split in tuple_files}
    labels = tuples
    if job.labels == "extracted":
        extracted = graph.add("labels", data.labels, games=games)
        labels = {split: extracted / f"{split}.json" for split in SPLITS}
    # No stage that learns is given the test split.
    seen_games = {split: games[split] for split in ("train", "valid")}
    seen_labels = {split: labels[split] for split in ("train", "valid")}

    chooser = graph.add(
        "selector",
        selector.selector,
        games=seen_games,
        labels=seen_labels,
        settings=job.selector,
        seed=job.seed,
    )
    outputs = {"model/selector": chooser}
    metrics: dict[str, list[Part]] = {}
    for split in SCORED_SPLITS:
        selection = graph.add(
            f"select-{split}",
            selector.select,
            model=chooser,
            games=games[split],
            labels=labels[split],
        )
        outputs[f"predictions/{split}.records.jsonl"] = selection / "records.jsonl"
        outputs[f"predictions/{split}.records.{COUNTS}"] = selection / COUNTS
        metrics[split] = [selection / "scores.json"]

    if job.until == "summaries":
        if job.target == "plan":
            planner, model = plans.add_training(graph, job, seen_games)
            outputs |= {"model/planner": planner, "model/writer": model}
        else:
            if job.train.records == "predicted":
                train = labels["train"]
                seen_labels = _add_cross_validation(graph, job, chooser, seen_games, train)
            model = outputs["model/generator"] = _add_generator(graph, job, seen_games, seen_labels)
        if job.pretrain.epochs:
            metrics["valid"].append(Part("score-pretrain", "scores.json"))
        for split in SCORED_SPLITS:
            inputs = {"model": model, "selector": chooser, "games": games[split]}
            if job.decode.records == "gold":
                inputs["gold"] = labels[split]
            if job.target == "plan":
                texts = _add_plan_decoding(graph, job, split, inputs, outputs, metrics[split])
            else:
                texts = _add_decoding(graph, job, split, inputs, outputs)
            scores = graph.add(
                f"score-{split}",
                scoring.score,
                games=games[split],
                texts=texts / "summaries.txt",
                tuples=tuples.get(split),
            )
            outputs[f"predictions/{split}.txt"] = texts / "summaries.txt"
            outputs[f"predictions/{split}.tokens.txt"] = texts / "tokens.txt"
            outputs[f"predictions/{split}.{COUNTS}"] = scores / COUNTS
            for name in scoring.CHECKER_COUNTS, scoring.VERIFIED:
                outputs[f"predictions/{split}.{name}"] = scores / name
            metrics[split].insert(0, scores / "scores.json")
        outputs["model/decode.json"] = texts / "decode.json"

    return Experiment(
        graph,
        files
        | {f"summaries/{part}": path for part, path in summary_files.items()}
        | {f"tuples/{split}": path for split, path in tuple_files.items()},
        outputs,
        metrics,
        partial(summaries_report, job),
        missing=None if files or job.data.simulate else _NO_DATA,
    )


def _add_decoding(
    graph: Graph, job: SummaryJob, split: str, inputs: dict[str, Part], outputs: dict[str, Part]
) -> Part:
    minimums = sorted(set(job.decode.min_lengths)) if split == "valid" else []
    decoded = decoding.add_decoding(graph, f"decode-{split}", job.decode, minimums, **inputs)
    if minimums:
        by_length = {str(each): decoded[each] / "summaries.txt" for each in minimums}
        lengths = graph.add("lengths", scoring.lengths, games=inputs["games"], texts=by_length)
        outputs["predictions/valid.lengths.json"] = lengths / "scores.json"
    return decoded[job.decode.min_length]


def _add_plan_decoding(
    graph: Graph,
    job: SummaryJob,
    split: str,
    inputs: dict[str, Part],
    outputs: dict[str, Part],
    metrics: list[Part],
) -> Part:
    planner = outputs["model/planner"]
    texts = graph.add(
        f"decode-{split}", plans.plan_decode, planner=planner, settings=job.decode, **inputs
    )
    outputs[f"predictions/{split}.{plans.PLANS}"] = texts / plans.PLANS
    if job.decode.plan.check:
        unchecked = outputs[f"predictions/{split}.{plans.UNCHECKED}"] = texts / plans.UNCHECKED
        scores = graph.add(
            f"unchecked-{split}", scoring.score_unchecked, games=inputs["games"], texts=unchecked
        )
        metrics.append(scores / "scores.json")
    return texts


def _add_cross_validation(
    graph: Graph, job: SummaryJob, chooser: Part, games: dict[str, Part], labels: Part
) -> dict[str, Part]:
    predicted = graph.add(
        "cross-validate",
        selector.cross_validate,
        model=chooser,
        games=games,
        labels=labels,
        settings=job.selector,
        threshold=job.decode.threshold,
        folds=job.train.folds,
        seed=job.seed,
    )
    return {split: predicted / f"{split}.json" for split in games}


def _add_generator(
    graph: Graph, job: SummaryJob, games: dict[str, Part], labels: dict[str, Part]
) -> Part:
    assert job.target != "plan"
    targets = graph.add("targets", data.targets, games=games["train"], target=job.target)
    if job.model.pretrained:
        source = Pretrained(job.model.pretrained, job.model.revision)
        model = graph.add(
            "base",
            generator.pretrained_base,
            source=source,
            target=job.target,
            games=games["train"],
            row_names=job.model.row_names,
            trim=job.model.trim,
            primed=job.model.primed,
        )
    else:
        model = graph.add(
            "base",
            generator.new_base,
            games=games["train"],
            targets=targets,
            settings=job.model,
            target=job.target,
            seed=job.seed,
        )
    if job.pretrain.epochs:
        pretrained = graph.add(
            "pretrain",
            generator.pretrain,
            model=model,
            games=games,
            settings=job.pretrain,
            seed=job.seed,
        )
        graph.add(
            "score-pretrain",
            generator.score_pretraining,
            pretrained=pretrained,
            games=games,
            count=job.pretrain.validation_questions,
        )
        model = pretrained / "model"
    finetuned = graph.add(
        "finetune",
        generator.finetune,
        model=model,
        games=games,
        labels=labels,
        targets=targets,
        settings=job.train,
        seed=job.seed,
    )
    return finetuned / "model"


_NO_DATA = (
    "this job needs games. Give --data a folder with RotoWire's train.json, valid.json and"
    " test.json, or one file of games, or make a folder with `flap data simulate DIR`."
)


def _data_files(job: SummaryJob) -> tuple[dict[str, Path], dict[str, Path], dict[str, Path]]:
    """The files of games, of their summaries, and of the official extractor's tuples.

    Each is keyed by its split, or by `WHOLE` if the data is one file.
    """
    path = mirror.fetched(job.data.path) if job.data.path is not None else None
    is_one_file = path is not None and path.is_file()
    if job.data.summaries and not is_one_file:
        raise InputError(
            "data.summaries needs --data to be one file of games."
            " In a folder, put train.summaries.txt beside the train split, and so on."
        )
    if job.labels == "tuples" and (path is None or is_one_file):
        raise InputError("labels=tuples needs --data, a folder with games and tuples/SPLIT.txt")
    if path is None:
        return {}, {}, {}
    files = {WHOLE: path} if is_one_file else find_splits(path)
    if job.data.summaries:
        texts = {WHOLE: mirror.fetched(job.data.summaries)}
        if not texts[WHOLE].is_file():
            raise InputError(f"data.summaries: {texts[WHOLE]} is not a file")
    else:
        beside = {part: summaries_beside(file, mirror.pull_file) for part, file in files.items()}
        texts = {part: file for part, file in beside.items() if file}
    tuples = {split: path / "tuples" / f"{split}.txt" for split in SPLITS}
    absent = [str(file) for file in tuples.values() if not file.is_file()]
    if job.labels == "tuples" and absent:
        raise InputError(f"labels=tuples needs {' and '.join(absent)}")
    return files, texts, {split: file for split, file in tuples.items() if file.is_file()}
