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
from models.ipf.advice.copies import originals, parties_in
from models.ipf.advice.forecast import CLEAR, TRIAL_OUTCOMES, likely
from models.ipf.advice.on_point import tells_its_case
from models.ipf.queries import Query, told_in
from models.ipf.research import Researcher
from models.ipf.store.casebase import CaseBase

RESAMPLES = 2000
COPIES_SOUGHT, AT_ONCE = 1500, 100
COPY = 0.5  # looser than a series, and whatever its outcome, so that no twin gives the answer away


def _with_copies(base: CaseBase, number: int, query: Query) -> np.ndarray:
    """For every case, whether it is this one or a copy of it."""
    assert query.similarity is not None
    near = np.argsort(-query.similarity)[:COPIES_SOUGHT]
    own, *titles = base.values("title", [number, *near])
    related = near[[bool(parties_in(own) & parties_in(title)) for title in titles]]
    found = np.arange(base.size) == number
    for start in range(0, len(related), AT_ONCE):
        together = np.array([number, *related[start : start + AT_ONCE]])
        parties = [parties_in(title) for title in base.values("title", together)]
        found[together] |= originals(base, together, parties, COPY) == 0
    return found


def predicted(researcher: Researcher, number: int) -> dict[str, Any] | None:
    """From the case's claim and facts, typed as a new matter's would be. It and its copies are not counted."""
    base = researcher.base
    case = base.whole(number)
    told = "\n".join(case["text"][start:end] for start, end in told_in(case))
    if not told.strip():
        return None
    query = researcher.maker.from_judgment(researcher.understand(told))
    if not tells_its_case(query):
        return None
    return likely(base, query, ~_with_copies(base, number, query))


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

    stated = defaultdict[bool, list[float]](list)
    groups, calls = defaultdict[str, list[tuple[bool, bool]]](list), Counter[tuple[str, str]]()
    for number in np.random.default_rng(seed).permutation(list(tried))[:cases].tolist():
        cause, outcome = tried[number]
        others = by_cause[cause] - Counter([outcome])
        usual = max(TRIAL_OUTCOMES, key=others.__getitem__)
        call = predicted(researcher, number)
        rights = ((call["outcome"] if call else usual) == outcome, usual == outcome)
        groups["all, with the cause's outcome where none is given"].append(rights)
        if call:
            groups["given"].append(rights)
            groups["mostly agree" if call["share"] >= CLEAR else "divided"].append(rights)
            stated[call["share"] >= CLEAR].append(call["share"])
            calls[outcome, call["outcome"]] += 1
    for name, group in groups.items():
        _report(name, np.array(group, int), seed)
    for is_clear, shares in stated.items():
        print(f"mean share stated, {'mostly agree' if is_clear else 'divided'}: {np.mean(shares):.1%}")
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
