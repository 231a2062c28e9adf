import copy

import pytest

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.prompting.prompts import headline_examples
from flap.models.prompts import Example, Pair, Prompt
from flap.models.settings import LanguageModelSettings
from flap.models.tokenizing import NO_LABEL, fit_prompt, tokenize_examples, tokenize_pairs

pytestmark = pytest.mark.slow

SHORT = LanguageModelSettings(max_length=64)


@pytest.fixture(scope="module")
def tokenizer(tiny_tokenizer):
    padded = copy.deepcopy(tiny_tokenizer)
    padded.pad_token = padded.eos_token
    return padded


def test_one_bos_one_labelled_eos_and_no_label_on_padding(tokenizer, harbour_news):
    from trl.trainer.sft_trainer import DataCollatorForLanguageModeling

    articles = [*harbour_news, Article("The tag </s> closes <s> here.", "A </s> Tag")]
    rows = tokenize_examples(tokenizer, headline_examples(articles), SHORT).rows
    batch = DataCollatorForLanguageModeling(tokenizer.pad_token_id)(rows)
    assert not batch["attention_mask"].all()
    for ids, labels, mask in zip(
        batch["input_ids"], batch["labels"], batch["attention_mask"].bool(), strict=True
    ):
        assert ids.tolist().count(tokenizer.bos_token_id) == 1
        assert ids[mask].tolist().count(tokenizer.eos_token_id) == 1
        assert labels[mask][-1] == tokenizer.eos_token_id
        assert (labels[~mask] == NO_LABEL).all()


def test_long_articles_lose_only_their_ends(tokenizer):
    articles = [Article("boats " * length, "Harbour Sells 12 Boats") for length in (20, 60, 300)]
    data = tokenize_examples(tokenizer, headline_examples(articles), SHORT)
    assert data.cut_articles == 2
    assert [len(row["input_ids"]) for row in data.rows][1:] == [64, 64]
    for row in data.rows:
        text = tokenizer.decode(row["input_ids"])
        assert "Given the news article, please write an appropriate headline boats" in text
        assert text.endswith("boats\n\nHeadline: Harbour Sells 12 Boats</s>")


@pytest.mark.parametrize("cue", ["\nHeadline:", "\nHeadline: "])
def test_the_labels_are_exactly_the_completion(tokenizer, cue):
    example = Example(Prompt("News: ", "Trade was brisk.", cue), "Harbour Sells 1,300 Oars")
    (row,) = tokenize_examples(tokenizer, [example], SHORT).rows
    labels = [label for label in row["labels"] if label != NO_LABEL]
    assert tokenizer.decode(labels) == "Harbour Sells 1,300 Oars</s>"
    whole = "News: Trade was brisk.\nHeadline: Harbour Sells 1,300 Oars"
    assert row["input_ids"][:-1] == tokenizer(whole).input_ids


def test_a_cut_never_halves_a_number(tokenizer):
    prompt = Prompt("", "sold 1,300,000 boats", "")
    kept = {tokenizer.decode(fit_prompt(tokenizer, prompt, 99, n)[0]) for n in range(2, 20)}
    assert kept == {"sold", "sold 1,300,000", "sold 1,300,000 boats"}


def test_a_completion_that_leaves_no_room_is_refused(tokenizer):
    examples = headline_examples([Article("nets", "Nets"), Article("nets", "Nets " * 70)])
    with pytest.raises(InputError, match=r"row 2: .* Raise max_length"):
        tokenize_examples(tokenizer, examples, SHORT)


def test_a_pair_fits_its_longer_side_and_rejects_no_unwritten_eos(tokenizer):
    pair = Pair(Prompt("", "boats " * 99, "\nHeadline:"), "Nets", "Oars " * 9, rejected_ended=False)
    (row,) = tokenize_pairs(tokenizer, [pair], SHORT).rows
    assert len(row["prompt_ids"]) + len(row["rejected_ids"]) == 64
    assert row["chosen_ids"][-1] == tokenizer.eos_token_id
    assert tokenizer.eos_token_id not in row["rejected_ids"]
