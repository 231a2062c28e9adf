import shutil
from dataclasses import replace

import pytest

from flap.config.settings import Search
from flap.errors import InputError
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.writing import load_drafter, load_writer
from flap.summaries.job import DecodeSettings, TrainSettings
from flap.summaries.scores import stated_records

pytestmark = pytest.mark.slow

TEXTS = [
    ["A had 12 points and 5 rebounds .", "B had 12 points and 5 rebounds ."],
    ["B had 7 assists ."],
]


@pytest.fixture(scope="module", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def requests(league):
    return [(game, stated_records(game, game.summary)) for game in league["train"][:4]]


@pytest.fixture(scope="module")
def overfitted(tiny_base, requests, tmp_path_factory):
    """Writes TEXTS for the first game, with its F and with none. It has bart-base's defaults."""
    import torch

    from flap.summaries.generator.finetuning import Finetuning

    torch.set_num_threads(1)
    torch.manual_seed(0)
    examples = [requests[0], (requests[0][0], [])]
    settings = TrainSettings(dropout=0, attention_dropout=0)
    task = Finetuning(tiny_base("text"), examples, TEXTS, [], settings, 1, 2)
    optimizer, batch = torch.optim.Adam(task.model.parameters(), 1e-2), task.batch([0, 1], 0)
    for _ in range(120):
        task.model(**batch).backward()
        optimizer.step()
        optimizer.zero_grad()
    defaults = {"num_beams": 4, "no_repeat_ngram_size": 3, "forced_bos_token_id": 0}
    task.model.bart.generation_config.update(**defaults)
    folder = tmp_path_factory.mktemp("overfitted")
    task.save(task.model, folder)
    return folder, examples


def writer(folder, **settings):
    defaults = {"min_length": 0, "max_length": 60, "block_ngrams": 0, "beams": 1}
    return load_writer(folder, DecodeSettings(**defaults | settings), "cpu", 1)


@pytest.mark.parametrize("engine", ["transformers", "ctranslate2"])
@pytest.mark.parametrize("beams", [1, 4])
def test_an_overfitted_model_returns_the_text_that_f_asks_for(overfitted, engine, beams):
    folder, examples = overfitted
    assert writer(folder, engine=engine, beams=beams)(examples) == [
        "A had 12 points and 5 rebounds. B had 12 points and 5 rebounds.",
        "B had 7 assists.",
    ]


def test_int8_rounds_the_weights_and_still_writes_what_was_learnt(overfitted):
    from flap.summaries.generator.fast_search import FastSearch

    folder, examples = overfitted
    rounded = FastSearch(folder, load_codec(folder), "cpu", 1, "int8")
    assert rounded._translator.compute_type.startswith("int8")
    assert writer(folder, engine="ctranslate2", precision="int8")(examples) == writer(folder)(
        examples
    )


@pytest.mark.parametrize("indication", [True, False])
@pytest.mark.parametrize("minimum", [0, 25, 60])
def test_both_engines_give_the_same_greedy_tokens(
    overfitted, requests, indication, minimum, tmp_path
):
    from flap.models.seq2seq.model import TableToText, load_bart
    from flap.summaries.generator.fast_search import FastSearch
    from flap.summaries.generator.search import search

    codec, bart = (
        replace(load_codec(overfitted[0]), indication=indication),
        load_bart(overfitted[0]),
    )
    bart.save_pretrained(tmp_path)
    save_codec(codec, tmp_path)
    inputs = [
        codec.encoder.streams(codec.encoder.table(game), selected if indication else None)
        for game, selected in requests
    ]
    settings = Search(min_length=minimum, max_length=60, block_ngrams=6)
    outputs = search(TableToText(bart), codec, inputs, settings)
    assert FastSearch(tmp_path, codec, "cpu", 1)(inputs, settings) == outputs
    for tokens in outputs:
        assert minimum <= len(tokens) <= 60
        ngrams = list(zip(*(tokens[start:] for start in range(6)), strict=False))
        assert len(ngrams) == len(set(ngrams))


def test_one_draft_gives_what_each_minimum_length_gives(overfitted, requests):
    from flap.summaries.generator.targets import to_prose

    folder, examples = overfitted
    batch, tokenizer = [*examples, *requests[1:]], load_codec(folder).tokenizer
    settings = DecodeSettings(beams=1, min_length=49, max_length=60)
    drafts = load_drafter(folder, settings, "cpu", 1)(batch)
    outputs = set()
    for minimum in range(0, 50, 7):
        cuts = [
            to_prose(tokenizer, "text", game, draft.cut(minimum))
            for (game, _), draft in zip(batch, drafts, strict=True)
        ]
        separate = writer(folder, engine="transformers", min_length=minimum, block_ngrams=6)
        assert cuts == separate(batch)
        outputs.add(tuple(cuts))
    assert len(outputs) >= 3


@pytest.mark.parametrize("beams", [1, 3])
def test_even_an_untrained_cells_model_states_only_true_cells_once(tiny_base, requests, beams):
    import torch

    from flap.models.seq2seq.model import TableToText, load_bart
    from flap.summaries.cells.fill import cell_words
    from flap.summaries.cells.references import REFERENCES, cast_of, stated, with_owners
    from flap.summaries.generator.search import Steering, search

    codec, bart = load_codec(tiny_base("cells")), load_bart(tiny_base("cells"))
    with torch.no_grad():
        bart.final_logits_bias[0, list(map(codec.tokenizer.token_to_id, REFERENCES))] += 20
    casts = [cast_of(game) for game, _ in requests]
    inputs = [codec.encoder.streams(codec.encoder.table(game), None) for game, _ in requests]
    settings = Search(beams=beams, min_length=0, max_length=80, block_ngrams=2)
    outputs = search(TableToText(bart), codec, inputs, settings, Steering(casts))
    for cast, tokens in zip(casts, outputs, strict=True):
        words = cell_words(codec.tokenizer.decode(tokens))
        assert all(cast.has(*each) for each in with_owners(words) if each[0] in REFERENCES)
        assert len(stated(cast, words)) == len(set(stated(cast, words))) > 5


@pytest.mark.parametrize(("minimum", "most"), [(0, 300), (300, 300), (0, 23)])
def test_guided_greedy_search_writes_what_transformers_does(
    tiny_base, league, requests, minimum, most
):
    import torch

    from flap.summaries.cells.phrasebook import Guide
    from flap.summaries.cells.references import cast_of
    from flap.summaries.generator.finetuning import Finetuning
    from flap.summaries.generator.search import Steering, search, search_drafts
    from flap.summaries.generator.targets import training_targets

    train = [(game, []) for game in league["train"]]
    texts = training_targets(league["train"], "cells").sentences
    task = Finetuning(tiny_base("cells"), train, texts, [], TrainSettings(), 1, 2)
    model, codec = task.model.eval(), task._codec
    torch.manual_seed(0)
    for weight in model.parameters():  # So that each choice depends on all that came before.
        weight.data += 0.3 * torch.randn_like(weight)
    casts = [cast_of(game) for game, _ in requests]
    plans = [plan[: 1 + 9 * row] for row, (_, plan) in enumerate(requests)]
    guides = [Guide(codec.phrasebook(4), *each) for each in zip(casts, plans, strict=True)]
    inputs = [codec.streams(codec.encoder.table(game), plan) for game, plan in requests]
    settings = Search(beams=1, min_length=minimum, max_length=most)
    steering = Steering(casts, 2, guides, 4)

    def by_transformers(settings):
        return search(model, codec, inputs, settings, steering, lambda ids, scores: scores)

    assert search(model, codec, inputs, settings, steering) == by_transformers(settings)
    cuts = [draft.cut(0) for draft in search_drafts(model, codec, inputs, settings, steering)]
    assert cuts == by_transformers(settings.model_copy(update={"min_length": 0}))
    assert most < 300 or len(set(map(len, cuts))) > 2


def test_a_model_with_missing_weights_is_refused(tiny_base, tmp_path):
    from safetensors.torch import load_file, save_file

    from flap.models.seq2seq.model import load_bart

    weights = shutil.copytree(tiny_base("text"), tmp_path / "model") / "model.safetensors"
    save_file({k: v for k, v in load_file(weights).items() if "fc1" not in k}, weights)
    with pytest.raises(InputError, match="4 weights are missing"):
        load_bart(weights.parent)


def test_the_encoder_reads_the_mean_of_its_streams(tiny_base):
    import torch

    from flap.models.seq2seq.model import TableToText, load_bart

    model = TableToText(load_bart(tiny_base("text")))
    streams, mask = torch.arange(300, 312).reshape(1, 3, 4), torch.ones(1, 4).bool()
    keys, values, flags = model.bart.get_input_embeddings()(streams[0])
    expected = model.bart.get_encoder()(inputs_embeds=((keys + values + flags) / 3)[None])
    assert torch.allclose(model.encode(streams, mask)[0], expected[0], atol=1e-5)
