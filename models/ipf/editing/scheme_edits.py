"""Add, retire and purge a case base's elements."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from extractors.judgment.coding import Coder
from models.ipf.editing.drafts import changing
from models.ipf.store.volume import Volume, coded, element_table, write_elements
from schemas.elements import Element, Scheme
from schemas.errors import UserError


def _code_more(volume: Volume, coder: Coder, rows: Sequence[int], element: Element) -> None:
    """Look for one element in some rows, and keep all other coding."""
    known = {own: set(volume.rows_with(own.key).tolist()) for own in element.with_parent()}
    found = (
        (row, [evidence for evidence in coded(case, coder) if row not in known.get(evidence.element, (row,))])
        for row, case in zip(rows, volume.whole(rows), strict=True)
    )
    write_elements(pa.concat_tables([volume.all_elements(), element_table(found)]), volume.folder)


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
        for volume, entry in zip(base.volumes, draft.manifest["volumes"], strict=True):
            if rows := sorted(volume.holding(coder.anchors, every=False).tolist()):
                _code_more(draft.volume(entry), coder, rows, element)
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
        for volume in map(draft.volume, draft.manifest["volumes"]):
            if any(key in volume.ranges for key in keys):
                old = volume.all_elements()
                write_elements(old.filter(pc.invert(pc.is_in(old["key"], pa.array(keys)))), volume.folder)
    return element
