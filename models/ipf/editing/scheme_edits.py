"""Add, retire and purge a case base's elements."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from extractors.judgment.coding import Coder
from models.ipf.editing.drafts import Draft, changing
from models.ipf.store.volume import Volume
from models.ipf.store.writing import coded, element_table, folder_for, write_elements
from schemas.elements import Element, Scheme
from schemas.errors import UserError


def _code_more(draft: Draft, volume: Volume, coder: Coder, element: Element) -> int:
    """Look for one element in the cases that hold its anchors, and keep all other coding. Return how many those are."""
    rows = sorted(volume.holding(coder.anchors, every=False).tolist())
    if not rows:
        return 0
    known = {own: set(volume.rows_with(own.key).tolist()) for own in element.with_parent()}
    found = (
        (row, [evidence for evidence in own if row not in known.get(evidence.element, (row,))])
        for row, own in zip(rows, coded(volume.whole(rows), coder), strict=True)
    )
    write_elements(
        pa.concat_tables([volume.all_elements(), element_table(found)]), folder_for(volume, draft.generation)
    )
    return len(rows)


def add_element(folder: str | Path, addition: Scheme) -> int:
    """Recode only the cases that hold one of the new element's anchors. Return how many those were."""
    ((element, _),) = addition.definitions()
    coder = Coder(addition)
    with changing(folder) as (base, draft):
        if element in base.elements:
            raise UserError(f"The case base already has {element.key}; purge it first, or choose another name.")
        if element.parent and base.find(element.parent.name, [element.kind]) != element.parent:
            raise UserError(
                f"Write the issue as {base.find(element.parent.name, [element.kind]).name}, before one slash."
            )
        draft.overlay.purged = [key for key in draft.overlay.purged if key != element.key]
        draft.overlay.added, draft.scheme = draft.overlay.added.merged(addition), draft.scheme.merged(addition)
        return sum(_code_more(draft, volume, coder, element) for volume in base.volumes)


def retire(folder: str | Path, name: str, undo: bool = False) -> Element:
    with changing(folder) as (base, draft):
        element = base.find(name)
        others = [key for key in draft.overlay.retired if key != element.key]
        draft.overlay.retired = others if undo else sorted([*others, element.key])
    return element


def _strip(volumes: Sequence[Volume], keys: Sequence[str], draft: Draft) -> None:
    for volume in volumes:
        if any(key in volume.ranges for key in keys):
            staying = volume.all_elements().filter(~pc.field("key").isin(keys))
            write_elements(staying, folder_for(volume, draft.generation))


def purge(folder: str | Path, name: str) -> Element:
    """Delete an element, and an issue's sub-issues, from the scheme, every case and the hand coding."""
    with changing(folder) as (base, draft):
        element, overlay = base.find(name), draft.overlay
        keys = sorted(
            {other.key for other in (element, *base.elements) if element in (other.turned, *other.with_parent())}
        )
        overlay.purged = sorted({*overlay.purged, *keys})
        overlay.retired = [key for key in overlay.retired if key not in keys]
        for edit in overlay.edits:
            edit.coding = {key: has for key, has in edit.coding.items() if key not in keys}
        overlay.added, draft.scheme = overlay.added.without(keys), draft.scheme.without(keys)
        _strip(base.volumes, keys, draft)
    return element
