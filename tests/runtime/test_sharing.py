import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from flap.config.settings import Resources
from flap.errors import InputError
from flap.runtime.placement import Machine, place, share_cluster

BOTH = {"driver", "cpus", "accelerators"}


@pytest.mark.parametrize(
    ("needs", "resources", "machines", "expected"),
    [
        (BOTH, {}, [Machine(1)], (1, None)),
        (BOTH, {"threads": 1}, [Machine(2)], (1, 1)),
        (BOTH, {"threads": 1, "workers": 1}, [Machine(2)], (2, 1)),
        (BOTH, {}, [Machine(20)], (2, 5)),
        (BOTH, {"threads": 1}, [Machine(64)], (10, 1)),
        (BOTH, {"gpus": 4}, [Machine(32, 4), Machine(32, 4)], (2, 4)),
        ({"accelerators"}, {"gpus": 1}, [Machine(8, 8)], (8, 1)),
        ({"cpus"}, {"gpus": 1}, [Machine(32, 1)], (4, 4)),
        ({"driver"}, {}, [Machine(2)], (2, None)),
    ],
)
def test_as_many_trials_run_as_fit(needs, resources, machines, expected):
    count, share = share_cluster(needs, Resources(**resources), machines, most=10)
    assert (count, share.threads) == expected


def test_a_worker_larger_than_any_node_is_refused():
    with pytest.raises(InputError, match="don't fit"):
        share_cluster(BOTH, Resources(workers=1, threads=5), [Machine(4), Machine(4)], most=3)


@given(
    st.lists(st.builds(Machine, st.integers(1, 24), st.integers(0, 4)), min_size=1, max_size=3),
    st.builds(
        Resources,
        gpus=st.integers(0, 2),
        workers=st.none() | st.integers(1, 3),
        threads=st.none() | st.integers(1, 3),
    ),
)
def test_every_trial_can_run_its_largest_stage_at_once(machines, resources):
    try:
        count, share = share_cluster(BOTH, resources, machines, most=50)
    except InputError:
        assume(False)
    for needs in "cpus", "accelerators":
        stage = place(needs, share, machines)
        room = [min(m.cpus // stage.threads, m.gpus if stage.gpu else m.cpus) for m in machines]
        assert count * stage.workers <= sum(room)
