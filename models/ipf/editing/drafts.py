"""The next state of a case base: the files that a change writes, and all the others where they already lie."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from models.ipf.store.casebase import CaseBase
from models.ipf.store.overlay import OVERLAY, CaseEdit, Overlay
from schemas.elements import Scheme
from schemas.errors import UserError
from schemas.paths import expanded
from schemas.storage.folders import read_manifest
from schemas.storage.manifests import CasebaseManifest
from schemas.storage.publishing import Generation, publishing


class Draft:
    def __init__(self, generation: Generation, manifest: CasebaseManifest, scheme: Scheme, overlay: Overlay) -> None:
        self.generation, self.manifest, self.scheme, self.overlay = generation, manifest, scheme, overlay

    def publish(self) -> None:
        self.manifest.cases = sum(entry.cases for entry in self.manifest.volumes)
        if not self.manifest.cases:
            raise UserError("That would leave the case base with no case; add others first, or delete its folder.")
        self.generation.path("scheme.toml").write_text(tomli_w.dumps(self.scheme.tables()), encoding="utf-8")
        self.overlay.write(self.generation.path(OVERLAY))
        self.generation.publish(self.manifest)


def identified_overlay(base: CaseBase) -> Overlay:
    """A copy of a base's overlay in which each edit knows its case by more than an id, as format 1's did not."""
    overlay = base.overlay.model_copy(deep=True)
    bare = [edit for edit in overlay.present().values() if not edit.case.content_hash]
    numbers = base.numbers_of([edit.case.id for edit in bare])
    removed = {edit.case.id: edit for edit in overlay.edits if edit.state == "removed"}
    for edit in bare:
        if edit.case.id in numbers:
            (edit.case,) = base.identities([numbers[edit.case.id]])
        elif edit.case.id in removed:
            removed[edit.case.id].coding = edit.coding
            overlay.edits.remove(edit)
        else:
            edit.state = "missing"
    return overlay


def edit_of(base: CaseBase, draft: Draft, identifier: str) -> CaseEdit:
    """The hand work on a case of the base, begun if there is none."""
    number = base.number_of(identifier)
    if edit := draft.overlay.present().get(identifier):
        return edit
    draft.overlay.edits.append(CaseEdit(case=base.identities([number])[0]))
    return draft.overlay.edits[-1]


@contextmanager
def changing(folder: str | Path) -> Iterator[tuple[CaseBase, Draft]]:
    folder = expanded(folder)
    read_manifest(folder, CasebaseManifest)  # before a lock is left beside a mistyped path
    with publishing(folder, CasebaseManifest) as generation:
        base = CaseBase(folder)
        generation.kept = dict(base.manifest.files)
        manifest = base.manifest.model_copy(update={"volumes": [own.model_copy() for own in base.manifest.volumes]})
        draft = Draft(generation, manifest, base.scheme, identified_overlay(base))
        yield base, draft
        draft.publish()
        base.close()
