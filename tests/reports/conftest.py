import pytest

from cgsearch.inference.record import (
    Bootstrap,
    Check,
    Curve,
    Edge,
    NodeCheck,
    NodeFit,
    PairFrequency,
    RankedGraph,
    Record,
)
from cgsearch.result import Result

ODD_NAMES = ["温度", "$x$", "<b>", "=SUM(A1)", "R&D &amp; spend", 'a -> "b"', "ends\\", "</svg><script>f()</script>"]


def build(names):
    """On eight names: two causes, a supplied arrow, a chain of dependent errors, and both kinds of undecided edge."""
    a, b, c, d, e, f, g, h = names

    def edge(source, target, kind, evidence, direction, decided, supplied=False):
        numbers = {"evidence": evidence, "direction_evidence": direction}
        return Edge(source=source, target=target, kind=kind, decided=decided, supplied=supplied, **numbers)

    edges = [
        edge(a, b, "directed", 960.1, 140.2, True),
        edge(b, c, "directed", 16.0, 12.0, True),
        edge(a, d, "directed", None, None, True, supplied=True),
        edge(d, e, "undirected", 31.0, 20.0, True),
        edge(e, f, "undirected", 31.0, 20.0, True),
        edge(c, g, "directed", 8.0, 0.5, False),
        edge(g, h, "undirected", 5.0, 0.1, False),
    ]
    points = [(0.0, 1.0), (1.0, 2.5)]
    curve = Curve(parent=a, levels=[c, h], line=points, points=points)
    failure = NodeCheck(node=b, explained=0.5, p_value=1e-9, depends_on=h, in_spread=True, passed=False)
    pair = PairFrequency(source=b, target=a, presence=0.9, forward=0.7, backward=0.2, undirected=0.1)
    return Result(
        Record(
            nodes=names,
            score=412.7,
            edges=edges,
            ranking=[RankedGraph(score=412.7, edges=edges), RankedGraph(score=400.0, edges=edges[:-1])],
            settings={"columns": names},
            rows=100,
            column_types=dict.fromkeys(names, "number"),
            notices=[f"Dropped 3 rows with gaps in {h}."],
            counts={"graphs": 90},
            trace=[(1, 0.0), (50, 412.7)],
            check=Check(rows=100, level=0.05, nodes=[failure]),
            bootstrap=Bootstrap(resamples=10, rows=64, pairs=[pair], consensus=edges[1:]),
            fits=[NodeFit(node=b, level=level, logged=False, curves=[curve], residuals=points) for level in (h, None)],
        )
    )


@pytest.fixture
def result():
    return build(list("abcdefgh"))


@pytest.fixture
def odd_result():
    """Its names are markup, mathematics, formulas and escapes."""
    return build(ODD_NAMES)


@pytest.fixture
def named_result():
    return build
