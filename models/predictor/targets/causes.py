"""Every cause that applies to a case."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from models.ngrams.counting import Rows
from models.ngrams.scorer import REACH
from models.ngrams.solver import margins
from models.predictor.ragged import Ragged
from models.predictor.targets.choosing import chances_from, fit_chances, how_many, log_odds, stacked
from models.predictor.targets.evidence import Evidence
from schemas.causes import CausePath, is_within

CANDIDATES = 12
PASSAGE, SHORTEST_PASSAGE = 150, 16  # characters
RARITY = 0.7  # a validation case counts for its causes' frequencies to the minus this power


def _best_passages(evidence: Evidence, firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's highest margin on any passage, and its greatest lead there over the case's first cause.

    A second offence may be one sentence of a long story. It leads in its own passage, as a mere look-alike does not.
    """
    best, leads = [], []
    for fact, first in zip(evidence.cases["fact"].to_pylist(), firsts, strict=True):
        size = min(PASSAGE, max(len(fact) // 3, SHORTEST_PASSAGE))
        starts = range(0, max(min(len(fact), REACH) - size // 2, 1), size // 2)
        own = evidence.grams.margins(evidence.grams.text_rows([fact[at : at + size] for at in starts]))
        best.append(own.max(0))
        leads.append((own - own[:, [first]]).max(0))
    return np.array(best), np.array(leads)


def _name_shares(evidence: Evidence) -> np.ndarray:
    """How much of each cause's name the text has, in pieces and however long the text is."""
    names, rows = evidence.grams.name_rows(evidence.labels), evidence.rows
    named, places = np.unique(names.columns, return_inverse=True)
    shares = np.zeros((len(named) + 1, len(evidence.labels.classes)), np.float32)
    shares[places, Ragged(names.offsets, names.columns).owners()] = names.values**2
    offsets, present = Ragged(rows.offsets, rows.columns).where(np.isin(rows.columns, named))
    columns = np.searchsorted(named, present).astype(np.int32)
    return margins(Rows(offsets, columns, np.ones(len(columns), np.float32)), shares)


def rarity(causes: Ragged, counts: np.ndarray) -> np.ndarray:
    """How much each case counts for, 1 on average, given the training cases of each class."""
    weights = causes.marks(len(counts)) @ counts.clip(min=1) ** -RARITY
    return weights / weights.mean()


def decode(candidates: np.ndarray, chances: np.ndarray, classes: Sequence[CausePath]) -> list[int]:
    """The first candidate, then those worth adding. None is another's ancestor."""
    kept = [0]
    for place in 1 + np.argsort(-chances[1:], kind="stable"):
        path, others = classes[candidates[place]], [classes[candidates[other]] for other in kept]
        if not any(is_within(path, other) or is_within(other, path) for other in others):
            kept.append(place)
    return candidates[kept[: how_many(chances[kept])]].tolist()


class CauseSets(NamedTuple):
    together: np.ndarray
    """The training cases that have both of two classes."""
    calibration: np.ndarray

    def _signs(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Each case's likeliest classes, and the signs that each applies."""
        candidates = np.argsort(-evidence.probabilities, kind="stable")[:, :CANDIDATES]

        def own(values: np.ndarray) -> np.ndarray:
            return np.take_along_axis(values, candidates, 1)

        first, counts = candidates[:, :1], self.together.diagonal()
        is_first, margin = candidates == first, own(evidence.grams.margins(evidence.rows))
        frequency = np.log1p(counts[candidates])
        beside_first = np.log((self.together[first, candidates] + 0.2) / (counts[first] + 5))
        length = np.log1p(pc.utf8_length(evidence.cases["fact"]).to_numpy() / PASSAGE)[:, None]
        without_first = own(evidence.grams.margins_beside(evidence.rows, first[:, 0]))
        best, lead = _best_passages(evidence, first[:, 0])
        signs = stacked(
            log_odds(own(evidence.probabilities)),
            1.0,
            is_first,
            margin,
            margin.clip(min=-0.5),
            frequency,
            margin * frequency,
            own(_name_shares(evidence)),
            own(best),
            own(lead),
            own(lead) * length,  # among many passages, one may lead by chance
            *(np.where(is_first, 0, sign) for sign in (margin[:, :1], beside_first, length, without_first)),
        )
        return candidates, signs

    def predict(self, evidence: Evidence) -> tuple[list[list[int]], np.ndarray]:
        """Each case's classes, and the chance that each class applies."""
        candidates, signs = self._signs(evidence)
        chances, applies = chances_from(signs, self.calibration), np.zeros_like(evidence.probabilities)
        np.put_along_axis(applies, candidates, chances, 1)
        return [decode(*case, evidence.labels.classes) for case in zip(candidates, chances, strict=True)], applies

    @classmethod
    def fitted(cls, train: Ragged, real: tuple[Evidence, Ragged], *joined: tuple[Evidence, Ragged]) -> Self:
        """On validation cases and their causes. Joined cases were drawn by rarity, and so all count the same."""
        size = len(real[0].labels.classes)
        together, beside = np.zeros((size, size), np.int32), train.take(train.owners())
        np.add.at(together, (train.values[beside.owners()], beside.values), 1)
        signs, applies = [], []
        for evidence, truth in (real, *joined):
            candidates, own = cls(together, np.empty(0))._signs(evidence)
            signs.append(own.reshape(candidates.size, -1))
            applies.append(np.take_along_axis(truth.marks(size), candidates, 1).ravel())
        counts_for = np.append(rarity(real[1], together.diagonal()), np.ones(sum(truth.rows for _, truth in joined)))
        counts_for = np.repeat(counts_for, candidates.shape[1])
        return cls(together, fit_chances(np.concatenate(signs), np.concatenate(applies), counts_for))
