"""Starting a private Ray, or joining a cluster, without the outward traffic that Ray makes by default.

Ray reads its settings from the environment when it is imported, so this module imports it late. The private names
that it needs are all here; the test of outward traffic shows whether they still hold after an upgrade of Ray.
"""

import logging
import os
import secrets
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

from cgsearch.errors import UserError
from cgsearch.execution.processes import ONE_CORE, cores

CONNECT_SECONDS = 5
HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"  # a head speaks gRPC, and answers this at once
LONGEST_TEMP_PATH = 20  # Ray adds some 80 bytes to it, and the path of a Unix socket must fit in 104
HOMES = ("HOME", "USERPROFILE")  # Windows reads the second
QUIET = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray learns its own address from the route to a public DNS server
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",
}


@contextmanager
def connect(address: str, workers: int | None = None) -> Iterator[None]:
    """Be connected to Ray within the block. A Ray that the caller has started is used as it is."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        yield
    elif not find_spec("ray"):
        raise UserError(
            "Ray is not installed. It comes with cgsearch except where it has no build, as on Intel Macs, Windows on "
            "Arm and the newest Python. Leave out --ray: this machine's cores give the same result."
        )
    else:
        with _private(workers or cores()) if address == "local" else _joined(address):
            yield


@contextmanager
def private_environment(folder: Path) -> Iterator[None]:
    """Nodes started in this block listen on loopback alone, demand a fresh token, and keep their files in `folder`."""
    # Unless it finds this file in the home folder, Ray asks the metadata addresses of the clouds where it is running.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    with _environment(
        RAY_TMPDIR=str(folder),
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN=secrets.token_hex(32),
        PYTHONUSERBASE=site.getuserbase(),
        PYTHONPATH=os.pathsep.join(map(os.path.abspath, sys.path)),
        **dict.fromkeys(HOMES, str(folder)),
        **ONE_CORE,
    ):
        yield


@contextmanager
def _private(cpus: int) -> Iterator[None]:
    short = "/tmp" if os.name == "posix" and len(tempfile.gettempdir()) > LONGEST_TEMP_PATH else None
    home = str(Path.home())
    with tempfile.TemporaryDirectory(prefix="ray", dir=short, ignore_cleanup_errors=True) as folder, _shutting_down():
        with private_environment(Path(folder)):
            import ray

            try:
                ray.init(
                    address="local",
                    include_dashboard=False,
                    num_cpus=cpus,
                    num_gpus=0,
                    resources={"TPU": 0},  # or Ray asks a metadata address for the type of TPU
                    runtime_env={"env_vars": dict.fromkeys(HOMES, home)},
                    logging_level=logging.ERROR,
                )
            except Exception as error:  # Ray raises no narrower class when its own time limits for starting run out
                raise UserError(f"A private Ray did not start; is the machine overloaded? Ray says: {error}") from error
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    target = (os.environ.get("RAY_ADDRESS") or address) if address == "auto" else address
    if target != "auto":
        _knock(target)
    with _shutting_down():
        with _environment(RAY_gcs_server_port_wait_time_s="1"):  # one attempt in place of twenty
            import ray
            from ray.exceptions import AuthenticationError

            try:
                ray.init(address=address, logging_level=logging.ERROR)
            except AuthenticationError as error:
                raise UserError(
                    f"The Ray cluster at {target} needs its token, in RAY_AUTH_TOKEN or ~/.ray/auth_token: it is "
                    "missing or wrong. For a cluster without authentication, set RAY_AUTH_MODE=disabled."
                ) from error
            except ConnectionError as error:
                cause = str(error.__cause__ or error).strip().rpartition("\n")[2]
                raise UserError(
                    f"Cannot join the Ray cluster at {target}. Check the address, and that this machine is one of "
                    f"its nodes. Ray says: {cause}"
                ) from error
            except RuntimeError as error:  # as when the cluster has another version of Ray or Python
                raise UserError(f"Cannot join the Ray cluster at {target}. Ray says: {error}") from error
        yield


def _knock(address: str) -> None:
    """Refuse an address at which no head answers. Ray would keep trying it for a minute."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise UserError(f"Ray's address must be 'local', 'auto' or HOST:PORT, not {address!r}.")
    try:
        with socket.create_connection((host, port), CONNECT_SECONDS) as connection:
            connection.sendall(HTTP2_GREETING)
            with suppress(ConnectionResetError):  # as a head that wants TLS may do
                if connection.recv(4) == b"HTTP":
                    raise UserError(f"{address} is a web server, not Ray's head, whose usual port is 6379.")
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot reach a Ray cluster at {address}: {error}.") from None


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    """Set variables for the block, and have Ray take them up even if it was imported before."""
    with patch.dict(os.environ, QUIET | variables), patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False):
        _reread_authentication()
        yield


@contextmanager
def _shutting_down() -> Iterator[None]:
    try:
        yield
    finally:
        if ray := sys.modules.get("ray"):
            ray.shutdown(wait_for_processes=True)
            _reread_authentication()


def _reread_authentication() -> None:
    """Ray keeps the first mode and token that it sees for the life of the process."""
    from ray._private.authentication_test_utils import reset_auth_token_state

    reset_auth_token_state()
