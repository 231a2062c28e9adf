from types import SimpleNamespace

import pytest

from flap.pipelines.graph import node_arguments


@pytest.fixture
def run_stages(tmp_path_factory):
    """Runs a graph's stages in this process. A result has its `folder`, `notes` and `curves`."""

    def run(graph):
        results = {}
        for node in graph.nodes:
            result = SimpleNamespace(folder=tmp_path_factory.mktemp(node.name), notes=[], curves={})
            stage = SimpleNamespace(out=result.folder, note=result.notes.append)
            node.recipe.function(stage, **node_arguments(node, results))
            results[node.name] = result
        return results

    return run
