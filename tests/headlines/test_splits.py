import json

import pytest

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.reading import write_articles
from flap.headlines.splits import SPLIT_NAMES, find_overlaps, load_splits


def stories(numbers):
    return [Article(f"{n} goats fled.", f"{n} Flee", "____ Flee", str(n)) for n in numbers]


def write_csv(path, numbers):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("text,summary\n" + "".join(f"{n} goats fled.,{n} Flee\n" for n in numbers))


def test_numhg_layout(tmp_path):
    for name, numbers in {"train": range(20), "val": [30], "test": [40, 30]}.items():
        write_csv(tmp_path / "Dataset" / "fold-1" / f"{name}.csv", numbers)
    splits = load_splits(tmp_path)
    assert (len(splits.train), len(splits.mine)) == (18, 2)
    assert {*splits.train, *splits.mine} == set(stories(range(20)))
    assert (splits.valid, splits.test) == (stories([30]), stories([40, 30]))
    assert splits.notices == ["articles in both valid and test: 1, such as '30 goats fled.'"]


def test_semeval_layout_has_a_test_file_for_each_subtask(tmp_path):
    folder, news = tmp_path / "data", "Two died and 5 were hurt."
    folder.mkdir()
    write_articles(folder / "Train_Numerical_Reasoning.json", stories(range(20)))
    reasoning = [
        {
            "news": news,
            "masked headline": "____ Dead, 5 Hurt",
            "calculation": "Trans(Two)",
            "ans": 2,
        },
        {"news": news, "masked headline": "2 Dead, ____ Hurt", "calculation": "Copy(5)", "ans": 5},
    ]
    (folder / "Dev_Numerical_Reasoning.json").write_text(json.dumps(reasoning))
    (folder / "Dev_Headline_Generation.json").write_text(
        json.dumps([{"news": news, "headline": "2 Dead, 5 Hurt"}])
    )
    (folder / "Test_Numerical_Reasoning.json").write_text('[{"news": "x", "cloze": "____"}]')
    fill, headline = load_splits(tmp_path), load_splits(tmp_path, task="headline")
    assert [row.answer for row in fill.test] == ["2", "5"]
    assert [(row.answer, row.is_copy) for row in headline.test] == [("2", False)]
    assert len(fill.valid) == 2
    assert (fill.train, fill.valid) == (headline.train, headline.valid)


def test_one_file_is_split_by_seed_with_copies_together(tmp_path):
    path = tmp_path / "all.json"
    copies = [Article(one.text.upper(), one.headline) for one in stories(range(50))]
    write_articles(path, [*stories(range(50)), *copies, Article("No number.", "Goats Flee")])
    splits = load_splits(path, seed=1)
    parts = {name: getattr(splits, name) for name in SPLIT_NAMES}
    assert [len(part) for part in parts.values()] == [72, 8, 10, 10]
    assert find_overlaps(parts) == []
    assert "left out 1 of 101 rows" in splits.notices[0]
    assert load_splits(path, seed=1) == splits
    assert load_splits(path, seed=2).test != splits.test


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["other.csv"], "no train.csv"),
        (["train.csv", "Train_Numerical_Reasoning.json"], "could be the train split"),
        (["train.csv"], r"too few different articles to split \(2\)"),
    ],
)
def test_unusable_folders(tmp_path, names, message):
    for name in names:
        write_csv(tmp_path / name, [1, 2])
    with pytest.raises(InputError, match=message):
        load_splits(tmp_path)


def test_a_missing_blank_matters_only_to_the_fill_in_task(tmp_path):
    path = tmp_path / "all.json"
    write_articles(path, [*stories(range(9)), Article("Text.", "3 Flee", "3 Flee", "3")])
    with pytest.raises(InputError, match="row 10: masked_headline needs one blank"):
        load_splits(path)
    assert len(load_splits(path, task="headline", mine_share=0).train) == 8


@pytest.mark.slow
def test_the_official_headlines_all_get_a_gold_type(real_data):
    test = load_splits(real_data / "numhg", task="headline").test
    assert len(test) == 2365
    assert all(row.answer and row.is_copy is not None for row in test)
