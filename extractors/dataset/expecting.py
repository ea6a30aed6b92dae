"""Where Great Expectations runs. It takes two seconds to load and 170 MB that it never gives back, so a build loads it
in a process of its own, while other work goes on, and ends that after the gate."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import loky

from extractors.corpus.lifeline import NO_RECYCLING, ONE_THREAD, end_with
from extractors.corpus.processes import start_now

if TYPE_CHECKING:
    import polars as pl

    from schemas.storage.manifests import Check

_EXPECTATIONS = "schemas.expectations"
_loading: list[loky.ProcessPoolExecutor] = []


def _load(parent: int) -> None:
    end_with(parent)
    import_module(_EXPECTATIONS)


def _run(*arguments: Any) -> "list[Check]":
    return import_module(_EXPECTATIONS).run_gate(*arguments)


def _stop() -> None:
    while _loading:
        _loading.pop().shutdown(kill_workers=True)


@contextmanager
def gate_loading() -> Iterator[None]:
    """The next gate within this runs in a process that starts now."""
    try:
        if _EXPECTATIONS not in sys.modules:
            pool = loky.ProcessPoolExecutor(
                1, initializer=_load, initargs=(os.getpid(),), env=ONE_THREAD | NO_RECYCLING
            )
            _loading.append(pool)
            start_now(pool)
        yield
    finally:
        _stop()


def run_gate(
    frames: "dict[str, pl.DataFrame]", valid_paths: Sequence[str], min_frequency: int, waived: Sequence[str] = ()
) -> "list[Check]":
    columns = {name: frame.to_dict(as_series=False) for name, frame in frames.items()}
    arguments = (columns, valid_paths, min_frequency, waived)
    try:
        if _loading:
            with suppress(loky.BrokenProcessPool):  # it was killed, which need not end the build
                return _loading[0].submit(_run, *arguments).result()
    finally:
        _stop()
    return _run(*arguments)
