"""Element detection against the CAIL2019 organisers' tags, as case-level micro-F1.

    python -m benchmarks.elements [--held-out] [--detail]

Every fourth case was set aside before any rule was written; `--held-out` scores those.
"""

import argparse
import json
from collections import Counter

from benchmarks.corpus import CORPUS
from extractors.judgment.coding import Coder
from extractors.preparation import preparer
from extractors.rulebook import built_in_scheme
from schemas.rules import TextSettings


def f1(counts):
    return 2 * counts["both"] / max(2 * counts["both"] + counts["ours"] + counts["theirs"], 1)


def tally(found, tagged):
    return [(name, "theirs" if name not in found else "both" if name in tagged else "ours") for name in found | tagged]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--detail", action="store_true", help="counts for each element")
    arguments = parser.parse_args()
    text, coder, total, guessed = preparer(TextSettings()), Coder(built_in_scheme()), Counter(), Counter()
    for path in sorted((CORPUS / "elements").glob("*.jsonl")):
        cases = [json.loads(line) for line in path.read_text().splitlines()]
        tags = [{label for sentence in case for label in sentence["labels"]} for case in cases]
        names, counts = set().union(*tags), Counter()
        common = {name for name in names if sum(name in own for own in tags) > len(tags) / 3}
        for i, (case, tagged) in enumerate(zip(cases, tags, strict=True)):
            if (i % 4 == 0) == arguments.held_out:
                judgment = text.understand_text("".join(sentence["sentence"] for sentence in case))
                evidence = coder.code(judgment.folded, judgment.sections, [], judgment.case_type)
                counts.update(tally({found.element.name for found in evidence} & names, tagged))
                guessed.update(side for _, side in tally(common, tagged))
        sides = Counter()
        for (_, side), count in counts.items():
            sides[side] += count
        total += sides
        print(f"{path.stem:10}{f1(sides):.3f}")
        for name in (
            sorted(names, key=lambda name: -counts[name, "ours"] - counts[name, "theirs"]) if arguments.detail else ()
        ):
            print(f"    {name}:", *(f"{side} {counts[name, side]}" for side in ("both", "ours", "theirs")))
    print(f"{'all':10}{f1(total):.3f}   always guessing the common ones: {f1(guessed):.3f}")


if __name__ == "__main__":
    main()
