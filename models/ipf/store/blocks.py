"""The texts of some cases, and their keyword index. A block is small enough to write again when a case leaves it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from extractors.text.cleaning import fold
from models.ipf.store.keywords import KeywordIndex, write_keywords
from schemas.storage.folders import Stored
from schemas.storage.manifests import CasebaseManifest

TEXTS_A_GROUP = 16


def write_block(folder: Path, texts: pa.Table) -> None:
    folder.mkdir(parents=True)
    pq.write_table(
        texts, folder / "texts.parquet", TEXTS_A_GROUP, compression="zstd", use_dictionary=False, write_statistics=False
    )
    pairs = zip(texts["title"].to_pylist(), texts["text"].to_pylist(), strict=True)
    write_keywords(folder / "keywords", (fold(f"{title}。{text}") for title, text in pairs))


class Block:
    def __init__(self, stored: Stored[CasebaseManifest], name: str) -> None:
        self._stored, self.name = stored, name
        self._metadata: pq.FileMetaData | None = None

    @cached_property
    def keywords(self) -> KeywordIndex:
        for name in self._stored.names(f"{self.name}/keywords/"):
            is_needed = not name.rpartition("/")[2].startswith(".")  # tantivy's locks and its list for deleting
            if is_needed and not self._stored.is_intact(name):
                raise self._stored.damage(name)
        with self._stored.reading(f"{self.name}/keywords/meta.json") as path:
            return KeywordIndex(path.parent)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        """Afresh each time, since a large base has more blocks than a process may have open files."""
        with (
            self._stored.reading(f"{self.name}/texts.parquet") as path,
            pq.ParquetFile(path, metadata=self._metadata, pre_buffer=False) as file,
        ):
            self._metadata = file.metadata
            yield file

    def read(self) -> pa.Table:
        with self._open() as file:
            return file.read(use_threads=False)

    def texts(self, rows: Iterable[int]) -> Iterator[dict[str, Any]]:
        """Ascending rows read each group of texts once."""
        groups = [(group, list(members)) for group, members in groupby(rows, lambda row: row // TEXTS_A_GROUP)]
        if not groups:
            return
        with self._open() as file:
            for group, members in groups:
                texts = file.read_row_group(group, use_threads=False)
                yield from (texts.slice(row % TEXTS_A_GROUP, 1).to_pylist()[0] for row in members)
