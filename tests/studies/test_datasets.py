from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pandas as pd
import pytest

from cgsearch import UserError
from cgsearch.studies import datasets


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a loopback server offers in place of the real collection, with one file in it."""
    (folder := tmp_path / "served").mkdir()
    (folder / "pair0001.txt").write_bytes(b"1 2\n")
    (tmp_path / "sums").write_text(sha256(b"1 2\n").hexdigest() + "  pair0001.txt\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(datasets, "URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(datasets, "CHECKSUMS", tmp_path / "sums")
        monkeypatch.setenv("CGSEARCH_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_file_is_downloaded_once(served):
    assert datasets.fetch("pair0001.txt").read_bytes() == b"1 2\n"
    (served / "pair0001.txt").unlink()
    assert datasets.fetch("pair0001.txt").read_bytes() == b"1 2\n"


@pytest.mark.parametrize(("content", "message"), [(b"1 3\n", "SHA256"), (None, "404")])
def test_a_bad_download_is_refused_and_not_kept(served, tmp_path, content, message):
    file = served / "pair0001.txt"
    file.write_bytes(content) if content else file.unlink()
    with pytest.raises(UserError, match=message):
        datasets.fetch("pair0001.txt")
    assert not list((tmp_path / "data").rglob("*.txt"))


@pytest.fixture
def collection(public_data):
    """Skips, so that no test downloads, unless every file is there."""
    checksums = dict(line.split()[::-1] for line in datasets.CHECKSUMS.read_text().splitlines())
    if not all((public_data / "tuebingen" / name).exists() for name in checksums):
        pytest.skip("CGSEARCH_DATA lacks the Tübingen pairs")
    return checksums


def test_the_checksums_are_those_of_the_collection(collection):
    assert {name: sha256(datasets.fetch(name).read_bytes()).hexdigest() for name in collection} == collection


def test_the_weather_table_is_joined_from_its_pairs(public_data, collection):
    data, truth = datasets.dwd()
    pd.testing.assert_frame_equal(data, pd.read_csv(public_data / "dwd/dwd.csv"), check_dtype=False)
    assert set(truth.directed) == set(pd.read_csv(public_data / "dwd/truth.csv").itertuples(index=False))


def test_each_pair_has_its_cause_first_and_its_weight(public_data, collection):
    folder = public_data / "pairs/tuebingen"
    for pair, row in zip(datasets.tuebingen(), pd.read_csv(folder / "index.csv").itertuples(), strict=True):
        assert (f"{pair.name}.csv", pair.weight) == (row.file, row.weight)
        np.testing.assert_allclose(pair.values[:, 0], pd.read_csv(folder / row.file)[row.cause])
