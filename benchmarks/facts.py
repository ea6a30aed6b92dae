"""How often `fact` holds something other than what happened.

    python -m benchmarks.facts [--documents N] [--show DETECTOR...] [--read N]

The detectors look for bare words, and share nothing with the markers, so they count some innocent sentences too. Markers
are developed on the even half of each source; the figures are of the odd half, and `--show` prints the even half's hits.
`--read` prints held-out judgments with what was left out of `fact` in ⟦brackets⟧.
"""

import argparse
import random
import re
from collections.abc import Iterator

import polars as pl

from benchmarks.corpus import CORPUS
from benchmarks.extraction import c3rd_cases, is_held_out
from extractors.judgment.understanding import Understander
from extractors.readers import read_records
from extractors.rulebook import user_rules
from schemas.records import Judgment, Record

DETECTORS = {
    "criminal": {
        "suggestion": r"量刑建议|(?:建议|提请|请求|要求)[^。]{0,80}(?:徒刑|拘役|管制|缓刑|罚金|量刑|死刑)|幅度内|[年月]以下有期",
        "ruling": r"采纳|不予(?:采信|支持|认定)|(?:意见|理由|辩解)[^。]{0,30}(?:成立|不符|依据)",
        "conclusion": r"(?:公诉|检察)[^。]{0,20}认为|触犯|构成[^。，]{1,20}罪|罪[^。，]{0,6}追究|提请[^。]{0,10}[判惩]",
        "counsel": r"辩护|辩称",
        "evidence": r"证据|证言|笔录[^。]{0,20}证[实明]|质证",
    },
    "civil": {
        "default": r"缺席|未到庭|[未无][^。，]{0,8}答辩",
        "exhibits": r"[述上]事实[^。]{0,200}(?:为证|佐证|证实|在卷)|[下列]证据|证据[一1][、：]",
        "heading": r"(?:理由|结果|认为|焦点|[一二三四五]、)\s*$",
    },
}


def sources() -> Iterator[tuple[str, str, list[Record]]]:
    rules = user_rules(None)
    lecard = pl.read_parquet(CORPUS / "criminal/*.parquet").select("id", "qw").iter_rows()
    yield "LeCaRD", "criminal", [Record(key, text=text) for key, text in lecard]
    yield "2021", "criminal", list(read_records([str(CORPUS / "later/text-2021")], rules))
    yield "CAIL2018", "criminal", list(read_records([str(CORPUS / "cail2018/test.json.gz")], rules))
    formats = list(read_records([str(CORPUS / "formats")], rules))
    yield "formats", "criminal", formats
    yield "formats", "civil", formats
    yield "C3RD", "civil", [Record(key, text=text) for key, text, *_ in c3rd_cases()]


def beside_what_was_cut(judgment: Judgment) -> str:
    start, end, _ = judgment.sections["narrative"][0]
    sentences = re.findall(r"[^。；\n]+[。；]?", judgment.folded[start:end])
    return "".join(s if s.strip() in judgment.fact else f"⟦{s}⟧" for s in sentences).replace("⟧⟦", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=5000, help="at most this many of each source")
    parser.add_argument("--show", nargs="*", default=[])
    parser.add_argument("--read", type=int, default=0)
    arguments = parser.parse_args()
    understander = Understander(user_rules(None))
    for source, case_type, records in sources():
        half = [r for r in records if bool(is_held_out(r.text or r.fact)) != bool(arguments.show)]
        chosen = random.Random(0).sample(half, min(arguments.documents, len(half)))
        judgments = [j for j in understander.understand_all(chosen) if j.case_type == case_type and not j.rejected]
        shares = []
        for name, pattern in DETECTORS[case_type].items():
            hits = [hit for judgment in judgments if (hit := re.search(pattern, judgment.fact))]
            shares.append(f"{name} {len(hits) / len(judgments):.1%}")
            if name in arguments.show:
                for hit in hits[:12]:
                    print(" ", name, repr(hit.string[max(hit.start() - 45, 0) : hit.start() + 45]))
        print(f"{source}, {len(judgments)} {case_type} facts:", ", ".join(shares))
        for judgment in judgments[: arguments.read]:
            print(beside_what_was_cut(judgment), end="\n\n")


if __name__ == "__main__":
    main()
