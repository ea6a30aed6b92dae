"""Start a deployment's run. Prefect looks for a flow in the working folder first, where a user's own `models.py` or
`flows/` would stand in for Causeway's, unless those are pinned already."""

import runpy

from causeway.packages import pin

if __name__ == "__main__":
    pin()
    runpy.run_module("prefect.engine", run_name="__main__")
