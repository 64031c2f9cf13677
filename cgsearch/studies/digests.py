"""Short digests that tell when anything behind a run has changed."""

import hashlib
import json
from pathlib import Path
from typing import Any

from cgsearch.errors import explaining


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with explaining(f"Cannot read {path}"), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
