"""The worker's side of a case base build. It does not import Prefect."""

from pathlib import Path

from extractors.corpus.bundles import planned_rows
from extractors.corpus.cache import Cache
from extractors.corpus.results import UNREAD_RESULT, with_results
from models.ipf.store.writing import INPUTS, write_volume
from schemas.elements import Scheme
from schemas.rules import TextSettings

# A volume is one worker's task, and every search visits every volume.
VOLUME_CASES = 10_000


def index_bundle(cache: Path, name: str, scheme: Scheme, settings: TextSettings) -> None:
    store = Cache(cache)
    batches = planned_rows(store, name, [UNREAD_RESULT, *(column for column in INPUTS if column != "id")])
    with store.writing("volumes", name) as folder:
        write_volume(folder, map(with_results, batches), scheme, settings)
