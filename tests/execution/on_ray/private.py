"""`--ray local` under strace, in a network namespace whose default route leads nowhere."""

import os
import re
import subprocess
import sys
import tempfile
from ipaddress import ip_address
from pathlib import Path

import psutil

import cgsearch

# Ray is imported first, as in a program that uses it for something else: it then has read its settings already.
PROGRAM = """
import ray, cgsearch.cli
from ray._raylet import AuthenticationMode, get_authentication_mode

def init(init=ray.init, **options):
    init(**options)
    assert get_authentication_mode() == AuthenticationMode.TOKEN

ray.init = init
cgsearch.cli.main()
"""


def test_only_loopback_is_used_and_nothing_is_left(tmp_path):
    assert set(psutil.net_if_addrs()) == {"lo"}, "run this through test_ray.py"
    for step in ["link add near type veth peer far", "addr add 192.0.2.1/24 dev near", "link set near up"]:
        subprocess.run(["ip", *step.split()], check=True)
    subprocess.run(["ip", "route", "add", "default", "dev", "near"], check=True)
    data, out, trace = tmp_path / "data.csv", tmp_path / "result.json", tmp_path / "trace"
    cgsearch.simulate(nodes=3, rows=100)[0].to_csv(data, index=False)
    strace = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=bind,connect,sendto,sendmsg,sendmmsg"]
    learn = [sys.executable, "-c", PROGRAM, "learn", data, "--ray", "local", "--workers", "1", "--out", out]

    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        # strace ends only when every process under it has, so one that was left behind runs into the timeout.
        subprocess.run([*strace, *learn], env=os.environ | {"HOME": home, "TMPDIR": home}, check=True, timeout=300)
        assert not list(Path(home).iterdir())

    assert cgsearch.load(out).ranking == cgsearch.learn(data).ranking
    calls = trace.read_text()
    addresses = {ip_address(found) for found in re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', calls)}
    assert addresses and all((getattr(found, "ipv4_mapped", None) or found).is_loopback for found in addresses), (
        addresses
    )
    assert "htons(53)" not in calls
