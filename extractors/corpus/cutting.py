"""Cut a unit into batches of raw items, each of which becomes a shard."""

import pickle
from collections.abc import Iterator
from types import SimpleNamespace
from typing import NamedTuple

import xxhash

from extractors.corpus.selection import Selector
from extractors.corpus.stages import SHARDS
from extractors.corpus.units import Unit
from extractors.readers.containers import scan
from extractors.readers.items import Item, Refusal
from extractors.readers.layouts import Layouts
from extractors.readers.sources import SourceFile
from schemas.records import Rejection
from schemas.rules import Rule, TextSettings

SHARD_CHARACTERS = 6_000_000
SHARD_ITEMS = 5_000
_FAULTS_OF_A_ROW = ("broken_row", "cut_short")


class Extraction(Rule):
    """All that an extracted shard depends on, besides its input and the code."""

    text: TextSettings
    selector: Selector
    share: float = 1
    """Of the documents, drawn by `seed`."""
    seed: int = 0
    with_format_1_hashes: bool = False
    """For a case base whose hand work knows its cases only by those."""
    with_texts: bool = True
    """Whether a case base is to be made from the shards."""


class Batch(NamedTuple):
    items: list[Item]
    reached: int
    """Bytes of the unit, up to its end."""
    is_last: bool

    def name(self, extraction: Extraction) -> str:
        """By content, so a file that is copied or added to keeps its shards."""
        digest = xxhash.xxh3_128()
        pickle.dump(self.items, SimpleNamespace(write=digest.update))
        return SHARDS.key(extraction.model_dump_json(), digest.digest())

    def has_failed_file(self) -> bool:
        rejections = (item.content for item in self.items if isinstance(item.content, Rejection))
        return any(rejection.reason not in _FAULTS_OF_A_ROW for rejection in rejections)

    def has_refused_file(self) -> bool:
        return any(isinstance(item.content, Refusal) for item in self.items)


def size_of(file: SourceFile) -> int:
    return file.path.stat().st_size if file.path.exists() else 0


def batches_of(unit: Unit, layouts: Layouts) -> Iterator[Batch]:
    """At least one, which is empty if the unit is."""
    items: list[Item] = []
    characters = before = 0
    for entry in unit.entries:
        for item, position in scan(entry.file, layouts, entry.member):
            if characters >= SHARD_CHARACTERS or len(items) >= SHARD_ITEMS:
                yield Batch(items, before + min(position, entry.size), is_last=False)
                items, characters = [], 0
            items.append(item)
            characters += item.size
        before += entry.size
    yield Batch(items, before, is_last=True)
