"""Run a flow in this process, for the command line and the Python interface alike."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pkgutil import resolve_name
from typing import Any, NoReturn

from extractors.dataset.expecting import gate_loading
from extractors.readers.sources import find_files
from flows.runtime.server import reporting
from flows.runtime.standby import readers_standing_by
from schemas.errors import UserError

SERVER_STOPPED = "The Prefect server stopped during the run; run the command again, which resumes."
_READING_FLOWS = ("build", "casebase")


def launch(name: str, values: dict[str, Any], last_words: Callable[[UserError], None]) -> dict[str, str]:
    """Return the folders that it made, by kind. If the server stops, the process ends after its `last_words`."""

    def give_up() -> NoReturn:
        """Prefect would try for minutes to send each thing that it has to say, even at exit. A run survives a kill."""
        last_words(UserError(SERVER_STOPPED))
        os._exit(1)

    files = find_files(values.get("sources", []))  # a mistyped path should not wait for a server
    with reporting(if_lost=give_up) as connect, ExitStack() as loading:
        if name == "build":
            loading.enter_context(gate_loading())
        if name in _READING_FLOWS and not values.get("dask"):
            from extractors.corpus.cutting import size_of

            loading.enter_context(readers_standing_by(values.get("workers"), sum(map(size_of, files))))
        from httpx import TransportError

        from flows.runtime.running import reports_in, run

        flow = resolve_name(f"flows.{name}:{name}")
        connect()
        try:
            made = run(flow, **values)
        except TransportError:
            give_up()
    for kind, path in reports_in(made).items():
        print(f"The {kind} is {path}", file=sys.stderr)
    return made
