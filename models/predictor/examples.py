"""A dataset as training sees it: streamed, and in an order that its file layout does not affect."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from models.predictor.labels import LabelTree
from schemas.causes import load_path
from schemas.storage.dataset import Dataset

TEXT = ("fact", "claim")
TOKENS = ("tokens", "claim_tokens")


def hashes(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.array([xxhash.xxh3_64_intdigest(text) for text in texts.cast(pa.binary()).to_pylist()], np.uint64)


def case_keys(cases: pa.Table | pa.RecordBatch) -> np.ndarray:
    """Two ways to know a case again in another dataset: by its text, and by its id, cause and first words."""
    opening = pc.utf8_slice_codeunits(cases["fact"], 0, 8)  # unrelated corpora both number their cases from 1
    keys = ((cases["fact"], cases["claim"]), (cases["id"], cases["cause"], opening))
    return np.stack([hashes(pc.binary_join_element_wise(*columns, "\n")) for columns in keys], 1)


class Examples:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._borrows = not dataset.manifest.counts.validation
        self.labels = LabelTree(map(load_path, dataset.manifest.cause_paths))
        self.classes = {split: self._classes(split) for split in ("train", "validation")}

    def batches(self, split: str, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """A dataset without a validation split lends a tenth of train, or all of it if it is tiny."""
        for batch in self.dataset.batches("train" if self._borrows else split, ["id", *columns]):
            if self._borrows and self.dataset.manifest.counts.train >= 200:
                batch = batch.filter(pa.array((hashes(batch["id"]) % 10 == 0) == (split == "validation")))
            if len(batch):
                yield batch

    def _classes(self, split: str) -> np.ndarray:
        batches = self.batches(split, ["cause_path"])
        return np.concatenate([self.labels.encode(batch["cause_path"].to_pylist()) for batch in batches])

    @cached_property
    def order(self) -> np.ndarray:
        """The train rows by the hash of their ids."""
        return np.argsort(np.concatenate([hashes(batch["id"]) for batch in self.batches("train", [])]), kind="stable")

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.classes["train"], minlength=len(self.labels.classes)).clip(min=1)

    def seen(self) -> np.ndarray:
        batches = (batch for split in self.classes for batch in self.batches(split, [*TEXT, "cause"]))
        return np.unique(np.concatenate([case_keys(batch).ravel() for batch in batches]))
