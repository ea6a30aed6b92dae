"""Stop a run that is cancelled in the UI. Prefect's worker stops only the runs that it started itself."""

import _thread
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.context import FlowRunContext
from prefect.exceptions import TerminationSignal

from schemas.errors import UserError

SECONDS_BETWEEN_LOOKS = 1
_ENCLOSING: ContextVar[tuple[UUID, ...]] = ContextVar("enclosing", default=())  # this run, and those it is within


class RunCancelledError(UserError):
    def __init__(self, message: str = "The run was cancelled in Prefect; start it again to resume.") -> None:
        super().__init__(message)


def this_run() -> tuple[SyncPrefectClient, UUID]:
    context = FlowRunContext.get()
    assert context
    assert context.flow_run
    assert isinstance(context.client, SyncPrefectClient)
    return context.client, context.flow_run.id


def _is_cancelled(runs: Sequence[UUID]) -> bool:
    client, _ = this_run()
    try:
        states = [client.read_flow_run(run).state for run in runs]
    except Exception:  # a server that does not answer has cancelled nothing
        return False
    return any(state and (state.is_cancelling() or state.is_cancelled()) for state in states)


def stop_if_cancelled() -> None:
    """Call it before publishing, since the watch below may be a second late."""
    if _is_cancelled(_ENCLOSING.get()):
        raise RunCancelledError


@contextmanager
def _watching(run: UUID) -> Iterator[None]:
    """Interrupt as a worker would. Prefect's handler of that signal raises TerminationSignal in the main thread."""
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(SECONDS_BETWEEN_LOOKS):
            if _is_cancelled([run]) and not ended.is_set():
                _thread.interrupt_main(signal.SIGTERM)
                return

    threading.Thread(target=copy_context().run, args=(watch,), daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def cancellable(has_worker: bool) -> Iterator[None]:
    """Raise RunCancelledError from within, soon after this run is cancelled."""
    _, run = this_run()
    token = _ENCLOSING.set((*_ENCLOSING.get(), run))
    try:
        if has_worker:
            yield
        else:
            with _watching(run):
                yield
    except TerminationSignal:
        stop_if_cancelled()
        raise
    finally:
        _ENCLOSING.reset(token)
