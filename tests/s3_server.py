"""SeaweedFS, as a real S3 server that asks for keys."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

BUCKET = "flap-test"
_MAKE_BUCKET = f"""
import os, pyarrow.fs
s3 = pyarrow.fs.S3FileSystem(
    endpoint_override=os.environ["AWS_ENDPOINT_URL"], region="us-east-1", allow_bucket_creation=True
)
s3.create_dir("{BUCKET}")
with s3.open_output_stream("{BUCKET}/ready") as file:
    file.write(b"yes")
"""


@contextmanager
def s3_server(folder, host="127.0.0.1", inside=()):
    """Gives the environment that reaches it. `inside` is a command that enters a namespace."""
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's `weed` on PATH, which conda-forge has")
    keys = {"accessKey": "flap-key", "secretKey": "flap-secret"}
    identity = {"name": "flap", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
    (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    options = {
        **ports,
        "dir": folder,
        "ip": host,
        "s3.config": folder / "keys.json",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.electionTimeout": "200ms",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 40,
    }
    environment = {
        "AWS_ENDPOINT_URL": f"http://{host}:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": keys["accessKey"],
        "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": host,
    }
    command = [*inside, "weed", "server", "-s3", *(f"-{k}={v}" for k, v in options.items())]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder)
    try:
        make = [*inside, "env", *map("=".join, environment.items()), sys.executable, "-c"]
        deadline = time.monotonic() + 120
        while subprocess.run([*make, _MAKE_BUCKET], capture_output=True).returncode:
            assert server.poll() is None and time.monotonic() < deadline, (
                folder / "log"
            ).read_text()
            time.sleep(0.5)
        yield environment
    finally:
        server.kill()
        server.wait()


def _free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]
