"""The order of the rows depends on their values alone, and looks random."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from cgsearch.tables import prepare

DRAWS = {
    "continuous": lambda rng, shape: rng.normal(size=shape),
    "rounded": lambda rng, shape: rng.normal(size=shape).round(1),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "ranks": lambda rng, shape: rng.normal(size=shape).argsort(axis=0),
}


@given(st.sampled_from(list(DRAWS)), st.integers(0, 1000))
def test_order_units_signs_and_names_do_not_matter(draw, seed):
    rng = np.random.default_rng(seed)
    values = DRAWS[draw](rng, (60, 4))
    scales, shifts = 10 ** rng.uniform(-6, 6, 4) * rng.choice([-1, 1], 4), rng.uniform(-100, 100, 4)
    columns = rng.permutation(4)
    changed = prepare(rng.permutation((values + shifts) * scales)[:, columns]).table.values
    restored = changed[:, columns.argsort()] / scales - shifts
    np.testing.assert_allclose(restored, prepare(values).table.values, atol=1e-9)


def test_the_names_of_categories_do_not_matter(frame):
    renamed = frame.replace({"north": "z", "south": "a"})
    np.testing.assert_array_equal(prepare(frame).table.column(0), prepare(renamed).table.column(0))


@pytest.mark.parametrize("repeats", [1, 1000])
def test_the_first_rows_are_a_fair_sample_even_of_sorted_or_repeated_rows(repeats):
    values = np.repeat(np.linspace(0, 1, 10_000 // repeats), repeats)
    column = prepare(pd.DataFrame({"a": values, "b": np.cos(9 * values)})).table.column(0)
    for count in (100, 1000):
        assert abs(column[:count].mean() - 0.5) < 3.5 * column.std() / np.sqrt(count)
    assert abs(np.corrcoef(column[1:], column[:-1])[0, 1]) < 0.04


def test_the_table_is_column_major_and_read_only(frame):
    flags = prepare(frame).table.values.flags
    assert (flags.f_contiguous, flags.writeable) == (True, False)
