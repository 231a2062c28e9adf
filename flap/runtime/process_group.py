"""How Ray Train's workers find each other."""

import os
import tempfile
from dataclasses import dataclass
from typing import Any

import ray
import ray.train
from ray.train.backend import Backend, BackendConfig


def process_group_config(folder: str | None = None) -> BackendConfig:
    """`folder` is a private one on this node, which the caller removes afterwards."""
    # No other node can join one whose address is loopback.
    if [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]:
        return _OneNodeConfig(folder)
    from ray.train.torch import TorchConfig

    return TorchConfig()


class _OneNodeBackend(Backend):
    """Workers meet in a file. Torch's TCP store listens on every interface, and asks the DNS."""

    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        descriptor, file = tempfile.mkstemp(prefix="flap-workers-", dir=backend_config.folder)
        os.close(descriptor)
        gpu = bool(worker_group.get_resources_per_worker().get("GPU"))
        worker_group.execute(_join, file, gpu)


@dataclass
class _OneNodeConfig(BackendConfig):
    folder: str | None

    @property
    def backend_cls(self) -> type[Backend]:
        return _OneNodeBackend


def _join(file: str, gpu: bool) -> None:
    import torch.distributed

    context = ray.train.get_context()
    rank, workers = context.get_world_rank(), context.get_world_size()
    os.environ["RANK"] = os.environ["LOCAL_RANK"] = str(rank)
    os.environ["WORLD_SIZE"] = os.environ["LOCAL_WORLD_SIZE"] = str(workers)
    os.environ["MASTER_ADDR"] = "127.0.0.1"
    torch.distributed.init_process_group(
        "nccl" if gpu else "gloo", f"file://{file}", rank=rank, world_size=workers
    )
