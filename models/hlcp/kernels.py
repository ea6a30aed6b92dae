"""The two per-word loops of HLCP and their gradients, fused for the CPU. Cases lie end to end, with no padding."""

import numpy as np
from numba import njit, prange

_kernel = njit(parallel=True, fastmath=True, cache=True, error_model="numpy")
ONE, TWO, FOUR = np.float32(1), np.float32(2), np.float32(4)


@_kernel
def convolve(
    taps: np.ndarray, bias: np.ndarray, words: np.ndarray, offsets: np.ndarray, values: np.ndarray, peaks: np.ndarray
) -> None:
    """Add up each position's taps, apply ReLU, and note where each filter peaks in each case."""
    width, size = taps.shape[1:]
    for case in prange(len(offsets) - 1):
        first, end = offsets[case], offsets[case + 1]
        highest, peak = np.full(size, -ONE), peaks[case]
        for position in range(first, end):
            value = values[position]
            for h in range(size):
                value[h] = bias[h]
            for source in range(max(position - width // 2, first), min(position + width - width // 2, end)):
                tap = taps[words[source], source - position + width // 2]
                for h in range(size):
                    value[h] += tap[h]
            for h in range(size):
                value[h] = max(value[h], np.float32(0))
                peak[h] = position if value[h] > highest[h] else peak[h]
                highest[h] = max(highest[h], value[h])


@_kernel
def convolve_back(
    gradient: np.ndarray, values: np.ndarray, words: np.ndarray, offsets: np.ndarray, taps: np.ndarray, lanes: int
) -> None:
    """Pass `gradient` back through the ReLU in place, and into the taps. A lane owns its words, so sums repeat."""
    width, size = taps.shape[1:]
    for position in prange(len(words)):
        for h in range(size):
            gradient[position, h] = gradient[position, h] if values[position, h] > 0 else np.float32(0)
    for lane in prange(lanes):
        taps[lane::lanes] = 0
        for case in range(len(offsets) - 1):
            first, end = offsets[case], offsets[case + 1]
            for source in range(first, end):
                if words[source] % lanes == lane:
                    for position in range(
                        max(source + width // 2 - width + 1, first), min(source + width // 2 + 1, end)
                    ):
                        tap, passed = taps[words[source], source - position + width // 2], gradient[position]
                        for h in range(size):
                            tap[h] += passed[h]


@_kernel
def attend(
    keys: np.ndarray, queries: np.ndarray, scorer: np.ndarray, values: np.ndarray, offsets: np.ndarray,
    asking: np.ndarray, weights: np.ndarray, contexts: np.ndarray,
) -> None:  # fmt: skip
    """Bahdanau attention for each query of each case; `asking` holds the bounds of each case's queries.

    `keys` and `queries` come as exp(2x), since tanh(k + q) = 1 - 2 / (1 + exp(2k) exp(2q)) costs one division.
    """
    size = keys.shape[1]
    for case in prange(len(offsets) - 1):
        first, length = offsets[case], offsets[case + 1] - offsets[case]
        for pair in range(asking[case], asking[case + 1]):
            query, weight, context = queries[pair], weights[pair, :length], contexts[pair]
            for i in range(length):
                key, score = keys[first + i], np.float32(0)
                for h in range(size):
                    score += scorer[h] / (ONE + key[h] * query[h])
                weight[i] = -TWO * score
            highest, total = weight.max(), np.float32(0)
            for i in range(length):
                weight[i] = np.exp(max(weight[i] - highest, np.float32(-30)))
                total += weight[i]
            context[:] = 0
            for i in range(length):
                weight[i] /= total
                value, share = values[first + i], weight[i]
                for h in range(len(value)):
                    context[h] += share * value[h]


@_kernel
def attend_back(
    keys: np.ndarray, queries: np.ndarray, scorer: np.ndarray, values: np.ndarray, offsets: np.ndarray,
    asking: np.ndarray, weights: np.ndarray, contexts: np.ndarray, gradient: np.ndarray,
    to_values: np.ndarray, to_queries: np.ndarray, to_scorer: np.ndarray,
) -> None:  # fmt: skip
    """Gradients for the plain keys and queries. The keys' own overwrites `keys`."""
    size = keys.shape[1]
    for case in prange(len(offsets) - 1):
        to_key, to_own_scorer = np.empty(size, np.float32), to_scorer[case]
        means = (gradient[asking[case] : asking[case + 1]] * contexts[asking[case] : asking[case + 1]]).sum(1)
        for position in range(offsets[case], offsets[case + 1]):
            key, value, to_value = keys[position], values[position], to_values[position]
            to_key[:] = 0
            to_value[:] = 0
            for pair in range(asking[case], asking[case + 1]):
                query, passed, to_query = queries[pair], gradient[pair], to_queries[pair]
                share, agreement = weights[pair, position - offsets[case]], np.float32(0)
                for h in range(len(value)):
                    agreement += passed[h] * value[h]
                    to_value[h] += share * passed[h]
                to_score = share * (agreement - means[pair - asking[case]])
                for h in range(size):
                    part = ONE / (ONE + key[h] * query[h])
                    slope = to_score * scorer[h] * FOUR * part * (ONE - part)
                    to_own_scorer[h] += to_score * (ONE - TWO * part)
                    to_key[h] += slope
                    to_query[h] += slope
            for h in range(size):
                key[h] = to_key[h]
