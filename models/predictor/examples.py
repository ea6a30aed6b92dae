"""A dataset as training sees it: streamed, and in an order that its file layout does not affect."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from models.predictor.labels import LabelTree
from models.predictor.ragged import Ragged
from models.predictor.targets.labels import ArticleLabels, articles_in, causes_in, label_columns, terms_in
from schemas.causes import CausePath, load_path
from schemas.storage.dataset import Dataset

SPLITS = ("train", "validation")
TEXT = ("fact", "claim")
TOKENS = ("tokens", "claim_tokens")


def hashes(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.array([xxhash.xxh3_64_intdigest(text) for text in texts.cast(pa.binary()).to_pylist()], np.uint64)


def case_keys(cases: pa.Table | pa.RecordBatch) -> np.ndarray:
    """Two ways to know a case again in another dataset: by its text, and by its id, cause and first words."""
    opening = pc.utf8_slice_codeunits(cases["fact"], 0, 8)  # unrelated corpora both number their cases from 1
    keys = ((cases["fact"], cases["claim"]), (cases["id"], cases["cause"], opening))
    return np.stack([hashes(pc.binary_join_element_wise(*columns, "\n")) for columns in keys], 1)


class Cited(NamedTuple):
    articles: Ragged
    taught: np.ndarray
    """For each case, how many of the first article labels its source could have listed."""


class Examples:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._borrows = not dataset.manifest.counts.validation
        self.labels = LabelTree([*map(load_path, dataset.manifest.cause_paths), *self._further_causes()])
        self.causes = {split: self._causes(split) for split in SPLITS}
        """The classes of each case, its first cause first."""
        self.classes = {split: causes.values[causes.offsets[:-1]] for split, causes in self.causes.items()}
        """The class of each case's first cause."""

    def batches(self, split: str, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """A dataset without a validation split lends a tenth of train, or all of it if it is tiny."""
        for batch in self.dataset.batches("train" if self._borrows else split, ["id", *columns]):
            if self._borrows and self.dataset.manifest.counts.train >= 200:
                batch = batch.filter(pa.array((hashes(batch["id"]) % 10 == 0) == (split == "validation")))
            if len(batch):
                yield batch

    def _paths(self, split: str) -> Iterator[list[list[CausePath]]]:
        columns = [name for name in label_columns(self.dataset) if name.startswith("cause")]
        for batch in self.batches(split, columns):
            yield causes_in(batch, self.dataset)

    def _further_causes(self) -> list[CausePath]:
        """Those that are never a case's first cause are learned too, if they are frequent enough."""
        counts = Counter(path for batch in self._paths("train") for paths in batch for path in paths[1:])
        return [path for path, count in counts.items() if count >= self.dataset.manifest.settings.min_frequency]

    def _causes(self, split: str) -> Ragged:
        known = self.labels.class_index
        return Ragged.joined(
            [
                Ragged.of([[known[path] for path in paths if path in known] for paths in batch])
                for batch in self._paths(split)
            ]
        )

    @property
    def has_several_causes(self) -> bool:
        return len(self.causes["train"].values) > self.causes["train"].rows

    def _articles(self, split: str) -> Iterator[list[list[str]]]:
        return map(
            articles_in, self.batches(split, [name for name in label_columns(self.dataset) if name == "articles"])
        )

    @cached_property
    def articles(self) -> ArticleLabels:
        return ArticleLabels.commonest(chain.from_iterable(self._articles("train")))

    def cited(self, split: str) -> Cited:
        """Each case's substantive articles, numbered as in `articles`."""
        parts = [(self.articles.encode(batch), self.articles.taught(batch)) for batch in self._articles(split)]
        articles, taught = zip(*parts, strict=True)
        return Cited(Ragged.joined(articles), np.concatenate(taught))

    def terms(self, split: str) -> np.ndarray:
        return np.concatenate([terms_in(batch) for batch in self.batches(split, label_columns(self.dataset))])

    def order_of(self, split: str) -> np.ndarray:
        """A split's rows by the hash of their ids."""
        return np.argsort(np.concatenate([hashes(batch["id"]) for batch in self.batches(split, [])]), kind="stable")

    @cached_property
    def order(self) -> np.ndarray:
        return self.order_of("train")

    def take(self, split: str, rows: np.ndarray, columns: Sequence[str]) -> pa.Table:
        """These rows of a split, in this order."""
        wanted, places = np.unique(rows, return_inverse=True)
        kept, done = [], 0
        for batch in self.batches(split, columns):
            kept.append(batch.take(wanted[(done <= wanted) & (wanted < done + len(batch))] - done))
            done += len(batch)
            if not (wanted >= done).any():
                break
        return pa.Table.from_batches(kept).select(list(columns)).take(places)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.causes["train"].values, minlength=len(self.labels.classes)).clip(min=1)

    def seen(self) -> np.ndarray:
        batches = (batch for split in self.classes for batch in self.batches(split, [*TEXT, "cause"]))
        return np.unique(np.concatenate([case_keys(batch).ravel() for batch in batches]))
