"""A real Ray cluster of two nodes, on loopback."""

import os
import secrets
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import boxwright
from tests.batch.outputs import contents

# As in the manual: loopback only, a token, and no way for Ray to call anyone.
QUIET = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    "RAY_USAGE_STATS_ENABLED": "0",
    "http_proxy": "off://off",
    "https_proxy": "off://off",
    "no_proxy": "",
}
SCRIPT = """
import os, sys
import boxwright, ray
from ray.cluster_utils import Cluster

cluster = Cluster()
head, other = (cluster.add_node(num_cpus=1, include_dashboard=False) for _ in range(2))
cluster.wait_for_nodes()
import psutil  # Ray's own copy

def workers(node):
    children = psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)
    return [child for child in children if "".join(child.cmdline()).startswith("ray::_call")]

killed = []

def sabotage(progress):
    if not killed and progress.done >= 2:
        for worker in workers(head) + workers(other):
            worker.kill()
            killed.append(worker)
    if progress.done == 9:
        cluster.remove_node(other, allow_graceful=False)

try:
    print(boxwright.detect_folder(*sys.argv[1:], cluster=cluster.address, on_progress=sabotage))
    print(bool(killed))
finally:
    cluster.shutdown()
"""


def test_a_cluster_that_loses_workers_and_a_node_gives_the_local_outputs(scans, tmp_path):
    pytest.importorskip("ray")
    boxwright.detect_folder(scans, tmp_path / "local")
    command = [sys.executable, "-c", SCRIPT, scans, tmp_path / "cluster"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | QUIET)
    assert done.stdout.splitlines()[-2:] == ["18 scans: 18 detected", "True"], done.stderr
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")


def test_the_manuals_commands(scans, tmp_path):
    """On a free port, and without `ray stop`, which would stop any other cluster too."""
    pytest.importorskip("ray")
    page = (Path(__file__).parents[2] / "docs/batch.md").read_text("utf-8")
    commands = page.split("```sh cluster\n")[1].split("ray stop")[0]
    with socket.create_server(("127.0.0.1", 0)) as free:
        commands = commands.replace("6379", str(free.getsockname()[1]))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = subprocess.Popen(
        ["sh", "-ec", commands],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        start_new_session=True,
    )
    try:
        assert shell.wait() == 0
    finally:
        os.killpg(shell.pid, signal.SIGKILL)
    assert len(list((tmp_path / "from-cluster").rglob("*.boxwright.json"))) == 18


def test_without_ray_only_a_cluster_is_refused(scans, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(boxwright.BoxwrightError, match="pip install ray"):
        boxwright.detect_folder(scans, tmp_path / "out", cluster="127.0.0.1:1")
    assert boxwright.detect_folder(min(Path(scans).rglob("*.ply")), tmp_path / "out").detected == 1
