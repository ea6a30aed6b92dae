"""Work through the records of some sources on all cores, in their order, without Prefect.

The calling process is one of the workers: it takes a batch whenever the result that is due has not come.
"""

import multiprocessing
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar

from extractors.corpus.lifeline import NO_RECYCLING, ONE_THREAD
from extractors.corpus.processes import start_now
from extractors.readers.containers import scan
from extractors.readers.items import Item
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from extractors.readers.sources import NO_DOCUMENTS, SourceFile
from schemas.errors import UserError
from schemas.records import Record
from schemas.rules import Rules

BATCH_ITEMS = 64  # each step takes a batch in turn, which keeps its tables in the processor's cache
BATCH_SIZE = 500_000  # characters or bytes
WORTH_A_PROCESS = 12  # batches, which take about as long as a process does to start
AHEAD = 36  # batches, which keep this process at work while the others start, or them while it loads a model
SENT_TO_EACH = 2  # batches, so that a worker has its next one at hand
AHEAD_FOR_EACH = 4  # batches, so that one slow batch leaves no core idle
QUICK_TURNS = 0.0005  # seconds

Result = TypeVar("Result")
Work = Callable[[list[Record]], Result]


class Cores(NamedTuple):
    workers: int | None
    """How many processes, with this one. None for one a core, as far as the memory goes."""
    start_worker: Callable[[int], None]
    """Runs first in each other process, given this one's id."""
    worker_bytes: int = 300 << 20


@dataclass
class Mapped(Generic[Result]):
    results: Iterator[Result]
    others_at_work: Callable[[], int]
    """How many other processes have batches left, and so take a core."""

    def __iter__(self) -> Iterator[Result]:
        return self.results


class _Worker:
    def __init__(self, make_work: Callable[[], Work[Any]], rules: Rules) -> None:
        self._make_work, self.layouts = make_work, Layouts(rules.layout)

    @cached_property
    def _work(self) -> Work[Any]:
        return self._make_work()

    def __call__(self, items: list[Item]) -> Any:
        return self._work([record for item in items for record in parse(item, self.layouts)])


@cache
def _worker_of(recipe: bytes) -> _Worker:
    return _Worker(*pickle.loads(recipe))


def _work_on(recipe: bytes, items: list[Item]) -> Any:
    return _worker_of(recipe)(items)


def _batches(files: Sequence[SourceFile], layouts: Layouts, most_items: int) -> Iterator[list[Item]]:
    items: list[Item] = []
    size = 0
    for file in files:
        for item, _ in scan(file, layouts):
            items.append(item)
            size += item.size
            if len(items) >= most_items or size >= BATCH_SIZE:
                yield items
                items, size = [], 0
    if items:
        yield items


def _process_count(cores: Cores, batches_seen: int) -> int:
    if batches_seen < 2 * WORTH_A_PROCESS:
        return 1
    if multiprocessing.current_process().daemon:  # such as a data loader's worker, which may have no children
        return 1
    import loky
    import psutil

    count = cores.workers or min(loky.cpu_count(), psutil.virtual_memory().available // cores.worker_bytes)
    is_all_seen = batches_seen < AHEAD
    return min(count, batches_seen // WORTH_A_PROCESS) if is_all_seen else count


@contextmanager
def _quick_turns() -> Iterator[None]:
    """A result comes through a pipe in many pieces. The thread that reads it waits its turn for each, 5 ms by default,
    and the worker waits with it."""
    usual = sys.getswitchinterval()
    if usual <= QUICK_TURNS:  # perhaps by another thread, which will put it back
        yield
        return
    sys.setswitchinterval(QUICK_TURNS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@dataclass
class _Task:
    items: list[Item]
    future: Future[Any]


class _Team:
    """This process and some others."""

    def __init__(self, own: _Worker, recipe: bytes, others: int, cores: Cores) -> None:
        import loky

        self._own, self._recipe, self._others = own, recipe, others
        self._pool = loky.ProcessPoolExecutor(
            others, initializer=cores.start_worker, initargs=(os.getpid(),), env=ONE_THREAD | NO_RECYCLING
        )
        # A batch queues for one of these threads, and until then can be taken back. Loky cannot be stopped after that.
        self._senders = ThreadPoolExecutor(SENT_TO_EACH * others)
        self._tasks: deque[_Task] = deque()
        self._most_tasks = max(AHEAD, AHEAD_FOR_EACH * others)

    def start(self, batches: Iterator[list[Item]]) -> None:
        start_now(self._pool)
        self._offer(batches)

    def _offer(self, batches: Iterator[list[Item]]) -> None:
        for items in islice(batches, self._most_tasks - len(self._tasks)):
            self._tasks.append(_Task(items, self._senders.submit(self._elsewhere, items)))

    def _elsewhere(self, items: list[Item]) -> Any:
        import loky

        try:
            return self._pool.submit(_work_on, self._recipe, items).result()
        except loky.BrokenProcessPool:
            raise UserError("A worker was killed, most likely for memory; run again with fewer --workers.") from None

    def _work_until(self, due: _Task) -> None:
        for task in self._tasks:
            if due.future.done():
                return
            if task.future.cancel():
                task.future = Future()
                task.future.set_running_or_notify_cancel()
                try:
                    task.future.set_result(self._own(task.items))
                except Exception as error:  # it is raised in its turn, after the results before it
                    task.future.set_exception(error)

    def results(self, batches: Iterator[list[Item]]) -> Iterator[Any]:
        while self._tasks:
            with _quick_turns():
                self._work_until(self._tasks[0])
                due = self._tasks.popleft()
                self._offer(batches)
            yield due.future.result()

    def others_at_work(self) -> int:
        return min(self._others, sum(not task.future.done() for task in self._tasks))

    def close(self) -> None:
        self._senders.shutdown(wait=False, cancel_futures=True)
        self._pool.shutdown(kill_workers=True)


@contextmanager
def mapped_records(
    make_work: Callable[[], Work[Result]],
    files: Sequence[SourceFile],
    rules: Rules,
    cores: Cores,
    batch_items: int | None = None,
) -> Iterator[Mapped[Result]]:
    """A result for each batch of records. `make_work` must pickle, and is called once in each process that works.

    The other processes begin on entering and end on leaving. Batches are read only as results are taken, so memory
    stays flat. Give `batch_items` if a record takes much more than a millisecond.
    """
    own = _Worker(make_work, rules)
    unread = _batches(files, own.layouts, batch_items or BATCH_ITEMS)
    seen = list(islice(unread, AHEAD))
    if not seen:
        raise UserError(NO_DOCUMENTS)
    count, batches = _process_count(cores, len(seen)), chain(seen, unread)
    if count <= 1:
        yield Mapped(map(own, batches), lambda: 0)
        return
    first = next(batches)  # kept here, so that the first results wait for no other process
    with closing(_Team(own, pickle.dumps((make_work, rules)), count - 1, cores)) as team:
        team.start(batches)
        yield Mapped(chain(map(own, [first]), team.results(batches)), team.others_at_work)
