"""The share of the top five that are on point, for matters in plain words.

    causeway casebase CORPUS/civil --out CASEBASE
    python -m benchmarks.points CASEBASE [MATTERS]

A result is on point if its reasoning matches the matter's `point_regex`. Only a matter's `text` is searched for.
"""

import json
import re
import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpus import CORPUS
from models.ipf import variety
from models.ipf.advice.reasons import by_holdings
from models.ipf.points import Signals
from models.ipf.queries import told_in
from models.ipf.research import Researcher
from models.ipf.search import rank_cases

TOP = 5
MATTERS = Path(__file__).with_name("matters.jsonl")


def read_matters(path):
    """Each matter by its group: its half, or else its file."""
    groups = defaultdict(list)
    for source in (Path(path), CORPUS / "keys/points.jsonl"):
        for matter in map(json.loads, source.read_text(encoding="utf-8").splitlines()):
            groups[matter.get("half", source.name)].append(matter)
    return groups


def is_on_point(base, number, matter):
    case = base.whole(number)
    reasoning = "\n".join(case["text"][start:end] for start, end in told_in(case, ["reasoning"]))
    return bool(re.search(matter["point_regex"], reasoning))


def rankings(base):
    """Each takes a query."""
    rank = partial(rank_cases, base, top=TOP)

    def as_shown(query):
        distinct, _ = variety.fold_series(base, by_holdings(base, query, rank(query, top=variety.SPARE)), TOP)
        return variety.share_places(base, query, distinct).take(slice(TOP))

    return {
        "BM25": partial(rank, rank="bm25"),
        "the default": rank,
        "as shown: holdings read, series folded": as_shown,
        "without the reasoning or its points": lambda query: rank(replace(query, in_reasoning=None)),
        "without elements": lambda query: rank(replace(query, evidence=[], likely_points={})),
        "without the elements that phrases find": lambda query: rank(replace(query, evidence=[])),
        "without the likely points": partial(rank, signals=Signals(likely_points=0)),
        "without the cause": lambda query: rank(replace(query, causes={})),
        "without the query's words in the reasoning": partial(rank, signals=Signals(words=0)),
        "without the courts' wording": partial(rank, signals=Signals(passage=0, wording=0)),
        "without the best passage": partial(rank, signals=Signals(passage=0)),
    }


def main(folder, matters=MATTERS):
    researcher, groups = Researcher(folder), read_matters(matters)
    base, ways = researcher.base, rankings(researcher.base)
    shares = defaultdict(list)
    for group, members in groups.items():
        for matter in members:
            query = researcher.maker.from_judgment(researcher.understand(matter["text"]))
            for name, rank in ways.items():
                share = sum(is_on_point(base, number, matter) for number in rank(query).numbers) / TOP
                shares[name, group].append(share)
                shares[name, "all"].append(share)
    columns = [*groups, "all"]
    headings = [f"{group} ({len(shares['BM25', group])})" for group in columns]
    print(f"{'':44}" + "".join(f"{heading:>20}" for heading in headings))
    for name in ways:
        print(f"{name:44}" + "".join(f"{np.mean(shares[name, group]):20.2f}" for group in columns))


if __name__ == "__main__":
    main(*sys.argv[1:])
