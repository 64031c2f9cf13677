"""Which columns may tell the time, and the steps that their values make."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from cgsearch.errors import UserError, unknown
from cgsearch.support.arrays import Array
from cgsearch.tables.columns.column import NUMBER
from cgsearch.tables.columns.identifiers import name_words
from cgsearch.tables.columns.kinds import read_column
from cgsearch.tables.reading.cells import are_dates
from cgsearch.tables.reading.sheet import Sheet

NO_CLOCK = "none"
DAY = 86_400
YEAR = 365.2425 * DAY
NAMES = re.compile(r"t|ts|time|date|datetime|step|timestep|tick|period|(second|minute|hour|day|week|month|year)s?|yr")
PARTS = {"year": YEAR, "quarter": YEAR / 4, "month": YEAR / 12, "week": 7 * DAY, "day": DAY, "hour": 3600}
BIRTH = {"birth", "born", "dob", "birthday", "birthdate"}
JITTER = 0.15  # of a step; months differ by less
PAUSE = 10  # usual steps: where steps are uneven, a longer one is a gap


class Clock(NamedTuple):
    names: tuple[str, ...]
    """Its columns."""
    values: Array
    """NaN where unknown."""
    dated: bool = False
    """Whether the values are seconds."""


class Steps(NamedTuple):
    counts: Array
    """For each row, the steps since the first time."""
    even: bool
    seasons: tuple[float, ...] = ()
    """The steps in a day, a week and a year."""


def read_clocks(sheet: Sheet, declared: str | None, variables: Collection[str]) -> list[Clock]:
    """The likeliest first. A column that the user gave among the `variables` is none, unless it is `declared`."""
    if declared == NO_CLOCK:
        return []
    if declared is not None and declared not in sheet.names:
        raise unknown("column", declared, [*sheet.names, NO_CLOCK])
    dates, numbers = list[Clock](), dict[str, Clock]()
    for place, name in sorted(enumerate(sheet.names), key=lambda item: item[1]):
        words, cells = name_words(name), sheet.cells[place]
        if name != declared and (declared or name in variables or BIRTH & {*words}):
            continue
        texts = [] if isinstance(cells, np.ndarray) else cells[:200].drop_null().to_pylist()
        if are_dates(texts):
            dates.append(Clock((name,), _seconds(cells.tolist()), dated=True))
        elif declared or "timestamp" in words or name.lower() in PARTS or all(map(NAMES.fullmatch, words)):
            with suppress(UserError):  # choosing the columns reports it, if the column is wanted
                if (column := read_column(sheet, place, name, None)).kind == NUMBER:
                    numbers[name.lower()] = _numbered(name, column.values)
    if not declared and isinstance(sheet.rows[0], np.datetime64 | date):
        dates.append(Clock((), _seconds(sheet.rows), dated=True))
    if declared and not (dates or numbers):
        raise UserError(f"The column {declared!r} cannot be the time: it holds neither dates nor numbers.")
    return [*dates, *_joined(dates, numbers), *numbers.values()]


def count_steps(clock: Clock) -> Steps:
    """Weekends that never occur are no gaps. Uneven times are one step apart, unless there is a long pause."""
    distinct, places = np.unique(clock.values, return_inverse=True)
    ticks = distinct
    if clock.dated and np.is_busday(days := (distinct // DAY).astype("datetime64[D]")).all():
        ticks = np.busday_count(days[0], days) * DAY + distinct % DAY
    ticks = max(distinct, ticks, key=_regularity)  # months may all start on weekdays by chance
    best = np.diff(ticks) / np.median(np.diff(ticks))
    even = _regularity(ticks) > 0.5 and np.mean(abs(best - best.round()) < JITTER) > 0.9
    counts = np.r_[0, np.where(even | (best > PAUSE), best.round().clip(1, 1e6), 1).cumsum()].astype(np.int64)
    lengths = np.array([DAY, 7 * DAY, YEAR] if clock.dated and even else []) * counts[-1] / np.ptp(distinct)
    lengths = np.where((lengths < 32) & (abs(lengths / lengths.round().clip(1) - 1) < 0.02), lengths.round(), lengths)
    return Steps(counts[places], bool(even), tuple(lengths[(lengths >= 2) & (2 * lengths < counts[-1])].tolist()))


def _regularity(times: Array) -> float:
    """The share of steps between sorted times that are about the usual one."""
    steps = np.diff(times)
    return float(np.mean(abs(steps / np.median(steps) - 1) < JITTER)) if len(steps) else 0.0


def _seconds(cells: Any) -> Array:
    """Where the day may come first or the month, the reading that makes more dates, and then more even ones."""
    import pandas as pd

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of guessing the format
        dates = [pd.to_datetime(cells, errors="coerce", utc=True, dayfirst=first) for first in (False, True)]
    readings = [np.asarray((each - pd.Timestamp(0, tz="UTC")).total_seconds()) for each in dates]
    return min(readings, key=lambda times: (np.isnan(times).sum(), -_regularity(np.unique(times[~np.isnan(times)]))))


def _numbered(name: str, values: Array) -> Clock:
    if 1900_00_00 < np.nanmin(values) <= np.nanmax(values) < 2100_00_00 and "date" in name.lower():
        return Clock((name,), _seconds([f"{value:.0f}" for value in values]), dated=True)
    return Clock((name,), values)


def _joined(dates: list[Clock], numbers: dict[str, Clock]) -> Iterator[Clock]:
    """A date with an hour or a time of day, and a year with its parts."""
    within_a_day = [clock for clock in dates if np.fmax.reduce(clock.values) - np.fmin.reduce(clock.values) < DAY]
    hours = [clock._replace(values=clock.values % DAY) for clock in within_a_day]
    hours += [clock._replace(values=clock.values * PARTS[name]) for name, clock in numbers.items() if name == "hour"]
    for day in dates:
        for hour in hours:
            if hour.names != day.names:
                yield Clock(day.names + hour.names, day.values + hour.values, dated=True)
    parts = {name: numbers[name] for name in PARTS if name in numbers}
    if "year" in parts and len(parts) > 1:
        names = tuple(name for part in parts.values() for name in part.names)
        if {"month", "day"} <= parts.keys():
            digits = sum(parts[name].values * 100**power for power, name in enumerate(("day", "month", "year")))
            days = _numbered("date", np.asarray(digits)).values
            yield Clock(names, days + (parts["hour"].values * PARTS["hour"] if "hour" in parts else 0), dated=True)
        else:
            finest = [*parts][-1]
            yield Clock(names, parts["year"].values * YEAR + parts[finest].values * PARTS[finest], dated=True)
