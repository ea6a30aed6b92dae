"""Start the worker of `causeway up`, or a run that it has taken. Neither outlives `up`, even if that is killed.

Prefect looks for a flow in the working folder first, where a user's own `models.py` or `flows/` would stand in for
Causeway's, unless those are pinned already.
"""

import os
import runpy
from uuid import UUID

from causeway.packages import pin

UP_PROCESS = "CAUSEWAY_UP_PROCESS"

if __name__ == "__main__":
    pin()
    from extractors.corpus.lifeline import end_with

    if up := os.environ.get(UP_PROCESS):
        end_with(int(up))
    if run := os.environ.get("PREFECT__FLOW_RUN_ID"):
        from flows.runtime.abandoned import claim

        claim(UUID(run))
        runpy.run_module("prefect.engine", run_name="__main__")
    else:
        runpy.run_module("prefect", run_name="__main__")
