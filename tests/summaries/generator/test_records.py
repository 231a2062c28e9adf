"""BART-pipe's input, and records that are gold at decoding or predicted in training."""

from dataclasses import replace

import pytest

from flap.games.game import Record
from flap.models.seq2seq.tokenizer import new_tokenizer
from flap.summaries.generator.folder import Codec
from flap.summaries.generator.vocabulary import add_table_tokens
from flap.summaries.job import DecodeSettings, TrainSettings


@pytest.mark.parametrize("target", ["text", "cells"])
def test_the_pipe_reads_the_selected_records_and_nothing_else(league, target):
    game = league["test"][0]
    tokenizer = new_tokenizer([game.summary], 400)
    add_table_tokens(tokenizer, target)
    codec = Codec(tokenizer, target, 10_000, indication=False, records_only=True)
    star = game.roster(game.home)[0]
    points = Record(star.name, "PLAYER-PTS", star.stats["PLAYER-PTS"])
    table = codec.encoder.table(game)
    rows = codec.encoder.reduced(table, [points]).rows
    assert [row.player for row in rows] == [None, None, star]
    assert [field.record for row in rows for field in row.fields if field.record] == [points]

    other = replace(star, stats={**star.stats, "PLAYER-REB": 99})
    changed = replace(game, players=tuple(other if p is star else p for p in game.players))
    assert codec.streams(codec.encoder.table(changed), [points]) == codec.streams(table, [points])
    assert 0 < len(codec.streams(table, [])[0]) < len(codec.streams(table, [points])[0])


@pytest.mark.slow
def test_a_cells_model_trains_on_predicted_records_as_they_are(league, tiny_base):
    from flap.summaries.generator.finetuning import Finetuning
    from flap.summaries.generator.targets import training_targets

    games = league["train"][:2]
    texts, nothing = training_targets(games, "cells").sentences, [(game, []) for game in games]

    def kinds_of_flag(records):
        settings = TrainSettings(records=records)
        task = Finetuning(tiny_base("cells"), nothing, texts, nothing, settings, 1, 1)
        return len(task.batch([0], epoch=0)["streams"][0, 2].unique())

    assert kinds_of_flag("gold") > kinds_of_flag("predicted") == 2


@pytest.mark.slow
def test_gold_records_replace_the_selectors(league, tiny_base, tmp_path):
    from flap.summaries.selector.model import save_table_selector
    from flap.summaries.summarizer import summarize_in_batches

    save_table_selector(tmp_path, [], [], 0.5)
    games = league["test"]
    gold = [game.records()[:3] for game in games]

    def given(records):
        def echo(batches):
            return ([selected for _, selected in batch] for batch in batches)

        model, settings = tiny_base("text"), DecodeSettings()
        return summarize_in_batches(model, tmp_path, games, settings, 2, echo, print, records)

    assert (given(gold), given(None)) == (gold, [[]] * 5)
