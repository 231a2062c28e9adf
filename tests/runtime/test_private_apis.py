"""Train's controller and Ray's automatic start are tested on a real Ray, in test_training.py."""

import pytest

from flap.runtime.private_apis import loopback_node, skip_deepspeed_operators

pytestmark = pytest.mark.slow


def test_a_ray_that_was_imported_before_us_takes_the_loopback_address(monkeypatch):
    from ray._private import ray_constants, services, worker

    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    monkeypatch.setattr(worker, "_global_node", None)
    # The real one would look beyond loopback.
    monkeypatch.setattr(services, "node_ip_address_from_perspective", lambda _: "outward")
    with loopback_node():
        assert services.get_node_ip_address() == "127.0.0.1"
    assert services.get_node_ip_address() == "outward"


def test_deepspeed_builds_no_shared_memory_operator(monkeypatch):
    import deepspeed
    from deepspeed.comm.torch import build_shm_op

    builder = type(deepspeed.get_accelerator().create_op_builder("ShareMemCommBuilder"))
    monkeypatch.setattr(builder, "load", lambda *_, **__: "built")
    monkeypatch.setitem(vars(deepspeed.ops), "__compatible_ops__", {builder.NAME: True})
    assert build_shm_op() == "built"
    skip_deepspeed_operators()
    assert build_shm_op() is None
