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
