"""Start a deployment's run. Prefect looks for a flow in the working folder first, where a user's own `models.py` or
`flows/` would stand in for Causeway's, unless those are loaded already."""

import runpy
from importlib import import_module

if __name__ == "__main__":
    for package in ("schemas", "extractors", "models"):
        import_module(package)
    runpy.run_module("prefect.engine", run_name="__main__")
