"""Two nodes from `ray start`, each in a network namespace of its own, joined by a virtual cable."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

import cgsearch
from cgsearch.errors import UserError
from cgsearch.execution import ray_session
from cgsearch.execution.cluster.session import private_environment

HEAD, OTHER = "192.0.2.1", "192.0.2.2"
# A joining node would learn its address from the route to a public DNS server, whatever its options say.
START = """
import sys, ray._private.ray_constants, ray._private.services, ray.scripts.scripts
if joining := sys.argv.pop(1):
    ray._private.services.node_ip_address_from_perspective = lambda address=None: joining
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = True
ray.scripts.scripts.main()
"""
NODE = ["--block", "--num-gpus=0", '--resources={"TPU":0}']


def wait_until(condition, *processes):
    while not condition():
        assert all(process.poll() is None for process in processes)
        time.sleep(0.1)


def test_a_search_runs_on_the_other_host_and_leaves_the_cluster_running():
    assert set(psutil.net_if_addrs()) == {"lo"}, "run this through test_ray.py"
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command))
            stack.callback(process.terminate)
            return process

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        stack.enter_context(private_environment(folder))
        os.environ["RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S"] = "0"
        host = start("unshare", "--net", "sleep", "infinity")
        wait_until(lambda: psutil.Process(host.pid).name() == "sleep", host)
        there = f"nsenter --target {host.pid} --net"
        for step in [
            f"ip link add near type veth peer far netns {host.pid}",
            f"ip addr add {HEAD}/24 dev near",
            "ip link set near up",
            f"{there} ip addr add {OTHER}/24 dev far",
            f"{there} ip link set far up",
            f"{there} ip link set lo up",
        ]:
            subprocess.run(step.split(), check=True)

        address, ray_cli = f"{HEAD}:6379", [sys.executable, "-c", START]
        options = f"--head --node-ip-address={HEAD} --port=6379 --include-dashboard=false --num-cpus=0"
        head = start(*ray_cli, "", "start", *options.split(), *NODE)
        wait_until((folder / "ray/ray_current_cluster").exists, head)
        options = f"--address={address} --node-ip-address={OTHER} --num-cpus=1"
        other = start(*there.split(), *ray_cli, OTHER, "start", *options.split(), *NODE)

        data, _ = cgsearch.simulate(space="cg", nodes=4, rows=200, seed=1)
        with ray_session(address):
            ray = sys.modules["ray"]
            wait_until(lambda: "CPU" in ray.cluster_resources(), head, other)  # the head has none
            assert cgsearch.learn(data, ray=address).ranking == cgsearch.learn(data).ranking
            assert {node["NodeManagerAddress"] for node in ray.nodes() if node["Alive"]} == {HEAD, OTHER}
        with patch.dict(os.environ, RAY_AUTH_TOKEN="wrong"), pytest.raises(UserError, match="needs its token"):
            cgsearch.learn(data, ray=address)
        assert head.poll() is None and other.poll() is None
