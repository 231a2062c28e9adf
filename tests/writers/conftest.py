from functools import cache
from random import Random

import pytest

from flap.models.seq2seq.settings import StartingModel, Trim
from flap.models.writer.sources import Example, Piece

WORDS = ["amber", "birch", "cedar", "delta", "ember", "flint", "grove", "heath"]


def flagged_words(count, seed):
    """The text is the one word that is flagged, so only a model that reads flags can write it."""
    rng, examples = Random(seed), []
    for _ in range(count):
        words, chosen = rng.sample(WORDS, 4), rng.randrange(4)
        source = [Piece(word, 1 + place, place == chosen) for place, word in enumerate(words)]
        examples.append(Example(source, words[chosen], rejected=words[chosen - 1]))
    return examples


@pytest.fixture(scope="session")
def words():
    return flagged_words


@pytest.fixture(scope="session")
def untrained(tmp_path_factory, tiny_t5):
    @cache
    def make(kind):
        from flap.models.writer.base import save_new_base, save_pretrained_base

        folder = tmp_path_factory.mktemp(kind)
        if kind == "t5":
            save_pretrained_base(tiny_t5(tuple(WORDS)), [], Trim(), folder)
        else:
            size = {"width": 32, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}
            model = StartingModel(pretrained=None, vocabulary=330, **size)
            save_new_base(model, flagged_words(50, 0), 1, folder)
        return folder

    return make


CHAT_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)


@pytest.fixture(scope="session")
def tiny_decoder(tmp_path_factory):
    """The folder of a random Mistral that has a chat template, whose turns don't end with EOS."""
    import torch
    from tokenizers import AddedToken
    from transformers import MistralConfig, MistralForCausalLM, PreTrainedTokenizerFast

    from flap.models.seq2seq.tokenizer import new_tokenizer
    from flap.models.writer.settings import Prompting

    torch.set_num_threads(1)
    known = "user\nassistant\n The scored points; Sales were in units Year Revenue"
    core = new_tokenizer([*WORDS, *(f"[[{w}]]\n{w}" for w in WORDS), Prompting().text, known], 600)
    core.add_special_tokens([AddedToken(each, special=True) for each in ("<|start|>", "<|end|>")])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=CHAT_TEMPLATE
    )
    config = MistralConfig(
        vocab_size=len(tokenizer) + 3,
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("decoder")
    MistralForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
