"""The worker's side of a case base build. It does not import Prefect."""

from pathlib import Path

from extractors.corpus.bundles import BUNDLE_CASES, planned_rows
from extractors.corpus.cache import Cache
from extractors.corpus.results import UNREAD_RESULT, with_results
from models.ipf.store.writing import INPUTS, write_volume
from schemas.elements import Scheme
from schemas.rules import TextSettings

SMALL_VOLUME, SMALL_BASE = 10_000, 200_000  # cases


def most_in_a_volume(cases: int) -> int:
    """A volume is one worker's task, so a small base needs small ones. Each search visits them all."""
    return SMALL_VOLUME if cases <= SMALL_BASE else BUNDLE_CASES


def index_bundle(cache: Path, name: str, scheme: Scheme, settings: TextSettings) -> None:
    store = Cache(cache)
    batches = planned_rows(store, name, [UNREAD_RESULT, *(column for column in INPUTS if column != "id")])
    with store.writing("volumes", name) as folder:
        write_volume(folder, map(with_results, batches), scheme, settings)
