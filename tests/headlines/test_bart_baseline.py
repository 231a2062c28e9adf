import pytest

from flap.config.headlines import BartBaselineSettings, GenerationSettings
from flap.errors import InputError
from flap.headlines.prompts import Example, Prompt, headline_examples

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def settings(tiny_tokenizer, tmp_path_factory):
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


def test_padding_adds_nothing_to_the_loss(settings, harbour_news):
    import torch

    from flap.headlines.bart_baseline import bart_loss, load_bart, tokenize_bart

    network, tokenizer = load_bart(settings)
    examples = [*headline_examples(harbour_news), Example(Prompt("", "nets " * 99, ":"), "Nets")]
    data = tokenize_bart(tokenizer, examples, settings)
    assert data.cut_articles == 1
    expected = sum(
        network(**{name: torch.tensor([ids]) for name, ids in row.items()}).loss.item()
        * len(row["labels"])
        for row in data.rows
    )
    loss, labels = bart_loss(network, data.rows)
    assert loss.item() == pytest.approx(expected, rel=1e-5)
    assert labels == sum(len(row["labels"]) for row in data.rows)


def test_the_checkpoints_ban_on_repeats_is_dropped(settings):
    import torch

    from flap.headlines.bart_baseline import bart_loss, complete_bart, load_bart, tokenize_bart

    network, tokenizer = load_bart(settings)
    example = Example(Prompt("", "Trade was brisk.", ""), "sold 12 boats on sold 12 boats Monday.")
    rows = tokenize_bart(tokenizer, [example], settings).rows
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-2)
    for _ in range(80):
        optimizer.zero_grad()
        bart_loss(network, rows)[0].backward()
        optimizer.step()
    for beams in (1, 4):
        decoding = GenerationSettings(candidates=beams)
        done = complete_bart(network, tokenizer, [example.prompt], settings, decoding, "headline")
        assert len(done.rows[0]) == beams
        assert done.rows[0][0].text == example.completion


def test_a_causal_model_is_refused(tiny_mistral):
    from flap.headlines.bart_baseline import load_bart

    with pytest.raises(InputError, match="an encoder and a decoder"):
        load_bart(BartBaselineSettings(name=tiny_mistral.name))
