import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.config.settings import Optimization
from flap.runtime.batches import count_micro_steps, deal, learning_rate, plan_steps

SIZES = st.lists(st.integers(1, 60), min_size=1, max_size=30)


@given(SIZES, st.integers(1, 200), st.integers(0, 9))
def test_an_epoch_has_each_example_once_and_keeps_to_the_budget(sizes, budget, seed):
    steps = plan_steps(sizes, Optimization(epochs=2, batch_tokens=budget), seed)
    for epoch in (0, 1):
        seen = [index for step in steps if step.epoch == epoch for index in step.examples]
        assert sorted(seen) == list(range(len(sizes)))
    for step in steps:
        assert len(step.examples) == 1 or sum(sizes[each] for each in step.examples) <= budget


@given(SIZES, st.integers(1, 5), st.integers(1, 100))
def test_workers_share_a_step_in_equal_numbers_of_micro_steps(sizes, workers, micro_tokens):
    steps = plan_steps(sizes, Optimization(epochs=1, batch_tokens=150), 1)
    micro_steps = count_micro_steps(steps, sizes, workers, micro_tokens)
    for step in steps:
        shares = [deal(step.examples, workers, micro_steps, rank) for rank in range(workers)]
        assert {len(share) for share in shares} == {micro_steps}
        dealt = [index for share in shares for batch in share for index in batch]
        assert sorted(dealt) == sorted(step.examples)


def test_validation_comes_at_its_interval_and_at_the_last_step():
    settings = Optimization(epochs=9, batch_tokens=2, validate_every=2, max_steps=9)
    steps = plan_steps([1, 1, 1, 1], settings, 1)
    assert [number for number, step in enumerate(steps, 1) if step.validate] == [4, 8, 9]


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ("constant", [0.5, 1, 1, 1, 1, 1]),
        ("linear", [0.5, 1, 1, 0.75, 0.5, 0.25]),
        ("cosine", [0.5, 1, 1, 0.8536, 0.5, 0.1464]),
    ],
)
def test_schedules(schedule, rates):
    settings = Optimization(learning_rate=1, warmup_steps=2, schedule=schedule)
    assert [round(learning_rate(settings, step, 6), 4) for step in range(6)] == rates


@given(st.lists(st.integers(0, 6), min_size=1, max_size=30).map(sorted), st.integers(1, 5))
def test_boosting_shards_cover_the_rows_and_split_no_query(queries, shards):
    from flap.runtime.boosting import shard_bounds

    parts = [queries[a:b] for a, b in shard_bounds(len(queries), shards, np.array(queries))]
    assert all(parts)
    assert [query for part in parts for query in part] == queries
    assert sum(len(set(part)) for part in parts) == len(set(queries))
