import numpy as np
import pytest

from flap.errors import InputError

pytestmark = pytest.mark.slow

REFERENCES = ["sold 12 boats", "sold 7 nets", "Trade was brisk", "on Monday"]
PREDICTIONS = ["sold 12 boats", "sold 30 ropes", "", "on Monday"]


@pytest.fixture(scope="module")
def encoder(tiny_tokenizer, tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from flap.headlines.embedding_scores import Encoder

    words = sorted(set(" ".join(REFERENCES + PREDICTIONS).lower().split()))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    folder = tmp_path_factory.mktemp("bert")
    ids = {word: index for index, word in enumerate(vocabulary)}
    BertTokenizer(vocab=ids, model_max_length=16).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(ids), hidden_size=24, num_hidden_layers=2)
    BertModel(config).save_pretrained(folder)
    return Encoder(str(folder), 1)


def test_transport_moves_weight_the_cheapest_way():
    from flap.headlines.embedding_scores import transport_cost

    distances = np.array([[0.0, 2.0], [9.0, 9.0], [1.0, 5.0]])
    cost = transport_cost(distances, np.array([1.0, 0.0, 1.0]), np.array([3.0, 3.0]))
    assert cost == pytest.approx(1.5)


def test_bertscore_is_one_for_equal_texts_and_rescaled_zero_for_an_empty_one(encoder):
    from flap.headlines.embedding_scores import Similarity, bert_scores

    scores = bert_scores(REFERENCES, PREDICTIONS, encoder, Similarity(0.5, 0.5, 0.5))
    assert scores[0] == pytest.approx((1, 1, 1), abs=1e-5)
    assert -1 < scores[1].f1 < 0.9
    assert scores[2] == (-1, -1, -1)


def test_moverscore_is_one_for_equal_texts_and_zero_for_an_empty_one(encoder):
    from flap.headlines.embedding_scores import mover_scores

    scores = mover_scores(REFERENCES, PREDICTIONS, encoder)
    assert [scores[0], scores[2], scores[3]] == pytest.approx([1, 0, 1], abs=1e-5)
    assert 0.3 < scores[1] < 0.9


def test_a_text_beyond_the_encoder_is_refused(encoder):
    from flap.headlines.embedding_scores import mover_scores

    with pytest.raises(InputError, match="prediction 1: 22 tokens"):
        mover_scores(["boats"], ["nets " * 20], encoder)


@pytest.mark.parametrize(("job", "stage"), [("numhg-headline", "score-"), ("np-paper", ".count-")])
def test_scoring_is_placed_only_if_it_has_an_encoder(job, stage):
    from flap.pipelines.catalog import experiment_of
    from flap.pipelines.jobs import load_job

    def needs(bertscore):
        settings = load_job(job, [f"scores={{bertscore: {bertscore}, moverscore: false}}"])
        nodes = [node for node in experiment_of(settings).graph.nodes if stage in node.name]
        return {node.recipe.needs for node in nodes if node.inputs["subtask"] == "headline"}

    assert (needs(True), needs(False)) == ({"accelerators"}, {"driver"})


def test_a_stages_encoders_run_on_its_workers_device(encoder, tmp_path, monkeypatch):
    from functools import partial

    from flap.config.settings import Resources
    from flap.headlines import embedding_scores, scores
    from flap.headlines.settings import HeadlineScoreSettings
    from flap.headlines.stages.counts import encode_on_workers
    from flap.runtime.placement import Placement
    from flap.runtime.stage import Stage

    for name in "bert_scores", "mover_scores":
        tiny = partial(getattr(embedding_scores, name), encoder=encoder)
        monkeypatch.setattr(embedding_scores, name, tiny)
    given = list(map(scores.Reference, REFERENCES)), PREDICTIONS
    both = HeadlineScoreSettings(bertscore=True, moverscore=True)
    here, done = scores.headline_counts(*given, both), []

    def map_batches(load, works, stage):
        done.extend(work.score for work in works)
        return list(map(load("cpu", 1), works))

    monkeypatch.setattr("flap.runtime.sharding.map_batches", map_batches)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)  # It is another stage's.
    stage = Stage(tmp_path, tmp_path, Resources(), Placement(1, 1), print, print, print)
    placed = scores.headline_counts(*given, both, encode_on_workers(stage))
    assert placed == [pytest.approx(row, abs=1e-4) for row in here]
    assert done == ["bertscore", "moverscore"]
