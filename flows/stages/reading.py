"""Have the workers turn sources into cached shards. They read the sources themselves."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from extractors.corpus.cache import Cache
from extractors.corpus.claims import Claims, Receipt
from extractors.corpus.cutting import Extraction, size_of
from extractors.corpus.sifting import extract_unit
from extractors.corpus.stages import SHARDS
from extractors.corpus.units import MOST_READERS, Unit, units_of
from extractors.readers.sources import SourceFile
from flows.runtime.workers import ATTEMPTS, KEEPS_DYING, Job, Workers
from schemas.errors import UserError
from schemas.storage.files import read_json, write_json


@dataclass
class _Reading:
    """A unit that is with the workers."""

    unit: Unit
    index: Path
    claims: Claims
    receipts: list[Receipt] = field(default_factory=list)
    reached: int = 0

    @property
    def is_done(self) -> bool:
        return bool(self.receipts) and self.receipts[-1].is_last

    def catch_up(self) -> int:
        """Take in new receipts, in order, and return how many bytes they cover."""
        before = self.reached
        while not self.is_done and (receipt := self.claims.receipt(len(self.receipts))):
            self.receipts.append(receipt)
            self.reached = max(self.reached, receipt.reached)
        return self.reached - before

    def finish(self) -> list[str]:
        """Record the unit's shards, so that the next run need not read it, unless the system refused some of it."""
        shards = [receipt.shard for receipt in self.receipts if receipt.shard]
        # A damaged member has the checksum of its sound self, so its failure holds for this copy of the zip alone.
        has_failed = any(receipt.has_failed_file for receipt in self.receipts)
        only_for = self.unit.entries[0].stamp if has_failed else None
        if not any(receipt.has_refused_file for receipt in self.receipts):
            write_json(self.index, {"shards": shards, "only_for": only_for})
        self.claims.remove()
        return shards


class _Round:
    """One pass over the sources. It leaves a unit unfinished if a worker dies with one of its shards."""

    def __init__(self, store: Cache, extraction: Extraction) -> None:
        self._store, self._extraction, self._cached = store, extraction, set(store.names("shards"))
        self._indexes: list[str] = []
        self._shards: dict[int, list[str]] = {}
        self._readings: dict[int, _Reading] = {}

    def run(self, files: Sequence[SourceFile], pool: Workers) -> list[str] | None:
        """The shards of all units, if all were finished."""
        try:
            pool.run("extract shards", self._jobs(files), sum(map(size_of, files)), "B", self._catch_up)
        finally:
            for reading in self._readings.values():
                reading.claims.remove()  # which stops a cluster's workers
        if self._readings:
            return None
        self._store.keep_only("sources", self._indexes)
        return [name for _, names in sorted(self._shards.items()) for name in names]

    def _jobs(self, files: Sequence[SourceFile]) -> Iterator[Job]:
        """A job for each unit. Workers that are free after those join the units that are still being read."""
        settings = self._extraction.model_dump_json()
        for number, unit in enumerate(units_of(files)):
            index = self._store.path("sources", SHARDS.key(settings, *(entry.identity for entry in unit.entries)))
            self._indexes.append(index.name)
            if (shards := self._known(unit, index)) is not None:
                self._shards[number] = shards
                yield Job(None, unit.size)
                continue
            reading = self._readings[number] = _Reading(
                unit, index, Claims(self._store.path("spool", os.urandom(8).hex()))
            )
            reading.claims.open()
            yield self._job(reading)
        for readers in range(1, MOST_READERS):
            for reading in list(self._readings.values()):
                if readers < reading.unit.most_readers and reading.claims.are_open():
                    yield self._job(reading)

    def _job(self, reading: _Reading) -> Job:
        return Job(partial(extract_unit, self._store.folder, reading.unit, reading.claims, self._extraction), 0)

    def _known(self, unit: Unit, index: Path) -> list[str] | None:
        if not index.exists():
            return None
        known = read_json(index)
        is_valid = known["only_for"] in (None, unit.entries[0].stamp) and self._cached.issuperset(known["shards"])
        return known["shards"] if is_valid else None

    def _catch_up(self) -> int:
        advanced = 0
        for number, reading in list(self._readings.items()):
            advanced += reading.catch_up()
            if reading.is_done:
                self._shards[number] = reading.finish()
                del self._readings[number]
        return advanced


def extract_shards(
    files: Sequence[SourceFile], store: Cache, extraction: Extraction, pool: Workers
) -> tuple[list[str], int]:
    """Return the shards' names, and how many of them the cache had."""
    had = set(store.names("shards"))
    for _ in range(ATTEMPTS):
        if (shards := _Round(store, extraction).run(files, pool)) is not None:
            return shards, sum(name in had for name in shards)
    raise UserError(KEEPS_DYING)
