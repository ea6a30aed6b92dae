"""Score rankings against citations, as the paper does, or against graded judgments of relevance."""

from collections.abc import Mapping, Sequence

import numpy as np

RECALL_DEPTH = 100
PLACES = 10
_LEAST_STEP = np.float32(1e-7)


def graded(ranking: Sequence[str], grades: Mapping[str, int], relevant: int) -> dict[str, float]:
    """LeCaRD's protocol: only judged cases are ranked, and the gain is the grade. Recall is over the whole ranking.

    A judged case that was not retrieved earns nothing.
    """
    gains = np.array([grades[case] for case in ranking if case in grades], float)
    hits, wanted = gains >= relevant, {case for case, grade in grades.items() if grade >= relevant}
    ideal = np.sort(list(grades.values()))[::-1]
    discounted = [(own[:10] / np.log2(np.arange(len(own[:10])) + 2)).sum() for own in (gains, ideal)]
    return {
        "P@5": hits[:5].sum() / 5,
        "MAP": (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / max(len(wanted), 1),
        "NDCG@10": discounted[0] / (discounted[1] or 1),
        f"recall@{RECALL_DEPTH}": len(wanted.intersection(ranking[:RECALL_DEPTH])) / max(len(wanted), 1),
    }


def mean_scores(scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([score[name] for score in scores])) for name in scores[0]}


def cited_places(ranking: Sequence[str], cited: Sequence[str]) -> list[int]:
    """Each cited case's place from 1, or 0 if it was not retrieved."""
    places = {case: place for place, case in enumerate(ranking, 1)}
    return [places.get(case, 0) for case in cited]


def run_scores(scores: Sequence[float]) -> list[float]:
    """Scorers sort a run by score, in single precision, and break ties their own way; so each is below the last."""
    distinct: list[np.float32] = []
    for score in np.array(scores, np.float32):
        if distinct:
            # A fixed step as well, since the neighbours of zero are so small that some programs read them as zero.
            score = min(score, np.nextafter(distinct[-1], np.float32(-np.inf)), distinct[-1] - _LEAST_STEP)
        distinct.append(score)
    return [float(score) for score in distinct]


def cover(places: Sequence[int]) -> dict[str, float]:
    """The paper's section 5.3: the share of cited cases retrieved, and where those were ranked."""
    found = np.array([place for place in places if place])
    shares = np.bincount(found.clip(max=PLACES + 1).astype(int), minlength=PLACES + 2)[1:] / max(len(found), 1)
    names = [*(f"place {place}" for place in range(1, PLACES + 1)), "lower"]
    return {
        "cover rate": len(found) / len(places),
        "top 4": float(shares[:4].sum()),
        **dict(zip(names, shares.tolist(), strict=True)),
    }
