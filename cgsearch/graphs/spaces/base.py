"""What a space of graphs is."""

from typing import ClassVar

from cgsearch.graphs.structure import BACKWARD, FORWARD, NO_EDGE, Move, Structure
from cgsearch.support.part import Part


class Space(Part):
    """A set of graphs. `marks` and `contains` define it; all else has a default, and only adds speed.

    The graph without edges must be a member, since searches start from it.
    """

    marks: ClassVar[tuple[int, ...]] = (NO_EDGE, FORWARD, BACKWARD)
    """The ways in which two nodes may be joined."""
    hereditary: ClassVar[bool] = False
    """Whether a member stays one when it loses any edge. Enumeration can then skip the non-members."""

    def contains(self, graph: Structure) -> bool:
        raise NotImplementedError

    def admits(self, graph: Structure, move: Move) -> bool:
        """Whether a member stays one after a move. Override this with a local check for speed."""
        return self.contains(graph.apply(move))

    def count(self, size: int) -> int | None:
        """How many members have `size` nodes, if a formula says."""
        return None

    def stages(self) -> tuple["Space", ...]:
        """Other spaces in which a search may climb first, in this order, before it is projected into this one."""
        return ()
