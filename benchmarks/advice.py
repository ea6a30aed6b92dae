"""How far the advice can be trusted.

python -m benchmarks.advice BASE                 each case's outcome predicted from its like cases, leaving it out
python -m benchmarks.advice BASE --read MATTERS  the leading holdings for each line of a file, to be read
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

import causeway
from models.ipf.advice.copies import originals
from models.ipf.advice.on_point import LEADERS
from models.ipf.advice.outlook import CLEAR_MAJORITY, TRIAL_OUTCOMES, outlook
from models.ipf.queries import told_in
from models.ipf.research import Researcher
from models.ipf.search import rank_cases

RESAMPLES = 2000


def predicted(researcher: Researcher, number: int) -> dict[str, Any] | None:
    """From the case's claim and facts, typed as a new matter's would be. It and its copies are not counted."""
    base = researcher.base
    case = base.whole(number)
    told = "\n".join(case["text"][start:end] for start, end in told_in(case))
    if not told.strip():
        return None
    query = researcher.maker.from_judgment(researcher.understand(told))
    query.own_number = number
    for scores in (query.similarity, query.in_reasoning):
        if scores is not None:
            scores[number] = 0
            scores /= scores.max() or 1
    leaders = rank_cases(base, query, top=LEADERS)
    together = np.array([number, *leaders.numbers])
    is_copy = np.array(originals(base, together, base.values("title", together)))[1:] == 0
    return outlook(base, query, leaders.take(~is_copy))["likely"]


def _report(name: str, rights: np.ndarray, seed: int) -> None:
    """`rights` has a row for each case: whether its like cases were right, and whether its cause was."""
    if not len(rights):
        return
    gains = rights[:, 0] - rights[:, 1]
    low, high = np.percentile(np.random.default_rng(seed).choice(gains, (RESAMPLES, len(gains))).mean(1), [2.5, 97.5])
    like, usual = rights.mean(0)
    print(
        f"{name}: {len(rights)} cases, {like:.1%} against {usual:.1%}, {gains.mean():+.1%} ({low:+.1%} to {high:+.1%})"
    )


def leave_one_out(folder: str, cases: int, seed: int) -> None:
    researcher = Researcher(folder)
    table = researcher.base.table
    tried = {
        number: (paths[0], outcome)
        for number, (paths, outcome) in enumerate(
            zip(*(table[name].to_pylist() for name in ("cause_paths", "outcome")), strict=True)
        )
        if paths and outcome in TRIAL_OUTCOMES
    }
    by_cause = defaultdict[str, Counter[str]](Counter)
    for cause, outcome in tried.values():
        by_cause[cause][outcome] += 1

    groups, calls = defaultdict[str, list[tuple[bool, bool]]](list), Counter[tuple[str, str]]()
    for number in np.random.default_rng(seed).permutation(list(tried))[:cases].tolist():
        cause, outcome = tried[number]
        others = by_cause[cause] - Counter([outcome])
        usual = max(TRIAL_OUTCOMES, key=others.__getitem__)
        likely = predicted(researcher, number)
        rights = ((likely["outcome"] if likely else usual) == outcome, usual == outcome)
        groups["all, with the cause's outcome where none is given"].append(rights)
        if likely:
            groups["given"].append(rights)
            groups["mostly agree" if likely["share"] >= CLEAR_MAJORITY else "divided"].append(rights)
            calls[outcome, likely["outcome"]] += 1
    for name, group in groups.items():
        _report(name, np.array(group, int), seed)
    for (outcome, called), count in sorted(calls.items()):
        print(f"{outcome}, called {called}: {count}")


def read(folder: str, matters: str, each: int) -> None:
    """A mass suit's holding is shown once."""
    base, seconds = causeway.open_casebase(folder), []
    for matter in Path(matters).read_text("utf-8").split():
        start = time.process_time()
        results = base.search(matter)
        print(f"\n{matter} ({results.outlook.cases} on point) {results.why_empty}")
        seconds.append(time.process_time() - start)
        distinct: dict[str, causeway.Precedent] = {}
        for result in results:
            distinct.setdefault((result.holding or "")[:12], result)
        for result in list(distinct.values())[:each]:
            print(f"  {result.rank}. {result.outcome}; for the {result.favours}: {result.holding}")
    print(f"\nA search with its outlook: median {np.median(seconds) * 1000:.0f} ms of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--read", metavar="MATTERS")
    parser.add_argument("--each", type=int, default=2, help="results to read for each matter")
    arguments = parser.parse_args()
    if arguments.read:
        read(arguments.base, arguments.read, arguments.each)
    else:
        leave_one_out(arguments.base, arguments.cases, arguments.seed)
