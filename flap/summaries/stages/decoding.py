"""Stages that decode, at one minimum length or at several. Torch loads only on their workers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from flap.facts.tokens import split_words
from flap.games.reading import read_games
from flap.models.decode_batches import rows_for_a_worker
from flap.pipelines.graph import Graph, Part, recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json
from flap.summaries.job import DecodeSettings
from flap.summaries.stages.data import read_records

if TYPE_CHECKING:
    from flap.summaries.generator.writing import Request

Output = TypeVar("Output")


def add_decoding(
    graph: Graph, name: str, settings: DecodeSettings, minimums: Sequence[int], **inputs: Any
) -> dict[int, Part]:
    """Decode at `settings.min_length`, in the stage `name`, and at each of `minimums`."""

    def at(minimum: int) -> DecodeSettings:
        return settings.model_copy(update={"min_length": minimum})

    # CTranslate2 doesn't show where the end token would have won.
    longest = -1
    if minimums and settings.beams == 1 and settings.engine != "ctranslate2":
        longest = max(minimums)
        drafts = graph.add(f"{name}-drafts", draft, settings=at(longest), **inputs)
    texts = {}
    for minimum in dict.fromkeys([settings.min_length, *minimums]):
        stage = name if minimum == settings.min_length else f"{name}-{minimum}"
        if minimum > longest:
            texts[minimum] = graph.add(stage, decode, settings=at(minimum), **inputs)
        else:
            shared = {key: inputs[key] for key in ("model", "games")}
            texts[minimum] = graph.add(stage, cut, drafts=drafts, settings=at(minimum), **shared)
    return texts


@recipe(name="decode", version=1, needs="accelerators")
def decode(stage: Stage, settings: DecodeSettings, **inputs: Path) -> None:
    from flap.summaries.generator.writing import load_writer

    save_texts(_on_workers(load_writer, stage, settings, **inputs), settings, stage.out)


@recipe(name="draft", version=1, needs="accelerators")
def draft(stage: Stage, settings: DecodeSettings, **inputs: Path) -> None:
    from flap.summaries.generator.writing import load_drafter

    write_json(stage.out / "drafts.json", _on_workers(load_drafter, stage, settings, **inputs))


@recipe(name="cut", version=1)
def cut(stage: Stage, drafts: Path, model: Path, games: Path, settings: DecodeSettings) -> None:
    from flap.models.seq2seq.drafts import Draft
    from flap.summaries.generator.folder import load_codec
    from flap.summaries.generator.targets import to_prose

    codec = load_codec(model)
    texts = [
        to_prose(codec.tokenizer, codec.target, game, Draft(*each).cut(settings.min_length))
        for game, each in zip(read_games(games), read_json(drafts / "drafts.json"), strict=True)
    ]
    save_texts(texts, settings, stage.out)


def _on_workers(
    load: Callable[[Path, DecodeSettings, str, int], Callable[[Sequence["Request"]], list[Output]]],
    stage: Stage,
    settings: DecodeSettings,
    model: Path,
    selector: Path,
    games: Path,
    gold: Path | None = None,
) -> list[Output]:
    from flap.runtime.sharding import map_batches
    from flap.summaries.summarizer import summarize_in_batches

    def write_all(batches: list[list["Request"]]) -> list[list[Output]]:
        return map_batches(partial(load, model, settings), batches, stage)

    split = read_games(games)
    size = games_for_a_worker(len(split), stage)
    records = read_records(gold) if gold else None
    return summarize_in_batches(
        model, selector, split, settings, size, write_all, stage.note, records
    )


def games_for_a_worker(games: int, stage: Stage) -> int:
    placement = stage.placement
    return rows_for_a_worker(games, placement.workers, stage.resources.decode_batch, placement.gpu)


def save_texts(texts: Sequence[str], settings: DecodeSettings, folder: Path) -> None:
    from flap.summaries.summarizer import save_decode_settings

    for name, lines in ("summaries", texts), ("tokens", [" ".join(split_words(t)) for t in texts]):
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    save_decode_settings(settings, folder / "decode.json")
