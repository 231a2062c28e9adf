import subprocess
import sys

import pytest

from flap.errors import InputError
from flap.runtime import checks
from flap.runtime.library_checks import LIBRARY_CHECKS
from flap.store.folders import SharedFolder
from flap.store.pretrained import Pretrained

NODE = checks._Node("id", "node", cpus=1, gpus=0)


def examine(tmp_path, driver=None, **wants):
    probe = SharedFolder(tmp_path / "probe")
    probe.write("driver", "")
    driver = checks._comparable_versions() | (driver or {})
    found = checks._examine(NODE, checks.Wants(tmp_path, **wants), probe, driver)
    return [each for each in found if each.state != "ok"]


def test_other_versions_and_a_missing_model_are_refused(tmp_path):
    found = examine(tmp_path, {"torch": "1.0"}, models=[Pretrained("/no/such/model")])
    with pytest.raises(InputError, match=r"torch is 2\S+, and 1.0 on the driver\n.*is not here"):
        checks.refuse_failures(found)


def test_too_little_disk_is_only_a_warning(tmp_path):
    [finding] = found = examine(tmp_path, disk_bytes=2**60)
    assert (finding.check, finding.state) == ("disk", "warning")
    checks.refuse_failures(found)


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_each_library_passes_its_check(device, request):
    if device == "cuda":
        request.getfixturevalue("cuda")
    script = (
        "from flap.runtime.library_checks import LIBRARY_CHECKS\n"
        f"for each in LIBRARY_CHECKS.values(): print('did:', each({device!r}))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.count("did:") == len(LIBRARY_CHECKS), done.stderr
