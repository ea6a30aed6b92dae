"""Linear SVMs on sparse rows of unit length, by dual coordinate descent (Hsieh et al., 2008).

Weights have a row a feature, then one for the bias, and a column a label. For labels they may cover only
the first features, which are the commonest, and the rest are passed over.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numba import njit

from models.ngrams.counting import Rows
from models.ngrams.storing import StoredRows
from models.predictor.ragged import Ragged

COST = 1.0
PASSES = 6
BIAS = np.float32(0.05)  # the square of the constant feature
LOT = 1024  # rows in memory at once


def _lots(order: np.ndarray) -> Iterator[np.ndarray]:
    """A kernel is given a lot's rows, and their numbers among all rows, by which it finds their labels and duals."""
    return (order[start : start + LOT] for start in range(0, len(order), LOT))


@njit(inline="always")
def _margins(rows: Rows, row: int, weights: np.ndarray, out: np.ndarray) -> None:
    out[:] = weights[-1]
    for k in range(rows.offsets[row], rows.offsets[row + 1]):
        if rows.columns[k] >= len(weights) - 1:
            continue
        value, weight = rows.values[k], weights[rows.columns[k]]
        for c in range(len(out)):
            out[c] += value * weight[c]


@njit(cache=True, fastmath=True, nogil=True)
def margins(rows: Rows, weights: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows.offsets) - 1, weights.shape[1]), np.float32)
    for row in range(len(out)):
        _margins(rows, row, weights, out[row])
    return out


@njit(cache=True, fastmath=True, nogil=True)
def _add_to_centres(rows: Rows, numbers: np.ndarray, labels: Ragged, weights: np.ndarray) -> None:
    for row, number in enumerate(numbers):
        own = labels.values[labels.offsets[number] : labels.offsets[number + 1]]
        for label in own:
            for k in range(rows.offsets[row], rows.offsets[row + 1]):
                weights[rows.columns[k], label] += rows.values[k] / len(own)


def set_centres(rows: StoredRows, order: np.ndarray, labels: Ragged, length: float, weights: np.ndarray) -> None:
    """Point each label's column of `weights` at the mean of its rows. A row is shared among its labels."""
    weights[:] = 0
    for lot in _lots(order):
        _add_to_centres(rows.take(lot), lot, labels, weights)
    squares = np.einsum("fl,fl->l", weights, weights, dtype=np.float64)
    weights *= (length / np.sqrt(squares + 1e-12)).astype(np.float32)


@njit(cache=True, fastmath=True, nogil=True)
def _descend(
    rows: Rows,
    numbers: np.ndarray,
    labels: Ragged,
    taught: np.ndarray,
    costs: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    """A step for each row on the squared hinge, for all labels at once."""
    size = weights.shape[1]
    reached, moved, moves = np.empty(size, np.float32), np.empty(size, np.int64), np.empty(size, np.float32)
    applies = np.zeros(size, np.bool_)
    for row, number in enumerate(numbers):
        _margins(rows, row, weights, reached)
        applies[:] = False
        for k in range(labels.offsets[number], labels.offsets[number + 1]):
            applies[labels.values[k]] = True
        count = 0
        for c in range(taught[number]):
            sign, slack = (1, 0.5 / costs[c]) if applies[c] else (-1, 0.5 / COST)
            dual = max(duals[number, c] - (sign * reached[c] - 1 + slack * duals[number, c]) / (1 + BIAS + slack), 0)
            if dual != duals[number, c]:
                moved[count], moves[count], duals[number, c] = c, sign * (dual - duals[number, c]), dual
                weights[-1, c] += BIAS * moves[count]
                count += 1
        for k in range(rows.offsets[row], rows.offsets[row + 1]):
            if rows.columns[k] >= len(weights) - 1:
                continue
            weight = weights[rows.columns[k]]
            for j in range(count):
                weight[moved[j]] += moves[j] * rows.values[k]


def fit_labels(
    rows: StoredRows,
    order: np.ndarray,
    labels: Ragged,
    costs: np.ndarray,
    weights: np.ndarray,
    work: Path,
    seed: int,
    taught: np.ndarray | None = None,
    passes: int = PASSES,
) -> None:
    """Fit `weights` in place, each label against the rest, on the rows in `order`. A row may have several labels.

    `costs` weigh each label's own rows. A row teaches only about the first `taught[row]` labels.
    """
    count, size = labels.rows, weights.shape[1]
    with (work / "duals").open("wb") as file:  # a sparse file would crash on a full disk
        file.writelines(bytes(4 * size) for _ in range(count))
    duals = np.asarray(np.memmap(work / "duals", np.float32, shape=(count, size)))
    taught = np.full(count, size) if taught is None else taught
    random = np.random.default_rng(seed)
    for _ in range(passes):
        for lot in _lots(random.permutation(order)):
            _descend(rows.take(lot), lot, labels, taught, costs, duals, weights)


@njit(cache=True, fastmath=True, nogil=True)
def _regress(
    blocks: tuple[Rows, ...],
    numbers: np.ndarray,
    values: np.ndarray,
    cost: float,
    duals: np.ndarray,
    weights: tuple[np.ndarray, ...],
) -> None:
    """A step for each row on the absolute error (Ho and Lin, 2012). These rows may have any length."""
    for row, number in enumerate(numbers):
        error, square = values[number], np.float32(0)
        for b in range(len(blocks)):
            rows, own = blocks[b], weights[b]
            error, square = error - own[-1, 0], square + BIAS
            for k in range(rows.offsets[row], rows.offsets[row + 1]):
                error -= own[rows.columns[k], 0] * rows.values[k]
                square += rows.values[k] ** 2
        dual = min(max(duals[number] + error / square, -cost), cost)
        move, duals[number] = dual - duals[number], dual
        for b in range(len(blocks)):
            rows, own = blocks[b], weights[b]
            own[-1, 0] += BIAS * move
            for k in range(rows.offsets[row], rows.offsets[row + 1]):
                own[rows.columns[k], 0] += move * rows.values[k]


def fit_values(
    blocks: tuple[StoredRows, ...],
    order: np.ndarray,
    values: np.ndarray,
    cost: float,
    weights: tuple[np.ndarray, ...],
    seed: int,
    passes: int = 5 * PASSES,
) -> None:
    """Fit a column of `weights` for each block of features, in place, so that their margins add up to `values`."""
    duals, random = np.zeros(len(values)), np.random.default_rng(seed)
    for _ in range(passes):
        for lot in _lots(random.permutation(order)):
            _regress(tuple(block.take(lot) for block in blocks), lot, values, cost, duals, weights)
