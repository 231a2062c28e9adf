"""Row names, the drill, growing tables, backed sentences and trimming, without any training."""

import json
from dataclasses import replace
from random import Random

import pytest

from flap.config.settings import Search
from flap.errors import InputError
from flap.models.questions import QUESTION_TYPES
from flap.models.seq2seq.settings import Trim
from flap.models.seq2seq.tokenizer import new_tokenizer, pieces, read_tokenizer
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.passages import backed_sentences, in_digits, read_sentences
from flap.summaries.generator.targets import training_targets
from flap.summaries.job import PretrainSettings, TrainSettings
from flap.summaries.questions import sample_question
from flap.summaries.scores import stated_records


@pytest.fixture
def named(tiny_base):
    return replace(load_codec(tiny_base("text")), row_names=True, indication=True)


@pytest.fixture
def plain_bart(league, tmp_path):
    """A BART that knows nothing of tables, in place of a pretrained one."""
    from flap.models.seq2seq.model import new_bart
    from flap.models.seq2seq.settings import ModelSettings

    texts = [game.summary for game in league["train"]] + ["zebra quagga okapi"] * 50
    tokenizer = new_tokenizer(texts, 900)
    size = ModelSettings(width=16, heads=2, encoder_layers=2, decoder_layers=2)
    new_bart(size, tokenizer.get_vocab_size()).save_pretrained(tmp_path / "plain")
    tokenizer.save(str(tmp_path / "plain/tokenizer.json"))
    return tmp_path / "plain"


@pytest.mark.slow
def test_only_a_model_with_row_names_has_the_new_format(named, tiny_base, tmp_path):
    old = json.loads((tiny_base("text") / "generator.json").read_text())
    assert set(old) == {"format", "target", "positions", "indication", "sentences", "records_only"}
    assert old["format"] == 1 and not load_codec(tiny_base("text")).row_names
    save_codec(named, tmp_path)
    assert json.loads((tmp_path / "generator.json").read_text())["format"] == 2
    assert load_codec(tmp_path).row_names
    (tmp_path / "generator.json").write_text(json.dumps(old | {"format": 2}))
    with pytest.raises(InputError, match="missing or damaged"):
        load_codec(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("brief", [False, True])
@pytest.mark.parametrize("kind", QUESTION_TYPES)
def test_a_question_in_cells_points_at_its_values_and_holds_none(named, league, kind, brief):
    encoder = named.encoder
    table = encoder.table(league["train"][0])
    question = sample_question(table.players, kind, Random(1))
    query = encoder.question(question, brief)
    other = replace(question, values=dict.fromkeys(question.values, 77))
    assert query == encoder.question(other, brief)
    asked = {(key, *name) for key, _, *name in zip(*query, strict=True)}
    cells = zip(*encoder.streams(table, None), strict=True)
    found = [value for key, value, *name in cells if (key, *name) in asked]
    values = [piece for each in question.values.values() for piece in encoder.pieces(str(each))]
    assert sorted(found) == sorted(values)


@pytest.mark.slow
@pytest.mark.parametrize("indication", [False, True])
def test_both_engines_read_row_names_alike(named, league, tiny_base, indication, tmp_path):
    from flap.models.seq2seq.model import TableToText, load_bart
    from flap.summaries.generator.fast_search import FastSearch
    from flap.summaries.generator.search import search

    codec, bart = replace(named, indication=indication), load_bart(tiny_base("text"))
    # So that what an untrained model writes depends on its input.
    bart.get_decoder().layers[0].encoder_attn.out_proj.weight.data *= 50
    bart.save_pretrained(tmp_path)
    save_codec(codec, tmp_path)
    inputs = [codec.streams(codec.encoder.table(g), g.records()[:9]) for g in league["test"]]
    settings = Search(min_length=12, max_length=12, block_ngrams=2)
    outputs = search(TableToText(bart), codec, inputs, settings)
    assert FastSearch(tmp_path, codec, "cpu", 1)(inputs, settings) == outputs
    assert search(TableToText(bart), codec, [each[:-2] for each in inputs], settings) != outputs


@pytest.mark.slow
def test_the_drill_labels_a_rows_own_numbers_alone(named, league):
    from flap.summaries.generator.drill import drill_lines

    table, decode = named.encoder.table(league["train"][0]), named.tokenizer.decode
    rows, cells = {row.name: row for row in table.rows}, 0
    for line in drill_lines(named.encoder, table, 20, 2, Random(0)):
        name, *rest = decode([*line.previous[1:], line.labels[-1]], False).split("[")
        said = dict(each.split("] ") for each in rest)
        assert all(rows[name.strip()].stats[key] == int(value) for key, value in said.items())
        assert decode([each for each in line.labels if each >= 0]).split() == [*said.values()]
        cells += len(said)
    assert cells == 20


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["pretrain", "finetune"])
def test_tables_grow_to_whole_ones_whoever_builds_the_batch(stage, league, tiny_base):
    from flap.runtime.loop import Paced
    from flap.summaries.generator.finetuning import Finetuning
    from flap.summaries.generator.pretraining import Pretraining

    games, base = league["train"][:6], tiny_base("text")

    def task(growth):
        if stage == "pretrain":
            asking = PretrainSettings(growth=growth, questions_per_encoding=5)
            return Pretraining(base, games, games, asking, 1, 1)
        labelled = [(game, stated_records(game, game.summary)) for game in games]
        texts = training_targets(games, "text").sentences
        return Finetuning(base, labelled, texts, [], TrainSettings(growth=growth), 1, 1)

    def tables(task, done, examples):
        task.pace(done)
        batch = task.batch(examples, 0)
        return [
            each[1, mask].tolist()
            for each, mask in zip(batch["streams"], batch["mask"], strict=True)
        ]

    growing = task(0.8)
    assert isinstance(growing, Paced)
    longest = [max(map(len, tables(growing, done, [0, 1]))) for done in (0, 0.7, 0.8)]
    assert 2 * longest[0] < longest[2] and longest == sorted(longest)
    assert tables(growing, 0.8, [0, 1]) == tables(task(0), 0, [0, 1])
    # A second worker, or a resumed run, has built none of the batches before.
    assert tables(growing, 0.1, [0, 1]) == tables(growing, 0.1, [0]) + tables(task(0.8), 0.1, [1])


def test_backed_sentences_are_true_of_the_table_as_they_stand(league):
    game = league["train"][0]
    first, second = game.roster(game.home)[:2]
    true = f"{first.name} had {first.stats['PLAYER-PTS']} points ."
    texts = [
        true,
        "It was a fine night .",
        f"{second.name} had 99 points .",
        f"He played {second.stats['PLAYER-MIN']} minutes .",
    ]
    assert first.stats["PLAYER-MIN"] != second.stats["PLAYER-MIN"]
    read = read_sentences(game, texts)
    assert [each.backed for each in read] == [True, False, False, True]
    assert [each.text for each in backed_sentences(game, read)] == [true]


def test_only_true_statistics_are_put_in_digits(league):
    game = league["train"][0]
    player = next(each for each in game.players if each.stats.get("PLAYER-AST") == 2)
    texts = [f"{player.name} had two assists .", "He has two dogs .", "He had three assists ."]
    assert in_digits(game, texts) == [f"{player.name} had 2 assists .", *texts[1:]]


def test_wordy_sentences_can_be_left_out(league):
    game = league["train"][0]
    player = game.roster(game.home)[0]
    terse = f"{player.name} had {player.stats['PLAYER-PTS']} points ."
    wordy = f"On a long and cold night in front of a loud crowd , {terse}"
    read = read_sentences(game, [wordy, terse])
    assert [each.text for each in backed_sentences(game, read)] == [wordy, terse]
    assert [each.text for each in backed_sentences(game, read, 8)] == [terse]


@pytest.mark.slow
def test_a_small_table_can_have_the_whole_summary(league, tiny_base):
    from flap.summaries.generator.finetuning import Finetuning

    games = league["train"][:1]
    labelled = [(game, stated_records(game, game.summary)) for game in games]
    texts = training_targets(games, "text").sentences

    def first_batch(**settings):
        settings = TrainSettings(batch_tokens=1, **settings)
        task = Finetuning(tiny_base("text"), labelled, texts, [], settings, 1, 1)
        task.pace(0)
        return task.batch([0], 0)

    whole, small = first_batch(), first_batch(growth=1, whole_summaries=True)
    assert small["labels"].equal(whole["labels"])
    assert small["mask"].sum() < whole["mask"].sum()
    assert first_batch(growth=1)["labels"].numel() < whole["labels"].numel()


@pytest.mark.slow
def test_frozen_encoder_layers_take_the_embeddings_with_them(plain_bart):
    from flap.models.seq2seq.model import load_for_training

    bart = load_for_training(plain_bart, TrainSettings(freeze_encoder_layers=1)).bart
    for name, weights in bart.named_parameters():
        assert weights.requires_grad == ("encoder.layers.1" in name or "decoder.layers" in name)


@pytest.mark.slow
def test_a_primed_bart_finds_some_cells_before_any_training(plain_bart, league, tmp_path):
    from flap.models.seq2seq.model import load_bart, new_bart, seeded
    from flap.models.seq2seq.settings import ModelSettings
    from flap.models.seq2seq.unpadded import Layout, unpadded_logits
    from flap.summaries.generator.base import save_pretrained_base
    from flap.summaries.generator.drill import drill_lines
    from flap.summaries.generator.parts import part_tensors

    def share_read_back(primed, shown):
        folder = tmp_path / f"primed-{primed}"
        save_pretrained_base(plain_bart, "text", folder, league["train"], True, primed=primed)
        encoder = load_codec(folder).encoder
        lines = drill_lines(encoder, encoder.table(league["test"][0]), 120, 2, Random(0))
        batch = part_tensors([(encoder.streams(encoder.table(shown), []), lines)], 1)
        source, target = Layout(batch["source_parts"]), Layout(batch["target_parts"])
        labels = batch["labels"]
        logits = unpadded_logits(
            load_bart(folder), batch["streams"], source, labels, target, batch["previous"]
        )
        wanted = labels[0][labels[0] >= 0]
        numbers = wanted.unique()  # When to write a number is left to training.
        chosen = numbers[logits[labels[0] >= 0][:, numbers].argmax(dim=1)]
        return (chosen == wanted).float().mean()

    own, other = league["test"][:2]
    with pytest.raises(InputError, match="needs 5 heads"):
        share_read_back(True, own)
    size = ModelSettings(width=320, heads=5, encoder_layers=2, decoder_layers=2)
    with seeded(0):
        new_bart(size, read_tokenizer(plain_bart).get_vocab_size()).save_pretrained(plain_bart)
    control = max(share_read_back(True, other), share_read_back(False, own))
    assert share_read_back(True, own) > control + 0.15


@pytest.mark.slow
def test_a_trimmed_vocabulary_keeps_its_embeddings_and_spells_anything(
    plain_bart, league, tmp_path
):
    from flap.models.seq2seq.model import load_bart
    from flap.summaries.generator.base import save_pretrained_base

    trim = Trim(encoder_layers=1, vocabulary=True)
    save_pretrained_base(plain_bart, "text", tmp_path / "base", league["train"], trim=trim)
    old, new = read_tokenizer(plain_bart), read_tokenizer(tmp_path / "base")
    whole, trimmed = load_bart(plain_bart), load_bart(tmp_path / "base")
    text = f"{league['train'][0].players[0].name} had 12 points"
    assert whole.lm_head.weight[pieces(old, text)].equal(trimmed.lm_head.weight[pieces(new, text)])
    assert len(pieces(new, "quagga")) > len(pieces(old, "quagga"))
    assert new.decode(pieces(new, "quagga Žižić")) == " quagga Žižić"
    assert len(trimmed.get_encoder().layers) == 1


@pytest.mark.slow
def test_added_tokens_start_quieter_than_words(plain_bart, tmp_path):
    from flap.models.seq2seq.model import load_bart
    from flap.summaries.generator.base import save_pretrained_base

    save_pretrained_base(plain_bart, "text", tmp_path / "base")
    encoder = load_codec(tmp_path / "base").encoder
    table = load_bart(tmp_path / "base").get_input_embeddings().weight
    assert not table[[encoder.token("[T]"), encoder.token("[F]")]].any()
    assert table[encoder.token("[PLAYER-PTS]")].allclose(table[encoder.pieces("points")[0]] / 3)
    assert not table[encoder.token("[PLAYER-FGM]")].equal(table[encoder.token("[PLAYER-FGA]")])
