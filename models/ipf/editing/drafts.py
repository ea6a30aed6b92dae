"""Change a case base. Each change links what it leaves alone into a new folder, which then replaces the old whole."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import tomli_w

from models.ipf.store.casebase import CaseBase
from models.ipf.store.overlay import Overlay
from models.ipf.store.volume import Volume, erase
from schemas.elements import Scheme
from schemas.errors import UserError
from schemas.storage.folders import link_or_copy, publishing, read_manifest, write_manifest


def _link_folder(source: Path, target: Path) -> None:
    """tantivy's lock files are each folder's own."""
    shutil.copytree(source, target, copy_function=link_or_copy, ignore=shutil.ignore_patterns("*.lock"))


class Draft:
    """The next state of a case base."""

    def __init__(self, staging: Path, manifest: dict[str, Any], scheme: Scheme, overlay: Overlay) -> None:
        self.staging, self.manifest, self.scheme, self.overlay = staging, manifest, scheme, overlay

    def volume(self, entry: dict[str, Any]) -> Volume:
        return Volume(self.staging / "volumes" / entry["name"])

    def take(self, source: Path, entry: dict[str, Any]) -> None:
        _link_folder(source, self.staging / "volumes" / entry["name"])
        self.manifest["volumes"].append(entry)

    def remove(self, ids: Collection[str]) -> None:
        for entry in list(self.manifest["volumes"]) if ids else ():
            volume = self.volume(entry)
            kept = ~pc.is_in(volume.cases["id"], pa.array(ids, pa.string())).to_numpy()
            entry["cases"] = int(kept.sum())
            if not kept.any():
                shutil.rmtree(volume.folder)
                self.manifest["volumes"].remove(entry)
            elif not kept.all():
                erase(volume.folder, kept)

    @property
    def cases(self) -> int:
        return sum(entry["cases"] for entry in self.manifest["volumes"])

    def finish(self) -> None:
        if not self.cases:
            raise UserError("That would leave the case base with no case; add others first, or delete its folder.")
        (self.staging / "scheme.toml").write_text(tomli_w.dumps(self.scheme.tables()), encoding="utf-8")
        self.overlay.write(self.staging)
        about = {
            key: value for key, value in self.manifest.items() if key not in ("causeway", "format_version", "files")
        }
        write_manifest(self.staging, "casebase", about | {"cases": self.cases})


@contextmanager
def changing(folder: str | Path) -> Iterator[tuple[CaseBase, Draft]]:
    read_manifest(Path(folder), "casebase")  # before a lock is left beside a mistyped path
    with publishing(Path(folder), "casebase") as staging:
        base = CaseBase(folder)
        draft = Draft(staging, {**base.manifest, "volumes": []}, base.scheme, base.overlay.model_copy(deep=True))
        for volume, entry in zip(base.volumes, base.manifest["volumes"], strict=True):
            draft.take(volume.folder, dict(entry))
        if (base.folder / "model").exists():
            _link_folder(base.folder / "model", staging / "model")
        link_or_copy(base.folder / "rejected.parquet", staging / "rejected.parquet")
        yield base, draft
        draft.finish()
