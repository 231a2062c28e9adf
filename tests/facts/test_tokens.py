import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.facts.tokens import detokenize, given_words, sentences, split_words, tokenize
from flap.games.reading import read_games

PROSE = [
    ("James's team (10-5) didn't lose.", "James 's team ( 10 - 5 ) did n't lose ."),
    ("He hit 7-of-11, a season-high 64%.", "He hit 7 - of - 11 , a season - high 64 % ."),
    ("The 76ers' All-Star can't; he'll rest.", "The 76ers ' All-Star ca n't ; he 'll rest ."),
    ("T.J. O'Dell-Ames Jr. sat at 4:31.", "T.J. O'Dell-Ames Jr. sat at 4:31 ."),
    ('At .500, and "fine" for 1,200 fans.', "At .500 , and `` fine '' for 1,200 fans ."),
]


@pytest.mark.parametrize(("prose", "tokenised"), PROSE)
def test_prose_and_tokens_convert_both_ways(prose, tokenised):
    assert split_words(prose) == split_words(tokenised) == tokenised.split()
    assert detokenize(tokenised.split()) == prose


def test_typographic_marks_give_the_plain_tokens_and_their_own_offsets():
    text = "Ames\u2019s \u201cbest\u201d\u00a0night: 9\u20134"
    tokens = tokenize(text)
    assert [token.text for token in tokens] == split_words('Ames\'s "best" night: 9-4')
    assert [text[token.start : token.end] for token in tokens[:3]] == ["Ames", "\u2019s", "\u201c"]


def test_tokenised_text_keeps_its_given_tokens_and_prose_is_split():
    assert given_words("Ames, too , didn\u2019t .") == ["Ames,", "too", ",", "did", "n't", "."]
    assert given_words("Ames, too, didn't.") == ["Ames", ",", "too", ",", "did", "n't", "."]


def test_sentences_end_at_full_stops_but_not_at_abbreviations():
    found = sentences(tokenize('T.J. Ames Jr. won on Nov. 3. He said "Wow!" Then'))
    assert [detokenize([token.text for token in sentence]) for sentence in found] == [
        "T.J. Ames Jr. won on Nov. 3.",
        'He said "Wow!"',
        "Then",
    ]
    assert sentences([]) == []


@given(st.text())
def test_tokens_cover_all_but_the_spaces_in_order(text):
    tokens = tokenize(text)
    assert "".join(text[token.start : token.end] for token in tokens) == "".join(text.split())
    assert [token for sentence in sentences(tokens) for token in sentence] == tokens


@given(st.text("aAsnt19 .,-'\"():%"))
def test_tokens_survive_being_written_as_prose(text):
    words = split_words(text)
    assert split_words(detokenize(words)) == words


def test_real_summaries_keep_their_tokens(real_data):
    games = read_games(real_data / "rotowire/valid.json")
    changed = total = 0
    for game in games:
        words = split_words(game.summary)
        assert split_words(detokenize(words)) == words
        total += len(words)
        changed += sum(split_words(word) != [word] for word in game.summary.split())
    assert changed / total < 0.003
