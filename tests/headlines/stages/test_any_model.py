import re

import pytest

import flap
from flap.errors import InputError
from flap.headlines.prompting.prompts import fill_examples
from flap.headlines.settings import BartBaselineSettings
from flap.models.settings import GenerationSettings
from flap.pipelines.jobs import load_job
from tests.without_ray import chat_server, without_ray

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("subtask", ["headline", "fill"])
def test_an_endpoint_is_scored_and_paid_once(subtask, run, harbour_news, tmp_path, monkeypatch):
    def answer(messages):
        boats = re.search(r"sold (\d+) boats", messages[-1]["content"])[1]
        return f"It says so.\nANSWER: {boats}" if subtask == "fill" else f"{boats} Boats Sold"

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with chat_server(answer) as server:
        endpoint = f"endpoint={{url: '{server.url}', model: any, examples: 2}}"
        settings = f"subtask={subtask}", "systems=[endpoint]", endpoint
        finished = run("numhg-headline", "asked", *settings, "data.limit.test=12")
        assert 0 < finished.metrics["test"]["accuracy"] < 100
        assert [len(messages) for messages in server.requests] == [6] * 12
        run(
            "numhg-headline",
            "asked",
            *settings,
            "data.limit={test: 12, train: 5}",
            "endpoint.retries=1",
        )
        assert len(server.requests) == 12
        [new] = getattr(flap, subtask)(finished.folder, harbour_news[:1], quiet=True)
    assert new.answer == "12" if subtask == "fill" else new.headline == "12 Boats Sold"


def test_a_prompt_and_a_chat_template_reach_a_run_and_its_use(run, tiny_mistral, harbour_news):
    from flap.models.causal import generation

    chat = "{% for m in messages %}<s>{{ m.content }}</s>{% endfor %}"
    own = f"model={{prompt: 'News {{article}}', chat_template: '{chat}'}}"
    brief = (
        "model.max_length=256",
        "sft.epochs=1",
        "generation.max_new_tokens=2",
        "resources.workers=1",
    )
    with without_ray(), pytest.MonkeyPatch.context() as patch:
        read, decode = [], generation.decode

        def watched(network, tokenizer, inputs, config):
            read.extend(map(tokenizer.decode, inputs))
            return decode(network, tokenizer, inputs, config)

        patch.setattr(generation, "decode", watched)
        finished = run(
            "numhg-headline",
            "chat",
            "systems=[sft]",
            own,
            f"model.name={tiny_mistral.name}",
            *brief,
        )
        flap.headline(finished.folder, harbour_news[:1], quiet=True)
    assert len(read) == 6
    assert all(re.fullmatch(r"<s>News [^<]*\.</s>", text) for text in read)


def test_a_prompt_needs_its_placeholders():
    with pytest.raises(InputError, match="Fill-in alone needs"):
        load_job("numhg-fill", ["model.prompt='Read {article}'"])


def test_t5_learns_an_answer_that_can_be_read(tiny_t5, harbour_news):
    import torch

    from flap.headlines.bart_baseline import BartTraining, complete_bart
    from flap.headlines.prompting.completions import read_answer

    [example] = fill_examples(harbour_news[:1], ["So."], template="{question}{article}</s>")
    model = tiny_t5(("CALCULATION:", "ANSWER:", "Copy(12)", "12", "So."))
    settings = BartBaselineSettings(name=str(model), dropout=0)
    task = BartTraining([example], [], settings)
    network, batch = task.model.network, task.batch([0], 0)
    assert network.config.dropout_rate == 0
    assert batch["input_ids"][0].tolist().count(task.tokenizer.eos_token_id) == 1
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-2)
    for _ in range(40):
        optimizer.zero_grad()
        task.model(**batch).backward()
        optimizer.step()
    search = GenerationSettings(max_new_tokens=9), "fill", {1: example.prompt}
    filled = read_answer(complete_bart(network, task.tokenizer, settings, *search).rows[0][0])
    assert (filled.calculation, filled.answer) == ("Copy(12)", "12")
