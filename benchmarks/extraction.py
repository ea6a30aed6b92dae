"""How well judgments are understood, against their publishers' own keys.

    python -m benchmarks.extraction [--rules FILE] [--save FILE] [--against FILE] [--show CHECK]

`--rules` shows what a user's templates gain and lose. To judge a change to the built-in ones, `--save` before it and
run `--against` after. Templates are developed on the even half of each source; the odd half is held out.
"""

import argparse
import ast
import json
import random
import re
import zlib
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.corpus import CORPUS
from extractors.judgment.understanding import Understander
from extractors.readers import read_records
from extractors.readers.pages import html_text
from extractors.rulebook import user_rules
from extractors.text.cleaning import clean
from schemas.records import Record

TOLERANCE = 10
C3RD_FIELDS = ("CaseRecord", "JudgeAccusation", "JudgeReason", "JudgeResult")


def boundaries(understander, text, start, end):
    spans = understander.understand(Record("", text=text)).sections.get("narrative")
    found = spans[0][:2] if spans else (0, 0)
    start, end = len(clean(text[:start])), len(clean(text[:end]))
    text = clean(text)
    wrong = [(key, ours) for key, ours in zip((start, end), found, strict=True) if abs(key - ours) > TOLERANCE]
    shown = [
        f"key {text[max(k - 25, 0) : k]}‖{text[k : k + 30]} ours {text[max(o - 25, 0) : o]}‖{text[o : o + 30]}"
        for k, o in wrong
    ]
    return not wrong, " / ".join(shown)


def c3rd_cases():
    rows = pl.read_parquet(CORPUS / "civil/*.parquet").filter(pl.col("Case").str.contains("判决"))
    for row in rows.iter_rows(named=True):
        start = len(row["CaseRecord"]) + 1
        yield row["CaseId"], "\n".join(row[field] for field in C3RD_FIELDS), start, start + len(row["JudgeAccusation"])


def lecard_cases():
    texts = dict(pl.read_parquet(CORPUS / "criminal/*.parquet").select("id", "qw").iter_rows())
    for key in map(json.loads, (CORPUS / "keys/lecard-sections.jsonl").read_text().splitlines()):
        if key["narrative"]:
            yield key["id"], texts[key["id"]], *key["narrative"]


def two_markers(text, start, end):
    first = text.find("审理终结")
    return abs(first + 4 - start) <= TOLERANCE and abs(text.find("本院认为", first) - end) <= TOLERANCE, ""


def records(rules, *folders):
    found = read_records([str(CORPUS / "formats" / folder) for folder in folders], rules)
    return list({record.id: record for record in found if record.text}.values())


def causes(understander, labelled, hide_title):
    for record in labelled:
        hidden = replace(record, cause=[], title="" if hide_title else record.title)
        judgment = understander.understand(hidden)
        reader = understander.causes.get(judgment.case_type)
        if reader and record.cause and judgment.document_type == "judgment":
            key = reader.listed(record.cause, "metadata").paths
            ours = [path[-1] for path in judgment.cause_paths]
            # The site lists one charge for a verdict of several.
            agrees = bool(key) and (
                set(key) == set(judgment.cause_paths)
                or (judgment.case_type == "criminal" and set(key) <= set(judgment.cause_paths))
            )
            yield record.id, (agrees, f"key {record.cause} ours {ours} from {judgment.cause_source}: {record.title}")


def defendants(understander):
    """Keys: the site's list of parties, and for LeCaRD the number of people that the title names."""
    for line in (CORPUS / "formats/wenshu-api-repr/刑事案件.txt").read_text().splitlines():
        row = ast.literal_eval(line)
        if row.get("s17") and row.get("qwContent") and "判决" in row["s1"] and "附带" not in row["s1"]:
            ours = understander.understand(Record("", text=html_text(row["qwContent"]))).defendants
            yield row["s5"], (bool(ours) and (len(ours) > 1) == (len(row["s17"]) > 1), f"key {row['s17']} ours {ours}")


def sentenced(understander):
    """LeCaRD has no list of parties. The key is how many names the publisher's verdict section sentences."""
    texts = dict(pl.read_parquet(CORPUS / "criminal/*.parquet").select("id", "qw").iter_rows())
    for key in map(json.loads, (CORPUS / "keys/lecard-sections.jsonl").read_text().splitlines()):
        text = texts[key["id"]]
        names = set(
            re.findall(
                r"被告(?:人|单位)([^，。；、\s]{2,30}?)犯[^。；]{2,50}?罪[^。；]{0,12}?(?:判处|免)",
                text[slice(*key["verdict"] or (0, 0))],
            )
        )
        judgment = understander.understand(Record("", text=text))
        if names and judgment.instance == "first":
            ours = judgment.defendants
            yield key["id"], (bool(ours) and (len(ours) > 1) == (len(names) > 1), f"key {names} ours {ours}")


def readable(rules, folder):
    for record in read_records([str(folder)], rules):
        body = record.text + record.fact
        garbled = "\ufffd" in body or "锟斤拷" in body or len(re.findall("[\u4e00-\u9fff]", body)) < len(body) / 5
        withheld = record.rejected and record.rejected.reason == "withheld"
        yield record.source, (bool(withheld or not (record.rejected or garbled)), str(record.rejected))


def measure(rules):
    understander = Understander(rules)
    results = {}
    for name, cases in (("C3RD", list(c3rd_cases())), ("LeCaRD", list(lecard_cases()))):
        results[f"narrative, {name}"] = {case[0]: boundaries(understander, *case[1:]) for case in cases}
        results[f"narrative, {name}, two markers"] = {case[0]: two_markers(*case[1:]) for case in cases}
    for name, folders in (("csv-export", ["csv-export"]), ("API", ["wenshu-api-json", "wenshu-api-repr"])):
        labelled = records(rules, *folders)
        results[f"cause, {name}"] = dict(causes(understander, labelled, hide_title=False))
        results[f"cause, {name}, title hidden too"] = dict(causes(understander, labelled, hide_title=True))
    results["defendants, API"] = dict(defendants(understander))
    results["defendants, LeCaRD"] = dict(sentenced(understander))
    for folder in sorted((CORPUS / "formats").iterdir()):
        results[f"read, {folder.name}"] = dict(readable(rules, folder))
    return results


def is_held_out(key):
    return zlib.crc32(key.encode()) % 2


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules")
    parser.add_argument("--save", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--show", nargs="*", default=[], help="print random disagreements of these checks")
    arguments = parser.parse_args()
    results = measure(user_rules(arguments.rules))
    before = json.loads(arguments.against.read_text()) if arguments.against else None
    before = before or (measure(user_rules(None)) if arguments.rules else None)
    print(f"{'check':44}{'cases':>7}{'right':>8}{'held out':>10}" + (f"{'gained':>8}{'lost':>6}" if before else ""))
    for check, cases in results.items():
        held = [right for key, (right, _) in cases.items() if is_held_out(key)]
        line = f"{check:44}{len(cases):7}{sum(right for right, _ in cases.values()) / len(cases):8.1%}"
        line += f"{sum(held) / len(held):10.1%}" if held else " " * 10
        if before:
            changes = [right - before[check][key][0] for key, (right, _) in cases.items() if key in before[check]]
            line += f"{changes.count(1):8}{changes.count(-1):6}"
        print(line)
    for check in arguments.show:
        wrong = [
            f"{key[:12]} {note!r}"
            for key, (right, note) in results[check].items()
            if not right and not is_held_out(key)
        ]
        print(check, *random.Random(0).sample(wrong, min(50, len(wrong))), sep="\n")
    if arguments.save:
        arguments.save.write_text(json.dumps(results))


if __name__ == "__main__":
    main()
