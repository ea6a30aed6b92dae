"""Run in each worker process as it starts. It imports nothing heavy."""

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

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
