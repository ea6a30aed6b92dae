"""Publish a case base built from its sources, and carry into it what was done by hand to the one before."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from extractors.judgment.coding import Coder
from models.ipf.editing.drafts import Draft
from models.ipf.store.casebase import CaseBase
from models.ipf.store.overlay import Overlay
from models.ipf.store.volume import Volume, coded, element_table, write_elements
from schemas.elements import Scheme
from schemas.records import distinct_id
from schemas.storage.folders import manifest_if_ours, publishing


def previous_overlay(folder: Path) -> Overlay:
    return Overlay.read(folder) if manifest_if_ours(folder, "casebase") else Overlay()


def _contents(draft: Draft, column: str, values: Iterable[str]) -> dict[str, str]:
    """Content hashes by id, of the cases whose column has one of the values."""
    is_wanted = pc.field(column).isin(pa.array(values, pa.string()))
    tables = (
        draft.volume(entry).cases.select(["id", "content_hash"]).filter(is_wanted)
        for entry in draft.manifest["volumes"]
    )
    return {case["id"]: case["content_hash"] for table in tables for case in table.to_pylist()}


def _followed(draft: Draft, contents: dict[str, str]) -> dict[str, str]:
    """The ids that cases have now. An id gains or loses its suffix as other cases come to share it, or cease to."""
    now, moved = _contents(draft, "content_hash", contents.values()), {}
    for name, content in contents.items():
        forms = (name, distinct_id(name, content), name.removesuffix(distinct_id("", content)))
        moved[name] = next((form for form in forms if now.get(form) == content), name)
    return moved


def _carry_on(previous: CaseBase, draft: Draft) -> None:
    """Bring hand work into a rebuilt base."""
    overlay = draft.overlay
    removed = _followed(draft, overlay.removed)
    moved = removed | _followed(draft, previous.contents_of(list(overlay.coding)))
    overlay.removed = {removed[name]: content for name, content in overlay.removed.items()}

    added = [pair for pair in zip(previous.volumes, previous.manifest["volumes"], strict=True) if pair[1]["added"]]
    own = {
        name: content
        for volume, _ in added
        for name, content in zip(volume.cases["id"].to_pylist(), volume.cases["content_hash"].to_pylist(), strict=True)
    }
    # A case added by hand stands in for the same case in the sources, and gives way on its id to a different one.
    forms = [(form, content) for name, content in own.items() for form in (name, distinct_id(name, content))]
    theirs = _contents(draft, "id", [form for form, _ in forms])
    same = [form for form, content in forms if theirs.get(form) == content]
    gone = {*overlay.removed, *same}
    draft.remove(gone)
    moved |= {name: distinct_id(name, own[name]) if name in theirs and name not in gone else name for name in own}
    for volume, entry in added:
        draft.take(volume.folder, entry)
        draft.volume(entry).rename([moved[name] for name in volume.cases["id"].to_pylist()])
        if previous.scheme != draft.scheme:
            coder = Coder(draft.scheme)
            found = (coded(case, coder) for case in volume.whole(range(entry["cases"])))
            write_elements(element_table(enumerate(found)), draft.volume(entry).folder)
    overlay.coding = {moved.get(name, name): corrections for name, corrections in overlay.coding.items()}


def rebuild(
    folder: Path,
    volumes: Sequence[Path],
    manifest: dict[str, Any],
    scheme: Scheme,
    model: Path | None,
    write_rejected: Callable[[Path], None],
) -> int:
    """Publish newly written volumes. What was added, removed or corrected by hand stays so. Return the cases."""
    with publishing(folder, "casebase") as staging:
        draft = Draft(staging, {**manifest, "volumes": []}, scheme, previous_overlay(folder))
        for source in volumes:
            draft.take(source, {"name": source.name, "cases": len(Volume(source).cases), "added": False})
        if manifest_if_ours(folder, "casebase"):
            _carry_on(CaseBase(folder), draft)
        write_rejected(staging / "rejected.parquet")
        if model:
            shutil.copytree(model, staging / "model", ignore=shutil.ignore_patterns("report.html"))
        draft.finish()
    return draft.cases
