import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds `rotowire/` and the other public data sets."""
    folder = os.environ.get("FLAP_TEST_DATA")
    if not folder:
        pytest.skip("FLAP_TEST_DATA is not set")
    return Path(folder)
