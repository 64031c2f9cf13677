"""cgsearch as a command of an experiment, so that it is warmed up, timed and measured just as the others are."""

import gc
import json
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import Any, TypeVar

import pandas as pd

import cgsearch
from cgsearch.errors import UserError
from cgsearch.registry.modules import seeking_in

T = TypeVar("T")


def learn(data: Any, options: dict[str, Any]) -> dict[str, Any]:
    result, seconds = _timed(cgsearch.learn, data, **options)
    record = result.record
    figures = {
        "score": result.score,
        "finished": result.finished,
        **{key: result.counts.get(key, 0) for key in ("graphs", "terms", "fits", "cache_hits")},
    }
    return {
        "directed": result.graph.directed,
        "undirected": result.graph.undirected,
        "lagged": [(edge.source, edge.target, edge.lag) for edge in record.edges if edge.lag],
        "decided": [(edge.source, edge.target) for edge in record.edges if edge.reading == "cause"],
        "seconds": seconds,
        "figures": figures | ({"check_passed": not record.check.failures} if record.check else {}),
        "result": record.model_dump_json(),
    }


def evaluate(data: Any, options: dict[str, Any]) -> dict[str, Any]:
    graph = cgsearch.Graph.parse(options.pop("graph"))
    score, seconds = _timed(cgsearch.evaluate, data, graph, **options)
    return {"directed": graph.directed, "undirected": graph.undirected, "seconds": seconds, "figures": {"score": score}}


def orient(data: pd.DataFrame, options: dict[str, Any]) -> dict[str, Any]:
    """The arrow follows the sign of the evidence, and is decided unless the verdict is "?"."""
    if data.shape[1] != 2:
        raise UserError(f"orient takes two columns, not {data.shape[1]}.")
    x, y = data
    verdict, seconds = _timed(cgsearch.orient, data[x], data[y], **options)
    arrows = [(x, y) if verdict.evidence > 0 else (y, x)] if verdict.evidence else []
    decided = [] if verdict.direction == "?" else arrows
    return {"directed": arrows, "decided": decided, "seconds": seconds, "figures": {"evidence": verdict.evidence}}


def effect(data: Any, options: dict[str, Any]) -> dict[str, Any]:
    found, seconds = _timed(cgsearch.effect, data, **options)
    if found.method == "none":
        raise UserError("The effect cannot be told.")
    return {"effect": found.estimate, "interval": (found.low, found.high), "seconds": seconds}


def _timed(call: Callable[..., T], /, *arguments: Any, **options: Any) -> tuple[T, float]:
    start = perf_counter()
    return call(*arguments, **options), perf_counter() - start


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        data = request["file"] if "file" in request else pd.read_pickle(request["frame"])
        with redirect_stdout(sys.stderr):
            calls = {"learn": learn, "evaluate": evaluate, "orient": orient, "effect": effect}
            return calls[request["call"]](data, request["options"])
    except UserError as error:
        return {"error": str(error)}
    except Exception as error:
        traceback.print_exc()
        return {"error": f"{type(error).__name__}: {error}"}


def main() -> None:
    requests = SimpleQueue[str]()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # the runner has gone, so even a search in progress is of no use

    Thread(target=listen, daemon=True).start()
    while True:
        reply = json.dumps(answer(json.loads(requests.get())))
        gc.collect()
        gc.freeze()  # later collections need not walk through all that has been imported
        print(reply, flush=True)


if __name__ == "__main__":
    with seeking_in(Path(sys.argv[1])):  # the folder of the experiment file
        main()
