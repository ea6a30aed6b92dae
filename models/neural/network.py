"""What HLCP and the neural baselines share: settings, word embeddings and batches."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from models.neural.vocabulary import PAD, Reading
from models.predictor.ragged import Ragged

MOST_EPOCHS = 40


class NeuralSettings(BaseModel):
    """The defaults are the paper's section 4.3. It does not say where dropout goes; here it is on the hidden state."""

    words: int = 500
    claim_words: int = 0
    word_size: int = 256
    size: int = 256
    key_size: int | None = None
    """The width in which attention compares a cause with a word, if less than `size`."""
    dropout: float = 0.5
    word_dropout: float = 0.25
    batch: int = 128
    learning_rate: float = 0.001
    most_epochs: int = MOST_EPOCHS
    averaging: float = 0.0
    """The span of a moving average of the weights, in epochs; 0 keeps the weights as they are."""
    without: str | None = None
    skipping: float = 0.0
    """The share of a case's words that are left out at random each time it is learned from."""
    repeats_rare: bool = False
    """Whether an epoch has the cases of rare causes several times."""
    sums_steps: bool = False
    """Whether the loss is the whole path's, where the paper's mean over its steps makes a deep cause count for less."""
    shortcuts: bool = False
    """Whether each node adds a vector of its own to its name's, and the classifier sees the text beside the LSTM."""
    article_weight: float = 0.0
    """How much naming a case's articles counts in the loss. They are never an input."""
    articles: int = 0
    """How many articles there are to name."""
    evens_vectors: bool = False
    """Whether word vectors trained here are whitened. Those of a user's file never are."""
    prunes: bool = False
    """Whether the search skips unlikely branches, and shares a skipped branch's probability among its causes."""

    @property
    def reading(self) -> Reading:
        return Reading(self.words, self.claim_words)


class Batch(NamedTuple):
    """Cases end to end."""

    words: Tensor
    offsets: Tensor
    cited: Tensor | None = None
    """In training, a row a case: 1 for an article that it cites, 0 for one that it does not, NaN where not known."""

    @classmethod
    def of(cls, cases: Ragged, device: torch.device) -> "Batch":
        return cls(torch.tensor(cases.values, device=device).long(), torch.tensor(cases.offsets, device=device))

    def thinned(self, share: float) -> "Batch":
        """Without a random `share` of the words. A case keeps its first, so that none is empty."""
        kept = torch.rand(len(self.words), device=self.words.device) >= share
        kept[self.offsets[:-1]] = True
        return self._replace(words=self.words[kept], offsets=nn.functional.pad(kept.cumsum(0), (1, 0))[self.offsets])

    def padded(self) -> Tensor:
        return nn.utils.rnn.pad_sequence(list(self.words.split(self.offsets.diff().tolist())), True, PAD)


class Network(nn.Module):
    def __init__(self, settings: NeuralSettings, words: int) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = nn.Embedding.from_pretrained(torch.zeros(words, settings.word_size), False, PAD, sparse=True)

    def drop(self, x: Tensor, rate: float) -> Tensor:
        """Dropout from random bytes, eight to a draw: PyTorch's own draws a float for every element."""
        if not self.training or not rate:
            return x
        draws = torch.empty((x.numel() + 7) // 8, dtype=torch.int64, device=x.device).random_(-(1 << 63), None)
        kept = draws.view(torch.uint8)[: x.numel()].view(x.shape) >= round(256 * rate)
        return x * (kept / (1 - rate))

    def training_threads(self) -> AbstractContextManager[None]:
        """Within which it trains. Unless it says otherwise, every operation may use all cores."""
        return nullcontext()

    def loss(self, batch: Batch, classes: Tensor) -> Tensor:
        return nn.functional.nll_loss(self.scores(batch), classes)

    def scores(self, batch: Batch) -> Tensor:
        """The log probability of each class."""
        raise NotImplementedError

    def batches(self, cases: Ragged, size: int = 128) -> Iterator[Batch]:
        for start in range(0, cases.rows, size):
            yield Batch.of(cases.take(np.arange(start, min(start + size, cases.rows))), self.embedding.weight.device)

    def score_all(self, cases: Ragged) -> np.ndarray:
        self.eval()
        # On a CPU, a larger batch's arrays are too large for the allocator to keep, and are faulted in each time.
        size = 64 if self.embedding.weight.is_cpu else 128
        with torch.no_grad():
            return torch.cat([self.scores(batch) for batch in self.batches(cases, size)]).cpu().numpy()
