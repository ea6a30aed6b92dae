"""Keep the numerical libraries to the cores that are free. Their threads spin while they wait for one another, so
one that has lost its core to another process holds up all the rest."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy  # noqa: F401 (its BLAS must be loaded for the controller to find it)
from threadpoolctl import ThreadpoolController


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _lowered(get: Callable[[], int], put: Callable[[int], object], most: int) -> Iterator[None]:
    usual = get()
    if usual <= most:  # perhaps lowered by another thread, which will put it back
        yield
        return
    put(most)
    try:
        yield
    finally:
        put(usual)


@contextmanager
def on_threads(most: int) -> Iterator[None]:
    with ExitStack() as stack:
        for library in _blas().lib_controllers:
            stack.enter_context(_lowered(library.get_num_threads, library.set_num_threads, most))
        if "models.hlcp.kernels" in sys.modules:  # a network is loaded, and with it both of these
            import numba
            import torch

            stack.enter_context(_lowered(torch.get_num_threads, torch.set_num_threads, most))
            stack.enter_context(_lowered(numba.get_num_threads, numba.set_num_threads, most))
        yield
