"""How well the courts' case library and guiding cases are understood.

    python -m benchmarks.forms [--show CHECK]

Rules are developed on the even half of each source and checked on the odd. Leaks are judged against the file's
own lines, cut here at the headings that stand alone, and never against Causeway's sections.
"""

import argparse
import re
from collections import defaultdict

from benchmarks.corpus import CORPUS
from extractors.judgment.understanding import Understander
from extractors.readers import read_records
from schemas.rules import Rules

SOURCES = {"case library": "case-library-*/*.txt", "guiding cases": "guiding-cases/*.txt"}
HEADINGS = "基本案情|裁判结果|裁判理由|裁判要旨|裁判要点|关联索引|相关法条|关键词|执行结果|执行理由"
RUN = 20  # Chinese characters in a row that make a quotation
ORDER = re.compile(r"维持原判|生效裁判认为|[一二原]审(?:法院)?(?:经审理)?认为|判处(?:有期徒刑|拘役|死刑|无期徒刑)")


def runs(text):
    letters = re.sub(r"[^\u4e00-\u9fff]", "", text)
    return {letters[start : start + RUN] for start in range(len(letters) - RUN + 1)}


def leaks(source, fact):
    """Whether the fact shares a run of words with the reasoning or headnote that the story does not hold."""
    pieces = re.split(rf"(?m)(?:^|【)({HEADINGS})(?:】|$)", source)
    parts = defaultdict(str)
    for name, words in zip(pieces[1::2], pieces[2::2], strict=True):
        parts[name] += words
    opinion = runs(parts["裁判理由"] + parts["执行理由"]) | runs(parts["裁判要旨"] + parts["裁判要点"])
    return bool(runs(fact) & (opinion - runs(parts["基本案情"]))) or "生效裁判认为" in fact


def checks(source, judgment):
    fact = "".join(judgment.fact.split())
    return {
        "labelled": not judgment.rejected,
        "headnote": "headnote" in judgment.sections,
        "case number": bool(judgment.case_number),
        "court and date": bool(judgment.court and judgment.date),
        "outcome": bool(judgment.outcome),
        "articles": bool(judgment.articles),
        "no reasoning or headnote in fact": not leaks(source, fact),
        "own number not in fact": not any(n in fact for n in [judgment.case_number, *judgment.related_numbers] if n),
        "no words of an order in fact": not ORDER.search(fact),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", metavar="CHECK", help="list the files of the even half that fail it")
    shown, rules = parser.parse_args().show, Rules()
    understander = Understander(rules)
    for name, pattern in SOURCES.items():
        files, results = sorted((CORPUS / "later").glob(pattern)), defaultdict(lambda: ([], []))
        for place, file in enumerate(files):
            for judgment in understander.understand_all(read_records([str(file)], rules)):  # some files hold several
                for check, passed in checks(judgment.record.text, judgment).items():
                    results[check][place % 2].append(passed)
                    if check == shown and not passed and place % 2 == 0:
                        print(file.name, judgment.rejected or "")
        entries = sum(map(len, results["labelled"]))
        print(f"{name + f', {entries} entries':36}{'even':>8}{'odd':>8}{'all':>8}")
        for check, (even, odd) in results.items():
            print(f"  {check:34}" + "".join(f"{sum(half) / len(half):8.1%}" for half in (even, odd, even + odd)))


if __name__ == "__main__":
    main()
