import json
import random
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import xgboost

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.calculator import calculate
from flap.headlines.ranker.blank import read_blank
from flap.headlines.ranker.features import FEATURE_NAMES
from flap.headlines.ranker.model import (
    Ranker,
    rank,
    rank_out_of_fold,
    score_held_out,
    train_booster,
    train_ranker,
)
from flap.headlines.ranker.storage import BOOSTER_FILE, FEATURIZER_FILE, load_ranker, save_ranker
from flap.headlines.ranker.table import fit_featurizer
from flap.headlines.settings import RankerSettings

SMALL = RankerSettings(rounds=20, learning_rate=0.3)


def stories(count, seed):
    rng, articles = random.Random(seed), []
    for _ in range(count):
        goats, hens, price, age = rng.sample(range(21, 90), 4)
        sentences = [
            f"Some {goats} goats fled.",
            f"The barn held {hens} hens.",
            f"Repairs cost ${price},000.",
            f"The farm opened in {2020 - age}.",
        ]
        rng.shuffle(sentences)
        masked, answer = rng.choice(
            [
                ("____ Goats Flee", goats),
                ("Barn Holds ____ Hens", hens),
                ("Farm Faces $____K Bill", price),
                ("After ____ Years, a Breakout", age),
            ]
        )
        text = "(Jun 2, 2020  9:00 AM) " + " ".join(sentences)
        articles.append(Article(text, masked_headline=masked, answer=str(answer)))
    return articles


TRAIN, UNSEEN = stories(120, seed=0), stories(20, seed=1)


def accuracy(ranked, articles):
    return np.mean([own[0].answer == one.answer for own, one in zip(ranked, articles, strict=True)])


@pytest.fixture(scope="module")
def fitted():
    return fit_featurizer(TRAIN)


@pytest.fixture(scope="module")
def ranker(fitted):
    featurizer, table = fitted
    return Ranker(featurizer, train_booster(table.features, table.labels, SMALL))


@pytest.fixture(scope="module")
def folder(ranker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranker")
    save_ranker(ranker, folder)
    return folder


def test_the_table_has_whole_queries_with_one_right_row(fitted):
    table = fitted[1]
    assert table.features.dtype == np.float32
    assert table.features.shape == (len(table.labels), len(FEATURE_NAMES))
    assert (np.diff(table.query_ids) >= 0).all()
    assert np.bincount(table.query_ids, table.labels).tolist() == [1] * len(TRAIN)


def test_it_learns_to_copy_scale_and_subtract(ranker):
    ranked = rank(ranker, [replace(one, answer=None) for one in UNSEEN], top=3)
    assert accuracy(ranked, UNSEEN) >= 0.95
    for own in ranked:
        assert len({one.answer for one in own}) == 3
        assert own[0].score >= own[1].score >= own[2].score
        assert all(calculate(one.calculation) == one.answer for one in own)


def test_training_rows_do_not_see_their_own_answers():
    # Only a memory of the row could tell which of two random numbers a nonsense word goes with.
    rng, articles = random.Random(0), []
    for _ in range(150):
        first, second = rng.sample(range(101, 1000), 2)
        word, answer = "".join(rng.choices("bcdfgklm", k=5)), rng.choice([first, second])
        article = Article(f"{first} or {second}", None, f"____ {word}", str(answer))
        articles += [article] * 3
    table = fit_featurizer(articles)[1]
    first_choices = table.features[:, FEATURE_NAMES.index("lexical_rank")] == 0
    assert table.labels[first_choices].mean() < 0.65


def test_out_of_fold_ranking(fitted):
    score = partial(score_held_out, fitted[1], SMALL, 0, threads=1)
    assert accuracy(rank_out_of_fold(TRAIN, fitted[1], 1, partial(map, score)), TRAIN) >= 0.95


def test_held_out_rows_are_scored_without_their_labels(fitted):
    table = fitted[1]
    held_out = table.query_ids % 2 == 0
    flipped = replace(table, labels=abs(table.labels - held_out))
    first, second = (score_held_out(each, SMALL, 0, held_out, 1) for each in (table, flipped))
    assert first.tolist() == second.tolist()


def test_a_number_that_the_headline_already_shows_is_passed_over(ranker):
    text = "Some 35 goats fled on Monday, and 48 goats on Friday."
    ranked = rank(ranker, [Article(text, None, f"____ Goats Flee After {n} Do") for n in (35, 48)])
    assert [own[0].answer for own in ranked] == ["48", "35"]


def test_grammar_overrules_the_likeliest_number(ranker):
    text = "Some 35 goats fled. The barn held 80 hens."
    ranked = rank(ranker, [Article(text, None, f"{a} ____ Goats Flee") for a in ("A", "An")])
    assert [own[0].answer for own in ranked] == ["35", "80"]


@pytest.mark.parametrize(
    ("masked", "sound", "broken"),
    [
        ("Her ____nd Win", "22", "12"),
        ("Worst Since '____", "79", "1979"),
        ("The '____s Show's End", "70", "1970"),
        ("An $____M Bill", "18.5", "180"),
        ("An ____ Favor", "1847", "1,847"),
        ("A ____-Day Strike", "7", "11"),
        ("Gone in ____ Minutes", "5", "1"),
        ("____ Minute's Pay", "1", "5"),
    ],
)
def test_grammar(masked, sound, broken):
    blank = read_blank(masked)
    assert (blank.breaks_grammar(sound), blank.breaks_grammar(broken)) == (False, True)


def test_a_quotation_is_no_short_year():
    assert not read_blank("'____ Hours' Opens").breaks_grammar("127")


def test_articles_without_numbers_keep_their_place(ranker):
    empty = Article("...", masked_headline="____")
    assert [len(own) for own in rank(ranker, [empty, UNSEEN[0], empty])] == [0, 1, 0]
    assert (rank(ranker, [empty]), rank(ranker, [])) == ([[]], [])


def test_one_article_is_enough_to_train():
    assert len(rank(train_ranker(TRAIN[:1], 0, SMALL), UNSEEN[:1])[0]) == 1


def test_a_missing_blank_names_its_article(ranker):
    with pytest.raises(InputError, match="article 2: masked_headline needs one blank"):
        rank(ranker, [UNSEEN[0], Article("5 goats.", masked_headline="Goats Flee")])


def test_a_booster_with_named_columns_ranks_alike(fitted, ranker):
    named = xgboost.Booster(model_file=ranker.booster.save_raw("json"))
    named.feature_names = list(FEATURE_NAMES)
    assert rank(Ranker(fitted[0], named), UNSEEN) == rank(ranker, UNSEEN)


def test_a_stored_ranker_ranks_alike(ranker, folder):
    assert rank(load_ranker(folder), UNSEEN, 5) == rank(ranker, UNSEEN, 5)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (FEATURIZER_FILE, {"format_version": 3}, "format version 3"),
        (FEATURIZER_FILE, {"features": ["other"]}, "Train it again"),
        (FEATURIZER_FILE, {"weights": [1]}, "damaged"),
        (BOOSTER_FILE, {"learner": 3}, "not an XGBoost model"),
    ],
)
def test_a_damaged_folder_is_refused(folder, tmp_path, name, change, message):
    path = shutil.copytree(folder, tmp_path / "copy") / name
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_ranker(path.parent)
