from dataclasses import replace

import pytest

from flap.errors import InputError
from flap.games.game import Record
from flap.models.questions import Question
from flap.models.seq2seq.tokenizer import EOS, new_tokenizer, pieces
from flap.summaries.generator.table import TableEncoder
from flap.summaries.generator.targets import target_ids
from flap.summaries.generator.vocabulary import add_table_tokens


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = new_tokenizer([" ".join(map(str, range(100))), "home away bench"] * 3, 500)
    add_table_tokens(tokenizer, "text")
    return tokenizer


@pytest.fixture(scope="module")
def game(league):
    return league["train"][0]


def test_f_marks_a_selected_cell_and_its_rows_names(tokenizer, game):
    winner = game.teams[0]
    points = winner.stats["TEAM-PTS"]
    encoder = TableEncoder(tokenizer, "text")
    table = encoder.table(game)
    streams = encoder.streams(table, [Record(winner.name, "TEAM-PTS", points)])
    assert {len(stream) for stream in streams} == {table.length}
    marked = {}
    for key, value, flag in zip(*streams, strict=True):
        if tokenizer.id_to_token(flag) == "[T]":
            marked.setdefault(tokenizer.id_to_token(key), []).append(value)
    assert {key: tokenizer.decode(ids).strip() for key, ids in marked.items()} == {
        "[NAME]": winner.name,
        "[CITY]": winner.city,
        "[HOME]": "home" if winner.home else "away",
        "[TEAM-PTS]": str(points),
    }


def test_the_order_of_the_files_rows_does_not_matter(tokenizer, game):
    encoder = TableEncoder(tokenizer, "text")
    assert encoder.table(replace(game, players=game.players[::-1])) == encoder.table(game)


def test_a_long_table_loses_whole_rows_with_the_fewest_minutes(tokenizer, game):
    table = TableEncoder(tokenizer, "text", 300).table(game)
    kept = list(table.players.values())
    lost = [player for player in game.players if player not in kept]
    assert table.length <= 300
    assert [row.name for row in table.rows[:2]] == [team.name for team in game.teams]
    assert len(lost) == table.dropped_rows > 0
    fewest = min(player.stats["PLAYER-MIN"] for player in kept)
    assert all(player.stats.get("PLAYER-MIN", 0) <= fewest for player in lost)
    with pytest.raises(InputError, match="line scores"):
        TableEncoder(tokenizer, "text", 20).table(game)


def test_a_long_summary_loses_whole_sentences(tokenizer):
    ids, kept = target_ids(tokenizer, ["11 12 13", "14 15 16", "17"], 6)
    assert (tokenizer.decode(ids[:-1]), kept) == (" 11 12 13", 1)
    assert ids[-1] == tokenizer.token_to_id(EOS)


def test_a_question_follows_the_table_without_f(tokenizer, game):
    encoder = TableEncoder(tokenizer, "text")
    table = encoder.table(game)
    question = Question("EXCEED", "PLAYER-AST", {"Ames": 3, "Crane": 9}, 4)
    keys, values = encoder.with_question(table, question)
    assert len(keys) == len(values)
    asked = tokenizer.decode(values[table.length :], skip_special_tokens=False)
    assert asked == "[ENT][EXCEED] Ames , Crane ,[PLAYER-AST] 4"


def test_a_special_token_in_a_name_stays_text(tokenizer):
    assert tokenizer.decode(pieces(tokenizer, "A </s> [ENT] B")) == " A </s> [ENT] B"
