import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.cluster.nodes import HUB, Cluster
from tests.headlines.conftest import harbour_news, tiny_mistral, tiny_tokenizer  # noqa: F401
from tests.headlines.stages.conftest import news  # noqa: F401
from tests.s3_server import s3_server


@pytest.fixture(scope="module")
def cluster(request):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("needs root and iproute2, for network namespaces")
    folder = Path(tempfile.mkdtemp(prefix="fc", dir="/tmp"))  # Short, for Ray's sockets.
    cluster = Cluster(folder)
    (folder / "s3").mkdir()
    try:
        with s3_server(folder / "s3", HUB, cluster.in_hub) as cluster.s3:
            cluster.start()
            yield cluster
    finally:
        cluster.close()
        if not request.session.testsfailed:
            shutil.rmtree(folder)
