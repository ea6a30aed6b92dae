"""Add, remove and correct a case base's cases."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import xxhash

from models.ipf.editing.drafts import changing
from models.ipf.store.casebase import CaseBase
from models.ipf.store.volume import write_volume
from schemas.records import distinct_id


def add_cases(folder: str | Path, batches: Callable[[CaseBase], Iterable[pa.Table]]) -> tuple[int, int]:
    """Return how many cases were added, and how many the base had already."""
    with changing(folder) as (base, draft):
        added: dict[str, str] = {}
        repeated = 0
        for batch in batches(base):
            pairs = list(zip(batch["id"].to_pylist(), batch["content_hash"].to_pylist(), strict=True))
            known = base.contents_of([form for pair in pairs for form in (pair[0], distinct_id(*pair))]) | added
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
                    "added": True,
                }
                write_volume(draft.volume(entry).folder, [cases], draft.scheme, base.settings)
                draft.manifest["volumes"].append(entry)
                draft.manifest["has_causes"] |= len(cases["cause_paths"].combine_chunks().flatten()) > 0
        draft.overlay.removed = {name: own for name, own in draft.overlay.removed.items() if added.get(name) != own}
    return len(added), repeated


def remove_cases(folder: str | Path, ids: Sequence[str]) -> None:
    with changing(folder) as (base, draft):
        present = base.contents_of(ids)
        for name in ids:
            if name not in present:
                base.number_of(name)
        draft.remove(ids)
        draft.overlay.removed |= present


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
