import pytest

from flap.config.settings import Resources
from flap.errors import InputError
from flap.runtime.placement import Machine, Placement, fit_together, place

GPU_NODES = [Machine(4), Machine(16, 2), Machine(16, 2)]


@pytest.mark.parametrize(
    ("resources", "machines", "expected"),
    [
        (Resources(), [Machine(1)], Placement(1, 1)),
        (Resources(), [Machine(2)], Placement(2, 1)),
        (Resources(), [Machine(8, 1)], Placement(2, 4)),
        (Resources(workers=3), [Machine(4), Machine(5)], Placement(3, 2)),
        (Resources(gpus=4), GPU_NODES, Placement(4, 4, gpu=True)),
        (Resources(gpus=2), [Machine(2, 2)], Placement(2, 1, gpu=True)),
    ],
)
def test_workers_are_sized_to_the_cluster(resources, machines, expected):
    assert place("accelerators", resources, machines) == expected


def test_a_cpu_stage_takes_all_cores_if_no_gpu_stage_would_fit_beside_it():
    assert place("cpus", Resources(gpus=4), [Machine(16, 4)]) == Placement(2, 8)


def test_a_cpu_stage_leaves_room_for_a_gpu_stage():
    stages = [place(needs, Resources(gpus=4), GPU_NODES) for needs in ("cpus", "accelerators")]
    assert fit_together(stages, GPU_NODES)
    assert not fit_together([stages[1], stages[1]], GPU_NODES)


@pytest.mark.parametrize(
    ("resources", "machines", "message"),
    [
        (Resources(gpus=4), [Machine(2)], "resources.gpus is 4, but Ray found no GPUs"),
        (Resources(gpus=5), GPU_NODES, "found 4 GPUs"),
        (Resources(workers=1, threads=6), [Machine(4), Machine(4)], "at most 4 on one node"),
        (Resources(gpus=4, threads=9), GPU_NODES, "too few cores"),
    ],
)
def test_what_would_stay_pending_is_refused(resources, machines, message):
    with pytest.raises(InputError, match=message):
        place("accelerators", resources, machines)
