"""What the cluster's nodes offer: their cores, and the same code as the driver."""

import io
import sys
from contextlib import suppress
from pickle import PicklingError
from types import FunctionType
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from cgsearch.errors import UserError
from cgsearch.execution import code
from cgsearch.execution.base import Worker
from cgsearch.execution.code import Code
from cgsearch.models.workspace import Workspace

SURVEY_SECONDS = 60

cloudpickle.register_pickle_by_value(code)


def share_cores(workers: int | None) -> tuple[int, float]:
    """How many workers to start, and the CPUs that each reserves: one, unless there are more workers than CPUs."""
    cpus = ray.cluster_resources().get("CPU", 0)
    count = workers or max(int(cpus), 1)
    # Rounding down to a power of two lets the shares fill each node, whatever its size.
    return count, 1 / 2 ** (-(-count // int(cpus)) - 1).bit_length() if cpus >= 1 else 1


def check_nodes(*needs: object) -> Code:
    """The code behind these objects. Raises `UserError` if a node with CPUs lacks it or has another version."""
    try:
        ours = code.survey(_modules_of((needs, Worker, Workspace)))
    except (PicklingError, TypeError) as error:
        raise UserError(f"A part cannot be sent to Ray's workers, because it cannot be pickled: {error}") from error
    survey = ray.remote(code.survey)
    surveys = {
        node["NodeManagerAddress"] + f" ({node['NodeID'][:8]})": survey.options(
            num_cpus=0, max_retries=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        ).remote(list(ours))
        for node in ray.nodes()
        if node["Alive"] and node["Resources"].get("CPU")
    }
    ray.wait(list(surveys.values()), num_returns=len(surveys), timeout=SURVEY_SECONDS)
    found = {}
    for node, reply in surveys.items():
        with suppress(RayError):  # a node that has just died will get no work
            found[node] = ray.get(reply, timeout=0.1)
    require_same(ours, found)
    return ours


def require_same(ours: Code, nodes: dict[str, Code]) -> None:
    faults = [
        f"The Ray node {node} {fault}." for node, theirs in nodes.items() for fault in code.differences(ours, theirs)
    ]
    if faults:
        raise UserError("\n".join([*faults, "Install the same cgsearch and plugins on every node."]))


def _modules_of(objects: object) -> list[str]:
    """The modules that a worker must import to unpickle these objects."""
    modules = set[str]()

    class Recorder(cloudpickle.CloudPickler):
        def reducer_override(self, value: Any) -> Any:
            by_value = super().reducer_override(value)
            if by_value is NotImplemented and isinstance(value, type | FunctionType):
                modules.add(value.__module__)
            return by_value

    Recorder(io.BytesIO(), protocol=5, buffer_callback=lambda _: None).dump(objects)
    return sorted(name for name in modules if name.partition(".")[0] not in sys.stdlib_module_names)
