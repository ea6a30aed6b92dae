"""The network of the paper's section 3. Equation numbers are the paper's."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.hlcp.operations import Encoded, LargeProduct, convolve_and_attend, usual_size
from models.neural.network import Batch, Network, NeuralSettings
from models.neural.threads import one_thread
from models.neural.vocabulary import PAD
from models.predictor.labels import LabelTree

FILTER_WIDTH = 5
BEAM = 5
NARROW = 128  # up to this width, only the operations on every word are large enough to share among threads
OWN_SPREAD = 0.5  # names along a path share most words, so alone they ask much the same at every level
NEGLIGIBLE = -7.0  # a branch with a lower log probability is not worth attending for


class Hlcp(Network):
    names: Tensor
    choices: Tensor
    steps: Tensor
    is_inner: Tensor
    under: Tensor
    class_nodes: Tensor

    def __init__(self, settings: NeuralSettings, words: int, labels: LabelTree, names: Sequence[Sequence[int]]) -> None:
        """`names` holds the words of each node's name."""
        super().__init__(settings, words)
        size, nodes = settings.size, len(labels.nodes)
        self.convolution = nn.Linear(FILTER_WIDTH * settings.word_size, size)
        self.name_vectorizer = nn.LSTM(settings.word_size, size, batch_first=True)
        self.nameless = nn.Parameter(torch.randn(nodes, size) * 0.1) if settings.without == "names" else None
        keys = settings.key_size or size
        self.query, self.key = nn.Linear(size, keys), nn.Linear(size, keys, bias=False)
        self.scorer = nn.Parameter(torch.empty(keys).uniform_(-(keys**-0.5), keys**-0.5))
        self.predictor = nn.LSTMCell(2 * size, size)
        self.classifier = nn.Linear(size, nodes)
        if settings.shortcuts:
            self.own_vectors = nn.Parameter(torch.randn(nodes, size) * OWN_SPREAD)
            self.shortcut = nn.Linear(2 * size, nodes, bias=False)
        if settings.articles:
            self.citing = nn.Linear(size, settings.articles)
            nn.init.constant_(self.citing.bias, -math.log(settings.articles))  # a case cites few of them
        self.fused = True

        steps = [torch.tensor(labels.steps(path)) for path in labels.classes]
        buffers = {
            "names": nn.utils.rnn.pad_sequence([torch.tensor(name) for name in names], True, PAD),
            "steps": nn.utils.rnn.pad_sequence(steps, True, -1),
            "choices": torch.from_numpy(labels.choices()),
            "is_inner": torch.from_numpy(labels.is_inner),
            "under": torch.from_numpy(labels.under / labels.under.sum(1, keepdims=True)).float(),
            "class_nodes": torch.from_numpy(labels.class_nodes),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    @property
    def _is_fused(self) -> bool:
        return self.fused and self.scorer.is_cpu

    def training_threads(self) -> AbstractContextManager[None]:
        return one_thread() if self.settings.size <= NARROW else super().training_threads()

    def _taps(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 2, and the products of equation 3, once for each distinct word."""
        is_present = words.bincount() > 0  # quicker than `unique`, which sorts
        distinct, places = torch.nonzero(is_present).squeeze(1), (is_present.cumsum(0) - 1)[words]
        distinct = F.pad(distinct, (0, usual_size(len(distinct)) - len(distinct)), value=PAD)
        size = self.settings.size
        by_tap = self.convolution.weight.view(size, FILTER_WIDTH, -1).transpose(0, 1).flatten(0, 1)
        vectors = self.drop(self.embedding(distinct), self.settings.word_dropout)
        return LargeProduct.apply(vectors, by_tap).view(-1, FILTER_WIDTH, size), places

    def _name_vectors(self, nodes: Tensor) -> Tensor:
        """The last hidden state of an LSTM over each name, once for each distinct node."""
        if self.nameless is not None:
            return self.nameless[nodes]
        distinct, places = nodes.unique(return_inverse=True)
        last = (self.names[distinct] != PAD).sum(1) - 1
        states = self.name_vectorizer(self.embedding(self.names[distinct, : int(last.max()) + 1]))[0]
        vectors = states[torch.arange(len(last)), last]
        if self.settings.shortcuts:
            vectors = vectors + self.own_vectors[distinct]
        return F.embedding(places, vectors)

    def _decide(
        self, parents: Tensor, name: Tensor, context: Tensor, pooled: Tensor, state: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """One step of the cause predictor, and equation 7. Choosing the parent itself stops the path there."""
        state = self.predictor(torch.cat([name, context], 1), state)
        logits = self.classifier(self.drop(state[0], self.settings.dropout))
        if self.settings.shortcuts:
            logits = logits + self.shortcut(self.drop(torch.cat([context, pooled], 1), self.settings.dropout))
        if self.settings.without != "mask":
            logits = logits.masked_fill(~self.choices[parents], -torch.inf)
        return logits.log_softmax(1), state

    def loss(self, batch: Batch, classes: Tensor) -> Tensor:
        """Equation 8. Attention depends on the parent's name alone, so all of a path's steps attend at once."""
        cases, levels = torch.nonzero(self.steps[classes, :, 0] >= 0, as_tuple=True)
        parents, targets = self.steps[classes[cases], levels].T
        names, (taps, words) = self._name_vectors(parents), self._taps(batch.words)
        pooled, contexts = convolve_and_attend(
            taps, self.convolution.bias, self.key.weight, self.query(names), self.scorer, words, batch.offsets, cases,
            self._is_fused,
        )  # fmt: skip
        contexts = pooled[cases] if self.settings.without == "attention" else contexts
        state, losses = (pooled, torch.zeros_like(pooled)), torch.zeros_like(pooled[:, 0])
        going = torch.arange(len(classes), device=classes.device)
        for level in range(int(levels.max()) + 1):
            here = torch.nonzero(levels == level).squeeze(1)
            kept, going = torch.searchsorted(going, cases[here]), cases[here]
            state = (state[0][kept], state[1][kept])
            scores, state = self._decide(parents[here], names[here], contexts[here], pooled[going], state)
            losses = losses.index_add(0, going, F.nll_loss(scores, targets[here], reduction="none"))
        steps = cases.bincount()
        if not self.settings.sums_steps:
            losses = losses / steps
        if batch.cited is not None:
            last_contexts = contexts[steps.cumsum(0) - 1]
            losses = losses + self.settings.article_weight * self._citing_losses(pooled + last_contexts, batch.cited)
        return losses.mean()

    def _citing_losses(self, states: Tensor, cited: Tensor) -> Tensor:
        """Articles say more of a case than its cause does, and are less a matter of the clerk's habit."""
        logits = self.citing(self.drop(states, self.settings.dropout))
        losses = F.binary_cross_entropy_with_logits(logits, cited.nan_to_num(), reduction="none")
        return losses.masked_fill(cited.isnan(), 0).sum(1)

    def _encode(self, batch: Batch) -> Encoded:
        taps, words = self._taps(batch.words)
        return Encoded(taps, self.convolution.bias, self.key.weight, words, batch.offsets, self._is_fused)

    def _in_beam(self, totals: Tensor, cases: Tensor) -> Tensor:
        """Which of `totals`, a row for each open path of `cases`, are among the best of their case."""
        slots = torch.arange(len(cases), device=cases.device) - torch.searchsorted(cases, cases)
        by_case = totals.new_full((int(cases[-1]) + 1, max(BEAM, int(slots.max()) + 1), totals.shape[1]), -torch.inf)
        by_case[cases, slots] = totals
        bar = by_case.flatten(1).topk(BEAM).values[:, -1]
        if self.settings.prunes:
            bar = bar.clamp(min=NEGLIGIBLE)
        return totals.isfinite() & (totals >= bar[cases, None])

    def scores(self, batch: Batch) -> Tensor:
        """Equation 1 by beam search. Without the mask any node may follow any, and a cause has its best sequence."""
        encoded = self._encode(batch)
        names = self._name_vectors(torch.nonzero(self.is_inner).squeeze(1))
        queries, inner_index = self.query(names), self.is_inner.cumsum(0) - 1
        count, device = len(encoded.pooled), names.device
        ended, left = torch.zeros(2, count, len(self.choices), device=device)
        cases = torch.arange(count, device=device)
        parents, so_far = torch.zeros_like(cases), torch.zeros(count, device=device)
        state = (encoded.pooled, torch.zeros_like(encoded.pooled))
        for _ in range(self.steps.shape[1]):
            own = inner_index[parents]
            contexts = (
                encoded.pooled[cases]
                if self.settings.without == "attention"
                else encoded.attend(queries[own], self.scorer, cases)[0]
            )
            scores, state = self._decide(parents, names[own], contexts, encoded.pooled[cases], state)
            totals = so_far[:, None] + scores
            if self.settings.prunes:
                totals = totals.masked_fill(~self.choices[parents], -torch.inf)
            ends = F.one_hot(parents, len(self.choices)).bool() | ~self.is_inner
            goes_on = self._in_beam(totals.masked_fill(ends, -torch.inf), cases)
            ended.scatter_reduce_(0, cases[:, None].expand_as(ends), totals.exp().masked_fill(~ends, 0), "amax")
            if self.settings.prunes:
                left.index_add_(0, cases, totals.exp().masked_fill(ends | goes_on, 0))
            rows, parents = torch.nonzero(goes_on, as_tuple=True)
            if not len(rows):
                break
            cases, so_far, state = cases[rows], totals[rows, parents], (state[0][rows], state[1][rows])
        return (ended[:, self.class_nodes] + left @ self.under).clamp(min=1e-20).log()

    def attention(self, batch: Batch, classes: Tensor) -> list[Tensor]:
        """For each case, the weight of each word (equation 5) at each step towards its given class."""
        cases, levels = torch.nonzero(self.steps[classes, :, 0] >= 0, as_tuple=True)
        queries = self.query(self._name_vectors(self.steps[classes[cases], levels, 0]))
        weights = self._encode(batch).attend(queries, self.scorer, cases)[1]
        return [weights[cases == case, :length] for case, length in enumerate(batch.offsets.diff().tolist())]
