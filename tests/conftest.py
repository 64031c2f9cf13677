import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the project does not ship."""
    folder = os.environ.get("CGSEARCH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("CGSEARCH_DATA does not name a folder of public data")
    return Path(folder).resolve()
