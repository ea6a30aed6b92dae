"""FACT (Luo et al., EMNLP 2017): predict the charge from the fact and from the articles that the fact points to."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models.neural.network import Batch, Network, NeuralSettings
from models.neural.vocabulary import PAD

CANDIDATES = 20  # the paper's k
SUPERVISION = 0.1  # its beta
EXTRACTOR_WORDS = 5000  # the commonest, which are first in a vocabulary
ARTICLE_WORDS = 100
PASSAGE = 25  # words that stand for a sentence
NO_ARTICLE = -1


def _passages(padded: Tensor) -> Tensor:
    """Rows of words, as rows of passages of words."""
    return nn.functional.pad(padded, (0, -padded.shape[1] % PASSAGE), value=PAD).unflatten(1, (-1, PASSAGE))


def _attended(logits: Tensor, states: Tensor, is_present: Tensor) -> Tensor:
    return (logits.masked_fill(~is_present, -torch.inf).softmax(-1)[..., None, :] @ states).squeeze(-2)


class _Encoder(nn.Module):
    """A bidirectional GRU's states, and the keys by which they are attended to."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(inputs, size // 2, batch_first=True, bidirectional=True)
        self.keys = nn.Sequential(nn.Linear(size, size), nn.Tanh())


class FactLaw(Network):
    article_words: Tensor
    rarity: Tensor
    extractor: Tensor

    def __init__(self, settings: NeuralSettings, words: int, classes: int, articles: Sequence[Sequence[int]]) -> None:
        """`articles` holds the words of each article."""
        super().__init__(settings, words)
        size, features = settings.size, min(words, EXTRACTOR_WORDS)
        texts = nn.utils.rnn.pad_sequence([torch.tensor(text) for text in articles], True, PAD)
        self.register_buffer("article_words", _passages(texts), persistent=False)
        self.register_buffer("rarity", torch.zeros(features))
        self.register_buffer("extractor", torch.zeros(features + 1, len(articles)))  # an SVM a column, the bias last
        self.fact_words, self.fact_passages = _Encoder(settings.word_size, size), _Encoder(size, size)
        self.word_context, self.passage_context = nn.Linear(size, 1, bias=False), nn.Linear(size, 1, bias=False)
        self.law_words = _Encoder(settings.word_size, size)
        self.article_keys = nn.Sequential(nn.Linear(size, size), nn.Tanh())
        self.word_query, self.article_query = nn.Linear(size, size), nn.Linear(size, size)
        self.classifier = nn.Sequential(nn.Linear(2 * size, 200), nn.Tanh(), nn.Linear(200, classes))

    def word_counts(self, batch: Batch) -> Tensor:
        counts = self.rarity.new_zeros(len(batch.offsets) - 1, len(self.rarity))
        cases, is_counted = torch.repeat_interleave(batch.offsets.diff()), batch.words < len(self.rarity)
        return counts.index_put_((cases[is_counted], batch.words[is_counted]), counts.new_ones(()), accumulate=True)

    def tf_idf(self, batch: Batch) -> Tensor:
        return nn.functional.normalize(self.word_counts(batch).log1p() * self.rarity)

    def candidates(self, batch: Batch) -> Tensor:
        margins = self.tf_idf(batch) @ self.extractor[:-1] + self.extractor[-1]
        return margins.topk(min(CANDIDATES, margins.shape[1])).indices

    def _read(self, encoder: _Encoder, passages: Tensor) -> Tensor:
        return encoder.gru(self.drop(self.embedding(passages), self.settings.word_dropout))[0]

    def _fact(self, batch: Batch) -> Tensor:
        """Words into passages, and passages into the fact, each by attention."""
        passages = _passages(batch.padded())
        is_filled = passages[..., 0] != PAD
        words, sizes = passages[is_filled], is_filled.sum(1).tolist()
        states = self._read(self.fact_words, words)
        told = _attended(self.word_context(self.fact_words.keys(states))[..., 0], states, words != PAD)
        packed = nn.utils.rnn.pack_sequence(list(told.split(sizes)), enforce_sorted=False)
        states = nn.utils.rnn.pad_packed_sequence(self.fact_passages.gru(packed)[0], batch_first=True)[0]
        return _attended(self.passage_context(self.fact_passages.keys(states))[..., 0], states, is_filled)

    def _articles(self, fact: Tensor, candidates: Tensor) -> Tensor:
        """Each candidate as the fact attends to its words. An article is encoded once for the whole batch."""
        distinct, places = candidates.unique(return_inverse=True)
        words = self.article_words[distinct]
        states = self._read(self.law_words, words.flatten(0, 1)).reshape(len(distinct), -1, self.settings.size)
        logits = torch.einsum("cs,aws->acw", self.word_query(fact), self.law_words.keys(states))
        read = logits.masked_fill(words.flatten(1)[:, None] == PAD, -torch.inf).softmax(2) @ states
        return read[places, torch.arange(len(fact), device=fact.device)[:, None]]

    def predictions(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The log probability of each charge, the candidate articles, and the log of the attention that each gets."""
        fact, candidates = self._fact(batch), self.candidates(batch)
        articles = self._articles(fact, candidates)
        attention = torch.einsum("cs,cas->ca", self.article_query(fact), self.article_keys(articles)).log_softmax(1)
        law = torch.einsum("ca,cas->cs", attention.exp(), articles)
        charges = self.classifier(self.drop(torch.cat([fact, law], 1), self.settings.dropout))
        return charges.log_softmax(1), candidates, attention

    def scores(self, batch: Batch) -> Tensor:
        return self.predictions(batch)[0]

    def loss(self, batch: Batch, classes: Tensor) -> Tensor:
        """A row of `classes` is the case's class and then its cited articles, filled out with NO_ARTICLE."""
        charges, candidates, attention = self.predictions(batch)
        is_cited = (candidates[..., None] == classes[:, None, 1:]).any(2)
        wanted = is_cited / is_cited.sum(1, keepdim=True).clamp(min=1)
        return nn.functional.nll_loss(charges, classes[:, 0]) - SUPERVISION * (wanted * attention).sum(1).mean()
