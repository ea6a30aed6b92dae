"""Which of some elements a few cases have, and how near the start of the facts, without reading the cases."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from models.ipf.store.casebase import CaseBase
from schemas.elements import Element


class Places(NamedTuple):
    """A row an element and a column a case."""

    starts: np.ndarray
    """Where the evidence begins, or -1 if the case lacks the element."""
    is_courts: np.ndarray


@njit(cache=True, nogil=True)
def _look_up(
    rows: np.ndarray, starts: np.ndarray, speakers: np.ndarray, court: int, bounds: np.ndarray, wanted: np.ndarray,
    first_column: int, places: Places,
) -> None:  # fmt: skip
    """An element's rows ascend, as `wanted` does, so each search goes on from the last in doubling steps."""
    for element in range(len(bounds)):
        at, end = bounds[element, 0], bounds[element, 1]
        for column in range(len(wanted)):
            step = 1
            while at < end and rows[at] < wanted[column]:
                if at + step < end and rows[at + step] < wanted[column]:
                    at, step = at + step, 2 * step
                else:
                    at, step = at + 1, 1
            if at < end and rows[at] == wanted[column]:
                places.starts[element, first_column + column] = starts[at]
                places.is_courts[element, first_column + column] = speakers[at] == court


def places_of(base: CaseBase, elements: Sequence[Element], numbers: np.ndarray) -> Places:
    """`numbers` ascend."""
    shape, keys = (len(elements), len(numbers)), tuple(element.key for element in elements)
    places = Places(np.full(shape, -1, np.int32), np.zeros(shape, bool))
    edges = np.searchsorted(numbers, base.starts)
    for volume, first_number, left, right in zip(base.volumes, base.starts, edges, edges[1:], strict=False):
        if left < right:
            _look_up(*volume.coding, volume.bounds(keys), numbers[left:right] - first_number, left, places)
    for column in np.flatnonzero(np.isin(numbers, base.corrected)):
        held = {evidence.element for evidence in base.evidence(int(numbers[column]))}
        places.starts[:, column] = np.where([own in held for own in elements], places.starts[:, column].clip(min=0), -1)
    return places
