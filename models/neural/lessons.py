"""What a network learns from: a lesson is a case and one of its causes."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.neural.network import Batch, NeuralSettings
from models.predictor.ragged import Ragged, spread

if TYPE_CHECKING:
    from models.predictor.examples import Cited, Examples


class Split(NamedTuple):
    cases: Ragged
    classes: np.ndarray
    """Each lesson's class."""
    owners: np.ndarray | None = None
    """Each lesson's case, unless there is one lesson a case."""
    cited: "Cited | None" = None

    def batch(self, lessons: np.ndarray, articles: int, device: torch.device) -> tuple[Batch, Tensor]:
        rows = lessons if self.owners is None else self.owners[lessons]
        batch = Batch.of(self.cases.take(rows), device)
        if self.cited:
            marks = self.cited.articles.take(rows).marks(articles).astype(np.float32)
            marks[np.arange(articles) >= self.cited.taught[rows, None]] = np.nan
            batch = batch._replace(cited=torch.tensor(marks, device=device))
        return batch, torch.tensor(self.classes[lessons], device=device)


def of_every_cause(cases: Ragged, examples: "Examples", settings: NeuralSettings) -> tuple[Split, np.ndarray]:
    """The train split with a lesson for each cause of each case, and the lessons of one epoch."""
    causes, sizes = examples.causes["train"], np.diff(examples.causes["train"].offsets)
    order = spread(causes.offsets[examples.order], sizes[examples.order])
    # Up to the square root, so that an epoch at most doubles.
    repeats = np.sqrt(examples.counts.mean() / examples.counts).astype(int).clip(min=1)
    if settings.repeats_rare:
        order = order.repeat(repeats[causes.values[order]])
    owners = np.arange(causes.rows).repeat(sizes)
    return Split(cases, causes.values, owners, examples.cited("train") if settings.articles else None), order
