"""How often the Criminal Law articles that Causeway reads are exactly those of JuDGE's key.

python -m benchmarks.articles [--show]
"""

import argparse
import json
import re

from benchmarks.corpus import CORPUS
from extractors.judgment.understanding import Understander
from extractors.text.sums import numeral
from schemas.records import Record
from schemas.rules import Rules


def criminal_law(articles):
    """The key has bare numbers, so 第一百三十三条之一 counts as 133."""
    return {int(numeral(found[1])) for article in articles if (found := re.match("《刑法》第(.+?)条", article))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    shows, understander = parser.parse_args().show, Understander(Rules())
    rows = [json.loads(line) for line in (CORPUS / "keys" / "articles.jsonl").read_text("utf-8").splitlines()]
    equal = 0
    for row in rows:
        judgment = understander.understand(Record("", text=row["text"]))
        ours, key = criminal_law(judgment.articles), set(row["criminal_law"])
        if ours == key:
            equal += 1
        elif shows:
            print(row["id"], "only ours:", sorted(ours - key), "only the key's:", sorted(key - ours))
            print("   ", judgment.passage("reasoning").rpartition("。")[2])
    print(f"Equal to the key: {equal} of {len(rows)}, {equal / len(rows):.1%}")


if __name__ == "__main__":
    main()
