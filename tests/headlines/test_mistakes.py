from flap.headlines.article import Article
from flap.headlines.prompting.completions import choose_headline, read_answer
from flap.headlines.prompting.mistakes import fill_mistakes, headline_mistakes
from flap.headlines.prompting.prompts import fill_examples, headline_examples
from flap.models.prompts import Completion

FERRY = Article("3 left, then 4.", "7 Leave", "____ Leave", "7", "Add(3,4)")


def test_wrong_and_unreadable_answers_lose_to_the_gold_completion():
    texts = ["ANSWER: 7", "CALCULATION: Add(3,4)\nANSWER: 8", "no idea"]
    examples = fill_examples([FERRY] * 3, ["So."] * 3)
    predictions = [read_answer(Completion(text), calculator=True) for text in texts]
    pairs = fill_mistakes([FERRY] * 3, examples, predictions)
    assert [pair.rejected for pair in pairs] == texts[1:]
    assert {pair.chosen for pair in pairs} == {examples[0].completion}


def test_only_a_wrong_number_makes_a_headline_a_mistake():
    articles = [FERRY, FERRY, FERRY, Article("text", "3 Leave, 4 Stay")]
    texts = ["Off Go 7", "8 Leave", "Some Leave\nand more", "5 Leave"]
    predictions = [choose_headline([Completion(text)], bool) for text in texts]
    pairs = headline_mistakes(articles, headline_examples(articles), predictions)
    found = [(pair.chosen, pair.rejected, pair.rejected_ended) for pair in pairs]
    assert found == [("7 Leave", "8 Leave", True), ("7 Leave", "Some Leave", False)]
