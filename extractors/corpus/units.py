"""Divide sources into units, without reading them. A unit is a file, a zip's member, or a run of small ones.

Each unit is cut into shards from its own start, so a new one moves no other's shards.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from posixpath import dirname, splitext
from typing import NamedTuple

import xxhash

from extractors.readers.archives import Listed
from extractors.readers.containers import members_of
from extractors.readers.kinds import ARCHIVE_SUFFIXES, JSON_SUFFIXES, SHEET_SUFFIXES, WORKBOOK_SUFFIXES
from extractors.readers.sources import SourceFile

SMALL_FILE = 1 << 20
MANY_FILES = 32
RUN_BYTES = 12 << 20  # on average
LEAST_BYTES = 1 << 13  # that a file counts for, since opening it takes time too
MOST_READERS = 16  # of one unit; each scans all of it, which is a fifteenth of the work of extracting it
LARGE_WHOLE = 32 << 20
_COLLECTIONS = (*SHEET_SUFFIXES, *JSON_SUFFIXES, *ARCHIVE_SUFFIXES, ".parquet")


class Entry(NamedTuple):
    file: SourceFile
    member: Listed | None
    size: int
    """On the disk."""
    stamp: str
    """Of the file on the disk."""

    @property
    def name(self) -> str:
        return f"{self.file.name}/{self.member.path}" if self.member else self.file.name

    @property
    def suffix(self) -> str:
        return splitext(self.name)[1].lower()

    @property
    def unpacked_size(self) -> int:
        return self.member.info.file_size if self.member else self.size

    @property
    def identity(self) -> str:
        """A member is known by its checksum, and so stays the same while its zip gains others."""
        return f"{self.name} {(self.member.info.CRC, self.unpacked_size) if self.member else self.stamp}"


class Unit(NamedTuple):
    entries: list[Entry]

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries)

    @property
    def most_readers(self) -> int:
        """How many workers may share it."""
        first = self.entries[0]
        # Each reader loads all of a workbook, and copies a member that cannot be read from its start to its end.
        is_held_whole = first.suffix in WORKBOOK_SUFFIXES or (first.member and first.suffix in (".zip", ".parquet"))
        if is_held_whole and first.size > LARGE_WHOLE:
            return 2
        return min(1 + sum(entry.unpacked_size for entry in self.entries) // SMALL_FILE, MOST_READERS)

    def has_changed(self) -> bool:
        stamps = {entry.file.path: entry.stamp for entry in self.entries}
        return any(_size_and_stamp(path)[1] != stamp for path, stamp in stamps.items())


def _size_and_stamp(path: Path) -> tuple[int, str]:
    try:
        status = path.stat()
    except OSError:  # reading it says why
        return 0, ""
    return status.st_size, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def units_of(files: Sequence[SourceFile]) -> Iterator[Unit]:
    for run in _runs([Entry(file, None, *_size_and_stamp(file.path)) for file in files]):
        whole = run[0]
        if len(run) == 1 and (members := members_of(whole.file)):
            entries = [Entry(whole.file, member, member.info.compress_size, whole.stamp) for member in members]
            yield from map(Unit, _runs(entries))
        else:
            yield Unit(run)


def _runs(entries: list[Entry]) -> Iterator[list[Entry]]:
    """A large file stands alone, as does each of a few tables. A full folder shares no run with another."""
    has_few_tables = sum(entry.suffix in _COLLECTIONS and _is_small(entry) for entry in entries) <= MANY_FILES
    in_folder = Counter(dirname(entry.name) for entry in entries)

    def group(entry: Entry) -> str | None:
        if not _is_small(entry) or (has_few_tables and entry.suffix in _COLLECTIONS):
            return entry.name
        folder = dirname(entry.name)
        return folder if in_folder[folder] > MANY_FILES else None

    for _, neighbours in groupby(entries, group):
        yield from _cut_by_name(neighbours)


def _is_small(entry: Entry) -> bool:
    return entry.unpacked_size <= SMALL_FILE


def _cut_by_name(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Whether a file ends a run depends on that file alone, so one more changes only the run that it joins."""
    run: list[Entry] = []
    for entry in entries:
        run.append(entry)
        if xxhash.xxh3_64_intdigest(entry.name.encode()) % RUN_BYTES < max(entry.unpacked_size, LEAST_BYTES):
            yield run
            run = []
    if run:
        yield run
