"""Ray's `ray` command and its fake provider, for nodes without the dashboard and its agents.

Those would take most of the tests' time, and a busy machine starts them too late for the raylet.
"""

from itertools import count
from unittest.mock import patch

from ray._private.node import Node
from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider

from flap.runtime.private_apis import lean_node

HEAD_PORT = 7000


class Provider(FakeMultiNodeProvider):
    _ports = count(HEAD_PORT + 1)

    def create_node_with_resources_and_labels(self, node_config, tags, count, resources, labels):
        for _ in range(count):
            with self.lock, lean_node(lambda _: [], next(self._ports)):
                super().create_node_with_resources_and_labels(
                    node_config, tags, 1, resources, labels
                )


if __name__ == "__main__":
    from ray.scripts.scripts import main

    with_autoscaler = patch.object(Node, "start_monitor", Node.start_monitor)
    with lean_node(lambda _: [], HEAD_PORT), with_autoscaler:
        main()
