from types import SimpleNamespace

import pytest

from flap.config.headlines import GenerationSettings

pytestmark = pytest.mark.slow


def copied(text, number):
    return f"Copy({number})" if f" {number} " in text else None


@pytest.fixture(scope="module")
def model(tuned):
    from flap.headlines.language_model import load_tuned

    return load_tuned(tuned.folder)


@pytest.mark.parametrize(("batch_size", "candidates"), [(1, 1), (3, 1), (2, 3)])
def test_learned_headlines_come_back_in_order(model, harbour_news, batch_size, candidates):
    from flap.headlines.generation import write_headlines

    settings = GenerationSettings(batch_size=batch_size, candidates=candidates)
    written = write_headlines(model, harbour_news, settings, copied)
    assert [row.headline for row in written.rows] == [row.headline for row in harbour_news]
    assert all(row.completion.ended and not row.flagged for row in written.rows)
    assert written.cut_articles == 0


def test_a_long_article_is_cut_and_an_invented_number_flagged(model):
    from flap.headlines.article import Article
    from flap.headlines.generation import write_headlines

    articles = [Article("Trade was brisk. " * 500), Article("The harbour sold 12 boats on Monday.")]
    written = write_headlines(model, articles, GenerationSettings(), lambda *_: None)
    assert written.cut_articles == 1
    assert written.rows[1].underivable == ("12",)


def test_an_empty_shard_gives_no_rows(model):
    from flap.headlines.generation import fill_blanks

    assert fill_blanks(model, [], GenerationSettings(), copied, []).rows == []


def test_an_untuned_model_falls_back_to_the_ranker(tiny_mistral, harbour_news):
    from flap.headlines.generation import fill_blanks
    from flap.headlines.language_model import load_untuned

    ranked = [[SimpleNamespace(answer="12", calculation="Copy(12)")], []]
    settings = GenerationSettings(max_new_tokens=4)
    filled = fill_blanks(load_untuned(tiny_mistral), harbour_news[:2], settings, copied, ranked)
    assert [(row.answer, row.source) for row in filled.rows] == [("12", "fallback"), (None, "none")]
    assert not filled.rows[0].completion.ended
