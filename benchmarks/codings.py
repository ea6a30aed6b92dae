"""Codings of real judgments: how many lack a substantive element, and seeded draws to read.

    python -m benchmarks.codings coverage [--documents N]
    python -m benchmarks.codings elements|holdings [--count N] [--seed N]

Rules were written on the even-numbered documents, and only the odd-numbered are used here.
"""

import argparse
import random
from collections import Counter

import polars as pl

from benchmarks.corpus import CORPUS
from extractors.judgment.coding import Coder
from extractors.preparation import preparer
from extractors.rulebook import built_in_scheme
from schemas.elements import FEATURE
from schemas.records import Record
from schemas.rules import TextSettings

COMMONEST = 30
CONTEXT = 50  # characters on each side of the evidence
CRIMINAL_SHARE = 0.2
FORMAL = ("被告缺席", "被告承认事实")
C3RD_PARTS = ("CaseRecord", "JudgeAccusation", "JudgeReason", "JudgeResult")


def coded(folder, count, chance):
    """Judgments among `count` odd-numbered documents, with their elements other than the cause."""
    title, parts = ("Case", C3RD_PARTS) if folder == "civil" else ("writName", ("qw",))
    rows = pl.read_parquet(CORPUS / folder / "*.parquet", columns=[title, *parts]).fill_null("")
    text, coder = preparer(TextSettings()), Coder(built_in_scheme())
    for name, *passages in rows[chance.sample(range(1, len(rows), 2), count)].iter_rows():
        judgment = text.understand(Record(folder, title=name, text="\n".join(passages)))
        if judgment.document_type == "judgment" and judgment.cause_paths and "reasoning" in judgment.sections:
            yield judgment, [evidence for evidence in coder.evidence_in(judgment) if evidence.end]


def coverage(documents, chance):
    cases, lacking = Counter(), Counter()
    for judgment, evidence in coded("civil", documents, chance):
        cause = judgment.cause_paths[0][-1]
        cases[cause] += 1
        if all(own.element.kind == FEATURE or own.element.name in FORMAL for own in evidence):
            lacking[cause] += 1
    for cause, count in cases.most_common(COMMONEST):
        print(f"{lacking[cause] / count:6.1%} of {count:4} {cause}")
    print(f"{lacking.total() / cases.total():6.1%} of {cases.total():4} in all causes")


def draw(count, chance, only_holdings):
    """One coding from each of `count` judgments."""
    criminal = round(count * CRIMINAL_SHARE)
    for folder, wanted in (("civil", count - criminal), ("criminal", criminal)):
        for judgment, evidence in coded(folder, 20 * wanted, chance):
            choices = [own for own in evidence if own.favours or not only_holdings]
            if not choices:
                continue
            own, text = chance.choice(choices), judgment.folded.replace("\n", " ")
            before, after = text[max(own.start - CONTEXT, 0) : own.start], text[own.end : own.end + CONTEXT]
            print(wanted, own.element.key, own.by, own.favours, f"{before}【{text[own.start : own.end]}】{after}")
            wanted -= 1
            if not wanted:
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["coverage", "elements", "holdings"])
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    if arguments.what == "coverage":
        coverage(arguments.documents, chance)
    else:
        draw(arguments.count, chance, arguments.what == "holdings")


if __name__ == "__main__":
    main()
