"""Ranking on LeCaRD's queries, from their text alone.

    causeway build criminal CORPUS/criminal CORPUS/cail2018 --out BUILD
    causeway casebase CORPUS/criminal --model BUILD/model --out CASEBASE
    python -m benchmarks.retrieval CASEBASE [--write]

"cross-validated" chooses the comparison's settings on five sixths of the queries and scores
the other sixth, in turn. `--write` chooses them on all, and puts them in the built-in scheme.
"""

import sys
from itertools import product

import numpy as np

from benchmarks.corpus import CORPUS
from benchmarks.weights import compare_by, write_comparison
from flows.cli.retrieval import ranked_ids
from models.ipf.evaluation import graded, mean_scores
from models.ipf.points import Signals
from models.ipf.ranking import Weights
from models.ipf.research import Researcher, read_queries
from models.ipf.search import rank_cases
from schemas.elements import Comparison
from schemas.relevance import read_qrels

FOLDS = 6
RECALL_MARGIN = 0.02
DOMAIN = "criminal"
CHOICES = [
    Comparison(likeness=weight, feedback=feedback, closest=closest, rarity=rarity)
    for rarity, weight, feedback, closest in product(("cause", "base"), (1, 2, 3), (0, 0.5), (0, 0.3, 0.6))
]


def _named(comparison):
    """Its rarity, likeness, feedback and closest."""
    return f"{comparison.rarity}, {comparison.likeness:g}, {comparison.feedback:g}, {comparison.closest:g}"


def main(researcher, write):
    base, grades = researcher.base, read_qrels(CORPUS / "retrieval/lecard.qrels")
    judgments = read_queries(str(CORPUS / "retrieval/lecard-queries.jsonl"), base)
    queries = {judgment.id: researcher.maker.from_judgment(judgment) for judgment in judgments}

    def scores(rank, weights, **signals):
        rankings = {
            name: rank_cases(base, query, rank, base.size, None, weights, Signals(**signals)).numbers
            for name, query in queries.items()
        }
        return [graded(ranked_ids(base, numbers, grades[name]), grades[name], 3) for name, numbers in rankings.items()]

    default = Weights()
    rows = {rank: scores(rank, default) for rank in ("bm25", "nearest", "ipf", "blend")}
    rows["blend without comparison"] = scores("blend", default._replace(comparison=0))
    rows["blend without elements"] = scores(
        "blend", default._replace(issues=0, factors=0, features=0, comparison=0), elements=0, likely_points=0
    )
    grid = []
    for comparison in CHOICES:
        compare_by(base, DOMAIN, comparison)
        grid.append(scores("blend", default))
        rows[_named(comparison)] = grid[-1]

    def choose(kept):
        """By MAP and NDCG, among the choices whose recall stays near BM25's."""
        least = mean_scores([rows["bm25"][i] for i in kept])["recall@100"] - RECALL_MARGIN
        means = [mean_scores([own[i] for i in kept]) for own in grid]
        merits = [(own["recall@100"] >= least, own["MAP"] + own["NDCG@10"]) for own in means]
        return merits.index(max(merits))

    folds = np.arange(len(queries)) % FOLDS
    chosen = [choose(np.flatnonzero(folds != fold)) for fold in range(FOLDS)]
    rows["blend, cross-validated"] = [grid[chosen[fold]][i] for i, fold in enumerate(folds)]
    print(f"{'':30}" + "".join(f"{name:>12}" for name in rows["bm25"][0]))
    for name, own in rows.items():
        print(f"{name:30}" + "".join(f"{value:12.3f}" for value in mean_scores(own).values()))
    print("chosen:", *(_named(CHOICES[i]) for i in chosen), sep="\n  ")
    if write:
        write_comparison(DOMAIN, CHOICES[choose(range(len(queries)))])


if __name__ == "__main__":
    main(Researcher(sys.argv[1]), "--write" in sys.argv[2:])
