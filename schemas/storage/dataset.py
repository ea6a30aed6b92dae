"""The dataset folder: its columns, and reading it back."""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.columns import STRINGS, columns_kept
from schemas.errors import UserError
from schemas.records import Kept
from schemas.storage.folders import Stored
from schemas.storage.manifests import DatasetManifest

SPLITS = ("train", "validation", "test")
PENALTY = {"imprisonment": pa.int64(), "death_penalty": pa.bool_(), "life_imprisonment": pa.bool_(), "fine": pa.int64()}
SENTENCES = pa.list_(
    pa.struct(
        {
            "defendant": pa.string(),
            "charges": STRINGS,
            "penalty": pa.string(),
            "months": pa.float64(),
            "probation_months": pa.float64(),
            "fine": pa.int64(),
        }
    )
)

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
        "cause_paths": pa.list_(STRINGS),
        "group": pa.string(),
        **columns_kept(Kept.DATASET),
        **PENALTY,
        "sentences": SENTENCES,
    }
)
REJECTED = pa.schema(dict.fromkeys(("id", "source", "reason", "detail"), pa.string()))


def schema_of(columns: Sequence[str]) -> pa.Schema:
    return pa.schema(CASES.field(name) for name in columns)


def data_name(split: str, number: int) -> str:
    return f"data/{split}-{number:05}.parquet"


def _is_readable(path: Path) -> bool:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            deque(file.iter_batches(2048, use_threads=False), maxlen=0)
    except (OSError, pa.ArrowException):
        return False
    return True


class Dataset:
    def __init__(self, folder: str | Path) -> None:
        self.stored = Stored(folder, DatasetManifest)
        self.folder, self.manifest = self.stored.folder, self.stored.manifest
        self._files: dict[str, list[Path]] = {}

    def _check_current(self) -> None:
        if not self.stored.is_current():
            raise UserError(f"{self.folder} was rebuilt while it was being read; open it, or run the command, again.")

    def files(self, split: str) -> list[Path]:
        """A file that its owner has saved again still counts, since the gate checks it. A damaged one does not."""
        self._check_current()
        if split not in self._files:
            names = self.stored.names(f"data/{split}-")
            for name in names:
                if not self.stored.is_intact(name) and not _is_readable(self.stored.path(name)):
                    raise self.stored.damage(name)
            self._files[split] = [self.stored.path(name) for name in names]
        return self._files[split]

    def is_as_validated(self) -> bool:
        """Whether its files are the very ones that passed the gate. Format 1 has no checksums to show that."""
        checks, names = self.manifest.validation, [*self.stored.names("data/"), *self.stored.names("rejected")]
        has_passed = bool(checks) and all(check.success for check in checks)
        return has_passed and all(self.manifest.files[name].checksum and self.stored.is_intact(name) for name in names)

    def batches(self, split: str, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for path in self.files(split):
            with pq.ParquetFile(path) as file:
                self._check_current()
                for batch in file.iter_batches(2048, columns=list(columns), use_threads=False):
                    yield batch.cast(schema_of(columns))  # another library may have saved wider strings

    def read(self, split: str, columns: Sequence[str]) -> pa.Table:
        return pa.Table.from_batches(self.batches(split, columns), schema_of(columns))
