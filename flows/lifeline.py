"""Run in each worker process as it starts. It imports nothing heavy."""

import gc
import os
import signal
import threading
import time


def end_with(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed outright."""
    import psutil

    def watch() -> None:
        while psutil.pid_exists(parent) and os.getppid() != 1:
            time.sleep(0.2)
        os._exit(1)

    gc.set_threshold(200_000)  # a shard makes millions of small objects and next to no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
