"""Use several cores only for the few large operations of a training step.

PyTorch's threads meet at the end of every operation that they share. On a busy machine each meeting waits for the
system to run the last of them, and a narrow network's step has hundreds of operations that gain nothing by sharing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch

MOST_SHARING = 4  # more threads take as long to wake as they save
_SET_ASIDE: ContextVar[int | None] = ContextVar("threads set aside", default=None)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    if count != before:
        torch.set_num_threads(count)
    try:
        yield
    finally:
        if count != before:
            torch.set_num_threads(before)


@contextmanager
def one_thread() -> Iterator[None]:
    """Except within `all_threads`."""
    token = _SET_ASIDE.set(min(torch.get_num_threads(), MOST_SHARING))
    try:
        with _threads(1):
            yield
    finally:
        _SET_ASIDE.reset(token)


@contextmanager
def all_threads() -> Iterator[None]:
    with _threads(_SET_ASIDE.get() or torch.get_num_threads()):
        yield
