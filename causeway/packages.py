"""Live beside a user's own `models`, `schemas`, `extractors` or `flows`.

Causeway's are namespace packages, and any module or regular package of the same name on the path wins over those.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("schemas", "extractors", "models", "flows")


def _hidden(name: str, by: object) -> ImportError:
    return ImportError(f"{by} hides Causeway's own `{name}`; rename it, or work from another folder.")


def make_reachable(*packages: str) -> None:
    """Add Causeway's modules behind the user's. Raise ImportError if a file of theirs has the name of one."""
    for name in packages:
        spec, ours = find_spec(name), ROOT / name
        if spec and spec.submodule_search_locations is None:
            raise _hidden(name, spec.origin)
        package = import_module(name)
        folders = [Path(folder).resolve() for folder in package.__path__]
        if ours not in folders:
            package.__path__ = [*package.__path__, str(ours)]
            folders.append(ours)
        ahead = [str(folder) for folder in folders[: folders.index(ours)]]
        for module in iter_modules(ahead):
            if (ours / module.name).is_dir() or (ours / f"{module.name}.py").is_file():
                theirs = module.module_finder.find_spec(module.name, None)
                raise _hidden(f"{name}.{module.name}", theirs and theirs.origin)


def reach_or_exit() -> None:
    """For a process that is Causeway's own, where the sentence is enough."""
    try:
        make_reachable(*PACKAGES)
    except ImportError as error:
        sys.exit(str(error))


def pin() -> None:
    """Keep to Causeway's own modules, whatever is put on the path later."""
    for name in PACKAGES:
        import_module(name).__path__ = [str(ROOT / name)]
