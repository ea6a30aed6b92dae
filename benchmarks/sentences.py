"""How well sentences are read.

    python -m benchmarks.sentences            months against the key, and the share of CPU time
    python -m benchmarks.sentences --read 50  verdicts with several defendants, each beside what was read from it

Rules are written on the even-numbered judgments of `criminal/`, and `--read` draws from the odd.
"""

import argparse
import json
import random
import re
import time

import pyarrow.parquet as pq

from benchmarks.corpus import CORPUS
from extractors.judgment.orders.criminal import criminal_outcome
from extractors.judgment.orders.sentences import read_sentences
from extractors.judgment.orders.splitting import read_orders
from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings

TEXT = preparer(TextSettings(pseudonyms=True, drop_particulars=True))  # as `extract` has them


def odd_records(count, seed):
    rows = [row for path in sorted(CORPUS.glob("criminal/*.parquet")) for row in pq.read_table(path).to_pylist()]
    drawn = random.Random(seed).sample(rows[1::2], count)
    return [Record("criminal", title=row["writName"] or "", text=row["qw"]) for row in drawn]


def months():
    keys = [json.loads(line) for line in (CORPUS / "keys/terms.jsonl").read_text(encoding="utf-8").splitlines()]
    agreed = 0
    for key, judgment in zip(keys, TEXT.understand_all(Record("key", text=key["text"]) for key in keys), strict=True):
        found = [sentence.months for sentence in judgment.sentences]
        if found[:1] == [key["months"]]:
            agreed += 1
        else:
            print(f"{key['id']}: the key has {key['months']}, and {found} was read")
    print(f"The first defendant's months agree in {agreed} of {len(keys)}")


def cost():
    records = odd_records(500, seed=0)
    TEXT.prepare(TEXT.understand(records[0]))
    began = time.process_time()
    judgments = TEXT.understand_all(records)
    for judgment in judgments:
        TEXT.prepare(judgment)
    whole = time.process_time() - began
    for judgment in judgments:
        judgment.orders = read_orders(judgment)
    began = time.process_time()
    for judgment in judgments:
        read_sentences(judgment, judgment.defendants, TEXT.causes["criminal"])
        criminal_outcome(judgment)
    print(
        f"Sentences take {(time.process_time() - began) / whole:.1%} of {whole / len(records) * 1000:.2f} ms a judgment"
    )


def show(count, seed):
    several = [own for own in TEXT.understand_all(odd_records(count * 5, seed)) if len(own.defendants) > 1]
    for number, judgment in enumerate(several[:count], 1):
        verdict = "".join(judgment.passage("verdict").partition("如不服")[0].split())
        print(number, re.sub("（[^（）]{12,}）", "", verdict))
        for own in judgment.sentences:
            print("   ", own.defendant, *own.charges, own.penalty, own.months, own.probation_months, own.fine)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--read", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.read:
        show(arguments.read, arguments.seed)
    else:
        months()
        cost()
