"""The worker's side of a case base build. It does not import Prefect."""

import shutil
from pathlib import Path

from extractors.dataset.cutting import Cache
from extractors.dataset.parts import planned_rows
from models.ipf.segment import INPUTS, write_segment
from schemas.elements import Scheme
from schemas.rules import TextSettings


def index_part(cache: Path, name: str, scheme: Scheme, settings: TextSettings) -> None:
    store = Cache(cache)
    partial = store.path("segments", f"{name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    write_segment(partial, planned_rows(store, name, [column for column in INPUTS if column != "id"]), scheme, settings)
    if not store.path("segments", name).exists():
        partial.rename(store.path("segments", name))
