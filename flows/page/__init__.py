"""`causeway serve`: the research page."""

from contextlib import suppress
from pathlib import Path

import uvicorn

import causeway
from flows.page.app import create_app
from flows.runtime.loopback import HOST, listen
from schemas.options import PageOptions


def serve(options: PageOptions) -> None:
    folder = Path(options.folder)
    base = causeway.open_casebase(folder / "casebase" if (folder / "casebase").is_dir() else folder)
    with listen(options.port) as listener, suppress(KeyboardInterrupt):
        base.search("原告起诉被告")  # loads all that a request needs
        print(f"The research page is at http://{HOST}:{listener.getsockname()[1]} until Ctrl-C.", flush=True)
        uvicorn.Server(uvicorn.Config(create_app(base), log_level="warning")).run([listener])
