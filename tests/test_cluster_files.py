"""The files in cluster/, against schemas and linters. Nothing here starts Ray."""

# ruff: noqa: N815

import copy
import json
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import jsonschema
import pytest
import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from flap.pipelines.jobs import load_job

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
KUBERNETES = "1.33.0"
SCRIPTS = ["local.sh", "slurm.sh"]
MANIFESTS = ["raycluster.yaml", "rayjob.yaml", "rayservice.yaml"]


def text(name):
    return (ROOT / "cluster" / name).read_text()


def changed(name, old, new):
    assert old in text(name)
    return text(name).replace(old, new)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


# The fields of KubeRay that we use. They are written out here, as no wheel has its definitions.
class Auth(Strict):
    mode: Literal["token"]
    secretName: str


class Group(Strict):
    rayStartParams: dict[str, str]
    template: dict[str, Any]


class Head(Group):
    serviceType: Literal["ClusterIP"]


class Workers(Group):
    groupName: str
    replicas: int
    minReplicas: int
    maxReplicas: int


class Cluster(Strict):
    rayVersion: str
    authOptions: Auth
    headGroupSpec: Head
    workerGroupSpecs: list[Workers]

    @property
    def groups(self):
        return [self.headGroupSpec, *self.workerGroupSpecs]


class RayJob(Strict):
    entrypoint: str
    backoffLimit: int
    shutdownAfterJobFinishes: bool
    ttlSecondsAfterFinished: int
    rayClusterSpec: Cluster


class RayService(Strict):
    serveConfigV2: str
    rayClusterConfig: Cluster


class Manifest(Strict):
    apiVersion: Literal["ray.io/v1"]
    kind: Literal["RayCluster", "RayJob", "RayService"]
    metadata: dict[Literal["name"], str]
    spec: dict[str, Any]


def cluster_of(source):
    manifest = Manifest(**yaml.safe_load(source))
    if manifest.kind == "RayJob":
        return RayJob(**manifest.spec).rayClusterSpec
    if manifest.kind == "RayService":
        return RayService(**manifest.spec).rayClusterConfig
    return Cluster(**manifest.spec)


@cache
def kubernetes_definitions():
    folder = files("kubernetes_validate") / f"kubernetes-json-schema/v{KUBERNETES}-local-strict"
    return json.loads((folder / "_definitions.json").read_text())


def check_kubernetes(kind, content):
    schema = kubernetes_definitions() | {"$ref": f"#/$defs/io.k8s.api.core.v1.{kind}"}
    jsonschema.Draft202012Validator(schema).validate(content)


def check_manifest(source):
    cluster = cluster_of(source)
    claims = [each["metadata"]["name"] for each in yaml.safe_load_all(text("volumes.yaml"))]
    for group in cluster.groups:
        check_kubernetes("PodTemplateSpec", group.template)
        [container] = group.template["spec"]["containers"]
        env = {each["name"]: each for each in container["env"]}
        assert env["RAY_AUTH_MODE"]["value"] == "token"
        token = env["RAY_AUTH_TOKEN"]["valueFrom"]["secretKeyRef"]
        assert token == {"name": cluster.authOptions.secretName, "key": "auth_token"}
        assert "secretKeyRef" in env["HF_TOKEN"]["valueFrom"]
        assert env["RAY_USAGE_STATS_ENABLED"]["value"] == "0"
        volumes = {each["name"]: each for each in group.template["spec"]["volumes"]}
        mounted = {
            each["mountPath"]: volumes.get(each["name"]) for each in container["volumeMounts"]
        }
        assert all(mounted.values())
        assert mounted["/dev/shm"]["emptyDir"]["medium"] == "Memory"
        for path in "/shared", env["HF_HOME"]["value"]:
            assert mounted[path]["persistentVolumeClaim"]["claimName"] in claims


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest_is_valid_and_asks_for_the_token(name):
    check_manifest(text(name))
    assert "KubeRay 1.6 or newer" in text(name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("tolerations:", "tolerences:", jsonschema.ValidationError),
        ("sizeLimit:", "sizelimit:", jsonschema.ValidationError),
        ('value: "0"', "value: 0", jsonschema.ValidationError),
        ("minReplicas:", "minReplica:", ValidationError),
        ('num-cpus: "0"', "num-cpus: 0", ValidationError),
        ("ClusterIP", "LoadBalancer", ValidationError),
        ("value: token", "value: disabled", AssertionError),
        ("key: auth_token", "key: auth_token, optional: true", AssertionError),
        ("{name: cache, mountPath", "{name: cash, mountPath", AssertionError),
        ("claimName: flap-models", "claimName: models", AssertionError),
    ],
)
def test_a_spoilt_manifest_is_refused(old, new, error):
    with pytest.raises(error):
        check_manifest(changed("rayjob.yaml", old, new))


def test_the_volumes_are_valid_and_shared():
    claims = list(yaml.safe_load_all(text("volumes.yaml")))
    assert [claim["spec"]["accessModes"] for claim in claims] == [["ReadWriteMany"]] * 2
    for claim in claims:
        check_kubernetes("PersistentVolumeClaim", claim)
    misspelt = next(yaml.safe_load_all(changed("volumes.yaml", "ClassName", "Class")))
    with pytest.raises(jsonschema.ValidationError, match="storageClass"):
        check_kubernetes("PersistentVolumeClaim", misspelt)


def test_both_manifests_have_the_same_cluster():
    assert cluster_of(text("raycluster.yaml")) == cluster_of(text("rayjob.yaml"))


@pytest.mark.slow
def test_ray_finds_the_gpus_that_the_ray_job_asks_for():
    from ray.autoscaler._private.kuberay.autoscaling_config import (
        _generate_available_node_types_from_ray_cr_spec as node_types,
    )

    from flap.runtime.placement import Machine, fit_together, place

    spec = yaml.safe_load(text("rayjob.yaml"))["spec"]
    *command, job, override, flag, storage = shlex.split(spec["entrypoint"])
    assert (command, flag) == (["python", "-m", "flap", "run"], "--storage")
    assert storage.startswith("/shared/")
    machines = [
        Machine(kind["resources"]["CPU"], kind["resources"].get("GPU", 0))
        for kind in node_types(spec["rayClusterSpec"]).values()
        for _ in range(kind["min_workers"])
    ]
    resources = load_job(job, [override]).resources
    placed = [place(needs, resources, machines) for needs in ("accelerators", "cpus")]
    assert placed[0].gpus == 8
    assert fit_together(placed, machines)


def check_service(source):
    from ray.serve.schema import ServeDeploySchema

    from flap.serving import server
    from flap.serving.guard import TOKEN

    config = yaml.safe_load(yaml.safe_load(source)["spec"]["serveConfigV2"])
    deployed = ServeDeploySchema.model_validate(config)
    # Ray ignores a key that it doesn't know.
    assert deployed.model_dump(mode="json", exclude_unset=True) == config
    assert not deployed.model_extra
    [app] = deployed.applications
    assert pkgutil.resolve_name(app.import_path) is server.application
    settings = server.ServerSettings.model_validate(app.args)
    assert all(run.startswith("/shared/") for run in settings.runs)

    head, workers = groups = cluster_of(source).groups
    containers = [group.template["spec"]["containers"][0] for group in groups]
    assert {"name": "serve", "containerPort": deployed.http_options.port} in containers[0]["ports"]
    secret = {"secretKeyRef": {"name": "flap-serve-token", "key": "token"}}
    assert all({"name": TOKEN, "valueFrom": secret} in each["env"] for each in containers)
    _, cores, gpus = server.share_of(settings, None)
    limits = containers[1]["resources"]["limits"]
    on_a_node = min(int(limits["cpu"]) // cores, int(limits["nvidia.com/gpu"]) // gpus)
    assert on_a_node * workers.minReplicas >= settings.replicas * len(settings.runs)
    assert head.rayStartParams["num-cpus"] == "0"


@pytest.mark.slow
def test_the_service_fits_rays_schema_flaps_settings_and_its_nodes():
    check_service(text("rayservice.yaml"))
    for old, new, error in [
        ("http_options:", "http_option:", AssertionError),
        ("server:application", "server:serve", AssertionError),
        ("threads: 4", "thread: 4", ValidationError),
        ("threads: 4", "threads: 8", AssertionError),
        ("port: 8000}", "port: 8001}", AssertionError),
        ("name: FLAP_SERVE_TOKEN", "name: FLAP_TOKEN", AssertionError),
    ]:
        with pytest.raises(error):
            check_service(changed("rayservice.yaml", old, new))


def check_launcher(source):
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = yaml.safe_load(source)
    validate_config(prepare_config(copy.deepcopy(config)))
    assert config["auth_mode"] == "token"
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    [login] = config["initialization_commands"]
    assert "docker login" in login and login.endswith(config["docker"]["image"].partition("/")[0])
    workers = config["available_node_types"]["gpu"]
    assert workers["node_config"]["InstanceMarketOptions"] == {"MarketType": "spot"}
    assert workers["min_workers"] * workers["resources"]["GPU"] == 8


@pytest.mark.slow
def test_the_launcher_file_fits_rays_schema():
    check_launcher(text("aws.yaml"))
    for old, new, error in [
        ("head_setup_commands", "head_setup", jsonschema.ValidationError),
        ("min_workers", "min_worker", jsonschema.ValidationError),
        ("head_node_type: head", "head_node_type: top", (ValueError, KeyError)),
        ("auth_mode: token", "auth_mode: disabled", AssertionError),
    ]:
        with pytest.raises(error):
            check_launcher(changed("aws.yaml", old, new))


def unknown_ray_flags(source):
    from ray.scripts.scripts import start

    lines = source.replace("\\\n", " ").splitlines()
    # What follows `ray start`, or stands for it in the scripts.
    after = r'(?:ray start|"\$@"|"\$\{start\[@\]\}"|" start|^    (?=--[a-z]))(.*)'
    used = {flag for line in lines for part in re.findall(after, line) for flag in flags_in(part)}
    assert len(used) > 5
    return used - {flag for option in start.params for flag in option.opts}


def flags_in(line):
    return re.findall(r"--[a-z-]+", line)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SCRIPTS, "aws.yaml"])
def test_ray_start_has_every_flag(name):
    assert unknown_ray_flags(text(name)) == set()
    assert unknown_ray_flags(changed(name, "--address=", "--adress=")) == {"--adress"}
    assert unknown_ray_flags(changed(name, "--object-store-", "--store-")) == {"--store-memory"}


@pytest.mark.slow
def test_ray_start_has_every_parameter_of_the_manifests():
    from ray.scripts.scripts import start

    known = {flag for option in start.params for flag in option.opts}
    groups = [group for name in MANIFESTS for group in cluster_of(text(name)).groups]
    assert {f"--{name}" for group in groups for name in group.rayStartParams} <= known


@pytest.mark.slow
def test_a_local_worker_node_keeps_to_loopback():
    """local.sh reaches into Ray for this, so a new Ray can break it."""
    [program] = re.findall(r"ray_on_loopback='([^']*)main\(\)'", text("local.sh"))
    shown = "print(ray_constants.ENABLE_RAY_CLUSTER, services.canonicalize_bootstrap_address(a))"
    script = (
        f"{program}\nservices.node_ip_address_from_perspective = None\na='127.0.0.1:1'\n{shown}"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "True 127.0.0.1:1\n", done.stderr


def shellcheck(script):
    if not shutil.which("shellcheck"):
        pytest.skip("shellcheck is not installed")
    command = ["shellcheck", "--format=gcc", "-"]
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_passes_shellcheck(name):
    assert shellcheck(text(name)) == ""
    assert "SC2086" in shellcheck(changed(name, 'mkdir "$folder/home"', "mkdir $folder/home"))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_is_private_and_stops_no_other_ray(name):
    code = "\n".join(line for line in text(name).splitlines() if not line.startswith("#"))
    assert (ROOT / "cluster" / name).stat().st_mode & 0o100
    assert "export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0" in code
    assert '>"$folder/home/ray_bootstrap_config.yaml"' in code
    assert re.search(r'env HOME="\$folder/home" .* --head', code)
    assert not re.search(r"ray stop|pkill|killall|0\.0\.0\.0", code)


@pytest.mark.slow
def test_the_dockerfiles_commands_pass_shellcheck():
    def script(source):
        commands = re.findall(r"^(?:RUN|ARG) (.*)", source.replace("\\\n", " "), re.MULTILINE)
        return "\n".join(["#!/bin/sh", *commands, ""])

    assert shellcheck(script(text("Dockerfile"))) == ""
    assert shellcheck(script(changed("Dockerfile", '"$TORCH_INDEX"', '"$TORCH_INDEX')))


def test_the_image_gets_what_the_wheel_needs_and_no_more():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    first, *rest = (line for line in lines if not line.startswith("#"))
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], PROJECT["project"]["readme"]}
    assert first == "*"
    assert {line[1:] for line in rest if line.startswith("!")} == needed | {
        "LICENSE",
        "constraints.txt",
        "pyproject.toml",
    }


def pinned(package):
    pattern = rf"{package}(?:\[.*\])?==(.+)"
    [version] = re.findall(f"^{pattern}$", "\n".join(PROJECT["project"]["dependencies"]), re.M)
    return version


# A file, where it states a version, and what that must be.
VERSIONS = [
    ("Dockerfile", r"torch==([\d.]+)\+", pinned("torch")),
    ("Dockerfile", r"FROM python:(\d+\.\d+)\.\d+-", PROJECT["project"]["requires-python"][2:]),
    *((name, r'rayVersion: "(.*)"', pinned("ray")) for name in MANIFESTS),
    *(
        (name, r"\bflap:(\d[\d.]*\d)", PROJECT["project"]["version"])
        for name in [*MANIFESTS, "aws.yaml", "Dockerfile", "README.md"]
    ),
]


@pytest.mark.parametrize(("name", "pattern", "expected"), VERSIONS)
def test_a_version_agrees_with_pyproject(name, pattern, expected):
    assert set(re.findall(pattern, text(name))) == {expected}
    assert set(re.findall(pattern, changed(name, expected, f"9{expected}"))) == {f"9{expected}"}


@pytest.mark.parametrize(
    ("answer", "build"),
    [("exit 9", ""), ("echo 7.0", "+cu126"), ("echo 9.0; echo 9.0", "+cu126"), ("echo 10.0", "")],
)
def test_make_setup_takes_the_images_torch_on_a_gpu_that_it_suits(answer, build, tmp_path):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    command = ["make", "--dry-run", "--always-make", "setup"]
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    commands = subprocess.check_output(command, cwd=ROOT, env=path, text=True)
    [asked] = re.findall(r"constraints.txt (.*torch.*)", commands)
    [index] = re.findall(r"ARG TORCH_INDEX=(.*)", text("Dockerfile"))
    for_cuda_12 = f"--extra-index-url {index} torch=={pinned('torch')}{build}"
    assert asked == (for_cuda_12 if build else "torch")


def test_the_image_has_one_cuda_and_ctranslate2_accepts_it():
    found = re.findall(r"(?:cuda:|cu|cuda == ')(\d\d)\.?(\d)", text("Dockerfile"))
    assert found == [("12", "6")] * 4
    assert "-devel-" in text("Dockerfile")  # The others have no nvcc.
