"""Change a case base. Each change links what it leaves alone into a new folder, which then replaces the old whole."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import tomli_w

from models.ipf.casebase import CaseBase
from models.ipf.overlay import Overlay
from models.ipf.segment import Segment
from schemas.elements import Scheme
from schemas.folders import link_or_copy, publishing, read_manifest, write_manifest


def _link_folder(source: Path, target: Path) -> None:
    """tantivy's lock files are each folder's own."""
    shutil.copytree(source, target, copy_function=link_or_copy, ignore=shutil.ignore_patterns("*.lock"))


class Draft:
    """The next state of a case base."""

    def __init__(self, staging: Path, manifest: dict[str, Any], scheme: Scheme, overlay: Overlay) -> None:
        self.staging, self.manifest, self.scheme, self.overlay = staging, manifest, scheme, overlay

    def segment(self, entry: dict[str, Any]) -> Segment:
        return Segment(self.staging / "segments" / entry["name"])

    def take(self, source: Path, entry: dict[str, Any]) -> None:
        _link_folder(source, self.staging / "segments" / entry["name"])
        self.manifest["segments"].append(entry)

    def bury(self, ids: Sequence[str], entries: Iterable[dict[str, Any]]) -> None:
        for entry in entries if ids else ():
            is_named = pc.is_in(self.segment(entry).cases["id"], pa.array(ids, pa.string()))
            entry["dead"] = sorted({*entry["dead"], *pc.indices_nonzero(is_named).to_pylist()})

    @property
    def cases(self) -> int:
        return sum(entry["cases"] - len(entry["dead"]) for entry in self.manifest["segments"])

    def finish(self) -> None:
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
        draft = Draft(staging, {**base.manifest, "segments": []}, base.scheme, base.overlay.model_copy(deep=True))
        for segment, entry in zip(base.segments, base.manifest["segments"], strict=True):
            draft.take(segment.folder, dict(entry))
        if (base.folder / "model").exists():
            _link_folder(base.folder / "model", staging / "model")
        link_or_copy(base.folder / "rejected.parquet", staging / "rejected.parquet")
        yield base, draft
        draft.finish()
