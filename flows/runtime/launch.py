"""Run a flow in this process, for the command line and the Python interface alike."""

from pkgutil import resolve_name
from typing import Any

from extractors.readers.sources import find_files
from flows.runtime.server import reporting


def launch(name: str, values: dict[str, Any]) -> dict[str, str]:
    """Return the folders that it made, by kind."""
    find_files(values.get("sources", []))  # a mistyped path should not wait for a server
    with reporting() as connect:
        from flows.runtime.running import run

        flow = resolve_name(f"flows.{name}:{name}")
        connect()
        return run(flow, **values)
