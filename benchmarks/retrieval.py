"""Ranking on LeCaRD's queries, from their text alone.

    causeway build criminal CORPUS/criminal CORPUS/cail2018 --out BUILD
    causeway casebase CORPUS/criminal --model BUILD/model --out CASEBASE
    python -m benchmarks.retrieval CASEBASE

"cross-validated" chooses the weights on five sixths of the queries and scores the other sixth, in turn.
"""

import sys
from functools import partial
from itertools import product

import numpy as np

from benchmarks.corpus import CORPUS
from flows.cli.retrieval import ranked_ids
from models.ipf.evaluation import graded, mean_scores
from models.ipf.ranking import Weights
from models.ipf.research import Researcher, read_queries
from models.ipf.search import rank_cases
from schemas.relevance import read_qrels

FOLDS = 6
RECALL_MARGIN = 0.02


def main(folder):
    researcher, grades = Researcher(folder), read_qrels(CORPUS / "retrieval/lecard.qrels")
    base = researcher.base
    judgments = read_queries(str(CORPUS / "retrieval/lecard-queries.jsonl"), base)
    queries = {judgment.id: researcher.maker.from_judgment(judgment) for judgment in judgments}

    def scores(rank, weights):
        rankings = {
            name: rank_cases(base, query, rank, base.size, weights=weights).numbers for name, query in queries.items()
        }
        return [graded(ranked_ids(base, numbers, grades[name]), grades[name], 3) for name, numbers in rankings.items()]

    default = Weights()
    rows = {rank: scores(rank, default) for rank in ("bm25", "nearest", "ipf", "blend")}
    rows["blend, cause and text only"] = scores("blend", default._replace(issues=0, factors=0, features=0))
    for part in ("issues", "factors", "features"):
        rows[f"blend without {part}"] = scores("blend", default._replace(**{part: 0}))
    choices = product((0.6, 1, 1.5), (0.1, 0.2), (0, 0.15, 0.3, 0.5))
    grid = {
        w: scores("blend", w)
        for w in (Weights(cause, share / 2, share, share, listed) for cause, share, listed in choices)
    }

    def merit(weights, kept):
        """MAP and NDCG, among weights whose recall stays near BM25's."""
        ours, text = (mean_scores([own[i] for i in kept]) for own in (grid[weights], rows["bm25"]))
        return ours["recall@100"] >= text["recall@100"] - RECALL_MARGIN, ours["MAP"] + ours["NDCG@10"]

    folds = np.arange(len(queries)) % FOLDS
    chosen = [max(grid, key=partial(merit, kept=np.flatnonzero(folds != fold))) for fold in range(FOLDS)]
    rows["blend, cross-validated"] = [grid[chosen[fold]][i] for i, fold in enumerate(folds)]
    print(f"{'':30}" + "".join(f"{name:>12}" for name in rows["bm25"][0]))
    for name, own in rows.items():
        print(f"{name:30}" + "".join(f"{value:12.3f}" for value in mean_scores(own).values()))
    print("chosen:", *chosen, sep="\n  ")


if __name__ == "__main__":
    main(sys.argv[1])
