"""Which of two loan cases is closer to a third, against legal experts' choice, through `search`.

    python -m benchmarks.triplets [--write]

The weights are fitted on nine tenths of the queries and scored on the other tenth, in turn. `--write` fits them on
all, and puts them in the built-in scheme.
"""

import json
import subprocess
import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.corpus import CORPUS
from benchmarks.measuring import CAUSEWAY, WORK
from benchmarks.weights import compare_by, write_comparison
from models.ipf.comparison import GENERAL, differences
from models.ipf.research import Researcher
from schemas.elements import ISSUE, Comparison
from schemas.options import SearchOptions

FOLDS = 10
DOMAIN = "lending"
LEAST_CASES = 5  # with an element, for it to be given a weight
PRIOR, STIFFNESS = 0.2, 2.0  # every weight is drawn towards the same value
REST_OF_BLEND = 0.25  # log-odds for one point of the score before comparison


def built(texts):
    folder = WORK / "triplets"
    folder.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"id": str(number), "text": text}, ensure_ascii=False) for number, text in enumerate(texts))
    (folder / "cases.jsonl").write_text("\n".join(lines), encoding="utf-8")
    command = [CAUSEWAY, "casebase", folder / "cases.jsonl", "--out", folder / "base", "--workers", "1"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Researcher(folder / "base")


def fitted(leads, rest):
    """Logistic regression. `leads` says in which elements the closer case differs less; none counts for a case."""

    def loss(weights):
        odds, pull = leads @ weights + REST_OF_BLEND * rest, weights - PRIOR
        slope = 2 * STIFFNESS * pull - expit(-odds) @ leads
        return np.logaddexp(0, -odds).sum() + STIFFNESS * pull @ pull, slope

    start = np.full(leads.shape[1], PRIOR)
    return minimize(loss, start, jac=True, bounds=[(0, None)] * len(start)).x / REST_OF_BLEND


class Trial:
    def __init__(self):
        rows = list(map(json.loads, (CORPUS / "keys/lending-triplets.jsonl").read_text(encoding="utf-8").splitlines()))
        texts = sorted({text for row in rows for text in row.values()})
        self.researcher = built(texts)
        self.base = self.researcher.base
        self.pairs = [[str(texts.index(row[side])) for side in ("closer", "farther")] for row in rows]
        asked, self.query_of = np.unique([row["query"] for row in rows], return_inverse=True)
        self.judgments = [self.researcher.understand(str(text)) for text in asked]

    def margins(self, triplets, rank="blend"):
        """By how much `search` scores the closer case above the farther."""
        options, scores = SearchOptions(casebase="", rank=rank, top=self.base.size, trec=True), {}
        for query in set(self.query_of[triplets]):
            results = self.researcher.search(options, self.judgments[query]).results
            scores[query] = {result["id"]: result["score"] for result in results}
        own = ([scores[self.query_of[i]].get(name, 0) for name in self.pairs[i]] for i in triplets)
        return np.array([closer - farther for closer, farther in own])

    def leads(self, elements):
        queries = list(map(self.researcher.maker.from_judgment, self.judgments))
        differing = [differences(self.base, query, elements, np.arange(self.base.size)) for query in queries]
        numbers = [list(map(self.base.number_of, pair)) for pair in self.pairs]
        return np.array([np.diff(differing[q][:, pair])[:, 0] for q, pair in zip(self.query_of, numbers, strict=True)])


def main(write):
    trial = Trial()
    base, everything = trial.base, np.arange(len(trial.pairs))
    shipped, general = base.scheme.comparison[DOMAIN], base.scheme.comparison[GENERAL]
    elements = [
        element
        for element, definition in base.definitions.items()
        if definition.domain == DOMAIN and element.kind != ISSUE and len(base.having(element)) >= LEAST_CASES
    ]

    def weighted(weights):
        named = {element.key: round(float(weight), 2) for element, weight in zip(elements, weights, strict=True)}
        return Comparison(causes=shipped.causes, differences={key: weight for key, weight in named.items() if weight})

    def margins_by(comparison, triplets=everything):
        compare_by(base, DOMAIN, comparison)
        return trial.margins(triplets)

    rows = {rank: trial.margins(everything, rank) for rank in ("bm25", "ipf")}
    rest = rows["blend without comparison"] = margins_by(Comparison())
    rows["likeness, as for other civil causes"] = margins_by(general)
    rows["differences, equal weights"] = margins_by(weighted(np.full(len(elements), PRIOR / REST_OF_BLEND)))
    leads, folds, held_out = trial.leads(elements), trial.query_of % FOLDS, np.zeros(len(rest))
    for fold in range(FOLDS):
        weights = fitted(leads[folds != fold], rest[folds != fold])
        held_out[folds == fold] = margins_by(weighted(weights), np.flatnonzero(folds == fold))
    rows["differences, cross-validated"] = held_out
    rows["shipped weights, fitted on these"] = margins_by(shipped)
    for name, margins in rows.items():
        print(f"{name:40}{np.mean(1 + np.sign(margins)) / 2:.3f}")  # a tie is half right
    if write:
        write_comparison(DOMAIN, weighted(fitted(leads, rest)))


if __name__ == "__main__":
    main("--write" in sys.argv[1:])
