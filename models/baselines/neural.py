"""TextCNN (Kim, 2014) and an LSTM, sized as in the paper's section 4.3."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from models.neural.network import Batch, Network, NeuralSettings
from models.neural.vocabulary import PAD

WIDTHS = (2, 3, 4, 5)
GROUP = 32


class _Pooled(Network):
    """The maximum of each hidden state over a case's words, then a linear layer."""

    def __init__(self, settings: NeuralSettings, words: int, classes: int) -> None:
        super().__init__(settings, words)
        self.classifier = nn.Linear(settings.size, classes)

    def states(self, embedded: Tensor) -> Tensor:
        raise NotImplementedError

    def pool(self, states: Tensor, is_padding: Tensor) -> Tensor:
        return states.masked_fill(is_padding, -torch.inf).max(1).values

    def _pooled(self, padded: Tensor) -> Iterator[Tensor]:
        for group in padded.split(GROUP):
            words = group[:, : int((group != PAD).sum(1).max())]
            distinct, places = words.unique(return_inverse=True)
            states = self.states(
                nn.functional.embedding(places, self.drop(self.embedding(distinct), self.settings.word_dropout))
            )
            yield self.pool(states, (words == PAD)[..., None])

    def pooled(self, batch: Batch) -> Tensor:
        """Cases of like length go together, which halves the padding."""
        order = batch.offsets.diff().argsort(stable=True)
        return torch.cat(list(self._pooled(batch.padded()[order])))[order.argsort()]

    def scores(self, batch: Batch) -> Tensor:
        return self.classifier(self.drop(self.pooled(batch), self.settings.dropout)).log_softmax(1)


class TextCnn(_Pooled):
    def __init__(self, settings: NeuralSettings, words: int, classes: int) -> None:
        super().__init__(settings, words, classes)
        filters = settings.size // len(WIDTHS)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.word_size, filters, width, padding=width - 1) for width in WIDTHS
        )

    def states(self, embedded: Tensor) -> Tensor:
        length, channels = embedded.shape[1], embedded.transpose(1, 2)
        return torch.cat([layer(channels)[..., :length] for layer in self.convolutions], 1).relu().transpose(1, 2)


class TextLstm(_Pooled):
    def __init__(self, settings: NeuralSettings, words: int, classes: int) -> None:
        super().__init__(settings, words, classes)
        self.lstm = nn.LSTM(settings.word_size, settings.size, batch_first=True)

    def states(self, embedded: Tensor) -> Tensor:
        return self.lstm(embedded)[0]
