from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.config.settings import Resources
from flap.errors import InputError
from flap.models.chat import answer_ids, asking_ids, chat_of
from flap.models.pretrained import load_tokenizer
from flap.models.writer.adapter_codec import load_adapter_codec, save_adapter_base
from flap.models.writer.marking import prompt_text
from flap.models.writer.search import load_searcher
from flap.models.writer.settings import Adapting, Prompting, WriterSearch, WriterTraining
from flap.models.writer.sources import Piece
from flap.runtime.batches import plan_steps
from flap.store.files import read_json
from flap.store.pretrained import Pretrained
from flap.writers.training import accuracy_by_kind

pytestmark = pytest.mark.slow
BRIEF = Prompting(text="{table}", marks=("", " ]]"), chat_template="none")
PLAIN = {"dropout": 0, "attention_dropout": 0, "clip_norm": 1, "weight_decay": 0}


@pytest.fixture(autouse=True)
def on_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture(scope="module")
def tokenizer(tiny_decoder):
    return load_tokenizer(str(tiny_decoder))


@pytest.fixture(scope="module")
def base(tiny_decoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    save_adapter_base(Pretrained(str(tiny_decoder)), Adapting(prompt=BRIEF), folder)
    return folder


def learn(base, folder, examples, settings, score=accuracy_by_kind, report=lambda *_: None, **own):
    """The best step is that with the highest `best`, if `score` gives one."""
    from flap.models.writer.adapter_training import Session, learn_texts

    plan, places = partial(plan_steps, settings=settings, seed=1), (folder, folder / "scratch")
    session = Session(*places, Resources(**own), 1, plan, report, print, print)
    goal = None if score is accuracy_by_kind else "best"
    learn_texts(base, examples, examples[:4], settings, score, goal, session)
    return folder / "model"


@pytest.fixture(scope="module")
def trained(base, words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    settings = WriterTraining(max_steps=100, batch_tokens=256, learning_rate=5e-3, **PLAIN)
    return learn(base, folder, words(2000, 1), settings)


def written(folder, examples, **search):
    searcher = load_searcher(folder, WriterSearch(**{"max_length": 6} | search), "cpu", 1)
    return searcher([each.source for each in examples]).rows


def test_it_learns_to_follow_the_marks(trained, words):
    unseen = words(100, 2)
    unmarked = [e._replace(source=[p._replace(selected=False) for p in e.source]) for e in unseen]
    accuracy, control = (
        accuracy_by_kind(each, [beams[0].text for beams in written(trained, each, beams=1)])[""]
        for each in (unseen, unmarked)
    )
    assert accuracy >= 90
    assert control <= 45


def test_a_ban_on_repeats_spares_the_prompt_and_lengths_hold(trained, words):
    examples = words(10, 3)
    copied = written(trained, examples, beams=3, block_ngrams=1)
    assert sum(b[0].text == e.text for b, e in zip(copied, examples, strict=True)) >= 8
    assert {len(beams) for beams in copied} == {3}
    for [text] in written(trained, examples, beams=1, block_ngrams=1, min_length=6):
        assert not text.ended
        assert len(set(text.text.split())) == len(text.text.split())


def test_a_restart_keeps_the_best_step_and_its_weights(base, words, tmp_path):
    settings = WriterTraining(epochs=3, batch_tokens=999, learning_rate=0.01, **PLAIN)

    def train(name, scores, stop_at=None):
        def report(step, total, metrics):
            reported.append((step, total, metrics["valid/best"]))
            if step == stop_at:
                raise KeyboardInterrupt

        def score(*_):
            return {"best": scores.pop(0)}

        given = words(8, 1), settings, score, report
        model = learn(base, tmp_path / name, *given, checkpoint_seconds=0)
        return (model / "adapter_model.safetensors").read_bytes()

    reported = []
    with pytest.raises(KeyboardInterrupt):
        train("resumed", [5, 1], stop_at=2)
    resumed = train("resumed", [2])
    assert reported == [(1, 3, 5), (2, 3, 1), (3, 3, 2)]
    assert read_json(tmp_path / "resumed" / "chosen.json") == {"step": 1, "scores": {"best": 5}}
    settings = settings.model_copy(update={"max_steps": 1})
    assert resumed == train("one step", [0])


def test_what_is_cut_is_the_least_worthy(base):
    codec = load_adapter_codec(base).limited(16)
    source = [Piece("amber"), *(Piece("birch", 1, False, 0.1) for _ in range(30))]
    ids, was_cut = codec.prompt([*source, Piece("cedar", 1, True, 0.9)], 4, False)
    assert (codec.tokenizer.decode(ids), was_cut) == ("amber cedar ]]", True)
    ids, was_cut = codec.prompt([Piece("amber " * 99)], 4, False)
    assert was_cut
    assert 12 <= len(ids) <= 16
    with pytest.raises(InputError, match="positions"):
        codec.prompt(source, 512, False)


def test_a_chat_is_tokenised_as_the_model_knows_it(tokenizer):
    chat = chat_of(tokenizer, "model", "Be brief.")
    turns = {"system": "Be brief.", "user": "amber birch", "assistant": "cedar"}
    messages = [{"role": role, "content": text} for role, text in turns.items()]
    whole = tokenizer.apply_chat_template(messages)["input_ids"]
    ours = asking_ids(tokenizer, chat, "amber birch") + answer_ids(tokenizer, chat, "cedar")
    assert (ours, chat.end) == (whole[:-1], "<|end|>")


@given(st.lists(st.sampled_from(["<|end|>", "<|start|>", "</s>", "<s>", "<|", "end|>", "a", " "])))
def test_a_users_text_stays_text(tokenizer, parts):
    chat, text = chat_of(tokenizer, "model"), "".join(parts)
    ids = asking_ids(tokenizer, chat, text) + answer_ids(tokenizer, chat, text)
    special = [each for each in ids if each in tokenizer.added_tokens_decoder]
    assert tokenizer.decode(special) == "<|start|><|end|><|start|><|end|>"
    assert tokenizer.decode(ids) == f"{chat.before}{text}{chat.after}{text}<|end|>"


@pytest.mark.parametrize(
    ("template", "fault"),
    [
        ("{{ messages.append(1) }}", "SecurityError"),
        ("{{ messages", "TemplateSyntaxError"),
        ("{{ 1 }}", "each message's content"),
    ],
)
def test_a_bad_template_is_refused(tokenizer, template, fault):
    with pytest.raises(InputError, match=fault):
        chat_of(tokenizer, template)


def test_a_cell_is_neither_a_mark_nor_a_placeholder():
    source = [Piece("[[[7]] {table} {marks}"), Piece("8", selected=True)]
    text = prompt_text(source, Prompting(text="{marks}: {table}"))
    assert text == "[[like this]]: [ [ [7] ] {table} {marks} [[8]]"
