import subprocess
import sys

import pytest

from flap.errors import InputError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.jobs import load_job
from flap.pipelines.preflight import libraries_of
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


@pytest.mark.parametrize(
    ("command", "needed", "optional"),
    [
        ("rotowire", "torch deepspeed", "ctranslate2"),
        ("rotowire decode.engine=transformers", "torch deepspeed", ""),
        ("rotowire decode.engine=ctranslate2", "torch deepspeed ctranslate2", ""),
        ("numhg-bart", "torch deepspeed", ""),
        ("numhg-fill", "torch bitsandbytes trl", ""),
        ("numhg-fill systems=[sft] model.quantize=false", "torch bitsandbytes trl", ""),
        (
            "numhg-fill systems=[sft] model.quantize=false sft.optimizer=adamw_torch",
            "torch trl",
            "",
        ),
    ],
)
def test_only_the_libraries_that_a_job_uses_are_tried(command, needed, optional):
    job, *overrides = command.split()
    expected = dict.fromkeys(needed.split(), True) | dict.fromkeys(optional.split(), False)
    assert libraries_of(experiment_of(load_job(job, overrides)).graph) == expected


@pytest.mark.slow
def test_a_library_with_a_fallback_only_warns(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    wants = {"libraries": ["ctranslate2"]}
    [finding] = examine(tmp_path, **wants, fallbacks={"ctranslate2": "another decodes"})
    assert finding.state == "warning" and finding.text.endswith("so another decodes")
    with pytest.raises(InputError, match="ctranslate2"):
        checks.refuse_failures(examine(tmp_path, **wants))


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
