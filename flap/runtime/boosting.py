"""Data-parallel XGBoost. xgboost_ray is unmaintained, so nothing else in flap touches it."""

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
from flap.runtime.processes.forking import preload
from flap.runtime.stage import Stage
from flap.runtime.waiting import get_unless_stopped
from flap.store.folders import SharedFolder, temporary_folder

if TYPE_CHECKING:
    from xgboost import Booster

_LABEL, _QUERY = "__label__", "__query__"


def boost(
    features: NDArray[np.float32],
    columns: Sequence[str],
    labels: NDArray[Any],
    params: Mapping[str, Any],
    rounds: int,
    stage: Stage,
    queries: NDArray[np.integer[Any]] | None = None,
) -> "Booster":
    """Train on one Parquet shard an actor. `queries`, ascending, groups rows for ranking."""
    import xgboost

    preload("xgboost_ray")
    table = pa.table({**dict(zip(columns, features.T, strict=True)), _LABEL: labels})
    if queries is not None:
        table = table.append_column(_QUERY, pa.array(queries))
    bounds = shard_bounds(len(labels), stage.placement.workers, queries)
    with temporary_folder(stage.scratch, "shards") as folder:
        shards = [str(folder.path / f"{start:012}.parquet") for start, _ in bounds]
        for shard, (start, end) in zip(shards, bounds, strict=True):
            pq.write_table(table.slice(start, end - start), shard)
        folder.share()
        stage.raise_if_stopped()
        threads, restarts = stage.placement.threads, stage.resources.restarts
        # The group is ours, as xgboost_ray would keep its own after a failure.
        bundles = [bundle_on_this_node(), *({"CPU": threads} for _ in shards)]
        group = ray.util.placement_group(bundles, "SPREAD")
        try:
            # In a task of its own, as xgboost_ray forks its tracker from the calling process.
            inside = PlacementGroupSchedulingStrategy(group, 0, True)
            task = ray.remote(max_calls=1, num_cpus=0, scheduling_strategy=inside)(_train)
            model = task.remote(shards, dict(params), rounds, threads, restarts)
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


def _train(
    shards: list[str], params: dict[str, Any], rounds: int, threads: int, restarts: int
) -> bytes:
    from xgboost_ray import RayDMatrix, RayFileType, RayParams, train
    from xgboost_ray.callback import DistributedCallback

    class Download(DistributedCallback):
        def before_data_loading(self, *_: Any, **__: Any) -> None:
            SharedFolder(Path(shards[0]).parent).fetch()

    query = _QUERY if _QUERY in pq.read_schema(shards[0]).names else None
    matrix = RayDMatrix(shards, label=_LABEL, qid=query, filetype=RayFileType.PARQUET)
    actors = RayParams(
        num_actors=len(shards),
        cpus_per_actor=threads,
        gpus_per_actor=0,
        max_actor_restarts=restarts,
        checkpoint_frequency=max(5, rounds // 10),
        distributed_callbacks=[Download()],
    )
    return bytes(train(params, matrix, rounds, ray_params=actors).save_raw("ubj"))
