"""A scene as SVG. It uses attributes alone, so it looks the same inside any page."""

from html import escape

from cgsearch.reports.pictures.paths import Point
from cgsearch.reports.pictures.shapes import INK, PAPER, Box, Group, Item, Scene, Shape, Text, text_width


def to_svg(scene: Scene) -> str:
    width, height = round(scene.size.real), round(scene.size.imag)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' role="img" aria-label="Causal graph" font-family="Arial, Helvetica, sans-serif" fill="{INK}">',
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
            *map(_group, scene.groups),
            "</svg>\n",
        ]
    )


def _group(group: Group) -> str:
    classes = [("key", "node", "edge")[len(group.nodes)], *(f"n{node}" for node in group.nodes)]
    classes += [f"e{group.edge}"] * (group.edge is not None)
    tip = f"<title>{escape(group.tip)}</title>" if group.tip else ""
    return f'<g class="{" ".join(classes)}">{tip}{"".join(map(_item, group.items))}</g>'


def _item(item: Item) -> str:
    match item:
        case Text(at, text, size, anchor):
            return (
                f'<text x="{at.real:.1f}" y="{at.imag + 0.35 * size:.1f}" font-size="{size}" text-anchor="{anchor}"'
                f' textLength="{text_width(text, size):.1f}" lengthAdjust="spacingAndGlyphs"'
                f' xml:space="preserve">{escape(text)}</text>'
            )
        case Box(centre, size, radius, fill, colour, dashes):
            corner = centre - size / 2
            return (
                f'<rect x="{corner.real:.1f}" y="{corner.imag:.1f}" width="{size.real:.1f}" height="{size.imag:.1f}"'
                f' rx="{radius}" fill="{fill}" stroke="{colour}"{_dashed(dashes)}/>'
            )
        case Shape(points, colour, width, dashes, fill):
            start, *rest = map(_point, points)
            path = f"M{start}L{' '.join(rest)}Z" if fill else f"M{start}C{' '.join(rest)}"
            stroke = f'stroke="{colour}" stroke-width="{width:.1f}"{_dashed(dashes)}'
            return f'<path d="{path}" fill="{fill or "none"}" {stroke}/>'


def _dashed(dashes: tuple[float, ...]) -> str:
    return f' stroke-dasharray="{" ".join(map(str, dashes))}"' if dashes else ""


def _point(point: Point) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
