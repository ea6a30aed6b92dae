"""The dataset folder: its columns, and reading it back."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.columns import STRINGS, columns_kept
from schemas.records import Kept
from schemas.rules import TextSettings
from schemas.storage.folders import read_manifest

SPLITS = ("train", "validation", "test")
PENALTY = {"imprisonment": pa.int64(), "death_penalty": pa.bool_(), "life_imprisonment": pa.bool_(), "fine": pa.int64()}

CASES = pa.schema(
    {
        "id": pa.string(),
        "fact": pa.string(),
        "claim": pa.string(),
        "tokens": STRINGS,
        "claim_tokens": STRINGS,
        "cause": pa.string(),
        "cause_path": STRINGS,
        "causes": STRINGS,
        "group": pa.string(),
        **columns_kept(Kept.DATASET),
        **PENALTY,
    }
)
REJECTED = pa.schema(dict.fromkeys(("id", "source", "reason", "detail"), pa.string()))


def _schema(columns: Sequence[str]) -> pa.Schema:
    return pa.schema(CASES.field(name) for name in columns)


class Dataset:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder, "dataset")
        self.text_settings = TextSettings.model_validate(self.manifest["text"])

    def files(self, split: str) -> list[Path]:
        return sorted((self.folder / "data").glob(f"{split}-*.parquet"))

    def batches(self, split: str, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for path in self.files(split):
            with pq.ParquetFile(path) as file:
                for batch in file.iter_batches(2048, columns=list(columns), use_threads=False):
                    yield batch.cast(_schema(columns))  # another library may have saved wider strings

    def read(self, split: str, columns: Sequence[str]) -> pa.Table:
        return pa.Table.from_batches(self.batches(split, columns), _schema(columns))
