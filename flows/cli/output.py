"""Results go to standard output, and remarks to standard error."""

import sys
from typing import Any

import orjson


def print_json(value: Any) -> None:
    sys.stdout.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY).decode())


def tell(message: str) -> None:
    print(message, file=sys.stderr)
