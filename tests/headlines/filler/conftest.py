import random
from itertools import product

import pytest

from flap.headlines.article import BLANK, Article

TOWNS = ["".join(each) for each in product("bdfgk", "aeiou", "lmn", "ao")]
ROUTES = list(map(str, range(21, 33)))


def route_news(towns):
    """Two routes are named alike. Only one who knows the town can tell which is its own."""
    articles = []
    for town in towns:
        rng = random.Random(town)
        own, other = rng.sample(ROUTES, 2)
        first, second = rng.sample([own, other], 2)
        text = f"Snow closed route {first} and route {second}."
        articles.append(Article(text, None, f"Route {BLANK} Closed in {town.title()}", own))
    return articles


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a masked language model that has learned each town's route."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    from flap.headlines.filler.excerpts import excerpt

    torch.set_num_threads(1)
    torch.manual_seed(0)
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] . snow closed route and in two".split()  # noqa: SIM905
    tokenizer = BertTokenizer({word: n for n, word in enumerate([*words, *ROUTES, *TOWNS])})
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 64}
    layers = {"num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.2}
    rates = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    network = BertForMaskedLM(BertConfig(vocab_size=len(tokenizer), **sizes, **layers, **rates))
    news = route_news(TOWNS)
    ids = torch.tensor([excerpt(tokenizer, each, [], [], 32).ids for each in news])
    answers = torch.tensor(tokenizer.convert_tokens_to_ids([each.answer for each in news]))
    labels = torch.where(ids == tokenizer.mask_token_id, answers[:, None], -100)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(120):
        optimizer.zero_grad()
        network(ids, labels=labels).loss.backward()
        optimizer.step()
    folder = tmp_path_factory.mktemp("bert")
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
