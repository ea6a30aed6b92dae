"""Work through the records of some sources on all cores, in their order, without Prefect."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from extractors.corpus.lifeline import NO_RECYCLING, ONE_THREAD
from extractors.readers.containers import scan
from extractors.readers.items import Item
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from extractors.readers.sources import NO_DOCUMENTS, SourceFile
from schemas.errors import UserError
from schemas.records import Record
from schemas.rules import Rules

BATCH_ITEMS = 32  # each step takes a batch in turn, which keeps its tables in the processor's cache
BATCH_SIZE = 500_000  # characters or bytes
FEW_BATCHES = 64  # on fewer, two workers take longer to start than they save
BATCHES_A_WORKER = 4  # in flight, so that one slow batch leaves no core idle

Result = TypeVar("Result")
Work = Callable[[list[Record]], Result]


class Cores(NamedTuple):
    workers: int | None
    """None for all."""
    start_worker: Callable[[int], None]
    """Runs first in each worker, given this process's id."""


def _batches(files: Sequence[SourceFile], layouts: Layouts) -> Iterator[list[Item]]:
    items: list[Item] = []
    size = 0
    for file in files:
        for item, _ in scan(file, layouts):
            items.append(item)
            size += item.size
            if len(items) >= BATCH_ITEMS or size >= BATCH_SIZE:
                yield items
                items, size = [], 0
    if items:
        yield items


def _records(items: list[Item], layouts: Layouts) -> list[Record]:
    return [record for item in items for record in parse(item, layouts)]


@cache
def _set_up(recipe: bytes) -> tuple[Work[Any], Layouts]:
    make_work, rules = pickle.loads(recipe)
    return make_work(), Layouts(rules.layout)


def _work_on(recipe: bytes, items: list[Item]) -> Any:
    work, layouts = _set_up(recipe)
    return work(_records(items, layouts))


def _worker_count(cores: Cores) -> int:
    if multiprocessing.current_process().daemon:  # such as a data loader's worker, which may have no children
        return 1
    import loky

    return cores.workers or loky.cpu_count()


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


def _in_workers(recipe: bytes, batches: Iterator[list[Item]], count: int, cores: Cores) -> Iterator[Any]:
    """Loky does not run the caller's script again in each worker, so that needs no `__main__` guard."""
    import loky

    pool = loky.ProcessPoolExecutor(
        count, initializer=cores.start_worker, initargs=(os.getpid(),), env=ONE_THREAD | NO_RECYCLING
    )
    pending: deque[Future[Any]] = deque()
    try:
        with _ignoring_ctrl_c():
            pool.submit(os.getpid)  # the first task starts every worker
        for items in batches:
            pending.append(pool.submit(_work_on, recipe, items))
            if len(pending) >= BATCHES_A_WORKER * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except loky.BrokenProcessPool:
        raise UserError("A worker was killed, most likely for memory; run again with fewer --workers.") from None
    finally:
        pool.shutdown(kill_workers=True)


def map_records(
    make_work: Callable[[], Work[Result]], files: Sequence[SourceFile], rules: Rules, cores: Cores
) -> Generator[Result, None, None]:
    """A result for each batch of records. `make_work` must pickle, and is called once in each process.

    Batches are read only as results are taken, so memory stays flat. Closing the generator ends the workers.
    """
    work, layouts = make_work(), Layouts(rules.layout)
    batches = _batches(files, layouts)
    first = next(batches, None)
    if first is None:
        raise UserError(NO_DOCUMENTS)
    yield work(_records(first, layouts))  # here, so that a look at the first results starts no worker

    ahead = list(islice(batches, FEW_BATCHES))
    count = _worker_count(cores) if len(ahead) == FEW_BATCHES else 1
    rest = chain(ahead, batches)
    if count > 1:
        yield from _in_workers(pickle.dumps((make_work, rules)), rest, count, cores)
    else:
        yield from (work(_records(items, layouts)) for items in rest)
