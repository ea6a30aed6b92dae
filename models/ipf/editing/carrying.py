"""Decide, before a case base is rebuilt, what its hand work means for the cases of the new sources."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from extractors.corpus.funnel import Funnel, Ground
from models.ipf.editing.additions import read_again
from models.ipf.editing.drafts import identified_overlay
from models.ipf.editing.following import Candidate, follow
from models.ipf.store.casebase import CaseBase
from models.ipf.store.overlay import CaseEdit, Identity, Overlay
from models.ipf.store.volume import identities_in
from schemas.errors import UserError
from schemas.rules import Rules, TextSettings
from schemas.storage.folders import manifest_if_ours
from schemas.storage.manifests import CasebaseManifest


@dataclass
class HandWork:
    overlay: Overlay = field(default_factory=Overlay)
    added: list[tuple[pa.Table, Rules | None]] = field(default_factory=list)
    """The cases of each added volume, read again."""
    edits_of_added: dict[str, CaseEdit] = field(default_factory=dict)
    """By the ids that those cases had."""
    is_from_format_1: bool = False
    without_a_case: list[CaseEdit] = field(default_factory=list)


def _previous(folder: Path) -> CaseBase | None:
    """It may be damaged, since a rebuild is the remedy for that."""
    return CaseBase(folder, check=False) if manifest_if_ours(folder, CasebaseManifest) else None


def needs_format_1_hashes(folder: Path) -> bool:
    if not (base := _previous(folder)):
        return False
    added = (volume.cases["text_hash"].null_count for volume in base.volumes if volume.entry.added)
    return any(not edit.case.text_hash for edit in base.overlay.edits) or any(added)


def _candidates(funnel: Funnel, sought: Sequence[Identity]) -> list[Candidate]:
    """The sources' cases that share a hash with one that is sought."""
    contents, texts = [case.content_hash for case in sought], [case.text_hash for case in sought]
    numbers = pl.Series([case.number_hash for case in sought if case.number_hash], dtype=pl.UInt64)
    is_sought = (
        pl.col("format_1_hashes").list.eval(pl.element().is_in(contents)).list.any()
        | pl.col("text_hash").is_in(texts)
        | pl.col("number_hash").is_in(numbers.implode())
    )
    cases = funnel.where(is_sought, ["content_hash", "text_hash", "number_hash", "format_1_hashes"])
    return [Candidate(Identity(**row), row["format_1_hashes"] or ()) for row in cases.iter_rows(named=True)]


def _rivals(base: CaseBase, candidates: Sequence[Candidate], edited: set[str]) -> list[Identity]:
    """Unedited cases that a candidate may be. Each claims its own, so that a copy does not get its twin's edit."""
    texts = pa.array([case.text_hash for case, _ in candidates], pa.string())
    formers = pa.array([former for candidate in candidates for former in candidate.format_1_hashes], pa.string())
    rivals = []
    for volume in base.volumes:
        with suppress(UserError):  # a damaged volume
            if not volume.entry.added:
                is_alike = pc.field("text_hash").isin(texts) | pc.field("content_hash").isin(formers)
                rivals += identities_in(volume.cases.filter(is_alike))
    return [case for case in rivals if case.id not in edited]


def _reattach(edit: CaseEdit, case: Identity | None) -> bool:
    """Return whether the user must be told that the edit has no case."""
    if edit.state == "removed":
        was_in_sources, edit.is_in_sources = edit.is_in_sources, case is not None
        edit.case = case or edit.case
        return was_in_sources and case is None
    edit.case, edit.state = (case, "present") if case else (edit.case, "missing")
    return case is None


def carry_over(folder: Path, funnel: Funnel, settings: TextSettings) -> HandWork:
    """Point each edit at its case, and reject the cases that were removed or that an added one stands in for."""
    if not (base := _previous(folder)):
        return HandWork()
    work = HandWork(identified_overlay(base), is_from_format_1=any(own.entry.version == 1 for own in base.volumes))
    added_volumes = [volume for volume in base.volumes if volume.entry.added]
    work.added = [(read_again(volume, settings), volume.entry.rules) for volume in added_volumes]
    # A different text under the same number is another document, so an added case is not sought by its number.
    added = [
        case.model_copy(update={"number_hash": 0}) for volume in added_volumes for case in identities_in(volume.cases)
    ]
    present = work.overlay.present()
    work.edits_of_added = {case.id: present[case.id] for case in added if case.id in present}
    edits = [edit for edit in work.overlay.edits if work.edits_of_added.get(edit.case.id) is not edit]
    if not edits and not added:
        return work

    sought = [*(edit.case for edit in edits), *added]
    candidates = _candidates(funnel, sought)
    rivals = _rivals(base, candidates, set(present))
    pairs = follow([*sought, *rivals], candidates)
    found = [candidates[pairs[place]].case if place in pairs else None for place in range(len(sought))]
    work.without_a_case = [edit for edit, case in zip(edits, found, strict=False) if _reattach(edit, case)]

    removed = [edit.case for edit in edits if edit.state == "removed" and edit.is_in_sources]
    removed += _new_copies(removed, candidates, pairs)
    stood_in_for = [case.id for case in found[len(edits) :] if case]
    funnel.reject(
        Ground(pl.col("id").is_in([case.id for case in removed]), "removed_by_hand"),
        Ground(pl.col("id").is_in(stood_in_for), "duplicate", "of a case added by hand"),
    )
    return work


def _new_copies(removed: Sequence[Identity], candidates: Sequence[Candidate], pairs: dict[int, int]) -> list[Identity]:
    """A removed judgment stays out if the sources come to hold it twice, unless the user kept a copy of it."""
    paired, gone = set(pairs.values()), set(removed)
    kept = {case.text_hash for place, (case, _) in enumerate(candidates) if place in paired and case not in gone}
    texts = {case.text_hash for case in removed} - kept
    return [case for place, (case, _) in enumerate(candidates) if place not in paired and case.text_hash in texts]
