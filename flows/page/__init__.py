"""`causeway serve`: the research page."""

from contextlib import suppress
from pathlib import Path

import uvicorn

from flows.page.app import create_app
from flows.runtime.loopback import HOST, listen
from models.ipf.research import Researcher
from schemas.options import PageOptions, SearchOptions


def serve(options: PageOptions) -> None:
    folder = Path(options.folder)
    researcher = Researcher(folder / "casebase" if (folder / "casebase").is_dir() else folder)
    with listen(options.port) as listener, suppress(KeyboardInterrupt):
        researcher.search(SearchOptions(), researcher.understand("原告起诉被告"))  # loads all that a request needs
        print(f"The research page is at http://{HOST}:{listener.getsockname()[1]} until Ctrl-C.", flush=True)
        uvicorn.Server(uvicorn.Config(create_app(researcher), log_level="warning")).run([listener])
