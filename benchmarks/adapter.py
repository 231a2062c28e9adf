"""A QLoRA adapter merged on CTranslate2, beside 4-bit `generate` on 8 rows at a time.

`ours` computes what the peer does. `plain` is CTranslate2 called directly, in int8, on the same
merged weights. The adapter is random, and large enough to change what the model writes.
"""

import os
from functools import partial
from typing import Any

from harness import Options, Turn, compare, ratio, take_turns
from headlines import examples, language_model, save_if_random
from huggingface_hub import constants

from flap.headlines.prompting.predicting import complete_in_batches, load_writer
from flap.models.settings import GenerationSettings, LoraSettings
from flap.models.tokenizing import prompt_ids

TOKENS, ARTICLE_TOKENS = 24, 96
OUR_BATCH, PEER_BATCH = 32, 8
SHARE_THAT_MUST_AGREE = 0.75
"""Rounding can send a greedy search down another path."""


def measure(options: Options) -> dict[str, Any]:
    save_if_random(options)
    _save_adapter(options)
    os.environ["HF_HOME"] = constants.HF_HOME  # Or it would follow the next line.
    os.environ["XDG_CACHE_HOME"] = str(options.folder)  # For the converted models.
    sides = {"ours": partial(ours, "float32"), "int8": partial(ours, "int8")}
    turns = take_turns({**sides, "plain": plain, "peer": peer}, options)
    texts = {name: own[0].results["texts"] for name, own in turns.items()}
    same = {name: sum(map(str.__eq__, own, texts["peer"])) for name, own in texts.items()}
    return compare(turns) | {
        "int8_ratio": ratio(turns["peer"], turns["int8"]),
        "int8_ratio_to_plain": ratio(turns["plain"], turns["int8"]),
        "agree": same["ours"] >= SHARE_THAT_MUST_AGREE * options.size,
        "same_as_peer": same,
    }


def ours(precision: str, options: Options, turn: Turn) -> None:
    settings = GenerationSettings(max_new_tokens=TOKENS, engine="ctranslate2", precision=precision)
    write = load_writer(options.folder / "adapter", settings, "headline")
    prompts = [each.prompt for each in examples(options.size)]
    write({1: prompts[0]})
    turn.start()
    done = complete_in_batches(prompts, OUR_BATCH, partial(map, write))
    turn.stop()
    turn.results["texts"] = [beams[0].text for beams in done.rows]


def plain(options: Options, turn: Turn) -> None:
    import ctranslate2

    # The int8 side has left the smaller of the two conversions.
    weights = min(options.folder.rglob("model.bin"), key=lambda path: path.stat().st_size)
    generator = ctranslate2.Generator(
        str(weights.parent), options.device, compute_type="int8", intra_threads=options.threads
    )
    tokenizer, inputs = _inputs(options)
    tokens = [list(map(str, ids)) for ids in inputs]
    generate = partial(generator.generate_batch, max_length=TOKENS, include_prompt_in_result=False)
    generate(tokens[:1])
    turn.start()
    results = generate(tokens, max_batch_size=OUR_BATCH)
    turn.stop()
    turn.results["texts"] = [_text(tokenizer, each.sequences_ids[0]) for each in results]


def peer(options: Options, turn: Turn) -> None:
    import torch

    from flap.models.causal.language_model import load_tuned, plain_generation_config

    network, (tokenizer, inputs) = load_tuned(options.folder / "adapter").network, _inputs(options)

    @torch.inference_mode()
    def generate(rows: list[list[int]], tokens: int) -> list[str]:
        batch = tokenizer.pad({"input_ids": rows}, padding_side="left", return_tensors="pt")
        config = plain_generation_config(tokenizer, max_new_tokens=tokens)
        written = network.generate(**batch.to(network.device), generation_config=config)
        return [_text(tokenizer, ids) for ids in written[:, batch["input_ids"].shape[1] :].tolist()]

    generate(inputs[:1], 1)
    batches = [inputs[start : start + PEER_BATCH] for start in range(0, len(inputs), PEER_BATCH)]
    turn.start()
    turn.results["texts"] = [text for batch in batches for text in generate(batch, TOKENS)]
    turn.stop()


def _save_adapter(options: Options) -> None:
    import torch

    from flap.models.causal import language_model as causal

    torch.manual_seed(1)
    model = language_model(options).model_copy(update={"max_article_tokens": ARTICLE_TOKENS})
    network = causal.new_adapter(causal.load_base(model), LoraSettings(rank=16), "main")
    for name, weight in network.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.01)
    info = causal.AdapterInfo(task="headline", model=model, stages={})
    causal.save_adapter(network, causal.base_tokenizer(model), info, options.folder / "adapter")


def _inputs(options: Options) -> tuple[Any, list[list[int]]]:
    from flap.models.causal.language_model import adapter_tokenizer, read_adapter_info

    folder = options.folder / "adapter"
    tokenizer, model = adapter_tokenizer(folder), read_adapter_info(folder).model
    prompts = (each.prompt for each in examples(options.size))
    return tokenizer, [prompt_ids(tokenizer, each, model, TOKENS)[0] for each in prompts]


def _text(tokenizer: Any, ids: list[int]) -> str:
    text = tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return text.strip()
