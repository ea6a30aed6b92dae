"""Timing commands, with the memory of all their processes."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

CAUSEWAY = str(Path(sys.executable).with_name("causeway"))
WORK = Path(os.environ.get("CAUSEWAY_BENCHMARKS", Path(tempfile.gettempdir(), "causeway-benchmarks")))


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    largest_megabytes: float
    """The peak of any one process."""
    processor_seconds: float


def _resident(root):
    sizes = [0]
    with contextlib.suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            sizes.append(process.memory_info().rss)
    return sizes


def _processor_seconds():
    """Of the commands that have ended. Windows does not count them."""
    times = os.times()
    return times.children_user + times.children_system


def measure(*command, quiet=True):
    """Memory is the peak sum of resident sizes, which counts shared and mapped pages in every process."""
    start, used, peak, largest = time.perf_counter(), _processor_seconds(), 0, 0
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL if quiet else None
    )
    while process.poll() is None:
        sizes = _resident(process)
        peak, largest = max(peak, sum(sizes)), max(largest, *sizes)
        time.sleep(min(0.25, 0.005 + (time.perf_counter() - start) / 100))
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed.")
    return Measured(time.perf_counter() - start, peak / 1e6, largest / 1e6, _processor_seconds() - used)


def timed(function, repeats=1):
    """The median seconds of a call."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[repeats // 2]
