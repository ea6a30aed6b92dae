"""`causeway up`: a Prefect server, a worker and the deployments, until Ctrl-C."""

import os
import signal
import sys
from contextlib import ExitStack, suppress

from flows.runtime.loopback import listen
from flows.runtime.server import Server, api_url
from schemas.options import ServerOptions


def up(options: ServerOptions) -> None:
    listen(options.port).close()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    print("Starting Prefect.", file=sys.stderr)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        server = Server(options.port)
        stack.callback(server.stop)
        os.environ["PREFECT_API_URL"] = api_url(options.port)
        from flows.runtime.deploying import work  # Prefect loads while the server starts

        work(server.url())
    print("Stopped the worker and the server.", file=sys.stderr)
