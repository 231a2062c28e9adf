import pytest

from flap.errors import InputError
from flap.headlines.prompting.prompts import headline_examples
from flap.headlines.settings import BartBaselineSettings
from flap.models.prompts import Example, Prompt
from flap.models.settings import GenerationSettings

pytestmark = pytest.mark.slow


def test_padding_adds_nothing_to_the_loss(tiny_bart, harbour_news):
    import torch

    from flap.headlines.bart_baseline import BartTraining, tokenize_bart

    examples = [*headline_examples(harbour_news), Example(Prompt("", "nets " * 99, ":"), "Nets")]
    task = BartTraining(examples, examples, tiny_bart)
    network, data = task.model.eval().network, tokenize_bart(task.tokenizer, examples, tiny_bart)
    assert task.notes() == ["Articles cut at the end to fit the model: 1 of 6."]
    expected = sum(
        network(**{name: torch.tensor([ids]) for name, ids in row.items()}).loss.item()
        * len(row["labels"])
        for row in data.rows
    )
    assert task.model(**task.batch(range(6), 0)).item() == pytest.approx(expected, rel=1e-5)
    per_label = expected / sum(len(row["labels"]) for row in data.rows)
    held_out = task.evaluate(task.predict(task.model, range(6)))
    assert held_out == {"loss": pytest.approx(per_label, rel=1e-5)}


def test_the_checkpoints_ban_on_repeats_is_dropped(tiny_bart):
    import torch

    from flap.headlines.bart_baseline import BartTraining, complete_bart

    example = Example(Prompt("", "Trade was brisk.", ""), "sold 12 boats on sold 12 boats Monday.")
    task = BartTraining([example], [], tiny_bart)
    network, tokenizer = task.model.eval().network, task.tokenizer
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-2)
    for _ in range(80):
        optimizer.zero_grad()
        task.model(**task.batch([0], 0)).backward()
        optimizer.step()
    for beams in (1, 4):
        decoding = GenerationSettings(candidates=beams)
        done = complete_bart(
            network, tokenizer, tiny_bart, decoding, "headline", {1: example.prompt}
        )
        assert len(done.rows[0]) == beams
        assert done.rows[0][0].text == example.completion


def test_a_causal_model_is_refused(tiny_mistral):
    from flap.headlines.bart_baseline import load_bart

    with pytest.raises(InputError, match="an encoder and a decoder"):
        load_bart(BartBaselineSettings(name=tiny_mistral.name))


@pytest.mark.parametrize("frozen", [0, 1])
def test_nothing_below_the_trained_layers_learns(frozen, tiny_bart, harbour_news):
    from flap.headlines.bart_baseline import BartTraining

    rows = headline_examples(harbour_news)
    task = BartTraining(rows, rows, tiny_bart.model_copy(update={"frozen_layers": frozen}))
    task.model(**task.batch([0, 1], 0)).backward()
    learning = [name for name, each in task.model.named_parameters() if each.grad is not None]
    assert any("decoder.layers.0" in name for name in learning)
    assert not [name for name in learning if "shared" in name or "encoder.embed" in name]
    assert any("encoder.layers.0" in name for name in learning) == (frozen == 0)
    with pytest.raises(InputError, match="the encoder has only 1"):
        BartTraining(rows, rows, tiny_bart.model_copy(update={"frozen_layers": 2}))
