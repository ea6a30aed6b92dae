"""Publish a case base built from its sources, and carry into it what was done by hand to the one before."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from extractors.preparation import Coder
from models.ipf.casebase import CaseBase
from models.ipf.drafts import Draft
from models.ipf.overlay import Overlay
from models.ipf.segment import Segment, coded, element_table, write_elements
from schemas.elements import Scheme
from schemas.folders import manifest_if_ours, publishing
from schemas.records import distinct_id


def previous_overlay(folder: Path) -> Overlay:
    return Overlay.read(folder) if manifest_if_ours(folder, "casebase") else Overlay()


def _contents(segments: Iterable[Segment], column: str, values: Iterable[str]) -> dict[str, str]:
    """Content hashes by id, of the cases whose column has one of the values."""
    wanted = pa.array(values, pa.string())
    tables = (
        segment.cases.select(["id", "content_hash"]).filter(pc.field(column).isin(wanted)) for segment in segments
    )
    return {case["id"]: case["content_hash"] for table in tables for case in table.to_pylist()}


def _carry_on(previous: CaseBase, draft: Draft) -> None:
    """Bring hand work into a rebuilt base. A case's id gains or loses its suffix as others come to share it, or cease
    to, so the overlay follows the content."""
    built, overlay = list(draft.manifest["segments"]), draft.overlay
    segments = list(map(draft.segment, built))
    touched = _contents(previous.segments, "id", [*overlay.coding, *overlay.removed])
    moved: dict[str, str] = {}
    for segment, entry in zip(previous.segments, previous.manifest["segments"], strict=True):
        if entry["added"]:
            draft.take(segment.folder, entry)
            moved |= _fit_in(draft, entry, built)
            if previous.scheme != draft.scheme:
                coder = Coder(draft.scheme)
                found = (coded(case, coder) for case in segment.whole(range(entry["cases"])))
                write_elements(element_table(enumerate(found)), draft.segment(entry).folder)
    now = _contents(segments, "content_hash", touched.values())
    for name, content in touched.items():
        forms = (name, distinct_id(name, content), name.removesuffix(distinct_id("", content)))
        if name not in moved:
            moved[name] = next((form for form in forms if now.get(form) == content), name)
    overlay.coding = {moved.get(name, name): own for name, own in overlay.coding.items()}
    overlay.removed = [moved.get(name, name) for name in overlay.removed]
    draft.bury(overlay.removed, built)


def _fit_in(draft: Draft, entry: dict[str, Any], built: list[dict[str, Any]]) -> dict[str, str]:
    """A case added by hand stands in for the same case in the sources, and gives way on its id to a different one."""
    segment = draft.segment(entry)
    own = list(zip(segment.cases["id"].to_pylist(), segment.cases["content_hash"].to_pylist(), strict=True))
    theirs = _contents(
        map(draft.segment, built), "id", [form for pair in own for form in (pair[0], distinct_id(*pair))]
    )
    alive = [pair for row, pair in enumerate(own) if row not in entry["dead"]]
    draft.bury([form for pair in alive for form in (pair[0], distinct_id(*pair)) if theirs.get(form) == pair[1]], built)
    ids = [name if theirs.get(name, content) == content else distinct_id(name, content) for name, content in own]
    segment.rename(ids)
    return {name: new for (name, _), new in zip(own, ids, strict=True)}


def rebuild(
    folder: Path,
    segments: Sequence[Path],
    manifest: dict[str, Any],
    scheme: Scheme,
    model: Path | None,
    rejected: pa.Table,
) -> int:
    """Publish newly written segments. What was added, removed or corrected by hand stays so. Return the cases."""
    with publishing(folder, "casebase") as staging:
        draft = Draft(staging, {**manifest, "segments": []}, scheme, previous_overlay(folder))
        for source in segments:
            draft.take(source, {"name": source.name, "cases": len(Segment(source).cases), "dead": [], "added": False})
        if manifest_if_ours(folder, "casebase"):
            _carry_on(CaseBase(folder), draft)
        pq.write_table(rejected, staging / "rejected.parquet")
        if model:
            shutil.copytree(model, staging / "model", ignore=shutil.ignore_patterns("report.html"))
        draft.finish()
    return draft.cases
