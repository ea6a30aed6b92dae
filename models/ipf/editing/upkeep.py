"""Add, remove and correct a case base's cases."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from models.ipf.editing.caches import erase_from_caches
from models.ipf.editing.drafts import Draft, changing, edit_of
from models.ipf.editing.following import Candidate, follow
from models.ipf.store.casebase import CaseBase
from models.ipf.store.keywords import sweep_mirrors
from models.ipf.store.overlay import CaseEdit, Identity
from models.ipf.store.writing import erase
from schemas.errors import UserError
from schemas.paths import expanded
from schemas.records import Record, distinct_id
from schemas.rules import Rules


def _readable(sources: Sequence[str], rules: Rules, on_unread: Callable[[Record], None]) -> Iterator[list[Record]]:
    from extractors.corpus.cutting import SHARD_ITEMS
    from extractors.readers import read_records

    records = read_records(sources, rules)
    while batch := list(islice(records, SHARD_ITEMS)):
        for record in batch:
            if record.rejected:
                on_unread(record)
        if readable := [record for record in batch if not record.rejected]:
            yield readable


def _candidates(cases: pa.Table) -> list[Candidate]:
    rows = cases.select([*Identity.model_fields, "format_1_hashes"]).to_pylist()
    return [Candidate(Identity(**row), row["format_1_hashes"]) for row in rows]


def _hashes(candidate: Candidate) -> list[str]:
    return [candidate.case.content_hash, *candidate.format_1_hashes]


def _ids(candidate: Candidate) -> list[str]:
    """Those that the base may already hold it under."""
    return [candidate.case.id, *(distinct_id(candidate.case.id, content) for content in _hashes(candidate))]


def _bring_back(draft: Draft, candidates: Sequence[Candidate]) -> None:
    """A case that was removed or missing gets its hand coding again."""
    absent = [edit for edit in draft.overlay.edits if edit.state != "present"]
    # A removal by number alone must go on keeping out the source's text, which this case corrects.
    old = [edit.case.model_copy(update={"number_hash": 0}) for edit in absent]
    for place, found in follow(old, candidates).items():
        absent[place].case, absent[place].state = candidates[found].case, "present"


def add_cases(
    folder: str | Path, sources: Sequence[str], rules: Rules, on_unread: Callable[[Record], None]
) -> tuple[int, int]:
    """Return how many cases were added, and how many the base had already."""
    from models.ipf.editing.additions import add_volume, read_cases

    with changing(folder) as (base, draft):
        settings, added, repeated = base.settings.with_rules(rules), 0, 0
        contents: dict[str, str] = {}  # by id
        for records in _readable(sources, settings.rules, on_unread):
            cases = read_cases(records, settings)
            candidates = _candidates(cases)
            numbers = base.numbers_of([name for candidate in candidates for name in _ids(candidate)])
            contents |= zip(numbers, base.values("content_hash", list(numbers.values())), strict=True)
            rows: dict[tuple[str, str], int] = {}
            for row, candidate in enumerate(candidates):
                if not any(contents.get(name) in _hashes(candidate) for name in _ids(candidate)):
                    rows.setdefault((candidate.case.id, candidate.case.content_hash), row)
            added, repeated = added + len(rows), repeated + len(cases) - len(rows)
            if rows:
                ids = add_volume(draft, cases.take(list(rows.values())), contents, rules)
                new = [candidates[row].renamed(name) for row, name in zip(rows.values(), ids, strict=True)]
                contents |= {case.id: case.content_hash for case, _ in new}
                _bring_back(draft, new)
        if not added + repeated:
            raise UserError("The sources hold no readable case; give a file, folder or zip of judgments.")
    return added, repeated


def _erase(base: CaseBase, draft: Draft, numbers: Sequence[int]) -> None:
    kept = np.ones(base.size, bool)
    kept[list(numbers)] = False
    pieces = np.split(kept, base.starts[1:-1])
    for volume, entry, staying in zip(base.volumes, draft.manifest.volumes, pieces, strict=True):
        entry.cases = int(staying.sum())
        if not staying.any():
            draft.generation.drop(f"{entry.name}/")
        elif not staying.all():
            erase(volume, staying, draft.generation)
    draft.manifest.volumes = [entry for entry in draft.manifest.volumes if entry.cases]


def remove_cases(folder: str | Path, ids: Sequence[str]) -> None:
    with changing(folder) as (base, draft):
        numbers, edits = base.numbers_of(ids), draft.overlay.present()
        for name in ids:
            if name not in numbers:
                raise base.no_such_case(name)
        for number, case in zip(numbers.values(), base.identities(list(numbers.values())), strict=True):
            if case.id not in edits:
                edits[case.id] = CaseEdit(case=case)
                draft.overlay.edits.append(edits[case.id])
            edits[case.id].state = "removed"
            edits[case.id].is_in_sources = not base.volumes[base.locate(number)[0]].entry.added
        _erase(base, draft, list(numbers.values()))
    erase_from_caches(expanded(folder).resolve())
    sweep_mirrors()


def correct(
    folder: str | Path, identifier: str, add: Sequence[str], strike: Sequence[str], reset: bool = False
) -> None:
    """A sub-issue brings its issue, and an issue takes its sub-issues with it."""
    with changing(folder) as (base, draft):
        coding = edit_of(base, draft, identifier).coding
        if reset:
            coding.clear()
        for struck in map(base.find, strike):
            under = (own for own in (struck, *base.elements) if struck in (own.turned, *own.with_parent()))
            coding |= {element.key: False for element in under}
        coding |= {element.key: True for name in add for element in base.find(name).with_parent()}
