"""End the runs whose process is gone, which Prefect would show as Running or Cancelling for ever.

A run's process holds a lock named after the run. The system drops it however that process dies.
"""

import atexit
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID

from filelock import FileLock, Timeout
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas import filters
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed, State

POOL = "causeway"
FLOWS = ["dataset", "hlcp", "ipf"]  # the database may hold the user's own too
UNFINISHED = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]
TIME_TO_START = timedelta(seconds=15)  # from a worker's taking a run until its process has the lock


def _lock_path(run: UUID) -> Path:
    return get_current_settings().home / "causeway-runs" / f"{run}.lock"


@cache
def claim(run: UUID) -> None:
    """Until this process ends, since Prefect records a run's last state after its code has returned."""
    path = _lock_path(run)
    lock = FileLock(path, thread_local=False)
    lock.acquire()
    atexit.register(path.unlink, missing_ok=True)
    atexit.register(lock.release)


def _is_abandoned(run: FlowRun, has_worker: bool) -> bool:
    path = _lock_path(run.id)
    if path.exists():
        try:
            with FileLock(path, timeout=0):
                return True
        except Timeout:
            return False
    if run.work_pool_name == POOL and not has_worker:
        return True
    # It may be starting, or run under another PREFECT_HOME. If it lives, it stops on seeing Cancelled too.
    assert run.state
    return run.state.is_cancelling() and datetime.now(UTC) - run.state.timestamp > TIME_TO_START


def _ending(run: FlowRun) -> State[Any]:
    if run.state_type == StateType.CANCELLING:
        return Cancelled(message="The run was cancelled, and its process is gone.")
    return Crashed(message="Its process was stopped, or `causeway up` was; start the run again to resume.")


def end_abandoned(client: SyncPrefectClient, has_worker: bool) -> None:
    unfinished = filters.FlowRunFilterState(type=filters.FlowRunFilterStateType(any_=UNFINISHED))
    runs = client.read_flow_runs(
        flow_filter=filters.FlowFilter(name=filters.FlowFilterName(any_=FLOWS)),
        flow_run_filter=filters.FlowRunFilter(state=unfinished),
    )
    for run in runs:
        if _is_abandoned(run, has_worker):
            client.set_flow_run_state(run.id, _ending(run))
            _lock_path(run.id).unlink(missing_ok=True)
    _end_tasks_of_ended_runs(client)


def _end_tasks_of_ended_runs(client: SyncPrefectClient) -> None:
    ended = filters.FlowRunFilterStateType(any_=[StateType.CRASHED, StateType.CANCELLED, StateType.FAILED])
    unfinished = filters.TaskRunFilterState(type=filters.TaskRunFilterStateType(any_=UNFINISHED))
    tasks = client.read_task_runs(
        flow_filter=filters.FlowFilter(name=filters.FlowFilterName(any_=FLOWS)),
        flow_run_filter=filters.FlowRunFilter(state=filters.FlowRunFilterState(type=ended)),
        task_run_filter=filters.TaskRunFilter(state=unfinished),
    )
    for task in tasks:
        client.set_task_run_state(task.id, Cancelled(message="Its run ended first."), force=True)
