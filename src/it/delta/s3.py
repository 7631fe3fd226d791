"""SeaweedFS on loopback, as an S3 server with one bucket and one made-up key."""

import contextlib
import json
import shutil
import socket
import subprocess
import time

from pyarrow import fs

from delta.engines import IT, WORK, output, require

KEY, SECRET, REGION = "dummy-key", "dummy-secret", "us-east-1"


def free_ports(count):
    with contextlib.ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(count)
        ]


@contextlib.contextmanager
def server():
    """Yields its endpoint."""
    weed = (
        shutil.which("weed")
        or output(IT / "differential/install", "seaweedfs", "seaweedfs=4").strip() + "/weed"
    )
    directory = WORK / "s3"
    directory.mkdir()
    user = {
        "name": "lake",
        "actions": ["Admin", "Read", "Write", "List"],
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
    }
    (directory / "users.json").write_text(json.dumps({"identities": [user]}))
    flags = [
        f"-{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    command = [
        weed,
        "-logtostderr",
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-master.telemetry=false",
        "-master.electionTimeout=1s",
        "-master.volumeSizeLimitMB=1024",
        "-volume.max=32",
        "-filer.localSocket=filer.sock",
        "-s3",
        "-s3.config=users.json",
        "-s3.port.iceberg=0",
        "-s3.localSocket=s3.sock",
        *(f"{flag}={port}" for flag, port in ports.items()),
    ]
    endpoint = f"http://127.0.0.1:{ports['-s3.port']}"
    with (
        (WORK / "s3.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, cwd=directory) as process,
    ):
        try:
            await_writes(endpoint)
            yield endpoint
        finally:
            process.kill()


def await_writes(endpoint):
    store = fs.S3FileSystem(
        access_key=KEY,
        secret_key=SECRET,
        region=REGION,
        endpoint_override=endpoint,
        allow_bucket_creation=True,
    )
    for _ in range(60):
        with contextlib.suppress(OSError):
            store.create_dir("lake")
            with store.open_output_stream("lake/ready") as file:
                file.write(b"yes")
            return
        time.sleep(1)
    require(False, "S3 takes no writes")


def for_rust(endpoint):
    return {
        "aws_endpoint_url": endpoint,
        "aws_region": REGION,
        "aws_access_key_id": KEY,
        "aws_secret_access_key": SECRET,
        "allow_http": "true",
    }


def for_sinter(endpoint):
    settings = {
        "s3.endpoint": endpoint,
        "client.region": REGION,
        "s3.access-key-id": KEY,
        "s3.secret-access-key": SECRET,
        "s3.path-style-access": "true",
    }
    return [f"--catalog={key}={value}" for key, value in settings.items()]
