"""A flow's worker processes. They can load while Prefect does, so this does not import it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module

import loky

from extractors.corpus.lifeline import NO_RECYCLING, ONE_THREAD, end_with
from extractors.corpus.processes import start_now

SMALL_INPUT = 1 << 20  # bytes, which this process is through before another could have started
BYTES_A_WORKER = 4 << 20  # about a zipped shard; a worker with none would cost its start and its memory
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # glibc would keep the freed memory of each of tantivy's short-lived threads
_A_JUDGMENT = "民事判决书 原告张某诉称，被告李某借款未还。本院认为，借款应当归还。判决如下：被告李某归还借款100元。"
_standing_by: dict[int, loky.ProcessPoolExecutor] = {}


def process_count(asked: int | None, input_bytes: int) -> int:
    """0 if the flow's own process does the work."""
    if input_bytes < SMALL_INPUT and asked in (None, 1):
        return 0
    return asked or min(loky.cpu_count(), 2 + input_bytes // BYTES_A_WORKER)


def _start_reader(parent: int) -> None:
    """Compile the patterns and load the kernels that the first shard will need."""
    end_with(parent)
    from extractors.corpus.shards import extracted
    from schemas.records import Record
    from schemas.rules import TextSettings

    import_module("extractors.corpus.sifting")
    extracted([Record("", text=_A_JUDGMENT)], TextSettings())


def _new_pool(count: int, start: Callable[[int], None]) -> loky.ProcessPoolExecutor:
    return loky.ProcessPoolExecutor(
        count, initializer=start, initargs=(os.getpid(),), env=ONE_THREAD | _ONE_HEAP | NO_RECYCLING
    )


def worker_pool(count: int) -> loky.ProcessPoolExecutor:
    """Those that stand by, or else processes that start when there is work."""
    return _standing_by.pop(count, None) or _new_pool(count, end_with)


@contextmanager
def readers_standing_by(count: int | None, input_bytes: int) -> Iterator[None]:
    try:
        if count := process_count(count, input_bytes):
            _standing_by[count] = _new_pool(count, _start_reader)
            start_now(_standing_by[count])
        yield
    finally:
        while _standing_by:
            _standing_by.popitem()[1].shutdown(kill_workers=True)
