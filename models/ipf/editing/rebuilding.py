"""Publish a case base built from its sources, with the hand work of the one before."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.funnel import Funnel
from extractors.corpus.rejections import write_rejected
from extractors.corpus.spool import Spool
from models.ipf.editing.additions import add_volume
from models.ipf.editing.carrying import HandWork
from models.ipf.editing.drafts import Draft
from schemas.elements import Scheme
from schemas.storage.dataset import REJECTED
from schemas.storage.files import link_or_copy
from schemas.storage.folders import Stored
from schemas.storage.manifests import MANIFEST, CasebaseManifest, ModelManifest, VolumeEntry
from schemas.storage.migrations import current_version
from schemas.storage.publishing import publishing


def _link_volumes(draft: Draft, store: Cache, bundles: Mapping[str, int]) -> None:
    for bundle, cases in bundles.items():
        name = f"volumes/{bundle}"
        for file in store.sealed("volumes", bundle):
            link_or_copy(store.path("volumes", bundle) / file, draft.generation.path(f"{name}/{file}"))
        draft.manifest.volumes.append(VolumeEntry(name=name, version=current_version("volume"), cases=cases))


def _rival_ids(work: HandWork, cases: Spool) -> set[str]:
    """Those of the sources' ids that an added case has, or might be given in place of its own."""
    added = [name for own, _ in work.added for name in own["id"].to_pylist()]
    if not added:
        return set()
    return set(cases.collect(lambda piece: piece.filter(pl.col("id").str.contains_any(added)), "id")["id"])


def _add_again(draft: Draft, work: HandWork, taken: set[str]) -> None:
    for cases, rules in work.added:
        ids = add_volume(draft, cases, taken, rules)
        taken.update(ids)
        for before, now in zip(cases["id"].to_pylist(), ids, strict=True):
            if edit := work.edits_of_added.get(before):
                edit.case = edit.case.model_copy(update={"id": now})


def _left_out(funnel: Funnel) -> Iterator[pa.Table]:
    """A removed case, and any repeat of it, is listed by its id alone: a file's name may tell whose it was."""
    removed = funnel.rejected.collect(lambda piece: piece.filter(reason="removed_by_hand"))
    is_removed = pl.col("id").is_in(removed["id"].implode())
    source = pl.when(is_removed).then(pl.lit("")).otherwise("source")
    for table in funnel.all_rejected():
        yield pl.DataFrame(table).with_columns(source=source).to_arrow().cast(REJECTED)


def _copy_model(draft: Draft, folder: str) -> None:
    model = Stored(folder, ModelManifest)
    shutil.copyfile(model.folder / MANIFEST, draft.generation.path(f"model/{MANIFEST}"))
    for name in ("weights.safetensors", "vocabulary.json", "causes.json", "settings.json"):
        with model.reading(name) as path:
            place = path.relative_to(model.folder).as_posix()
        shutil.copyfile(path, draft.generation.path(f"model/{place}"))


def rebuild(
    folder: Path,
    manifest: CasebaseManifest,
    scheme: Scheme,
    work: HandWork,
    funnel: Funnel,
    bundles: Mapping[str, int],
    model: str | None,
) -> None:
    """`bundles` are the cached volumes of the funnel's cases."""
    with publishing(folder, CasebaseManifest) as generation:
        draft = Draft(generation, manifest, scheme, work.overlay)
        _link_volumes(draft, funnel.store, bundles)
        _add_again(draft, work, _rival_ids(work, funnel.cases))
        write_rejected(_left_out(funnel), generation.path("rejected.parquet"))
        if model:
            _copy_model(draft, model)
        draft.publish()
