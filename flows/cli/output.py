"""Results go to standard output, and remarks to standard error."""

import sys
from typing import Any

from causeway.results import to_json


def print_json(value: Any) -> None:
    sys.stdout.write(to_json(value) + "\n")


def tell(message: str) -> None:
    print(message, file=sys.stderr)
