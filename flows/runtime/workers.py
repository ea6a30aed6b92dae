"""Run tasks on this machine's cores or on a Dask cluster."""

import itertools
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import loky
from loky.process_executor import ShutdownExecutorError
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from extractors.corpus.lifeline import ONE_THREAD, collect_seldom
from flows.runtime import NO_TELEMETRY
from flows.runtime.progress import Progress
from flows.runtime.running import named_task, say
from flows.runtime.standby import process_count, worker_pool
from schemas.errors import UserError

ATTEMPTS = 3
NO_WORKERS = "The Dask scheduler has no workers, so the run is waiting; start one with `dask worker`, or drop --dask."
KEEPS_DYING = "A worker keeps being killed, most likely for memory; run again with fewer --workers."
LONG_STAGE = 8  # seconds, after which starting the workers again costs little beside it


class Job(NamedTuple):
    call: Callable[[], None] | None
    """None for work that an earlier run finished. It must pickle."""
    size: float = 1


class _Processes:
    """Prefect's own process pool fails every pending task when one worker dies; this one starts afresh."""

    def __init__(self, count: int) -> None:
        self._count, self._lock = count, threading.Lock()
        self._pool = worker_pool(self._count)

    def call(self, function: Callable[[], None]) -> None:
        for _ in range(ATTEMPTS):
            pool = self._pool
            try:
                return pool.submit(function).result()
            except ShutdownExecutorError:
                raise UserError("The run ended before this task did.") from None
            except loky.BrokenProcessPool:
                with self._lock:
                    self._pool = worker_pool(self._count) if pool is self._pool else self._pool
        raise UserError(KEEPS_DYING)

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def renew(self) -> None:
        self.stop()
        self._pool = worker_pool(self._count)


class Workers:
    def __init__(self, runner: TaskRunner[Any], count: Callable[[], int], processes: _Processes | None) -> None:
        """`count` is asked afresh, since a cluster's workers come and go."""
        self._runner, self._count, self._processes = runner, count, processes

    def run(
        self, title: str, jobs: Iterable[Job], total: float, unit: str, catch_up: Callable[[], float] = lambda: 0
    ) -> None:
        """Jobs are drawn only as workers come free. Long ones tell how much more they have done through `catch_up`."""
        started, waiting, numbers = time.monotonic(), iter(jobs), itertools.count(1)
        finished: SimpleQueue[Any] = SimpleQueue()
        pending: dict[Any, float] = {}
        had_workers = True
        with Progress(title, total, unit) as progress:
            while True:
                count = self._count()
                while len(pending) <= 2 * count and (job := next(waiting, None)):
                    if job.call is None:
                        progress.advance(job.size)
                        continue
                    future = self._submit(title, next(numbers), job.call)
                    pending[future] = job.size
                    future.add_done_callback(finished.put)
                if not pending:
                    break
                try:
                    future = finished.get(timeout=1)  # in short waits, between which a cancelled run can stop
                except Empty:
                    if had_workers and not count:
                        say(NO_WORKERS)
                    had_workers = count > 0
                else:
                    future.result()
                    progress.advance(pending.pop(future))
                progress.advance(catch_up())
        if time.monotonic() - started > LONG_STAGE:
            self.rest()

    def rest(self) -> None:
        """Give this machine's workers' memory back. New ones start when there is work."""
        if self._processes:
            self._processes.renew()

    def _submit(self, title: str, number: int, call: Callable[[], None]) -> Any:
        if self._processes:
            call = partial(self._processes.call, call)
        return self._runner.submit(named_task(title, call, task_run_name=f"{title} {number}"), {})


@contextmanager
def workers(count: int | None, dask: str | None, input_bytes: int) -> Iterator[Workers]:
    if dask:
        with _cluster(dask) as cluster:
            yield cluster
        return
    count = process_count(count, input_bytes)
    if not count:
        with ThreadPoolTaskRunner[Any](1) as runner:
            yield Workers(runner, lambda: 1, None)
        return
    processes = _Processes(count)
    with ThreadPoolTaskRunner[Any](count + 1) as runner:
        try:
            yield Workers(runner, lambda: count, processes)
        finally:
            processes.stop()


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise UserError("--dask needs the dask extra; run `pip install '.[dask]'` in Causeway's folder.") from None
    with DaskTaskRunner(address=address, client_kwargs={"timeout": 10}) as runner:
        try:
            client = runner.client
        except (OSError, ValueError):
            raise UserError(f"No Dask scheduler answers at {address}; start one, or correct --dask.") from None
        client.register_worker_callbacks(_set_up_worker)  # on later workers too
        yield Workers(runner, lambda: sum(client.nthreads().values()), None)


def _set_up_worker() -> None:
    os.environ.update(ONE_THREAD | dict(os.environ) | NO_TELEMETRY)
    collect_seldom()
