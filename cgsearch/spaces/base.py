"""What a space of graphs is."""

from typing import ClassVar

from cgsearch.part import Part
from cgsearch.structure import BACKWARD, FORWARD, NO_EDGE, Move, Structure


class Space(Part):
    """A set of graphs. `marks` and `contains` define it; the other methods have defaults built on those two."""

    marks: ClassVar[tuple[int, ...]] = (NO_EDGE, FORWARD, BACKWARD)
    """The ways in which two nodes may be joined."""

    def contains(self, graph: Structure) -> bool:
        raise NotImplementedError

    def admits(self, graph: Structure, move: Move) -> bool:
        """Whether a member stays one after a move. Override this with a local check for speed."""
        return self.contains(graph.apply(move))

    def stages(self) -> tuple["Space", ...]:
        """Other spaces in which a search may climb first, in this order, before it is projected into this one."""
        return ()
