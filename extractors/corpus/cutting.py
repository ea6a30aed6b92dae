"""Cut sources into shards of raw items, skipping all that a cache already holds."""

import pickle
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import xxhash

from extractors.corpus.cache import Cache
from extractors.corpus.selection import Selector
from extractors.corpus.stages import SHARDS
from extractors.readers.containers import scan
from extractors.readers.items import Item
from extractors.readers.layouts import Layouts
from extractors.readers.sources import SourceFile
from schemas.rules import Rule, TextSettings
from schemas.storage.files import read_json, write_json

SHARD_CHARACTERS = 6_000_000
SHARD_ITEMS = 5_000
SMALL_FILE = 1 << 20
MANY_FILES = 32
FILES_A_UNIT = 256


class Extraction(Rule):
    """All that an extracted shard depends on, besides its input and the code."""

    text: TextSettings
    selector: Selector
    share: float = 1
    """Of the documents, drawn by `seed`."""
    seed: int = 0
    with_format_1_hashes: bool = False
    """For a case base whose hand work knows its cases only by those."""


class Shard(NamedTuple):
    name: str
    source_bytes: int
    items: bytes | None
    """Pickled, unless the cache has the shard. Raw input goes to a worker in memory, and never to the disk."""


def _units(files: Sequence[SourceFile]) -> Iterator[list[SourceFile]]:
    """Each file alone, except where a folder has many small ones. Their names cut those, so one more moves no other."""
    for _, members in groupby(files, lambda file: file.path.parent):
        siblings = list(members)
        unit: list[SourceFile] = []
        for file in siblings:
            if len(siblings) <= MANY_FILES or size_of(file) > SMALL_FILE:
                yield [file]
                continue
            unit.append(file)
            if xxhash.xxh3_64_intdigest(file.name.encode()) % FILES_A_UNIT == 0:
                yield unit
                unit = []
        if unit:
            yield unit


def size_of(file: SourceFile) -> int:
    return file.path.stat().st_size if file.path.exists() else 0


def _stamp(file: SourceFile) -> str:
    status = file.path.stat() if file.path.exists() else None
    return f"{file.name} {status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns)}"


def _batches(unit: list[SourceFile], layouts: Layouts) -> Iterator[tuple[list[Item], int]]:
    """Items a shard at a time, with how far into the unit's bytes each shard ends."""
    items: list[Item] = []
    characters = before = 0
    for file in unit:
        for item, position in scan(file, layouts):
            if characters >= SHARD_CHARACTERS or len(items) >= SHARD_ITEMS:
                yield items, before + position
                items, characters = [], 0
            items.append(item)
            characters += item.size
        before += size_of(file)
    if items:
        yield items, before


def cut_shards(files: Sequence[SourceFile], store: Cache, extraction: Extraction) -> Iterator[Shard]:
    """A shard that is not yet extracted is read as it is yielded, so the caller sets the pace."""
    settings, layouts, indexes = extraction.model_dump_json(), Layouts(extraction.text.rules.layout), []
    for unit in _units(files):
        index = store.path("sources", SHARDS.key(settings, *map(_stamp, unit)))
        indexes.append(index.name)
        known = read_json(index) if index.exists() else None
        if known is not None and all(store.path("shards", name).exists() for name, _ in known):
            yield from (Shard(name, size, None) for name, size in known)
            continue
        shards, reached = [], 0
        for items, position in _batches(unit, layouts):
            pickled = pickle.dumps(items)
            name = SHARDS.key(settings, pickled)
            shards.append((name, max(position - reached, 0)))
            reached = max(position, reached)
            yield Shard(*shards[-1], None if store.path("shards", name).exists() else pickled)
        write_json(index, shards)
    store.keep_only("sources", indexes)
