from dataclasses import dataclass
from pathlib import Path

import pytest

from flap.headlines.article import Article
from flap.headlines.prompting.prompts import headline_examples
from flap.headlines.settings import BartBaselineSettings
from flap.models.settings import LanguageModelSettings, LoraSettings, SftSettings


@pytest.fixture(scope="session")
def harbour_news():
    """Five invented articles whose headlines copy a number."""
    return [
        Article(
            f"The harbour sold {number} {goods} on Monday." + " Trade was brisk." * index,
            f"Harbour Sells {number} {goods.title()}",
            f"Harbour Sells ____ {goods.title()}",
            str(number),
            f"Copy({number})",
        )
        for index, (number, goods) in enumerate(
            [(12, "boats"), (7, "nets"), (30, "ropes"), (4, "sails"), (95, "oars")]
        )
    ]


@pytest.fixture(scope="session")
def tiny_tokenizer(harbour_news):
    """Like Mistral's: a space starts a word, BOS is added, and there is no padding token."""
    import string

    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    # Every tiny model starts here. On a busy machine their threads mostly wait for each other.
    torch.set_num_threads(1)
    core = Tokenizer(models.BPE(unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    core.decoder = decoders.Metaspace(prepend_scheme="first")
    texts = [f"{row.prompt.text} {row.completion}" for row in headline_examples(harbour_news)]
    special = ["<unk>", "<s>", "</s>"]
    trainer = trainers.BpeTrainer(special_tokens=special, initial_alphabet=list(string.printable))
    core.train_from_iterator(texts, trainer)
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, unk_token="<unk>", bos_token="<s>", eos_token="</s>"
    )


@pytest.fixture(scope="session")
def tiny_mistral(tiny_tokenizer, tmp_path_factory):
    """The settings of a random two-layer Mistral in a folder."""
    import torch
    from transformers import MistralConfig, MistralForCausalLM

    folder = tmp_path_factory.mktemp("mistral")
    config = MistralConfig(
        vocab_size=len(tiny_tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=256,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    MistralForCausalLM(config).save_pretrained(folder)
    tiny_tokenizer.save_pretrained(folder)
    return LanguageModelSettings(name=str(folder), max_length=256)


@pytest.fixture(scope="session")
def tiny_bart(tiny_tokenizer, tmp_path_factory):
    """The settings of a random BART in a folder, with a real checkpoint's decoding defaults."""
    import torch
    from transformers import BartConfig, BartForConditionalGeneration

    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = BartConfig(
        vocab_size=len(tiny_tokenizer),
        d_model=32,
        max_position_embeddings=64,
        pad_token_id=0,
        bos_token_id=1,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    torch.manual_seed(0)
    network = BartForConditionalGeneration(config)
    network.generation_config.update(num_beams=4, no_repeat_ngram_size=3, forced_bos_token_id=1)
    folder = tmp_path_factory.mktemp("bart")
    network.save_pretrained(folder)
    tiny_tokenizer.save_pretrained(folder)
    return BartBaselineSettings(name=str(folder), max_length=64)


@dataclass(frozen=True)
class Tuned:
    folder: Path
    history: list


@pytest.fixture(scope="session")
def tuned(tiny_mistral, harbour_news, tmp_path_factory):
    """An adapter that has learned the five headlines by heart."""
    from flap.models.causal.finetune import train_sft

    folder = tmp_path_factory.mktemp("sft")
    summary = train_sft(
        "headline",
        headline_examples(harbour_news),
        tiny_mistral,
        LoraSettings(rank=8, alpha=16, dropout=0),
        SftSettings(epochs=50, batch_size=5, micro_batch_size=5, learning_rate=1e-2),
        scratch=folder / "scratch",
        output=folder / "adapter",
        report=lambda *_: None,
    )
    return Tuned(folder / "adapter", summary.history)
