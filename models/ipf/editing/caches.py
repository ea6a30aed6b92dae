"""Keep removed cases out of the caches that a case base is built from."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from extractors.corpus.cache import BUILD_CACHE, Cache
from extractors.corpus.erasing import CITATION, WORDS, erase_from_shards, holds_any
from models.ipf.store.casebase import CaseBase
from schemas.errors import UserError
from schemas.storage.folders import manifest_if_ours
from schemas.storage.manifests import CasebaseManifest, DatasetManifest
from schemas.storage.publishing import locked

_SEARCHED = ("shards", "volumes", "bundles")
_WITHOUT_TEXT = ("sources", "unread")


def own_cache(base: Path) -> Path:
    return base.with_name(f".{base.name}.cache")


def _removed_hashes(base: Path) -> set[str]:
    if not manifest_if_ours(base, CasebaseManifest):
        return set()
    removed = [edit.case for edit in CaseBase(base, check=False).overlay.edits if edit.state == "removed"]
    return {case.text_hash or case.content_hash for case in removed}


def _volume_may_hold(store: Cache, name: str, hashes: Collection[str]) -> bool:
    try:
        with pa.OSFile(str(store.path("volumes", name) / "cases.arrow")) as file:
            return pc.any(holds_any(pa.ipc.open_file(file).read_all(), hashes)).as_py()
    except (OSError, KeyError, pa.ArrowException):
        return True


def _erase(store: Cache, hashes: Collection[str], columns: Collection[str]) -> None:
    store.keep_kinds((*_SEARCHED, *_WITHOUT_TEXT))
    erase_from_shards(store, hashes, columns)
    store.keep_only("volumes", [name for name in store.names("volumes") if not _volume_may_hold(store, name, hashes)])


def _keep_published_bundles(store: Cache, dataset: Path) -> None:
    """Those are the dataset's own files under another name."""
    manifest = manifest_if_ours(dataset, DatasetManifest)
    published = {file.checksum for file in manifest.files.values()} if manifest else set()
    in_use = [name for name in store.names("bundles") if published.intersection(store.seal("bundles", name).values())]
    store.keep_only("bundles", in_use)


def erase_from_caches(base: Path) -> None:
    """A base that was moved or renamed has no cache."""
    if not (hashes := _removed_hashes(base)):
        return
    if own_cache(base).is_dir():
        with _unless_running(base) as is_free:
            if is_free:
                _erase(Cache(own_cache(base)), hashes, (*WORDS, *CITATION))
    build_cache, dataset = base.with_name(BUILD_CACHE), base.with_name(DatasetManifest.KIND)
    if base.name == CasebaseManifest.KIND and build_cache.is_dir():
        with _unless_running(dataset) as is_free:
            if is_free:
                _erase(Cache(build_cache), hashes, WORDS)
                _keep_published_bundles(Cache(build_cache), dataset)


@contextmanager
def _unless_running(folder: Path) -> Iterator[bool]:
    """A run that holds the folder is reading the cache, and erases from it when it ends."""
    with ExitStack() as stack:
        is_free = True
        try:
            stack.enter_context(locked(folder))
        except UserError:
            is_free = False
        yield is_free


@contextmanager
def erasing_afterwards(base: Path) -> Iterator[None]:
    """For a run that may extract removed cases again, however it ends."""
    try:
        yield
    finally:
        erase_from_caches(base)
