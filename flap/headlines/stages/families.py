"""The systems that fill a blank or write a headline: each one's stages of training and of use."""

from functools import partial
from typing import Any

from flap.headlines import kept
from flap.headlines.job import HeadlineJob
from flap.headlines.stages import asking, data, filler, models, ranker
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Part
from flap.pipelines.registry.records import Family, Signal
from flap.store.pretrained import Pretrained

_WHOLE_TRAIN = Part("articles", data.WHOLE_TRAIN)


def marked_candidates(job: HeadlineJob) -> int:
    """How many of the ranker's candidates a prompt lists."""
    unprompted = {"ranker", "filler", "endpoint"}
    return job.model.marked_candidates if set(job.systems) - unprompted else 0


def train_ranker(job: HeadlineJob, experiment: Experiment) -> Part:
    trees = _trees(job, experiment.graph, job.ranker.wide)
    experiment.outputs[f"model/{kept.RANKER}"] = trees
    return trees


def train_filler(job: HeadlineJob, experiment: Experiment) -> Part:
    """In either subtask. The run's `model/` gets all that `filling.load_filling` needs."""
    experiment.outputs[f"model/{kept.FILLER}"] = folder = _train_filler(job, experiment)
    return folder


def _train_filler(job: HeadlineJob, experiment: Experiment) -> Part:
    graph, settings = experiment.graph, job.filler
    if settings.name is None:
        return _trees(job, graph, wide=True)
    model = {"source": Pretrained(settings.name, settings.revision)}
    length = settings.max_length
    graph.ensure("check-encoder", filler.check, name=settings.name, max_length=length, **model)
    trees, boosting = _trees(job, graph, wide=True), _boosting(job, graph, wide=True)
    doubts = graph.ensure(
        "doubts",
        filler.doubts,
        features=boosting["features"],
        articles=_rankers_rows(graph, wide=True),
        trees=boosting["settings"],
        sure=settings.sure,
        rows=settings.rows,
        seed=job.seed,
    )
    seed = None if settings.pretrained else job.seed
    evidence = graph.ensure(
        "evidence", filler.evidence, doubts=doubts, max_length=length, random_seed=seed, **model
    )
    return graph.ensure(
        "filler",
        filler.filler,
        ranker=trees,
        doubts=doubts,
        evidence=evidence,
        sure=settings.sure,
        arithmetic_weight=settings.arithmetic_weight,
    )


def _fill(job: HeadlineJob, experiment: Experiment, model: Part, split: str) -> Part:
    articles = experiment.examples[split]
    filled = experiment.graph.add(f"fill-{split}", filler.fill, model=model, articles=articles)
    return filled / ranker.CANDIDATES


def rank(job: HeadlineJob, experiment: Experiment, model: Part, split: str) -> Part:
    articles = experiment.examples[split]
    ranked = experiment.graph.ensure(f"rank-{split}", ranker.rank, model=model, articles=articles)
    return ranked / ranker.CANDIDATES


def _add_check(job: HeadlineJob, graph: Graph, encoder: bool) -> Pretrained:
    stage, model = ("check-bart", job.bart) if encoder else ("check-model", job.model)
    source = Pretrained(model.name, model.revision)
    wanted = {"name": model.name, "max_length": model.max_length, "encoder": encoder}
    if job.generation.engine == "ctranslate2":
        wanted["fast"] = True
    graph.ensure(stage, models.check, source=source, **wanted)
    return source


def _rankers_rows(graph: Graph, wide: bool) -> Part:
    if not wide:
        return _WHOLE_TRAIN
    return graph.ensure("blanks", ranker.blanks, articles=_WHOLE_TRAIN) / ranker.BLANKS


def _boosting(job: HeadlineJob, graph: Graph, wide: bool) -> dict[str, Any]:
    inputs: dict[str, Any] = {"articles": _rankers_rows(graph, wide), "seed": job.seed}
    if wide:
        inputs["made_up_share"] = job.ranker.made_up_share
    features = graph.ensure("wide-" * wide + "features", ranker.features, **inputs)
    settings = job.ranker.model_copy(update={"wide": wide})
    return {"features": features, "settings": settings, "seed": job.seed}


def _trees(job: HeadlineJob, graph: Graph, wide: bool) -> Part:
    return graph.ensure("wide-" * wide + "ranker", ranker.ranker, **_boosting(job, graph, wide))


def _own_prompt(job: HeadlineJob) -> dict[str, str]:
    """With the paper's prompt a stage has no such input, so that its key stays."""
    return {"prompt": job.model.prompt} if job.model.prompt else {}


def _examples(job: HeadlineJob, experiment: Experiment) -> Part:
    graph = experiment.graph
    # No stage that learns is given valid or test.
    seen = {split: experiment.examples[split] for split in ("train", "mine")}
    out_of_fold = rationales = None
    if marked := job.model.marked_candidates:
        wide = job.ranker.wide
        inputs = {"whole": _rankers_rows(graph, wide), "articles": seen}
        inputs |= _boosting(job, graph, wide)
        out_of_fold = graph.ensure("rank-train", ranker.rank_training, **inputs)
    if job.subtask == "fill":
        rationales = graph.ensure(
            "rationales", data.rationales, articles=seen, settings=job.teacher
        )
    return graph.ensure(
        "examples",
        data.examples,
        articles=seen,
        rationales=rationales,
        candidates=out_of_fold,
        marked=marked,
        **_own_prompt(job),
    )


def _train_bart(job: HeadlineJob, experiment: Experiment) -> Part:
    source = _add_check(job, experiment.graph, encoder=True)
    inputs = {"examples": _examples(job, experiment), "settings": job.bart, "seed": job.seed}
    return experiment.graph.add("bart", models.bart, source=source, **inputs) / "model"


def _train_nothing(job: HeadlineJob, experiment: Experiment) -> None:
    _add_check(job, experiment.graph, encoder=False)


def _train_sft(job: HeadlineJob, experiment: Experiment) -> Part:
    return experiment.graph.ensure(
        "sft",
        models.sft,
        source=_add_check(job, experiment.graph, encoder=False),
        examples=_examples(job, experiment) / "train.json",
        subtask=job.subtask,
        model=job.model,
        lora=job.lora,
        settings=job.sft,
        seed=job.seed,
    )


def _train_dpo(job: HeadlineJob, experiment: Experiment) -> Part:
    sft = _train_sft(job, experiment)
    is_fast = job.generation.engine == "ctranslate2"
    engine = {"fast_precision": job.generation.precision} if is_fast else {}
    mistakes = experiment.graph.add(
        "mistakes",
        models.mistakes,
        adapter=sft,
        articles=experiment.examples["mine"],
        examples=_examples(job, experiment) / "mine.json",
        subtask=job.subtask,
        max_new_tokens=job.generation.max_new_tokens,
        **engine,
    )
    inputs = {"adapter": sft, "pairs": mistakes / models.PAIRS, "settings": job.dpo}
    return experiment.graph.add("dpo", models.dpo, seed=job.seed, **inputs)


def _complete(
    system: str, job: HeadlineJob, experiment: Experiment, model: Part | None, split: str
) -> Part:
    # These tell `models.predict` how to load it.
    writer: dict[str, Any] = {"model": model}
    if model is None:
        writer = {"model": Pretrained(job.model.name, job.model.revision), "untuned": job.model}
    elif system == "bart":
        writer["bart_length"] = job.bart.max_length
    marked = job.model.marked_candidates
    predicted = experiment.graph.add(
        f"predict-{system}-{split}",
        models.predict,
        articles=experiment.examples[split],
        candidates=rank(job, experiment, train_ranker(job, experiment), split) if marked else None,
        marked=marked,
        subtask=job.subtask,
        settings=job.generation.search,
        **writer,
        **_own_prompt(job),
    )
    return predicted / models.COMPLETIONS


def _prepare_endpoint(job: HeadlineJob, experiment: Experiment) -> Part:
    """Its examples are the first before any limit, so that a new limit changes no request."""
    inputs = {"subtask": job.subtask, "prompt": job.model.prompt, "articles": _WHOLE_TRAIN}
    endpoint = job.endpoint.model_dump(mode="json")
    return experiment.graph.add("endpoint", asking.prepare, endpoint=endpoint, **inputs)


def _ask(job: HeadlineJob, experiment: Experiment, model: Part, split: str) -> Part:
    inputs = {"subtask": job.subtask, "prompt": job.model.prompt, "model": model}
    asked = experiment.graph.add(
        f"predict-endpoint-{split}", asking.ask, articles=experiment.examples[split], **inputs
    )
    return asked / models.COMPLETIONS


FAMILIES = (
    Family("endpoint", _prepare_endpoint, _ask, heading="Endpoint"),
    Family("ranker", train_ranker, rank, heading="Ranker"),
    Family("filler", _train_filler, _fill, heading="Filler"),
    Family(
        "bart", _train_bart, partial(_complete, "bart"), Signal("bart", "valid/loss", -1), "BART"
    ),
    Family("base", _train_nothing, partial(_complete, "base"), heading="Base model"),
    Family(
        "sft",
        _train_sft,
        partial(_complete, "sft"),
        Signal("sft", "loss", sign=-1, averaged=True),
        "SFT",
        kept.ADAPTER,
    ),
    Family(
        "dpo",
        _train_dpo,
        partial(_complete, "dpo"),
        # DPO's loss and margin grow with beta, so they don't compare across trials.
        Signal("dpo", "reward_accuracy", averaged=True),
        "DPO",
        kept.ADAPTER,
    ),
)
NAMES = {family.name: family.heading for family in FAMILIES}
