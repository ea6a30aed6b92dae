"""Finished work, kept under the fingerprint of what made it."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from schemas.storage.files import checksum, read_json, write_json

BUILD_CACHE = ".causeway-cache"
_SEAL = "checksums.json"
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"  # by which tar and backup tools know a cache


def make_private(folder: Path) -> None:
    """Make a folder that git passes over."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def _discard(path: Path) -> None:
    """A published file is a link to a cached one, and Windows deletes neither while a reader has it open."""
    if path.is_dir():
        doomed = path.with_name(f"{os.urandom(4).hex()}.discarded")
        with suppress(OSError):
            path.rename(doomed)
        shutil.rmtree(doomed, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


class Cache:
    """Finished work, each piece named by the fingerprint of what made it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    def create(self) -> None:
        make_private(self.folder)
        (self.folder / "CACHEDIR.TAG").write_text(_CACHE_TAG, encoding="utf-8")

    def names(self, kind: str) -> list[str]:
        return [path.name for path in (self.folder / kind).glob("*")]

    def discard(self, kind: str, name: str) -> None:
        _discard(self.path(kind, name))

    def keep_kinds(self, kinds: Collection[str]) -> None:
        for path in list(self.folder.iterdir()):
            if path.is_dir() and path.name not in kinds:
                _discard(path)

    def path(self, kind: str, name: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name

    @contextmanager
    def writing(self, kind: str, name: str) -> Iterator[Path]:
        """Fill the yielded folder. It is then sealed with checksums, and takes its name."""
        folder = self.path(kind, name)
        partial = folder.with_name(f"{name}.{os.urandom(4).hex()}.partial")
        partial.mkdir()
        yield partial
        files = (path for path in partial.rglob("*") if path.is_file())
        write_json(partial / _SEAL, {path.relative_to(partial).as_posix(): checksum(path) for path in files})
        _discard(folder)
        partial.rename(folder)

    def sealed(self, kind: str, name: str) -> list[str]:
        """The names of a written folder's files."""
        return list(read_json(self.path(kind, name) / _SEAL))

    def seal(self, kind: str, name: str) -> dict[str, str]:
        """The checksums of a folder's files, or none if it was never finished."""
        try:
            return read_json(self.path(kind, name) / _SEAL)
        except (OSError, ValueError):
            return {}

    def is_intact(self, kind: str, name: str) -> bool:
        """Published files are hard links to these, so damage to one is damage to the other."""
        folder = self.path(kind, name)
        try:
            return all(checksum(folder / file) == known for file, known in read_json(folder / _SEAL).items())
        except (OSError, ValueError):
            return False

    def keep_only(self, kind: str, names: Iterable[str]) -> None:
        wanted = set(names)
        for path in (self.folder / kind).glob("*"):
            if path.name not in wanted:
                _discard(path)
