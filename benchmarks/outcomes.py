"""How often a civil judgment's outcome and award are right.

    python -m benchmarks.outcomes [--read] [--seed N]

A seed draws 100 held-out judgments: 80 of C3RD and 20 whole ones. `--read` prints their claims and verdicts to be
labelled. Without it, they are scored against `outcome_labels.csv`, whose rows are model-labelled.
"""

import argparse
import random
from pathlib import Path

import polars as pl

from benchmarks.corpus import CORPUS
from benchmarks.extraction import c3rd_cases, is_held_out
from extractors.judgment.understanding import Understander
from extractors.readers import read_records
from extractors.rulebook import user_rules
from schemas.records import Judgment, Record

LABELS = Path(__file__).with_name("outcome_labels.csv")


def drawn(seed: int) -> list[Judgment]:
    rules = user_rules(None)
    understander = Understander(rules)
    parts = [Record(key, text=text) for key, text, *_ in c3rd_cases()]
    whole = list({record.text: record for record in read_records([str(CORPUS / "formats")], rules)}.values())
    chosen = []
    for records, count in ((parts, 80), (whole, 20)):
        held_out = sorted((record for record in records if is_held_out(record.text)), key=lambda record: record.text)
        judgments = understander.understand_all(random.Random(seed).sample(held_out, 4 * count))
        chosen += [j for j in judgments if (j.case_type, j.document_type) == ("civil", "judgment")][:count]
    return chosen


def show(number: int, judgment: Judgment) -> None:
    print(number, judgment.text_hash, judgment.outcome, judgment.claimed, judgment.awarded)
    print(" claim:", judgment.claim)
    if judgment.instance != "first":
        print(" below:", judgment.passage("lower-opinion"))
    print(" verdict:", judgment.passage("verdict"))


def score(judgments: list[Judgment]) -> None:
    labels = {key: label for key, *label in pl.read_csv(LABELS, schema_overrides={"awarded": pl.Float64}).iter_rows()}
    labelled = [(judgment, *labels[judgment.text_hash]) for judgment in judgments if judgment.text_hash in labels]
    outcomes = sum(judgment.outcome == outcome for judgment, outcome, _ in labelled)
    awards = sum(judgment.awarded == awarded for judgment, _, awarded in labelled)
    print(f"{len(labelled)} labelled: the outcome is right in {outcomes}, and the award in {awards}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--read", action="store_true")
    parser.add_argument("--seed", type=int, default=4)
    arguments = parser.parse_args()
    judgments = drawn(arguments.seed)
    if not arguments.read:
        score(judgments)
        return
    for number, judgment in enumerate(judgments):
        show(number, judgment)


if __name__ == "__main__":
    main()
