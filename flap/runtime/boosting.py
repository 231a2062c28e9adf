"""Data-parallel XGBoost. xgboost_ray is unmaintained, so nothing else in flap touches it."""

import math
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import ray
from numpy.typing import NDArray
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from flap.runtime.cluster import bundle_on_this_node
from flap.runtime.library_checks import xgboost_cuda_fault
from flap.runtime.processes.forking import preload
from flap.runtime.stage import Stage
from flap.runtime.waiting import get_unless_stopped
from flap.store.folders import SharedFolder, temporary_folder

if TYPE_CHECKING:
    from xgboost import Booster

_LABEL, _QUERY = "__label__", "__query__"
_BYTES_FOR_ONE_GPU = 2**31
"""Of features. A smaller table gains nothing from a second GPU."""


def boost(
    features: NDArray[np.float32],
    columns: Sequence[str],
    labels: NDArray[Any],
    params: Mapping[str, Any],
    rounds: int,
    stage: Stage,
    queries: NDArray[np.integer[Any]] | None = None,
) -> "Booster":
    """Train on one Parquet shard an actor. `queries`, ascending, groups rows for ranking.

    In a stage that was placed on GPUs, each actor has one, if XGBoost can use it.
    """
    import xgboost

    preload("xgboost_ray")
    table = pa.table({**dict(zip(columns, features.T, strict=True)), _LABEL: labels})
    if queries is not None:
        table = table.append_column(_QUERY, pa.array(queries))
    gpus, actors = int(_can_use_gpus(stage)), stage.placement.workers
    if gpus:
        actors = min(actors, math.ceil(features.nbytes / _BYTES_FOR_ONE_GPU))
        params = {**params, "device": "cuda"}
    bounds = shard_bounds(len(labels), actors, queries)
    with temporary_folder(stage.scratch, "shards") as folder:
        shards = [str(folder.path / f"{start:012}.parquet") for start, _ in bounds]
        for shard, (start, end) in zip(shards, bounds, strict=True):
            pq.write_table(table.slice(start, end - start), shard)
        folder.share()
        stage.raise_if_stopped()
        threads, restarts = stage.placement.threads, stage.resources.restarts
        # The group is ours, as xgboost_ray would keep its own after a failure.
        bundles = [bundle_on_this_node(), *({"CPU": threads, "GPU": gpus} for _ in shards)]
        group = ray.util.placement_group(bundles, "SPREAD")
        try:
            # In a task of its own, as xgboost_ray forks its tracker from the calling process.
            inside = PlacementGroupSchedulingStrategy(group, 0, True)
            task = ray.remote(max_calls=1, num_cpus=0, scheduling_strategy=inside)(_train)
            model = task.remote(shards, dict(params), rounds, threads, gpus, restarts)
            saved = get_unless_stopped(partial(ray.get, model), stage)
        finally:
            ray.util.remove_placement_group(group)
    return xgboost.Booster(model_file=bytearray(saved))


def shard_bounds(
    rows: int, shards: int, queries: NDArray[np.integer[Any]] | None = None
) -> list[tuple[int, int]]:
    """Nearly equal ranges of rows, none empty, that split no query."""
    starts = [rows * index // shards for index in range(shards)]
    if queries is not None:
        starts = np.searchsorted(queries, queries[starts]).tolist()
    starts = sorted(set(starts))
    return list(zip(starts, [*starts[1:], rows], strict=True))


def _can_use_gpus(stage: Stage) -> bool:
    if not stage.placement.gpu:
        return False
    # Not in a trial's placement group, which has no GPU.
    probe = ray.remote(max_calls=1, num_cpus=0, num_gpus=1, scheduling_strategy="DEFAULT")
    fault = get_unless_stopped(partial(ray.get, probe(xgboost_cuda_fault).remote()), stage)
    if fault:
        stage.show_status(f"The trees grow on CPUs, as {fault}.")
    return not fault


def _train(
    shards: list[str], params: dict[str, Any], rounds: int, threads: int, gpus: int, restarts: int
) -> bytes:
    from xgboost_ray import RayDMatrix, RayFileType, RayParams, train
    from xgboost_ray.callback import DistributedCallback

    class Download(DistributedCallback):
        def before_data_loading(self, *_: Any, **__: Any) -> None:
            SharedFolder(Path(shards[0]).parent).fetch()

    # It knows only the `gpu_hist` of XGBoost 1, and not `device`.
    warnings.filterwarnings("ignore", "GPUs have been assigned to the actors")
    query = _QUERY if _QUERY in pq.read_schema(shards[0]).names else None
    matrix = RayDMatrix(shards, label=_LABEL, qid=query, filetype=RayFileType.PARQUET)
    actors = RayParams(
        num_actors=len(shards),
        cpus_per_actor=threads,
        gpus_per_actor=gpus,
        max_actor_restarts=restarts,
        checkpoint_frequency=max(5, rounds // 10),
        distributed_callbacks=[Download()],
    )
    return bytes(train(params, matrix, rounds, ray_params=actors).save_raw("ubj"))
