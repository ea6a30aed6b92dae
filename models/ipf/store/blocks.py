"""The texts of some cases, and their keyword index. A block is small enough to write again when a case leaves it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from extractors.text.cleaning import fold
from models.ipf.store.keywords import KeywordIndex, write_keywords

TEXTS_A_GROUP = 16


class Block:
    def __init__(self, folder: Path) -> None:
        self.folder, self._texts = folder, folder / "texts.parquet"

    def write(self, texts: pa.Table) -> None:
        self.folder.mkdir(parents=True)
        pq.write_table(
            texts, self._texts, TEXTS_A_GROUP, compression="zstd", use_dictionary=False, write_statistics=False
        )
        pairs = zip(texts["title"].to_pylist(), texts["text"].to_pylist(), strict=True)
        write_keywords(self.folder / "keywords", (fold(f"{title}。{text}") for title, text in pairs))

    @cached_property
    def keywords(self) -> KeywordIndex:
        return KeywordIndex(self.folder / "keywords")

    @cached_property
    def _metadata(self) -> pq.FileMetaData:
        return pq.read_metadata(self._texts)

    def _open(self) -> pq.ParquetFile:
        """Afresh each time, since a large base has more blocks than a process may have open files."""
        return pq.ParquetFile(self._texts, metadata=self._metadata, pre_buffer=False)

    def read(self) -> pa.Table:
        with self._open() as file:
            return file.read(use_threads=False)

    def texts(self, rows: Iterable[int]) -> Iterator[dict[str, Any]]:
        """Ascending rows read each group of texts once."""
        for group, members in groupby(rows, lambda row: row // TEXTS_A_GROUP):
            with self._open() as file:
                texts = file.read_row_group(group, use_threads=False)
            yield from (texts.slice(row % TEXTS_A_GROUP, 1).to_pylist()[0] for row in members)
