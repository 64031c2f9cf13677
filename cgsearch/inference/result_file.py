"""Writes and reads result.json."""

import json

from pydantic import ValidationError

from cgsearch.errors import UserError
from cgsearch.inference.record import FORMAT, Entry, Record
from cgsearch.support.files import FilePath, decode, read_bytes

LARGEST_FILE = 2**28


class _Header(Entry):
    format: int


def to_json(record: Record) -> str:
    """One line for each field, and for each item of a list of objects: easy to read and to compare, yet small."""

    def lines(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n  " + ",\n  ".join(map(lines, value)) + "\n ]"
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    fields = json.loads(record.model_dump_json())
    return "{\n" + ",\n".join(f' "{name}": {lines(value)}' for name, value in fields.items()) + "\n}\n"


def read_record(path: FilePath) -> Record:
    text = decode(read_bytes(path, LARGEST_FILE), path)
    try:
        if (version := _Header.model_validate_json(text).format) not in range(1, FORMAT + 1):
            raise UserError(f"{path} has format {version}, and this cgsearch reads up to {FORMAT}. Upgrade cgsearch.")
        # Format 2 only added fields, whose defaults say that an older result lacks them.
        return Record.model_validate_json(text).model_copy(update={"format": FORMAT})
    except ValidationError as error:
        first = error.errors()[0]
        place = f" (at {'.'.join(map(str, first['loc']))})" if first["loc"] else ""
        raise UserError(f"{path} is damaged, or is not a cgsearch result: {first['msg']}{place}.") from error
