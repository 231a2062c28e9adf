from functools import cache

import pytest

from flap.models.writer.codec import load_codec
from flap.models.writer.search import load_searcher
from flap.models.writer.settings import Preference, WriterSearch, WriterTraining
from flap.models.writer.sources import Example, Piece
from flap.writers.training import accuracy_by_kind

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("kind", ["bart", "t5"])]
PLAIN = WriterTraining(dropout=0, attention_dropout=0)


def learn(task, steps, rate):
    import torch

    optimizer = torch.optim.Adam(task.model.train().parameters(), rate)
    for step in range(steps):
        optimizer.zero_grad()
        task.model(
            **task.batch([(step * 32 + n) % len(task.sizes) for n in range(32)], 0)
        ).backward()
        optimizer.step()
    return task.model.eval()


def supervised(folder, examples, settings=PLAIN):
    from flap.models.writer.training import Supervised

    return Supervised(folder, examples, examples, settings, accuracy_by_kind, "")


@pytest.fixture(scope="module")
def trained(untrained, words, tmp_path_factory):
    @cache
    def make(kind):
        task, folder = supervised(untrained(kind), words(2000, 1)), tmp_path_factory.mktemp(kind)
        task.save(learn(task, 150, 3e-3), folder)
        return folder

    return make


def written(folder, examples, **search):
    searcher = load_searcher(folder, WriterSearch(max_length=6, **search), "cpu", 1)
    return [beams[0].text for beams in searcher([each.source for each in examples]).rows]


def test_a_writer_learns_to_follow_the_flags(kind, trained, words):
    unseen = words(100, 2)
    unflagged = [e._replace(source=[p._replace(selected=False) for p in e.source]) for e in unseen]
    accuracy, control = (
        accuracy_by_kind(each, written(trained(kind), each, engine="transformers"))[""]
        for each in (unseen, unflagged)
    )
    assert accuracy >= 90
    assert control <= 45


@pytest.mark.parametrize("beams", [1, 3])
def test_both_engines_write_the_same(kind, beams, trained, words, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    slow, fast = (
        written(trained(kind), words(20, 3), engine=engine, beams=beams)
        for engine in ("transformers", "ctranslate2")
    )
    assert slow == fast


def test_a_rows_loss_is_the_same_alone_padded_and_in_the_plain_model(kind, untrained, monkeypatch):
    import torch

    examples = [Example([Piece("amber birch", 2, True)], "cedar"), Example([Piece("a")], "b c d")]
    task = supervised(untrained(kind), examples)
    alone = torch.cat([task.writer.losses(**task.batch([row], 0)) for row in (0, 1)])
    torch.testing.assert_close(task.writer.losses(**task.batch([0, 1], 0)), alone)
    monkeypatch.setattr(task.writer, "_can_skip_padding", lambda device: False)
    torch.testing.assert_close(task.writer.losses(**task.batch([0, 1], 0)), alone)


def test_dpo_starts_at_its_reference_and_learns_unseen_preferences(
    kind, untrained, words, tmp_path
):
    import math

    from flap.models.writer.training import Preferring

    task = Preferring(untrained(kind), words(2000, 4), Preference(beta=1), "cpu")
    assert task.model(**task.batch([0, 1], 0)).item() == pytest.approx(2 * math.log(2), abs=1e-4)
    model = learn(task, 120, 3e-3)
    unseen = Preferring(untrained(kind), words(40, 5), Preference(), "cpu")
    assert unseen.evaluate(unseen.predict(model, range(40)))["reward_accuracy"] >= 0.85
    task.save(model, tmp_path)
    assert load_codec(tmp_path).frame == load_codec(untrained(kind)).frame


def test_what_is_cut_is_the_least_worthy_and_is_reported(kind, untrained):
    source = [Piece("amber"), *(Piece("birch", 1, False, 0.1) for _ in range(30))]
    source.append(Piece("cedar", 1, True, 0.9))
    limits = WriterTraining(max_source=16, max_text=4)
    task = supervised(untrained(kind), [Example(source, "amber " * 9)], limits)
    assert task.codec.text(task.sources[0].values) == "amber cedar"
    assert [note[:10] for note in task.notes()] == ["Inputs cut", "Texts cut "]


def test_a_users_end_token_stays_text(kind, untrained):
    codec = load_codec(untrained(kind))
    assert codec.target("a </s> b").count(codec.frame.end) == 1
