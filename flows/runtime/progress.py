"""Progress with a rate and the time left, in the terminal and in the Prefect UI."""

import sys
import time
from types import TracebackType
from typing import Any, Self

from prefect.artifacts import create_progress_artifact, update_progress_artifact
from tqdm import tqdm

SECONDS_BETWEEN_REPORTS = 5
SECONDS_BETWEEN_LOG_LINES = 15


class Progress:
    def __init__(self, title: str, total: float, unit: str) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._title, self._total, self._unit, self._done = title, max(total, 1), unit, 0.0
        self._bar = tqdm(
            total=self._total, desc=title, unit=unit, unit_scale=True, leave=False, disable=not self._is_terminal
        )
        self._artifact: Any = create_progress_artifact(0.0, description=title)
        self._started = self._reported = self._logged = time.monotonic()

    def advance(self, amount: float) -> None:
        self._done = min(self._done + amount, self._total)
        self._bar.update(amount)
        now = time.monotonic()
        if now - self._reported >= SECONDS_BETWEEN_REPORTS:
            self._reported = now
            update_progress_artifact(self._artifact, 100 * self._done / self._total, self._line())
        if not self._is_terminal and now - self._logged >= SECONDS_BETWEEN_LOG_LINES:
            self._logged = now
            print(self._line(), file=sys.stderr, flush=True)

    def _line(self) -> str:
        shape = "{desc}: {percentage:.0f}%, {rate_noinv_fmt}, {remaining} left"
        elapsed = time.monotonic() - self._started
        return tqdm.format_meter(
            self._done, self._total, elapsed, prefix=self._title, unit=self._unit, unit_scale=True, bar_format=shape
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._bar.close()
        if kind is None:
            update_progress_artifact(
                self._artifact, 100.0, f"{self._title}: done in {time.monotonic() - self._started:.0f} s"
            )
