"""A line on standard error that shows how a search is going."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cgsearch.search.engine import Engine

QUIET_SECONDS = 1.0  # a search this short shows nothing


@contextmanager
def show_progress(enabled: bool | None = None) -> Iterator[Callable[[Engine], None] | None]:
    """An `on_batch` callback for the engine. By default it is None unless standard error is a terminal."""
    if not (sys.stderr.isatty() if enabled is None else enabled):
        yield None
        return

    from tqdm import tqdm

    layout = "Searching: {elapsed}, {n:,} graphs tried{postfix}"
    with tqdm(bar_format=layout, delay=QUIET_SECONDS, miniters=0, leave=False) as line:

        def update(engine: Engine) -> None:
            if engine.ranking.entries:
                graph, score = engine.ranking.entries[0]
                line.set_postfix_str(f"best score {score:,.1f} with {graph.edge_count} edges", refresh=False)
            line.update(engine.tried - line.n)

        yield update
