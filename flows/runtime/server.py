"""A Prefect server on loopback that ends with the process that started it."""

import gc
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from flows.runtime.loopback import HOST, OwnOriginOnly, Scope, listen
from schemas.errors import UserError

DEFAULT_PORT = 4200
SECONDS_TO_RETURN = 4  # for a server that has stopped
# A temporary server only records. Registering blocks would import every integration that is installed.
_ONLY_RECORDING = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
}
# Ctrl-C must reach only the parent, which stops its children in order. Each system ignores the other's setting.
OWN_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


def api_url(port: int) -> str:
    return f"http://{HOST}:{port}/api"


def is_up(url: str) -> bool:
    try:
        with urlopen(f"{url}/health", timeout=5) as response:
            return response.read() == b"true"
    except (OSError, ValueError, HTTPException):
        return False


def _is_gone(url: str) -> bool:
    """A server that is only slow, or behind a network that is down, may yet answer."""
    try:
        urlopen(f"{url}/health", timeout=5).close()
    except (OSError, HTTPException) as error:
        return isinstance(getattr(error, "reason", error), ConnectionRefusedError)
    return False


@contextmanager
def _watching(url: str, if_lost: Callable[[], None]) -> Iterator[None]:
    ended = threading.Event()

    def watch() -> None:
        last_there = time.monotonic()
        while not ended.wait(1):
            if not _is_gone(url):
                last_there = time.monotonic()
            elif time.monotonic() - last_there > SECONDS_TO_RETURN and not ended.is_set():
                if_lost()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


class Server:
    """Starts at once, so that the caller can do other work until it needs `url`."""

    def __init__(self, port: int = 0) -> None:
        """Port 0 makes a temporary server: any free port, no UI and no scheduler."""
        command = [sys.executable, "-P", "-m", "flows.runtime.server", str(port)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **OWN_GROUP)

    def url(self) -> str:
        assert self._process.stdout
        if url := self._process.stdout.readline().strip():
            return url
        raise UserError("The Prefect server did not start; see its message above, or set PREFECT_HOME to a new folder.")

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(20)
        except subprocess.TimeoutExpired:
            self._process.kill()


@contextmanager
def reporting(if_lost: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Point Prefect at the server that is up, or at a temporary one that records to the same database.

    Import the flows first and then call what this yields, so that they load while a temporary server starts.
    `if_lost` is called, from another thread, if the server then stops.
    """
    url = os.environ.get("PREFECT_API_URL") or api_url(DEFAULT_PORT)
    with ExitStack() as stack:
        server = None if is_up(url) else Server()
        if server:
            stack.callback(server.stop)

        def connect() -> None:
            from prefect.logging.handlers import PrefectConsoleHandler
            from prefect.settings import PREFECT_API_URL, temporary_settings

            # The flows tell the terminal what matters; Prefect's own commentary goes to the run's log alone.
            for logger in (logging.root, *logging.root.manager.loggerDict.values()):
                for handler in getattr(logger, "handlers", ()):
                    if isinstance(handler, PrefectConsoleHandler):
                        handler.setLevel(logging.CRITICAL)
            logging.raiseExceptions = False  # or it would complain of each line that a lost server did not take
            address = server.url() if server else url
            stack.enter_context(temporary_settings({PREFECT_API_URL: address}))
            stack.enter_context(_watching(address, if_lost))
            stack.callback(_flush)

        yield connect


def _flush() -> None:
    """Logs and task states are sent in the background; they must arrive before a temporary server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)


def _serve(port: int) -> None:
    gc.set_threshold(200_000)  # loading Prefect makes millions of objects and no garbage
    listener = listen(port)
    url = api_url(listener.getsockname()[1])
    os.environ.update(PREFECT_UI_API_URL="/api", PREFECT_SERVER_CORS_ALLOWED_ORIGINS=url.removesuffix("/api"))
    os.environ.setdefault("PREFECT_SERVER_LOGGING_LEVEL", "CRITICAL")
    if port == 0:
        os.environ.update(_ONLY_RECORDING)

    import uvicorn
    from filelock import FileLock
    from prefect.server import api
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings
    from starlette.responses import FileResponse

    from flows.runtime.database import REQUESTED_PATH, lock_before_reading

    gc.freeze()  # or Prefect, and each full collection after it, would walk through them all
    lock_before_reading()
    prefect = create_app(ephemeral=port == 0, final=True)

    async def offline(scope: Scope, receive: Any, send: Any) -> None:
        """Prefect fetches its list of worker types from GitHub, though it ships a copy."""
        REQUESTED_PATH.set(scope.get("path", ""))
        is_list = REQUESTED_PATH.get().startswith("/api/collections/")
        shipped = Path(api.__file__).parent / "collections_data/views/aggregate-worker-metadata.json"
        await (FileResponse(shipped) if is_list else prefect)(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(OwnOriginOnly(offline), log_level="error", timeout_graceful_shutdown=2))
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    migrating = FileLock(home / "causeway-start.lock", thread_local=False)  # two first starts would both migrate
    migrating.acquire()

    def watch() -> None:
        while not server.started:
            time.sleep(0.02)
        migrating.release()
        try:
            print(url, flush=True)
            sys.stdin.read()
        finally:
            server.should_exit = True

    threading.Thread(target=watch, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
    os._exit(0)  # unloading Prefect's modules takes a second and saves nothing
