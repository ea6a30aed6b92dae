"""Run a flow in this process, for the command line and the Python interface alike."""

import sys
from pkgutil import resolve_name
from typing import Any

from extractors.readers.sources import find_files
from flows.runtime.server import reporting
from schemas.errors import UserError


def launch(name: str, values: dict[str, Any]) -> dict[str, str]:
    """Return the folders that it made, by kind."""
    find_files(values.get("sources", []))  # a mistyped path should not wait for a server
    with reporting() as connect:
        from httpx import TransportError

        from flows.runtime.running import reports_in, run

        flow = resolve_name(f"flows.{name}:{name}")
        connect()
        try:
            made = run(flow, **values)
        except TransportError:
            raise UserError(
                "The Prefect server stopped during the run; run the command again, which resumes."
            ) from None
    for kind, path in reports_in(made).items():
        print(f"The {kind} is {path}", file=sys.stderr)
    return made
