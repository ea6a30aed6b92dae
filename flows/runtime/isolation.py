"""Run training in a process of its own, whose memory all goes back when it ends."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from loky.backend import get_context

from extractors.corpus.lifeline import end_with
from schemas.errors import UserError, plain_failure

Result = TypeVar("Result")
Say = Callable[[str], None]
ShowProgress = Callable[[str, float, str], AbstractContextManager[Any]]

KILLED = "The training process was killed, most likely for memory; close other programs and run again, which resumes."
# A training step frees arrays of megabytes and at once asks for more. By default glibc returns each to the system,
# and a tenth of the time goes on faulting them in again. One heap for all threads lets each reuse what another freed.
_ONE_LASTING_HEAP = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_ARENA_MAX": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class _Relay:
    """Stands for the flow's `say` and `Progress` in the job's process."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def say(self, message: str) -> None:
        self._pipe.send(("say", message))

    @contextmanager
    def progress(self, title: str, total: float, unit: str) -> Iterator["_Relay"]:
        self._pipe.send(("begin", (title, total, unit)))
        try:
            yield self
        finally:
            self._pipe.send(("end", None))

    def advance(self, amount: float) -> None:
        self._pipe.send(("advance", amount))


def _perform(job: Callable[[Say, ShowProgress], Any], pipe: Connection, parent: int) -> None:
    end_with(parent)
    relay = _Relay(pipe)
    try:
        pipe.send(("return", job(relay.say, relay.progress)))
    except Exception as error:
        pipe.send(("raise", plain_failure(error)))


def _follow(pipe: Connection, say: Say, show_progress: ShowProgress) -> Any:
    with ExitStack() as shown:
        while True:
            if not pipe.poll(1):  # in short waits, between which a cancelled run can stop
                continue
            try:
                kind, content = pipe.recv()
            except (EOFError, ConnectionError):
                raise UserError(KILLED) from None
            match kind:
                case "say":
                    say(content)
                case "begin":
                    progress = shown.enter_context(show_progress(*content))
                case "advance":
                    progress.advance(content)
                case "end":
                    shown.close()
                case "raise":
                    raise content
                case "return":
                    return content


def isolated(
    job: Callable[[Say, ShowProgress], Result], say: Say, show_progress: ShowProgress, **environment: str
) -> Result:
    """The job and its result must pickle. It may report from one thread only."""
    context = get_context("loky")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_perform, args=(job, writer, os.getpid()), env=_ONE_LASTING_HEAP | environment)
    with reader:
        with writer:  # once only the job holds this end, its death ends the pipe
            process.start()
        try:
            return _follow(reader, say, show_progress)
        finally:
            process.terminate()
            process.join()
