"""What deduplication and masking catch, and what they are worth.

python -m benchmarks.leakage planted [SEED]   near-copies planted among real cases, and pairs removed to read through
python -m benchmarks.leakage inflation        an SVM's score with and without these steps
"""

import difflib
import json
import random
import re
import sys

import polars as pl

from benchmarks.corpus import CORPUS
from benchmarks.measuring import CAUSEWAY, WORK, measure
from extractors.preparation import preparer
from extractors.readers import read_records
from schemas.rules import Rules, TextSettings

PLANTED, SHOWN = 500, 50
SOURCES = {"civil": [CORPUS / "civil"], "criminal": [CORPUS / "criminal", CORPUS / "cail2018"]}


def build(case_type, sources, out, *flags):
    measure(CAUSEWAY, "build", case_type, *sources, "--only", "dataset", "--out", out, *flags)
    return json.loads((out / "dataset/manifest.json").read_text())


def near_copy(record, chance):
    """At least two of the ways in which copies differ. It loses its case number, which would give it away."""
    names = (
        re.findall(r"[原被]告([\u4e00-\u9fff]{3})(?=[与诉、，])", record.text[:200])
        + preparer(TextSettings()).understand(record).defendants
    )
    changes = [
        lambda text: text.translate(str.maketrans("，：；（）", ",:;()")),
        lambda text: re.sub(r"[“”、\s]", "", text),
        lambda text: re.sub(
            "|".join(map(re.escape, names)) or "$^", lambda name: name[0][0] + chance.choice(["某", "某某", "××"]), text
        ),
        lambda text: re.sub(r"\d{4}年\d+月\d+日", "××××年××月××日", text, count=2),
        lambda text: f"文书内容{text} 更多数据：搜索“马克数据网”",
    ]
    text = re.sub(r"[（(]\d{4}[）)][^号]{3,20}号", "", record.text[:80]) + record.text[80:]
    for change in chance.sample(changes, chance.randint(2, len(changes))):
        text = change(text)
    return {"id": f"planted-{record.id}", "title": record.title, "cause": record.cause, "text": text}


def planted(seed=0):
    chance, sources = random.Random(seed), [CORPUS / "civil", CORPUS / "formats/csv-export"]
    build("civil", sources, WORK / "planted")
    kept = set(pl.read_parquet(WORK / "planted/dataset/data/*.parquet", columns=["id"])["id"])
    removed = (
        pl.read_parquet(WORK / "planted/dataset/rejected.parquet")
        .filter(reason="duplicate")
        .select("id", "detail")
        .rows()
    )
    records = {record.id: record for record in read_records(list(map(str, sources)), Rules()) if record.text}
    pools = ([r for r in records.values() if r.id in kept and ("csv" in r.source) == whole] for whole in (False, True))
    originals = [
        record
        for pool, share in zip(pools, (0.8, 0.2), strict=True)
        for record in chance.sample(pool, int(PLANTED * share))
    ]
    (WORK / "planted.jsonl").write_text("".join(json.dumps(near_copy(record, chance)) + "\n" for record in originals))
    build("civil", [*sources, WORK / "planted.jsonl"], WORK / "planted")
    kept = set(pl.read_parquet(WORK / "planted/dataset/data/*.parquet", columns=["id"])["id"])
    survivors = [record.id for record in originals if {record.id, f"planted-{record.id}"} <= kept]
    print(f"{len(survivors)} of {len(originals)} planted copies survive beside their original", *survivors)

    for pair in chance.sample([pair for pair in removed if set(pair) <= records.keys() and pair[0] != pair[1]], SHOWN):
        one, other = (records[name].text for name in pair)
        edits = [
            (one[a:b][:12], other[c:d][:12])
            for tag, a, b, c, d in difflib.SequenceMatcher(None, one, other).get_opcodes()
            if tag != "equal"
        ]
        print(pair[0][:8], len(one), f"{len(edits)} differences", *(f"{old!r}>{new!r}" for old, new in edits[:7]))


def inflation():
    for case_type, sources in SOURCES.items():
        for mode, flags in (("default", []), ("as published", ["--as-published"])):
            out = WORK / f"{case_type}-{mode.replace(' ', '-')}"
            manifest = build(case_type, sources, out, *flags)
            measure(CAUSEWAY, "train", out / "dataset", "--model", "svm")
            scores = json.loads((out / "model-svm/evaluation.json").read_text())
            print(
                case_type,
                mode,
                f"accuracy {scores['accuracy']:.3f}, macro-F1 {scores['macro_f1']:.3f}",
                manifest["counts"],
                manifest["leakage"],
                flush=True,
            )


if __name__ == "__main__":
    {"planted": planted, "inflation": inflation}[sys.argv[1]](*map(int, sys.argv[2:]))
