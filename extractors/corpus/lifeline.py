"""Run in each worker process as it starts. It imports nothing heavy."""

import gc
import os
import signal
import threading
import time
from contextlib import suppress

# Each worker has a core to itself, so its libraries should not start threads of their own.
ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
NO_RECYCLING = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}  # loading the rules or the segmenter looks to loky like a leak


def collect_seldom() -> None:
    gc.set_threshold(200_000)  # a shard makes millions of small objects and next to no cycles


def end_with(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed outright."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
