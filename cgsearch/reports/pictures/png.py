"""A scene as PNG, painted by matplotlib."""

import logging
import warnings
from io import BytesIO
from math import sqrt

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from cgsearch.reports.pictures.shapes import INK, PAPER, Box, Item, Scene, Shape, Text, text_width

log = logging.getLogger(__name__)

POINTS_PER_INCH = 72  # so one of the scene's units is a point
ZOOM = 2
MOST_PIXELS = 60e6
FONT = "DejaVu Sans"  # ships with matplotlib
FONT_SCALE = 0.9  # it is wider than the font that the boxes allow for
OVERHANG = 12  # how far a text may pass its room, within the padding of its box


def to_png(scene: Scene) -> bytes:
    width, height = scene.size.real, scene.size.imag
    figure = Figure((width / POINTS_PER_INCH, height / POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    items = [item for group in scene.groups for item in group.items]
    fonts = fonts_for({letter for item in items if isinstance(item, Text) for letter in item.text})
    image = BytesIO()
    zoom = min(ZOOM, sqrt(MOST_PIXELS / (width * height)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # told once, by fonts_for
        for depth, item in enumerate(items):
            _paint(axes, item, depth, fonts)
        figure.savefig(image, format="png", dpi=POINTS_PER_INCH * zoom, facecolor=PAPER, bbox_inches=figure.bbox_inches)
    return image.getvalue()


def _paint(axes: Axes, item: Item, depth: int, fonts: list[str]) -> None:
    match item:
        case Text(at, text, size, anchor):
            font = font_manager.FontProperties(family=fonts, size=size * FONT_SCALE)
            width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
            axes.text(
                at.real,
                at.imag + 0.35 * size,
                text,
                size=size * FONT_SCALE / max(1, width / (text_width(text, size) + OVERHANG)),
                family=fonts,
                color=INK,
                ha="left" if anchor == "start" else "center",
                parse_math=False,
                usetex=False,
                zorder=depth,
            )
        case Box(centre, size, radius, fill, colour, dashes):
            corner, style = centre - size / 2, f"round,pad=0,rounding_size={radius}"
            box = FancyBboxPatch((corner.real, corner.imag), size.real, size.imag, style, fc=fill, ec=colour, lw=1)
            box.set(ls=(0, dashes) if dashes else "-", zorder=depth)
            axes.add_artist(box)
        case Shape(points, colour, width, dashes, fill):
            corners = [(point.real, point.imag) for point in points]
            codes = [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1)
            patch = Polygon(corners) if fill else PathPatch(Path(corners, codes))
            line = (0, [dash / width for dash in dashes]) if dashes else "-"  # matplotlib scales dashes by the width
            patch.set(fc=fill or "none", ec=colour, lw=width, ls=line, zorder=depth)
            axes.add_artist(patch)


def fonts_for(letters: set[str]) -> list[str]:
    """The usual font, and installed ones for the letters that it lacks."""
    fonts = []
    regular = [font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)]
    for font in sorted(regular, key=lambda font: (font.name != FONT, "Sans" not in font.name, font.name)):
        if letters and not font.name.startswith("Last Resort"):  # that one has a placeholder for every letter
            face = FT2Font(font.fname)
            if covered := {letter for letter in letters if face.get_char_index(ord(letter))}:
                fonts.append(font.name)
                letters = letters - covered
    if letters:
        lacking = "".join(sorted(letters)[:10])
        log.warning("No installed font has %r, so the PNG shows boxes there. Save as .svg.", lacking)
    return fonts
