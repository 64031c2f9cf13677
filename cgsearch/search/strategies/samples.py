"""A long table is searched on a sample of its rows."""

from cgsearch.graphs.structure import Family
from cgsearch.search.engine import Engine

SAMPLE_ROWS = 2000


def on_sample(engine: Engine) -> Engine:
    return engine.sample(SAMPLE_ROWS) if engine.rows > 2 * SAMPLE_ROWS else engine


def scout(engine: Engine) -> Engine:
    """The engine on which to look for graphs. Where the score has a sketch, fits are cheap and every row tells."""
    return engine if on_sample(engine) is engine or engine.sketch(Family(0, ())) is not None else on_sample(engine)
