"""Change a case base. Each change links what it leaves alone into a new folder, which then replaces the old whole."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import tomli_w
import xxhash

from extractors.preparation import Coder
from models.ipf.casebase import CaseBase
from models.ipf.overlay import Overlay
from models.ipf.segment import Segment, coded, element_table, write_elements, write_segment
from schemas.elements import Element, Scheme
from schemas.errors import UserError
from schemas.folders import link_or_copy, manifest_if_ours, publishing, write_manifest
from schemas.records import distinct_id


def link_folder(source: Path, target: Path) -> None:
    """tantivy's lock files are each folder's own."""
    shutil.copytree(source, target, copy_function=link_or_copy, ignore=shutil.ignore_patterns("*.lock"))


class Draft:
    """The next state of a case base."""

    def __init__(self, staging: Path, manifest: dict[str, Any], scheme: Scheme, overlay: Overlay) -> None:
        self.staging, self.manifest, self.scheme, self.overlay = staging, manifest, scheme, overlay

    def segment(self, entry: dict[str, Any]) -> Segment:
        return Segment(self.staging / "segments" / entry["name"])

    def take(self, source: Path, entry: dict[str, Any]) -> None:
        link_folder(source, self.staging / "segments" / entry["name"])
        self.manifest["segments"].append(entry)

    def bury(self, ids: Sequence[str], entries: Iterable[dict[str, Any]]) -> None:
        for entry in entries if ids else ():
            is_named = pc.is_in(self.segment(entry).cases["id"], pa.array(ids, pa.string()))
            entry["dead"] = sorted({*entry["dead"], *pc.indices_nonzero(is_named).to_pylist()})

    def finish(self) -> None:
        (self.staging / "scheme.toml").write_text(tomli_w.dumps(self.scheme.tables()), encoding="utf-8")
        self.overlay.write(self.staging)
        cases = sum(entry["cases"] - len(entry["dead"]) for entry in self.manifest["segments"])
        about = {
            key: value for key, value in self.manifest.items() if key not in ("causeway", "format_version", "files")
        }
        write_manifest(self.staging, "casebase", about | {"cases": cases})


@contextmanager
def changing(folder: str | Path) -> Iterator[tuple[CaseBase, Draft]]:
    CaseBase(folder)
    with publishing(Path(folder), "casebase") as staging:
        base = CaseBase(folder)  # again, now that no one else can change it
        draft = Draft(staging, {**base.manifest, "segments": []}, base.scheme, base.overlay.model_copy(deep=True))
        for segment, entry in zip(base.segments, base.manifest["segments"], strict=True):
            draft.take(segment.folder, dict(entry))
        if (base.folder / "model").exists():
            link_folder(base.folder / "model", staging / "model")
        link_or_copy(base.folder / "rejected.parquet", staging / "rejected.parquet")
        yield base, draft
        draft.finish()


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
    return sum(entry["cases"] - len(entry["dead"]) for entry in draft.manifest["segments"])


def add_cases(folder: str | Path, batches: Callable[[CaseBase], Iterable[pa.Table]]) -> tuple[int, int]:
    """Return how many cases were added, and how many the base had already."""
    with changing(folder) as (base, draft):
        added: dict[str, str] = {}
        repeated = 0
        for batch in batches(base):
            pairs = list(zip(batch["id"].to_pylist(), batch["content_hash"].to_pylist(), strict=True))
            present = base.numbers_of([form for name, content in pairs for form in (name, distinct_id(name, content))])
            known = dict(zip(present, base.values("content_hash", list(present.values())), strict=True)) | added
            rows, ids = [], []
            for row, (name, content) in enumerate(pairs):
                distinct = distinct_id(name, content)
                if content in (known.get(name), known.get(distinct)):
                    repeated += 1
                    continue
                rows.append(row)
                ids.append(distinct if name in known else name)
                known[ids[-1]] = added[ids[-1]] = content
            if rows:
                cases = batch.take(rows).drop_columns("id").append_column("id", pa.array(ids))
                entry = {
                    "name": f"added-{xxhash.xxh3_64_hexdigest(repr((base.size, added)).encode())}",
                    "cases": len(rows),
                    "dead": [],
                    "added": True,
                }
                write_segment(draft.segment(entry).folder, [cases], draft.scheme, base.settings)
                draft.manifest["segments"].append(entry)
                draft.manifest["has_causes"] |= len(cases["cause_paths"].combine_chunks().flatten()) > 0
        draft.overlay.removed = [name for name in draft.overlay.removed if name not in added]
    return len(added), repeated


def remove_cases(folder: str | Path, ids: Sequence[str]) -> None:
    with changing(folder) as (base, draft):
        present = base.numbers_of(ids)
        for name in ids:
            if name not in present:
                base.number_of(name)
        draft.bury(ids, draft.manifest["segments"])
        draft.overlay.removed = sorted({*draft.overlay.removed, *ids})


def correct(
    folder: str | Path, identifier: str, add: Sequence[str], strike: Sequence[str], reset: bool = False
) -> None:
    """A sub-issue brings its issue, and an issue takes its sub-issues with it."""
    with changing(folder) as (base, draft):
        base.number_of(identifier)
        own = {} if reset else draft.overlay.coding.get(identifier, {})
        for struck in map(base.find, strike):
            own |= {element.key: False for element in (struck, *base.elements) if struck in element.with_parent()}
        own |= {element.key: True for name in add for element in base.find(name).with_parent()}
        draft.overlay.coding[identifier] = own
        draft.overlay.coding = {name: corrections for name, corrections in draft.overlay.coding.items() if corrections}


def _code_more(segment: Segment, coder: Coder, rows: Sequence[int], element: Element) -> None:
    """Look for one element in some rows, and keep all other coding."""
    known = {own: set(segment.rows_with(own.key).tolist()) for own in element.with_parent()}
    found = (
        (row, [evidence for evidence in coded(case, coder) if row not in known.get(evidence.element, (row,))])
        for row, case in zip(rows, segment.whole(rows), strict=True)
    )
    write_elements(pa.concat_tables([segment.all_elements(), element_table(found)]), segment.folder)


def add_element(folder: str | Path, addition: Scheme) -> int:
    """Recode only the cases that hold one of the new element's anchors. Return how many those were."""
    ((element, _),) = addition.definitions()
    coder, touched = Coder(addition), 0
    with changing(folder) as (base, draft):
        if element in base.elements:
            raise UserError(f"The case base already has {element.key}; purge it first, or choose another name.")
        if element.parent and base.find(element.parent.name, [element.kind]) != element.parent:
            raise UserError(
                f"Write the issue as {base.find(element.parent.name, [element.kind]).name}, before one slash."
            )
        draft.overlay.purged = [key for key in draft.overlay.purged if key != element.key]
        draft.overlay.added, draft.scheme = draft.overlay.added.merged(addition), draft.scheme.merged(addition)
        for segment, entry in zip(base.segments, draft.manifest["segments"], strict=True):
            if rows := sorted(segment.keywords.rows(coder.anchors, every=False).tolist()):
                _code_more(draft.segment(entry), coder, rows, element)
                touched += len(rows)
    return touched


def retire(folder: str | Path, name: str, undo: bool = False) -> Element:
    with changing(folder) as (base, draft):
        element = base.find(name)
        draft.overlay.retired = sorted({*draft.overlay.retired} - {element.key} | (set() if undo else {element.key}))
    return element


def purge(folder: str | Path, name: str) -> Element:
    """Delete an element, and an issue's sub-issues, from the scheme, every case and the hand coding."""
    with changing(folder) as (base, draft):
        element, overlay = base.find(name), draft.overlay
        keys = sorted({other.key for other in (element, *base.elements) if element in other.with_parent()})
        overlay.purged, overlay.retired = (
            sorted({*overlay.purged, *keys}),
            [key for key in overlay.retired if key not in keys],
        )
        overlay.coding = {
            case: {key: has for key, has in own.items() if key not in keys} for case, own in overlay.coding.items()
        }
        overlay.added, draft.scheme = overlay.added.without(keys), draft.scheme.without(keys)
        for segment in map(draft.segment, draft.manifest["segments"]):
            if any(key in segment.ranges for key in keys):
                old = segment.all_elements()
                write_elements(old.filter(pc.invert(pc.is_in(old["key"], pa.array(keys)))), segment.folder)
    return element
