"""How many names survive in `fact` and `claim`, and a sample of replacements to read.

    python -m benchmarks.names [EVERY]

The weights were fitted on the even-numbered documents, so this reads every EVERY-th of the odd ones (default: all).
"""

import json
import random
import re
import sys
from dataclasses import replace
from itertools import islice

from benchmarks.corpus import CORPUS
from extractors.people.finding import lists
from extractors.preparation import preparer
from extractors.readers import read_records
from extractors.text.spelling import normalise
from schemas.records import Record
from schemas.rules import Rules, TextSettings

TEXT = preparer(TextSettings(pseudonyms=True))
MASKED = re.compile("[某×xX*＊]|^.[甲乙丙丁]$")
BODY = re.compile("..(?:公司|银行|学|院|会|府|[厂店社局站户村组队馆部场所心行城吧厅库矿处市县区])$")
NICKNAME = re.compile("^[阿小老大]|[哥姐弟妹叔姨嫂仔佬总]$|^(.)\\1$")


def is_full(name):
    return (
        bool(re.fullmatch("[\u4e00-\u9fff]{2,4}|[\u4e00-\u9fff]+·[\u4e00-\u9fff·]+", name))
        and not MASKED.search(name)
        and not BODY.search(name)
    )


def told(judgment):
    prepared = TEXT.prepare(judgment)
    return f"{prepared.claim}。{prepared.fact}"


def odd(folder, every):
    return islice(read_records([str(CORPUS / folder)], Rules()), 1, None, 2 * every)


def parties(every):
    rows, before, after, unaided = 0, 0, 0, 0
    for record in odd("civil", every):
        judgment = TEXT.understand(record)
        if not judgment.rejected and judgment.document_type == "judgment":
            names, rows = list(filter(is_full, record.people)), rows + 1
            texts = (
                judgment.claim + judgment.fact,
                told(judgment),
                told(replace(judgment, record=replace(record, people=[]))),
            )
            holds = [any(name in text for name in names) for text in texts]
            before, after, unaided = before + holds[0], after + holds[1], unaided + holds[2]
    print(
        f"Of {rows:,} civil judgments, {before / rows:.1%} name a party in full as published, {after / rows:.2%} after."
    )
    print(f"With the Parties column hidden, {unaided / rows:.2%}.")


def keys():
    """A full name there is a surname and a given name. The key also lists nicknames, and some drugs and weights."""
    cases = [json.loads(line) for line in (CORPUS / "keys/names.jsonl").read_bytes().splitlines()]
    for half, own in (("even half, looked at in development", cases[::2]), ("odd half", cases[1::2])):
        names = []
        for case in own:
            text = told(TEXT.understand_new(Record("", fact=case["text"])))
            full = (name for name in set(case["names"]) if is_full(name) and not NICKNAME.search(name))
            names += [(name, name in text) for name in full if name[0] in lists()["surnames"] or "·" in name]
        left = [name for name, survives in names if survives]
        print(f"keys/names.jsonl, {half}: {len(left)} of {len(names)} full names survive: {' '.join(left)}")


def replacements(every, size=200):
    """Replacements, drawn evenly from civil and criminal judgments."""
    for folder, step in (("civil", every * 4), ("criminal", every)):
        shown = []
        for judgment in map(TEXT.understand, odd(folder, step)):
            text = normalise(judgment.claim + judgment.fact)
            for name in TEXT.prepare(judgment).pseudonyms.of:
                for at in (match.start() for match in re.finditer(re.escape(name), text)):
                    shown.append(f"{text[max(at - 5, 0) : at]}【{name}】{text[at + len(name) :][:4]}")
        print(folder, *random.Random(every).sample(shown, size // 2))


if __name__ == "__main__":
    every = int(sys.argv[1]) if sys.argv[1:] else 1
    parties(every)
    keys()
    replacements(every)
