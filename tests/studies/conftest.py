from textwrap import dedent

import pytest

from cgsearch.studies.spec.experiment import load_experiment


@pytest.fixture
def load(tmp_path):
    """Writes an experiment file, and loads it."""

    def write_and_load(text):
        (tmp_path / "study.yaml").write_text(dedent(text).lstrip())
        return load_experiment(tmp_path / "study.yaml")

    return write_and_load
