"""The plain shapes of a picture, which the SVG and PNG writers share. Units are pixels, and y runs down."""

from typing import Literal, NamedTuple

from cgsearch.reports import legend
from cgsearch.reports.pictures.paths import Point

FONT = 14
INK, PAPER = "#1f2933", "#ffffff"
EMS = {"ijl'|": 0.23, "ftI .,:;![]/\\": 0.28, "r()-": 0.33, "cksvxyzJ": 0.5, "w&": 0.7, "mMW@%": 0.87}


class Shape(NamedTuple):
    """A `Path` or, if filled, a polygon."""

    points: list[Point]
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    fill: str | None = None


class Box(NamedTuple):
    centre: Point
    size: Point
    radius: float
    fill: str
    colour: str
    dashes: tuple[float, ...] = ()


class Text(NamedTuple):
    at: Point
    text: str
    size: float = FONT
    anchor: Literal["start", "middle"] = "middle"


Item = Shape | Box | Text


class Group(NamedTuple):
    """What is drawn for one node, edge or line of the key."""

    items: list[Item]
    tip: str = ""
    nodes: tuple[int, ...] = ()
    edge: int | None = None
    """Its place among the edges that were to be drawn."""


class Scene(NamedTuple):
    size: Point
    groups: list[Group]


def text_width(text: str, size: float) -> float:
    """The room that a text gets, which is about its width in Arial. The writers fit it to this in any other font."""

    def em(letter: str) -> float:
        if legend.width(letter) != 1:
            return min(legend.width(letter), 1)
        return next((ems for letters, ems in EMS.items() if letter in letters), 0.7 if letter.isupper() else 0.56)

    return size * sum(map(em, text))
