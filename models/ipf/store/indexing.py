"""The worker's side of a case base build. It does not import Prefect."""

import shutil
from pathlib import Path

from extractors.corpus.bundles import planned_rows
from extractors.corpus.cache import Cache
from models.ipf.store.volume import INPUTS, write_volume
from schemas.elements import Scheme
from schemas.rules import TextSettings


def index_bundle(cache: Path, name: str, scheme: Scheme, settings: TextSettings) -> None:
    store = Cache(cache)
    partial = store.path("volumes", f"{name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    write_volume(partial, planned_rows(store, name, [column for column in INPUTS if column != "id"]), scheme, settings)
    if not store.path("volumes", name).exists():
        partial.rename(store.path("volumes", name))
