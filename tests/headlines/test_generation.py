from pathlib import Path
from types import SimpleNamespace

import pytest

from flap.headlines.article import Article
from flap.headlines.prompting import predicting
from flap.headlines.prompting.prompts import build_prompts
from flap.models.settings import GenerationSettings

pytestmark = pytest.mark.slow


def complete(writer, task, articles, batch_size=8, **settings):
    write = predicting.load_writer(writer, GenerationSettings(**settings), task)
    prompts = build_prompts(task, articles)
    return predicting.complete_in_batches(prompts, batch_size, lambda all: map(write, all))


@pytest.mark.parametrize(("batch_size", "candidates"), [(1, 1), (3, 1), (2, 3)])
def test_learned_headlines_come_back_in_order(tuned, harbour_news, batch_size, candidates):
    done = complete(tuned.folder, "headline", harbour_news, batch_size, candidates=candidates)
    written = predicting.choose_headlines(harbour_news, done.rows)
    assert [row.headline for row in written] == [row.headline for row in harbour_news]
    assert all(row.completion.ended and not row.flagged for row in written)
    assert done.cut_articles == 0


@pytest.mark.parametrize("candidates", [1, 3])
@pytest.mark.parametrize("kind", ["adapter", "untuned", "bart", "t5"])
def test_ctranslate2_writes_what_transformers_does(
    kind, candidates, tuned, tiny_mistral, tiny_bart, tiny_t5, harbour_news
):
    writer = {
        "adapter": tuned.folder,
        "untuned": tiny_mistral,
        "bart": predicting.TrainedBart(Path(tiny_bart.name), 64),
        "t5": predicting.TrainedBart(tiny_t5(), 128),
    }[kind]
    search = {"candidates": candidates, "max_new_tokens": 12 if kind == "adapter" else 4}
    plain, fast = (
        complete(writer, "headline", harbour_news, engine=engine, **search)
        for engine in ("transformers", "ctranslate2")
    )
    assert [beams[0] for beams in fast.rows] == [beams[0] for beams in plain.rows]
    assert {len(beams) for beams in fast.rows} == {candidates}
    assert fast.cut_articles == plain.cut_articles


def test_in_int8_an_adapter_still_knows_its_headlines(tuned, harbour_news):
    done = complete(tuned.folder, "headline", harbour_news, engine="ctranslate2", precision="int8")
    assert [beams[0].text for beams in done.rows] == [row.headline for row in harbour_news]


def test_beams_that_share_a_prompt_are_those_of_a_plain_search(tiny_mistral, harbour_news):
    from flap.models.causal.language_model import load_untuned

    model = load_untuned(tiny_mistral)
    done = complete(tiny_mistral, "headline", harbour_news, candidates=3, max_new_tokens=6)
    for prompt, beams in zip(build_prompts("headline", harbour_news), done.rows, strict=True):
        inputs = model.tokenizer(prompt.text, return_tensors="pt")
        ids = model.network.generate(
            **inputs, num_beams=3, num_return_sequences=3, max_new_tokens=6
        )[:, inputs.input_ids.shape[1] :]
        plain = model.tokenizer.batch_decode(ids, skip_special_tokens=True)
        assert [beam.text for beam in beams] == [text.strip() for text in plain]


def test_a_long_article_is_cut_and_an_invented_number_flagged(tuned, harbour_news):
    done = complete(tuned.folder, "headline", [Article("Trade was brisk. " * 500), harbour_news[0]])
    assert done.cut_articles == 1
    [written] = predicting.choose_headlines([Article("It sold 5 boats.")], done.rows[1:])
    assert written.underivable == ("12",)


def test_an_untuned_model_falls_back_to_the_ranker(tiny_mistral, harbour_news):
    ranked = [[SimpleNamespace(answer="12", calculation="Copy(12)")], []]
    done = complete(tiny_mistral, "fill", harbour_news[:2], max_new_tokens=4)
    filled = predicting.choose_answers(harbour_news[:2], done.rows, candidates=ranked)
    assert [(row.answer, row.source) for row in filled] == [("12", "fallback"), (None, "none")]
    assert not filled[0].completion.ended
