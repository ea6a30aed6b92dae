"""Replace a stored folder's contents in one step, the same on every system.

New files are written once into a generation, a subfolder of their own. Replacing the manifest, which says where each
file lies, is the swap. All that follows is tidying, which may be killed or refused without harm: old files are deleted,
and new ones linked to the plain names that people and other tools look for. The folder itself is never renamed, and
a file that Causeway did not write is never deleted.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from schemas.errors import UserError
from schemas.storage.files import checksum, flush, link_or_copy, write_json
from schemas.storage.folders import manifest_if_ours
from schemas.storage.manifests import MANIFEST, Manifest, StoredFile
from schemas.storage.migrations import current_version

_READ_AND_WRITE = 0o666
_GENERATION = re.compile("generation-[0-9a-f]{8}")
_LEFT_BY_A_KILL = re.compile(rf"{_GENERATION.pattern}|\.{MANIFEST}\.[0-9a-f]{{8}}\.partial")


def check_replaceable(folder: Path, shape: type[Manifest]) -> None:
    if manifest_if_ours(folder, shape) or not folder.exists():
        return
    if not folder.is_dir() or not all(_LEFT_BY_A_KILL.fullmatch(path.name) for path in folder.iterdir()):
        raise UserError(f"{folder} exists and is not a Causeway {shape.KIND}; move it, or choose another --out.")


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


class Generation:
    """The next state of a folder: the files written under `folder`, and those of the last state that it keeps."""

    def __init__(self, top: Path, previous: Manifest | None) -> None:
        self.top, self._previous = top, previous
        self.folder = top / f"generation-{os.urandom(4).hex()}"
        self.kept: dict[str, StoredFile] = {}
        self.published: Manifest | None = None

    def path(self, name: str) -> Path:
        """Where to write a file, which takes the place of any kept one of that name."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def drop(self, prefix: str) -> None:
        self.kept = {name: file for name, file in self.kept.items() if not name.startswith(prefix)}

    def publish(self, manifest: Manifest) -> None:
        written = sorted(path for path in self.folder.rglob("*") if path.is_file())
        new = {path.relative_to(self.folder).as_posix(): self._sealed(path) for path in written}
        files, ours = self.kept | new, _plain_names(self._previous)
        for name in new:
            if not name.startswith(manifest.STAYING):
                self._save_users_work(name, is_ours=name in ours, new=new[name])
        in_place = {name for name, file in files.items() if not file.generation}
        manifest = manifest.model_copy(update={"files": files, "discarded": sorted(ours - in_place)})
        _write_manifest(self.top, manifest)
        self.published = manifest

    def _sealed(self, path: Path) -> StoredFile:
        flush(path)
        # Tantivy makes some files for their owner alone, which would keep colleagues out of a shared folder.
        with suppress(OSError):
            path.chmod(self.folder.stat().st_mode & _READ_AND_WRITE)
        status = path.stat()
        return StoredFile(
            size=status.st_size, checksum=checksum(path), modified=status.st_mtime_ns, generation=self.folder.name
        )

    def _save_users_work(self, name: str, is_ours: bool, new: StoredFile) -> None:
        """Copy aside an edited card, or a file of the user's under a name that is now needed."""
        path, previous = self.top / name, self._previous
        if not path.is_file():
            return
        if previous and is_ours:
            as_written = (new.checksum, previous.files.get(name, new).checksum)
            if name not in previous.EDITABLE or checksum(path) in as_written:
                return
        copies = (path.with_name(f"previous-{number}-{path.name}") for number in count(1))
        aside = shutil.copy2(path, next(copy for copy in copies if not copy.exists()))
        print(f"{path} may hold your own work, so it is kept as {aside}.", file=sys.stderr)


@contextmanager
def publishing(folder: Path, shape: type[Manifest]) -> Iterator[Generation]:
    """Write the yielded generation's files, and end by calling its `publish`."""
    folder = folder.resolve()
    with locked(folder):
        check_replaceable(folder, shape)
        previous = manifest_if_ours(folder, shape)
        generation = Generation(folder, previous)
        _sweep_generations(folder, previous)
        generation.folder.mkdir(parents=True)
        try:
            yield generation
        finally:
            # An interrupt can come just after the swap, so the folder is asked which state it is in.
            if generation.published or manifest_if_ours(folder, shape) != previous:
                tidy(folder, shape)
            else:
                shutil.rmtree(generation.folder, ignore_errors=True)
                _prune([folder])


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    header = {"causeway": manifest.KIND, "format_version": current_version(manifest.KIND)}
    about = manifest.model_dump(mode="json", exclude={"files", "discarded"})
    listing = manifest.model_dump(include={"files", "discarded"}, exclude_defaults=True)
    write_json(folder / MANIFEST, header | about | listing)


def _waiting(manifest: Manifest) -> list[str]:
    """The files that have yet to get their plain names."""
    return [name for name, file in manifest.files.items() if file.generation and not name.startswith(manifest.STAYING)]


def _plain_names(manifest: Manifest | None) -> set[str]:
    """Every name outside the generations that may hold a file of ours."""
    if not manifest:
        return set()
    in_place = (name for name, file in manifest.files.items() if not file.generation)
    return {*in_place, *_waiting(manifest), *manifest.discarded}


def tidy(folder: Path, shape: type[Manifest]) -> None:
    """With the lock held. What cannot be done now is left for the next writer."""
    manifest = manifest_if_ours(folder, shape)
    if not manifest:
        return
    with suppress(OSError):
        settled = _settled(folder, manifest)
        _write_manifest(folder, settled)
        manifest = settled
    _sweep_generations(folder, manifest)
    if waiting := _waiting(manifest):
        print(
            f"The new files are in {folder / manifest.files[waiting[0]].generation}, where Causeway reads them, "
            f"because the old ones in {folder} are in use. Close those and run this again to put the new in place.",
            file=sys.stderr,
        )


def _settled(folder: Path, manifest: Manifest) -> Manifest:
    """Other tools must never see old and new files mixed, so the plain names change only if all of them can."""
    files, waiting = dict(manifest.files), _waiting(manifest)
    stale = {*manifest.discarded, *waiting}
    shown = {name for name in stale if not name.startswith(manifest.STAYING)}
    left = {name for name in stale - shown if not _deleted(folder / name)}
    if all(_is_closed(folder / name) for name in shown):
        for name in shown:
            (folder / name).unlink(missing_ok=True)
        for name in waiting:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(folder / files[name].generation / name, folder / name)
            files[name] = files[name].model_copy(update={"generation": ""})
    else:
        left |= shown
    _prune({folder / parent for name in stale for parent in Path(name).parents[:-1]})
    return manifest.model_copy(update={"files": files, "discarded": sorted(left)})


def _is_closed(path: Path) -> bool:
    """Giving a file the name that it has changes nothing, but Windows refuses it if the file is open."""
    try:
        path.replace(path)
    except FileNotFoundError:
        pass
    except OSError:
        return False
    return True


def _deleted(path: Path) -> bool:
    try:
        path.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _prune(folders: Iterable[Path]) -> None:
    """Those that are empty, deepest first."""
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _sweep_generations(folder: Path, manifest: Manifest | None) -> None:
    wanted = {f"{file.generation}/{name}" for name, file in manifest.files.items()} if manifest else set()
    for top in folder.glob("*"):
        if not _LEFT_BY_A_KILL.fullmatch(top.name):
            continue
        if top.is_file():
            _deleted(top)
        for place, _, names in os.walk(top, topdown=False):
            prefix = Path(place).relative_to(folder).as_posix()
            for name in names:
                if f"{prefix}/{name}" not in wanted:
                    _deleted(Path(place, name))
            _prune([Path(place)])
