"""Folders that Causeway makes: each is marked as ours, versioned, locked while written and published whole."""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from schemas.errors import UserError

MANIFEST = "manifest.json"
FORMAT_VERSIONS = {"dataset": 1, "model": 1, "casebase": 1, "evaluation": 1, "experiments": 1}


def write_json(path: Path, value: Any) -> None:
    with whole_file(path) as partial:
        partial.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Write to the yielded path; the file then appears under its own name complete, or not at all."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # FAT and many network drives have no hard links.
        shutil.copy2(source, target)


def manifest_if_ours(folder: Path, kind: str) -> dict[str, Any] | None:
    try:
        manifest = read_json(folder / MANIFEST)
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("causeway") == kind else None


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    manifest = manifest_if_ours(folder, kind)
    if manifest is None:
        if manifest_if_ours(folder / kind, kind):
            raise UserError(f"{folder} is a whole build; give its {kind}, {folder / kind}.")
        state = f"is not a Causeway {kind}" if folder.exists() else "does not exist"
        raise UserError(f"{folder} {state}; run `causeway build` first, or give the path of a {kind}.")
    if manifest["format_version"] > FORMAT_VERSIONS[kind]:
        raise UserError(
            f"{folder} has {kind} format {manifest['format_version']}, newer than this Causeway's "
            f"{FORMAT_VERSIONS[kind]}; upgrade Causeway to open it."
        )
    return manifest


def check_replaceable(folder: Path, kind: str) -> None:
    if manifest_if_ours(folder, kind):
        read_manifest(folder, kind)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not a Causeway {kind}; move it, or choose another --out.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers out. The system drops the lock when its holder dies, so none goes stale."""
    from filelock import FileLock, Timeout

    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"), timeout=0, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another run is writing {folder}; wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def _exchange(new: Path, old: Path) -> None:
    """Swap two folders, in one step where the system can."""
    if sys.platform != "win32":
        system, names = ctypes.CDLL(None), (os.fsencode(new), os.fsencode(old))
        here, swap = -100, 2  # AT_FDCWD; RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS
        if hasattr(system, "renameat2") and system.renameat2(here, names[0], here, names[1], swap) == 0:
            return
        if hasattr(system, "renamex_np") and system.renamex_np(*names, swap) == 0:
            return
    aside = _aside(old)
    old.rename(aside)
    new.rename(old)
    aside.rename(new)


def _aside(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.previous")


def write_manifest(folder: Path, kind: str, manifest: Mapping[str, Any]) -> None:
    """Mark a finished folder as ours, listing what we put there."""
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    header = {"causeway": kind, "format_version": FORMAT_VERSIONS[kind]}
    write_json(folder / MANIFEST, {**header, **manifest, "files": sorted(files | {MANIFEST})})


@contextmanager
def publishing(folder: Path, kind: str) -> Iterator[Path]:
    """Fill the yielded folder and write its manifest; it then replaces `folder`. The user's own files move along."""
    folder = folder.resolve()
    staging = folder.with_name(f".{folder.name}.staging")
    with locked(folder):
        if _aside(folder).exists() and not folder.exists():
            _aside(folder).rename(folder)
        check_replaceable(folder, kind)
        for leftover in (staging, _aside(folder)):
            shutil.rmtree(leftover, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            if previous := manifest_if_ours(folder, kind):
                _carry_over(folder, staging, set(previous["files"]))
                _exchange(staging, folder)
            else:
                if folder.exists():
                    folder.rmdir()
                staging.rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _carry_over(old: Path, new: Path, ours: set[str]) -> None:
    for path in old.rglob("*"):
        name = path.relative_to(old).as_posix()
        if path.is_file() and name not in ours and path.suffix != ".lock" and not (new / name).exists():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(path, new / name)
