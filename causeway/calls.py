"""What every call of the interface has in common."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from schemas.errors import UserError, system_failure

Item = TypeVar("Item")
Place = str | os.PathLike[str]
Sources = Place | Iterable[Place]
Names = str | Iterable[str]
Remark = Callable[[str], None]

warn: Remark = logging.getLogger("causeway").warning
# Polars, scikit-learn and torch set these as they load. They are named so that other threads' changes are left alone.
_SET_BY_LIBRARIES = (
    "_RJEM_MALLOC_CONF",
    "KMP_DUPLICATE_LIB_OK",
    "KMP_INIT_AT_FORK",
    "TORCHINDUCTOR_CACHE_DIR",
)


@contextmanager
def public_call() -> Iterator[None]:
    """Leave the environment as it was, and raise a full disk or the like as a UserError. Also a decorator."""
    before = {name: os.environ.get(name) for name in _SET_BY_LIBRARIES}
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if failure := system_failure(error):
            raise failure from error
        raise
    finally:
        for name, value in before.items():
            if value is not None:
                os.environ[name] = value
            elif name in os.environ:
                del os.environ[name]


def public_steps(items: Iterator[Item]) -> Iterator[Item]:
    """Each step is a call of its own, since the caller's code runs between them."""
    while True:
        with public_call():
            item = next(items, None)
        if item is None:
            return
        yield item


def listed(given: Sources) -> list[str]:
    """One name or path, or several."""
    several = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(one) for one in several]


def some_sources(sources: Sources) -> list[str]:
    if paths := listed(sources):
        return paths
    raise UserError("Give at least one source: a file, folder or zip of judgments.")
