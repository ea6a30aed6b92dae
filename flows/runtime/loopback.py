"""What both of Causeway's servers share: a loopback socket, and turning away requests that other sites cause."""

import socket
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from schemas.errors import UserError

HOST = "127.0.0.1"
Scope = MutableMapping[str, Any]
App = Callable[[Scope, Any, Any], Awaitable[None]]


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError):
        raise UserError(
            f"Port {port} is in use or not allowed; stop what holds it, or choose another --port."
        ) from None
    # Connections inherit this, which asyncio sets only on sockets of its own. Without it a reply's body waits 40 ms
    # for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class OwnOriginOnly:
    """Any web page can make a browser call 127.0.0.1, directly (Origin tells) or under its own name (Host tells)."""

    def __init__(self, app: App) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        from starlette.responses import PlainTextResponse

        headers = {name: value.decode("latin-1") for name, value in scope.get("headers", ())}
        host = headers.get(b"host", "")
        is_own = host.partition(":")[0] in (HOST, "localhost") and headers.get(b"origin") in (None, f"http://{host}")
        if is_own or scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("This server answers only its own pages.", 403)(scope, receive, send)
