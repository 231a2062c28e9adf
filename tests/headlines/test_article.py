import pytest

from flap.headlines.article import Article


@pytest.mark.parametrize(
    ("calculation", "operator", "is_copy"),
    [
        ("Copy( 28 )", "Copy", True),
        (" copy (28)", "Copy", True),
        ("Round(Paraphrase(Copy(1,250),K),1)", "Round", False),
        ("SRound(2.7,0)", "SRound", False),
        ("Guess(3)", None, False),
        (None, None, None),
    ],
)
def test_the_outermost_operator_gives_the_type(calculation, operator, is_copy):
    article = Article("Text.", calculation=calculation)
    assert (article.operator, article.is_copy) == (operator, is_copy)
