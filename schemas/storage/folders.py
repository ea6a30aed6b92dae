"""Open a folder that Causeway made, and read its files as its manifest gives them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from schemas.errors import UserError
from schemas.paths import expanded
from schemas.storage.files import checksum, read_json
from schemas.storage.manifests import MANIFEST, Manifest
from schemas.storage.migrations import STEPS, check_version, migrated

Shape = TypeVar("Shape", bound=Manifest)
Answer = TypeVar("Answer")
# In a larger folder, a file of the recorded size and time is trusted unread: a search must not read gigabytes.
ALWAYS_CHECKED = 1 << 30


def _written_manifest(folder: Path) -> dict[str, Any]:
    try:
        values = read_json(folder / MANIFEST)
    except (OSError, ValueError):
        return {}
    return values if isinstance(values, dict) and str(values.get("causeway")) in STEPS else {}


def kind_of(folder: Path) -> str | None:
    """None, unless Causeway made it."""
    return _written_manifest(folder).get("causeway")


def undo_half_swap(folder: Path) -> None:
    """Format 1 swapped folders by two renames on Windows, and a kill between them left the data under this name."""
    if not folder.exists() and kind_of(aside := folder.with_name(f".{folder.name}.previous")):
        aside.rename(folder)


def _not_found(folder: Path, kind: str) -> UserError:
    if kind_of(folder / kind) == kind:
        return UserError(f"{folder} is a whole build; give its {kind}, {folder / kind}.")
    if (folder / MANIFEST).exists() and not kind_of(folder):
        return UserError(f"{folder / MANIFEST} is damaged, or is not a Causeway {kind}'s; copy the folder whole.")
    state = f"is not a Causeway {kind}" if folder.exists() else "does not exist"
    return UserError(f"{folder} {state}; run `causeway build` first, or give the path of a {kind}.")


def read_manifest(folder: Path, shape: type[Shape]) -> Shape:
    undo_half_swap(folder)
    values = _written_manifest(folder)
    if values.get("causeway") != shape.KIND:
        raise _not_found(folder, shape.KIND)
    try:
        check_version(shape.KIND, values["format_version"], folder)
        return shape.model_validate(migrated(shape.KIND, values["format_version"], values))
    except (KeyError, TypeError, ValueError):
        raise UserError(f"{folder / MANIFEST} is damaged; copy the folder whole.") from None


def manifest_if_ours(folder: Path, shape: type[Shape]) -> Shape | None:
    undo_half_swap(folder)
    return read_manifest(folder, shape) if kind_of(folder) == shape.KIND else None


def _stamp(folder: Path) -> tuple[int, int] | None:
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class Stored(Generic[Shape]):
    """One state of a folder. Files are known by the names in its manifest, so a user's own are never read."""

    def __init__(self, folder: str | Path, shape: type[Shape]) -> None:
        self.folder = expanded(folder).absolute()
        self._opened = _stamp(self.folder)
        self.manifest = read_manifest(self.folder, shape)
        self._is_large = sum(file.size or 0 for file in self.manifest.files.values()) > ALWAYS_CHECKED
        self._intact: set[str] = set()

    def is_current(self) -> bool:
        return _stamp(self.folder) == self._opened

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in self.manifest.files if name.startswith(prefix))

    def path(self, name: str) -> Path:
        """Where a file lies, unchecked."""
        if name not in self.manifest.files:
            raise UserError(f"{self.folder / MANIFEST} does not list {name}; {self.manifest.REMEDY}.")
        return self.folder.joinpath(self.manifest.files[name].generation, name)

    def damage(self, name: str) -> UserError:
        state = "damaged" if self.path(name).exists() else "missing"
        return UserError(f"The file {self.path(name)} is {state}; {self.manifest.REMEDY}.")

    def check_sizes(self, prefixes: tuple[str, ...]) -> None:
        """Quick enough for every opening, and it finds a copy that was cut short."""
        for name, file in self.manifest.files.items():
            if file.size is not None and name.startswith(prefixes):
                path = self.path(name)
                if not path.exists() or path.stat().st_size != file.size:
                    raise self.damage(name)

    def is_intact(self, name: str) -> bool:
        path, file = self.path(name), self.manifest.files[name]
        if name not in self._intact and path.exists():
            status = path.stat()
            looks_untouched = (status.st_size, status.st_mtime_ns) == (file.size, file.modified)
            if file.checksum is None or (self._is_large and looks_untouched) or checksum(path) == file.checksum:
                self._intact.add(name)
        return name in self._intact

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """A checked file. Format 1 has no checksums, so there a library's complaint is what shows damage."""
        if not self.is_intact(name):
            raise self.damage(name)
        try:
            yield self.path(name)
        except PermissionError:
            raise
        except (OSError, ValueError, EOFError):
            with suppress(FileNotFoundError):
                self.path(name).open("rb").close()  # a library may not say that it was only refused
            raise self.damage(name) from None

    def json(self, name: str) -> Any:
        with self.reading(name) as path:
            return read_json(path)


def read_whole(folder: str | Path, shape: type[Shape], read: Callable[[Stored[Shape]], Answer]) -> Answer:
    """Read from one state of a folder, starting again if a writer overtakes."""
    while True:
        stored = Stored(folder, shape)
        try:
            answer = read(stored)
        except (UserError, OSError):
            if stored.is_current():
                raise
        else:
            if stored.is_current():
                return answer
