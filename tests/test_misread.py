"""Texts and files that are easy to misread without a word. Everything in `misread/` is fictional."""

import json
from pathlib import Path

import pytest

import causeway

FOLDER = Path(__file__).parent / "misread"
CASES = [json.loads(line) for line in (FOLDER / "reading.jsonl").read_text(encoding="utf-8").splitlines()]
READ = "read"
FILES = {
    "ascii-then-gb.html": [READ],
    "badbyte-array-utf-8.json": [READ, "bad_encoding", READ, READ, READ],
    "badbyte-gb18030.csv": [READ, "bad_encoding", READ, READ, READ],
    "cases.tar.gz": [READ] * 2,
    "cncases-export.csv": [READ],
    "csv-named.txt": [READ] * 5,
    "html-table-named.xls": [READ],
    "judge-layout.json": [READ],
    "judgment.md": [READ],
    "lt.txt": [READ],
    "many-in-one.xml": [READ] * 5,
    "mht-named.doc": [READ],
    "pandas-to-json.json": [READ] * 2,
    "pkulaw-crawler.json": [READ],
    "ragged-consecutive-ml.csv": [READ, "broken_row", "broken_row", "broken_row", READ],
    "rtf-named.doc": [READ],
    "traditional.txt": [READ],
    "trunc-unquoted.csv": [READ, "cut_short"],
    "tsv-leading-quote.tsv": [READ] * 5,
    "two-judgments-one-file.txt": [READ] * 2,
    "unquoted-newlines.csv": [READ] * 5,
    "word2003-xml-named.doc": [READ],
}


def extracted(name):
    return list(causeway.extract(FOLDER / name))


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_a_text(case, tmp_path):
    source = tmp_path / "case.jsonl"
    source.write_text(json.dumps(case["input"]) + "\n")
    (judgment,) = causeway.extract(source)
    found, wanted = getattr(judgment, case["field"]), case["want"]
    if isinstance(wanted, dict):
        assert [words for words in wanted.get("contains", ()) if words not in found] == []
        assert [words for words in wanted.get("lacks", ()) if words in found] == []
        assert str(found).startswith(wanted.get("startswith", ""))
    else:
        assert str(found) == str(wanted)


@pytest.mark.parametrize("name", FILES)
def test_each_record_of_a_file_is_read_or_rejected(name):
    assert [(judgment.rejected or READ).partition(":")[0] for judgment in extracted(name)] == FILES[name]


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith((".doc", ".xls"))] + ["traditional.txt"])
def test_the_format_leaves_no_trace_in_the_fact(name):
    assert extracted(name)[0].fact == extracted("judgment.md")[0].fact


@pytest.mark.parametrize("name", ["two-judgments-one-file.txt", "pandas-to-json.json", "cases.tar.gz"])
def test_each_judgment_keeps_its_own_outcome(name):
    assert [judgment.outcome for judgment in extracted(name)] == ["partly upheld", "dismissed"]  # 6,000 of 8,000


def test_an_angle_bracket_loses_no_text():
    assert "<a" in extracted("lt.txt")[0].fact


def test_an_exports_title_is_found():
    assert extracted("cncases-export.csv")[0].title.endswith("判决书")
