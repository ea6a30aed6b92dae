"""Start processes that leave Ctrl-C to this one. Loky does not run the caller's script again in them."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import loky


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Processes started meanwhile inherit this, or Ctrl-C would show a traceback from each that is still loading."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():  # it could not be put back
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def start_now(pool: "loky.ProcessPoolExecutor") -> None:
    with _ignoring_ctrl_c():
        pool.submit(os.getpid)  # the first task starts every worker
