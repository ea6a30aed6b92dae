"""Chinese court judgments to a dataset, a cause predictor and a precedent case base. See docs/python.md.

Each name is imported when it is first used, so importing this package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from causeway.packages import make_reachable

if TYPE_CHECKING:
    from causeway.building import build as build
    from causeway.building import evaluate as evaluate
    from causeway.building import make_casebase as make_casebase
    from causeway.building import train as train
    from causeway.casebases import CaseBase as CaseBase
    from causeway.casebases import Results as Results
    from causeway.casebases import open_casebase as open_casebase
    from causeway.datasets import Dataset as Dataset
    from causeway.datasets import open_dataset as open_dataset
    from causeway.extracting import extract as extract
    from causeway.predicting import Model as Model
    from causeway.predicting import load_model as load_model
    from causeway.results import Case as Case
    from causeway.results import Judgment as Judgment
    from causeway.results import Outlook as Outlook
    from causeway.results import Precedent as Precedent
    from causeway.results import Prediction as Prediction
    from causeway.results import to_json as to_json
    from causeway.tables import codebook as codebook
    from causeway.tables import table as table
    from schemas.errors import UserError as UserError

_NAMES = {
    "causeway.building": ("build", "evaluate", "make_casebase", "train"),
    "causeway.casebases": ("CaseBase", "Results", "open_casebase"),
    "causeway.datasets": ("Dataset", "open_dataset"),
    "causeway.extracting": ("extract",),
    "causeway.predicting": ("Model", "load_model"),
    "causeway.results": ("Case", "Judgment", "Outlook", "Precedent", "Prediction", "to_json"),
    "causeway.tables": ("codebook", "table"),
    "schemas.errors": ("UserError",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'causeway' has no attribute {name!r}")
    make_reachable("schemas", "extractors", "models")
    from causeway.calls import public_call

    with public_call():
        globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
