"""Units of measurement, in a row of their own or beside each number."""

import re
from collections import Counter

import pyarrow.compute as pc

from cgsearch.tables.reading.cells import Text

QUANTITY = re.compile(r"(?P<number>[-+]?[\d.,]+)(?P<unit>(?:\s|°)[^\d\s]{1,10})")

UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|in .*|\W*|\S{0,5}[/%°$€£µ²³^]\S{0,5}|[kcmnμu]?(m|g|s|l|v|w|wh|j|n|pa|hz|mol|bar|cal)|[cfhkt]"
    r"|(sec|second|min|minute|hr|hour|day|week|month|yr|year|lb|pound|met(er|re)|gram|mile|deg|degree|unit|point)s?"
    r"|in|inch(es)?|ft|feet|oz|mph|rpm|bpm|ppm|psi|hpa|mmhg|db|usd|eur|gbp|percent|pct|count|int|float|num\w*|text"
)


def without_units(rows: list[list[str]], body: list[list[str]]) -> list[list[str]]:
    """The rows with `12 kg` as `12`, where that is a well-known unit or nearly all of its column in `body` has it."""
    body = body[: 3 + 20_000 // len(body[-1])]
    found = Counter((place, m[2]) for row in body for place, cell in enumerate(row) if (m := QUANTITY.fullmatch(cell)))
    units = {
        (place, unit)
        for (place, unit), count in found.items()
        if count > 0.8 * len(body) or UNIT.fullmatch(unit.strip())
    }

    def bare(place: int, cell: str) -> str:
        return match[1] if (match := QUANTITY.fullmatch(cell)) and (place, match[2]) in units else cell

    return [[bare(*cell) for cell in enumerate(row)] for row in rows] if units else rows


def without_shared_unit(labels: Text) -> Text:
    """`12 kg` is 12, if no cell has another unit."""
    units = pc.struct_field(pc.extract_regex(labels, f"^{QUANTITY.pattern}$"), "unit")
    different = units.drop_null().unique().to_pylist()
    if len(different) != 1 or 2 * units.null_count > len(labels):
        return labels
    return pc.replace_substring(labels, different[0], "")
