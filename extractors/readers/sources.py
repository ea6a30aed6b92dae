"""The files that a list of sources names."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from schemas.errors import Quoted, UserError
from schemas.paths import expanded
from schemas.storage.folders import kind_of

NO_DOCUMENTS = "The sources hold no documents; give a file, folder or zip of judgments."


class SourceFile(NamedTuple):
    path: Path
    name: str
    """The path from the source's own name down, which is what outputs record."""


def is_clutter(name: str) -> bool:
    """What operating systems and editors leave beside people's files."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _walk(root: Path) -> Iterator[Path]:
    seen = set()
    for folder, subfolders, files in os.walk(root, followlinks=True, onerror=_refuse):
        here = Path(folder)
        is_output = here != root and kind_of(here)
        if is_output or here.resolve() in seen:
            subfolders.clear()
            continue
        seen.add(here.resolve())
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name))
        yield from (here / name for name in sorted(files) if not is_clutter(name))


def _refuse(error: OSError) -> None:
    raise UserError("Cannot list {}: {}; mend its permissions or leave it out.", Quoted(error.filename), error.strerror)


def _printable(name: PurePath) -> str:
    return name.as_posix().encode(errors="replace").decode()


def _expand(source: str) -> list[Path]:
    """Windows' shells leave `*.csv` to the program. Brackets are never a pattern: folders are named [2021]民事."""
    path = Path(os.path.normpath(expanded(source).absolute()))
    if os.path.exists(path):  # noqa: PTH110 - since this one is false for a name that Windows forbids
        return [path]
    matches = glob.glob(str(path).replace("[", "[[]"), recursive=True)  # noqa: PTH207 - since the pattern is absolute
    if found := [Path(match) for match in sorted(matches) if not is_clutter(Path(match).name)]:
        return found
    raise UserError("The source {} does not exist; check the path.", Quoted(path))


def find_files(sources: Sequence[str]) -> list[SourceFile]:
    """Each file once, however many sources reach it."""
    files: dict[Path, SourceFile] = {}
    for root in (root for source in sources for root in _expand(source)):
        paths = list(_walk(root)) if root.is_dir() else [root]
        if not paths:
            raise UserError("The source {} holds no files; give a file, folder or zip of judgments.", Quoted(root))
        for path in paths:
            files.setdefault(path.resolve(), SourceFile(path, _printable(path.relative_to(root.parent))))
    return list(files.values())
