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


def _resident(root):
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            total += process.memory_info().rss
    return total


def measure(*command, quiet=True):
    """Memory is the peak sum of resident sizes, which counts shared and mapped pages in every process."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL if quiet else None
    )
    while process.poll() is None:
        peak = max(peak, _resident(process))
        time.sleep(min(0.25, 0.005 + (time.perf_counter() - start) / 100))
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed.")
    return Measured(time.perf_counter() - start, peak / 1e6)


def timed(function, repeats=1):
    """The median seconds of a call."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[repeats // 2]
