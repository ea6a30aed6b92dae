"""Keep SQLite from refusing a run that is submitted while the worker polls.

Prefect reads the deployment and writes the run in one deferred transaction. If another write lands between the two,
SQLite fails at once instead of waiting, and the server answers 503. One that takes the write lock first waits.
"""

from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from typing import Any

from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config
from prefect.settings import PREFECT_API_DATABASE_CONNECTION_URL

# What the UI writes to. It does not try again as Prefect's Python client does.
_WRITTEN_BY_HAND = ("/api/deployments", "/api/flow_runs")
REQUESTED_PATH: ContextVar[str] = ContextVar("requested_path", default="")


class _LockingFirst(AioSqliteConfiguration):
    def begin_transaction(self, session: Any, with_for_update: bool = False) -> AbstractAsyncContextManager[Any]:  # type: ignore[override]
        return super().begin_transaction(session, with_for_update or REQUESTED_PATH.get().startswith(_WRITTEN_BY_HAND))


def lock_before_reading() -> None:
    url = PREFECT_API_DATABASE_CONNECTION_URL.value()
    if url.startswith("sqlite"):
        set_database_config(_LockingFirst(connection_url=url))
