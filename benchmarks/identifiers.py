"""What searches broader than the rules still find in `fact` and `claim`, replacements to read, and the cost.

    python -m benchmarks.identifiers [DOCUMENTS]

It reads the first DOCUMENTS of each folder (default: 1,000). Most of what the searches find is no identifier, so read it.
"""

import random
import re
import sys
import time
from itertools import islice

from benchmarks.corpus import CORPUS
from benchmarks.synthetic import rows
from extractors.preparation import preparer
from extractors.readers import read_records
from extractors.text.redaction import holds_identifier, redact, without_particulars
from extractors.text.redaction.particulars import particular_edits
from extractors.text.redaction.registrations import PROVINCES
from schemas.records import Record
from schemas.rules import Rules, TextSettings

BEFORE = preparer(TextSettings(pseudonyms=True))
FOLDERS = ("civil", "criminal", "cail2018", "formats/csv-export", "formats/text", "later")
BROAD = {
    "a date beside a birth": r"\d月\d+日[^。]{0,8}(?:出生|生育|生[一女子男，）])|(?:出生|生于)[^。]{0,8}\d{4}年\d+月",
    "a door": r"[路街村巷区组]\d+号|\d(?:室|栋|幢|单元|号楼)",
    "a plate": rf"[{PROVINCES}][A-Z][·-]?[A-Z×*]*\d",
    "a cue and a number": r"(?:QQ|微信|支付宝|[账帐]号|密码|电话|手机|护照|车架|发动机|权证)[^，。\d]{0,6}[A-Za-z\d]{5,}+(?![元.余万])",
}
SHOWN = 20


def documents(size):
    for folder in FOLDERS:
        for judgment in map(BEFORE.understand, islice(read_records([str(CORPUS / folder)], Rules()), size)):
            prepared = BEFORE.prepare(judgment)
            if prepared.fact:
                yield f"{prepared.claim}。{prepared.fact}", judgment.date


def some(items, size):
    return " | ".join(random.Random(len(items)).sample(items, min(size, len(items))))


def survivors(texts):
    published = [without_particulars(text, date) for text, date in texts]
    print(f"{len(texts):,} documents; {sum(map(holds_identifier, published))} would fail the gate.")
    for name, pattern in BROAD.items():
        before = sum(len(re.findall(pattern, text)) for text, _ in texts)
        left = [
            text[max(hit.start() - 8, 0) : hit.end() + 6] for text in published for hit in re.finditer(pattern, text)
        ]
        print(f"{name}: {before:,} in redacted text, {len(left):,} in published text: {some(left, SHOWN)}")


def replacements(texts, size=100):
    """One from each document that has any."""
    shown = []
    for text, date in texts:
        if edits := particular_edits(text, date):
            start, end, new = random.Random(text).choice(edits)
            shown.append(f"{text[max(start - 6, 0) : start]}【{text[start:end]}→{new}】{text[end : end + 8]}")
    print(some(shown, size))


def microseconds(work, items):
    times = []
    for _ in range(5):
        start = time.process_time()
        for item in items:
            work(item)
        times.append(time.process_time() - start)
    return min(times) / len(items) * 1e6


def cost(size=400):
    texts = [row[-1] for row in rows(size)]
    prepared = [BEFORE.prepare(BEFORE.understand(Record("", text=text))) for text in texts]
    published = microseconds(lambda case: (without_particulars(case.fact), without_particulars(case.claim)), prepared)
    print(f"For 3,000 characters: {microseconds(redact, texts):.0f} µs to redact, {published:.0f} µs for particulars.")


if __name__ == "__main__":
    sample = list(documents(int(sys.argv[1]) if sys.argv[1:] else 1000))
    survivors(sample)
    replacements(sample)
    cost()
