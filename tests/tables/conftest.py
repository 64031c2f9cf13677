import numpy as np
import pandas as pd
import pytest

from cgsearch.tables import prepare


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "région": rng.choice(["north", "south", "Île de Ré"], 40),
            "price": rng.lognormal(7, 1, 40).round(2),
            "units": rng.integers(5, 4000, 40),
            "change": rng.normal(size=40).round(3),
        }
    )


@pytest.fixture
def read(tmp_path):
    """Prepare a file with this text or these bytes."""

    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return prepare(tmp_path / name, **options)

    return read


@pytest.fixture
def assert_same():
    def assert_same(prepared, expected):
        assert prepared.table.names == expected.table.names
        assert prepared.table.levels == expected.table.levels
        np.testing.assert_allclose(prepared.table.values, expected.table.values, rtol=1e-12)

    return assert_same
