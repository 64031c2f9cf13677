import pytest

from cgsearch.inference.record import (
    Bootstrap,
    Check,
    Curve,
    Edge,
    NodeCheck,
    NodeFit,
    PairFrequency,
    Possibility,
    RankedGraph,
    Record,
)
from cgsearch.result import Result

ODD_NAMES = ["温度", "$x$", "<b>", "=SUM(A1)", "R&D &amp; spend", 'a -> "b"', "ends\\", "</svg><script>f()</script>"]


def build(names):
    """On eight names: two causes, a supplied arrow, a chain of dependent errors, and both kinds of undecided edge."""
    a, b, c, d, e, f, g, h = names

    def edge(source, target, kind, evidence, direction, probability, **more):
        numbers = {"evidence": evidence, "direction_evidence": direction, "probability": probability}
        return Edge(source=source, target=target, kind=kind, decided=probability >= 0.9, **numbers, **more)

    edges = [
        edge(a, b, "directed", 960.1, 140.2, 0.999, size=0.8, grounds="collider"),
        edge(b, c, "directed", 16.0, 12.0, 0.92, size=-0.2, grounds="shape"),
        edge(a, d, "directed", None, None, 1.0, supplied=True),
        edge(d, e, "undirected", 31.0, 20.0, 0.95),
        edge(e, f, "undirected", 31.0, 20.0, 0.95),
        edge(c, g, "directed", 8.0, 0.5, 0.6, size=0.3, monotone=False, reason=f"{g} -> {c} fits nearly as well"),
        edge(g, h, "undirected", 5.0, 0.1, 0.5),
    ]
    ways = [Possibility(source=x, target=y, kind="directed", probability=p) for x, y, p in ((c, g, 0.6), (g, c, 0.3))]
    points = [(0.0, 1.0), (1.0, 2.5)]
    curve = Curve(parent=a, levels=[c, h], line=points, points=points)
    failure = NodeCheck(node=b, explained=0.5, p_value=1e-9, depends_on=h, in_spread=True, passed=False)
    pair = PairFrequency(source=b, target=a, presence=0.9, forward=0.7, backward=0.2, undirected=0.1)
    return Result(
        Record(
            name="trial.csv",
            nodes=names,
            probabilities=ways,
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
def unrated(result):
    """As of format 1, which has no probabilities, sizes or grounds."""
    lacking = {"probability": None, "size": None, "monotone": True, "grounds": "", "reason": ""}
    edges = [edge.model_copy(update=lacking) for edge in result.record.edges]
    return Result(result.record.model_copy(update={"edges": edges, "probabilities": [], "name": ""}))


@pytest.fixture
def odd_result():
    """Its names are markup, mathematics, formulas and escapes."""
    return build(ODD_NAMES)


@pytest.fixture
def named_result():
    return build
