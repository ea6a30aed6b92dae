"""Convolution and attention over cases laid end to end: fused kernels on the CPU, plain tensor code elsewhere."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.hlcp import kernels
from models.neural.threads import all_threads

SATURATED = 20.0  # tanh is flat long before this, and exp(2x) stays finite in a product


def usual_size(rows: int) -> int:
    """At most an eighth more. oneDNN compiles a kernel for each new shape, which can take longer than the product."""
    step = 1 << max(rows.bit_length() - 4, 0)
    return -(-rows // step) * step


def _per_word(words: Tensor, size: int) -> Tensor:
    """Room for a row a word, and then rows of zeros up to a usual size."""
    rows = torch.empty(usual_size(len(words)), size)
    rows[len(words) :] = 0
    return rows


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().numpy() for tensor in tensors]


def _exp_twice(x: Tensor) -> Tensor:
    return x.clamp_(-SATURATED, SATURATED).mul_(2).exp_()


def _convolve(taps: Tensor, bias: Tensor, words: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
    values, peaks = _per_word(words, len(bias)), torch.zeros(len(offsets) - 1, len(bias), dtype=torch.int32)
    kernels.convolve(*_arrays(taps, bias, words, offsets, values, peaks))
    return values, peaks.long()


def _attend(
    keys: Tensor, queries: Tensor, scorer: Tensor, values: Tensor, offsets: Tensor, cases: Tensor
) -> tuple[Tensor, ...]:
    asking = torch.searchsorted(cases, torch.arange(len(offsets)))
    weights, contexts = torch.zeros(len(cases), int(offsets.diff().max())), torch.empty(len(cases), values.shape[1])
    inputs = (keys, _exp_twice(queries.clone()), scorer, values, offsets, asking, weights, contexts)
    kernels.attend(*_arrays(*inputs))
    return inputs


class LargeProduct(torch.autograd.Function):
    """`rows @ weights.T`, on all threads in both directions."""

    @staticmethod
    @all_threads()
    def forward(context: Any, rows: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(rows, weights)
        return rows @ weights.T

    @staticmethod
    @all_threads()
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        rows, weights = context.saved_tensors
        return gradient @ weights, gradient.T @ rows


class _ConvolveAndAttend(torch.autograd.Function):
    """One node in the graph, so that the gradient of the per-word values is made once and updated in place."""

    @staticmethod
    @all_threads()
    def forward(context: Any, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        taps, bias, key, queries, scorer, words, offsets, cases = inputs
        values, peaks = _convolve(taps, bias, words, offsets)
        attention = _attend(_exp_twice(values @ key.T), queries, scorer, values, offsets, cases)
        context.saved = (taps.shape, key, words, peaks, attention)
        return values.gather(0, peaks), attention[-1].clone()

    @staticmethod
    @all_threads()
    def backward(context: Any, to_pooled: Tensor, to_contexts: Tensor) -> tuple[Tensor | None, ...]:
        shape, key, words, peaks, attention = context.saved
        to_keys, queries, _, values, offsets, *_ = attention
        to_values = _per_word(words, values.shape[1])
        to_queries, to_scorer = torch.zeros_like(queries), torch.zeros(len(to_pooled), len(key))
        to_keys[len(words) :] = 0
        kernels.attend_back(*_arrays(*attention, to_contexts.contiguous(), to_values, to_queries, to_scorer))
        to_values.addmm_(to_keys, key).scatter_add_(0, peaks, to_pooled)
        to_taps = torch.empty(shape)
        kernels.convolve_back(*_arrays(to_values, values, words, offsets, to_taps), torch.get_num_threads())
        to_bias = to_taps[:, shape[1] // 2].sum(0)  # each position passes its gradient to one middle tap
        return to_taps, to_bias, to_keys.T @ values, to_queries, to_scorer.sum(0), None, None, None


class Encoded:
    """A batch's hidden states (equations 3 and 4), ready to be attended to (5 and 6).

    `taps[w, j]` is word w's contribution from place j of the filter's window. A batch has far fewer distinct words
    than words, so multiplying once a distinct word saves most of the convolution's arithmetic.
    """

    def __init__(self, taps: Tensor, bias: Tensor, key: Tensor, words: Tensor, offsets: Tensor, fused: bool) -> None:
        self._offsets, self._fused = offsets, fused
        if fused:
            self._values, peaks = _convolve(taps, bias, words, offsets)
            self._keys, self.pooled = _exp_twice(self._values @ key.T), self._values.gather(0, peaks)
            return
        places = torch.arange(int(offsets.diff().max()), device=words.device)
        self._is_word = places < offsets.diff()[:, None]
        padded = torch.full(self._is_word.shape, len(taps), device=words.device).masked_scatter(self._is_word, words)
        width, taps = taps.shape[1], F.pad(taps, (0, 0, 0, 0, 0, 1))
        padded = F.pad(padded, (width // 2, width - width // 2 - 1), value=len(taps) - 1)
        sums = sum((F.embedding(padded[:, j : j + len(places)], taps[:, j]) for j in range(width)), bias)
        self._values = F.relu(sums) * self._is_word[..., None]
        self._keys, self.pooled = self._values @ key.T, self._values.max(1).values

    def attend(self, queries: Tensor, scorer: Tensor, cases: Tensor) -> tuple[Tensor, Tensor]:
        """A context and word weights for each query. `cases`, ascending, says whose query each is."""
        if self._fused:
            *_, weights, contexts = _attend(self._keys, queries, scorer, self._values, self._offsets, cases)
            return contexts, weights
        scores = torch.tanh(self._keys[cases] + queries[:, None]) @ scorer
        weights = scores.masked_fill(~self._is_word[cases], -torch.inf).softmax(1)
        return (weights[:, None] @ self._values[cases]).squeeze(1), weights


def convolve_and_attend(
    taps: Tensor, bias: Tensor, key: Tensor, queries: Tensor, scorer: Tensor,
    words: Tensor, offsets: Tensor, cases: Tensor, fused: bool
) -> tuple[Tensor, Tensor]:  # fmt: skip
    """For training, where all queries are known at once: the pooled states and the contexts, with gradients."""
    if fused:
        return _ConvolveAndAttend.apply(taps, bias, key, queries, scorer, words, offsets, cases)
    encoded = Encoded(taps, bias, key, words, offsets, fused)
    return encoded.pooled, encoded.attend(queries, scorer, cases)[0]
