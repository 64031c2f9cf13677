"""Real Ray. Each file in on_ray/ runs in a pytest of its own, cut off from the network where the system allows."""

import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import pytest

from cgsearch.errors import UserError
from cgsearch.execution import ray_session

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")

CASES = Path(__file__).parent / "on_ray"
FENCE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture(scope="module")
def fence():
    """The start of a command that runs in a network namespace of its own; empty if none can be made."""
    works = shutil.which("unshare") and subprocess.run([*FENCE, "true"], capture_output=True).returncode == 0
    return FENCE if works else []


def run_cases(fence, name):
    command = [*fence, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", CASES / name]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(CASES)}, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_cluster_gives_the_same_answers_through_failures(fence):
    run_cases(fence, "cluster.py")


def test_local_ray_contacts_nothing_outside_and_leaves_nothing(fence):
    if not fence or not shutil.which("strace"):
        pytest.skip("needs strace, and leave to make a network namespace")
    run_cases(fence, "private.py")


def test_two_nodes_with_networks_of_their_own(fence):
    if not fence:
        pytest.skip("needs leave to make network namespaces")
    run_cases(fence, "two_hosts.py")


@pytest.mark.parametrize("listens", [False, True], ids=["closed", "silent"])
def test_an_unreachable_cluster_is_a_clear_error(listens, monkeypatch):
    monkeypatch.setattr("cgsearch.execution.cluster.session.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(UserError, match=f"Cannot reach a Ray cluster at {address}"), ray_session(address):
            pass


def test_the_dashboards_port_is_told_from_the_heads():
    with socket.create_server(("127.0.0.1", 0)) as server:

        def serve():
            with server.accept()[0] as connection:
                connection.recv(100)
                connection.sendall(b"HTTP/1.0 400 Bad Request\r\n\r\n")

        Thread(target=serve, daemon=True).start()
        with pytest.raises(UserError, match="web server"), ray_session(f"127.0.0.1:{server.getsockname()[1]}"):
            pass


@pytest.mark.parametrize("address", ["", "lokal", "127.0.0.1:port", "127.0.0.1:99999", "ray://127.0.0.1:1"])
def test_an_address_needs_a_host_and_a_port(address):
    with pytest.raises(UserError, match="HOST:PORT"), ray_session(address):
        pass
