from hypothesis import given
from hypothesis import strategies as st

from flap.models.causal.batch_plan import plan_batches
from flap.models.settings import SftSettings

SMALL = st.integers(1, 12)


@given(SMALL, SMALL, SMALL, SMALL, st.integers(1, 3))
def test_any_number_of_workers_sees_the_same_steps(rows, batch, micro, workers, epochs):
    settings = SftSettings(epochs=epochs, batch_size=batch, micro_batch_size=micro)
    plan = plan_batches(rows, settings, workers, seed=1)
    assert plan.steps == plan_batches(rows, settings, 1, seed=1).steps
    assert plan.micro_batch_size <= micro
    order = plan.order(filler=-1)
    assert len(order) == plan.slots * len(plan.steps)
    assert sorted(row for row in order if row >= 0) == sorted(list(range(rows)) * epochs)


def test_the_defaults_accumulate_twice_on_one_worker_as_the_paper_does():
    assert plan_batches(100, SftSettings(), workers=1, seed=0).micro_steps == 2
