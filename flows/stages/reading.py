"""Have the workers turn sources into cached shards."""

from collections.abc import Iterator, Sequence
from functools import partial

from extractors.corpus.cache import Cache
from extractors.corpus.cutting import Extraction, cut_shards, size_of
from extractors.corpus.sifting import extract_shard
from extractors.readers.sources import SourceFile
from flows.runtime.workers import Job, Workers


def extract_shards(
    files: Sequence[SourceFile], store: Cache, extraction: Extraction, pool: Workers
) -> tuple[list[str], int]:
    """Return the shards' names, and how many of them the cache had."""
    shards, reused = [], []

    def jobs() -> Iterator[Job]:
        for name, size, items in cut_shards(files, store, extraction):
            shards.append(name)
            reused.append(items is None)
            yield Job(None if items is None else partial(extract_shard, store.folder, name, items, extraction), size)

    pool.run("extract shard", jobs(), sum(map(size_of, files)), "B")
    return shards, sum(reused)
