"""Quick linear tests for a trend and for seasons."""

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.polynomial.legendre import legvander

from cgsearch.support.arrays import Array

SURE = 4.0  # nats beyond what chance gives
DEGREE = 6  # of a trend
HARMONICS = 6
MOST_PEAKS, MOST_PERIODS = 12, 4
LONGEST_SPECTRUM = 100_000  # steps


def choose_periods(
    now: Array, past: Array, steps: Array, known: Array, seasons: Sequence[float], peaks: Sequence[float]
) -> tuple[tuple[float, ...], Array]:
    """The periods that predict some column, and the `known` functions with their waves.

    Infinity stands for a trend. The calendar's `seasons` are exact, and the spectrum's `peaks` are sharpened first.
    """
    gains, span = dict[float, float](), np.ptp(steps) + 1

    def gain(column: int, period: float) -> float:
        # A column's own past mimics its trend well enough to hide it, but other columns' past would do the rest.
        given = known if period == np.inf else np.column_stack([known, past[column].T])
        wider = np.column_stack([given, _waves(steps, period)])
        before, after = (unexplained(now[column], each).var() + 1e-9 for each in (given, wider))
        occam = (wider.shape[1] - given.shape[1]) * log(len(steps)) / 2
        return max(len(steps) - wider.shape[1], 0) / 2 * log(before / after) - occam

    for period in (np.inf, *seasons, *peaks, *seasons, np.inf):  # twice, since one may hide another
        if period in gains or any(_is_harmonic(period, other, span) for other in gains):
            continue
        best, column = max((gain(column, period), column) for column in range(len(now)))
        if period in peaks:
            nearby = [(gain(column, p), p) for p in (1 / (1 / period + np.linspace(-0.15, 0.15, 21) / span)).tolist()]
            best, period = max([*nearby, (gain(column, round(period)) + SURE / 2, float(round(period)))])
        if best > SURE + log(span) * (period not in (np.inf, *seasons)):  # a peak is the best of many periods
            known = np.column_stack([known, _waves(steps, period)])
            gains[period] = best if period < np.inf else np.inf
    return tuple(sorted(gains, key=lambda period: -gains[period])[:MOST_PERIODS]), known


def find_peaks(columns: Array, steps: Array) -> list[float]:
    """The periods at which some column's spectrum stands far above its surroundings, longest first."""
    from scipy.fft import next_fast_len
    from scipy.ndimage import maximum_filter1d, median_filter

    if not 30 < (span := int(steps.max()) + 1) <= min(LONGEST_SPECTRUM, 4 * len(steps)):
        return []
    fine, size = 16, next_fast_len(span, real=True)
    heights = np.zeros(fine * size // 2 + 1)
    for column in columns:
        power = abs(np.fft.rfft(np.bincount(steps, column) * np.hanning(span), fine * size)) ** 2
        floor = median_filter(power[::fine], 31, mode="mirror").repeat(fine)[: len(power)]
        heights += np.maximum(power / (floor + 1e-12) * log(2) - log(span * len(columns)) - SURE, 0)
    peaks = np.flatnonzero((heights > 0) & (heights == maximum_filter1d(heights, 3 * fine)))
    peaks = np.sort(sorted(peaks[peaks > 2 * fine], key=lambda peak: -heights[peak])[:MOST_PEAKS])
    return (fine * size / peaks).tolist()


def _is_harmonic(period: float, other: float, span: int) -> bool:
    return period < np.inf and min(abs(other / period - k) for k in range(1, HARMONICS + 1)) < period / span + 0.01


def _waves(steps: Array, period: float) -> Array:
    if period == np.inf:
        return legvander(2 * steps / steps.max() - 1, DEGREE)[:, 1:]
    angles = np.outer(steps, np.arange(1, min(period // 2, 3) + 1)) * 2 * np.pi / period
    return np.column_stack([np.cos(angles), np.sin(angles)])


def unexplained(targets: Array, functions: Array) -> Array:
    return targets - functions @ (np.linalg.pinv(functions.T @ functions, 1e-12, True) @ (functions.T @ targets))
