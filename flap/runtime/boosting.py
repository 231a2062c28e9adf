"""Data-parallel XGBoost. xgboost_ray is unmaintained, so nothing else in flap touches it."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import ray
from numpy.typing import NDArray

from flap.runtime.cluster import on_this_node
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage
from flap.store import mirror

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

    table = pa.table({**dict(zip(columns, features.T, strict=True)), _LABEL: labels})
    if queries is not None:
        table = table.append_column(_QUERY, pa.array(queries))
    bounds = shard_bounds(len(labels), stage.placement.workers, queries)
    stage.scratch.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=stage.scratch))
    try:
        shards = [str(folder / f"{start:012}.parquet") for start, _ in bounds]
        for shard, (start, end) in zip(shards, bounds, strict=True):
            pq.write_table(table.slice(start, end - start), shard)
        mirror.push(folder)
        # In a task of its own, as xgboost_ray forks its tracker from whichever process calls it.
        task = ray.remote(max_calls=1, **on_this_node())(_train).remote(
            shards, dict(params), rounds, stage.placement, stage.resources.restarts
        )
        return xgboost.Booster(model_file=bytearray(ray.get(task)))
    finally:
        mirror.remove(folder)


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
    shards: list[str], params: dict[str, Any], rounds: int, placement: Placement, restarts: int
) -> bytes:
    from xgboost_ray import RayDMatrix, RayFileType, RayParams, train
    from xgboost_ray.callback import DistributedCallback

    class Download(DistributedCallback):
        def before_data_loading(self, *_: Any, **__: Any) -> None:
            mirror.pull(Path(shards[0]).parent)

    query = _QUERY if _QUERY in pq.read_schema(shards[0]).names else None
    matrix = RayDMatrix(shards, label=_LABEL, qid=query, filetype=RayFileType.PARQUET)
    actors = RayParams(
        num_actors=len(shards),
        cpus_per_actor=placement.threads,
        gpus_per_actor=0,
        max_actor_restarts=restarts,
        checkpoint_frequency=max(5, rounds // 10),
        distributed_callbacks=[Download()],
    )
    groups = []

    def new_group(*arguments: Any, **options: Any) -> Any:
        groups.append(ray.util.placement_group(*arguments, **options))
        return groups[-1]

    try:
        with patch("xgboost_ray.main.placement_group", new_group):
            return bytes(train(params, matrix, rounds, ray_params=actors).save_raw("ubj"))
    except Exception:
        # xgboost_ray keeps its cores when it fails, which would starve a sweep's next trial.
        for group in groups:
            ray.util.remove_placement_group(group)
        raise
