from random import Random

import pytest

from flap.models.questions import QUESTION_TYPES
from flap.summaries.generator.asking import validation_question
from flap.summaries.generator.folder import load_codec
from flap.summaries.generator.targets import training_targets
from flap.summaries.job import PretrainSettings, TrainSettings
from flap.summaries.questions import sample_question

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("dropout", "attention"), [(0, 0), (0.2, 0), (0.2, 0.3)])
def test_skipping_padding_keeps_the_loss_and_gradients(tiny_base, league, dropout, attention):
    import torch

    from flap.summaries.generator.finetuning import Finetuning

    games = league["train"][:3]
    texts = [text[: 1 + n] for n, text in enumerate(training_targets(games, "text").sentences)]
    settings = TrainSettings(dropout=dropout, attention_dropout=attention)
    task = Finetuning(tiny_base("text"), [(game, []) for game in games], texts, [], settings, 1, 2)
    model, batch = task.model.train(), task.batch([0, 1, 2], 0)
    assert not batch["mask"].all()

    def padded(**batch):
        logits = model.logits(**batch).transpose(1, 2)
        return torch.nn.functional.cross_entropy(logits, batch["labels"], reduction="sum")

    def outcome(forward):
        torch.manual_seed(5)
        loss = forward(**batch)
        return loss, *torch.autograd.grad(loss, list(model.parameters()))

    torch.testing.assert_close(outcome(model), outcome(padded), atol=1e-4, rtol=1e-4)


def test_bf16_gives_about_the_same_loss(tiny_base, league):
    from flap.summaries.generator.finetuning import Finetuning

    games = league["train"][:2]
    texts, settings = training_targets(games, "text").sentences, TrainSettings()
    task = Finetuning(tiny_base("text"), [(game, []) for game in games], texts, [], settings, 1, 2)
    batch = task.batch([0, 1], 0)
    exact = task.model(**batch).item()
    assert task.model.bfloat16()(**batch).item() == pytest.approx(exact, rel=2e-3)


def asking(base, league, **settings):
    from flap.summaries.generator.pretraining import Pretraining

    settings = PretrainSettings(validation_questions=1, dropout=0, **settings)
    return Pretraining(base, league["train"][:2], league["train"][:1], settings, 1, 4)


@pytest.mark.parametrize("attention", [0, 1e-9])
def test_questions_that_share_a_table_dont_see_each_other(tiny_base, league, attention):
    base = tiny_base("text")
    task = asking(base, league, questions_per_encoding=6, attention_dropout=attention)
    table = load_codec(base).encoder.table(league["train"][0], spare=100)
    questions = [sample_question(table.players, kind, Random(kind)) for kind in QUESTION_TYPES]
    model = task.model.train()
    together = model(**task.tensors([(table, questions)]))
    apart = model(**task.tensors([(table, [question]) for question in questions]))
    assert together.item() == pytest.approx(apart.item(), rel=1e-6)


@pytest.mark.parametrize("shared", [2, 3, 7, 150])
def test_each_table_gets_its_number_of_questions_within_its_size(tiny_base, league, shared):
    task = asking(tiny_base("text"), league, questions_per_table=7, questions_per_encoding=shared)
    batch = task.batch(range(len(task.sizes)), 0)
    assert batch["target_parts"].amax(dim=1).sum() == 2 * 7
    assert (batch["mask"].sum(dim=1).numpy() <= task.sizes).all()


@pytest.mark.parametrize("shared", [1, 6])
def test_validation_counts_the_answers_that_were_learnt(tiny_base, league, shared):
    import torch

    torch.set_num_threads(1)
    task = asking(tiny_base("cells"), league, questions_per_encoding=shared, attention_dropout=0)
    table, question = validation_question(task._valid, 0)
    assert task.predict(task.model, [0, 1]) == [False, False]
    optimizer = torch.optim.Adam(task.model.parameters(), 1e-2)
    for _ in range(20):
        task.model(**task.tensors([(table, [question])])).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert task.predict(task.model, [0, 1]) == [True, False]
