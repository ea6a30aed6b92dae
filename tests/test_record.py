"""Whole fictional judgments whose outcome, people or articles are easily misread."""

import json
from pathlib import Path

import pytest

import causeway
from tests.conftest import write_lines

LINES = (Path(__file__).parent / "misread/record.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line_break", ["\n", "", " "])
@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["kind"])
def test_the_record_is_right_however_its_lines_are_broken(case, line_break, tmp_path):
    record = case["input"] | {"text": case["input"]["text"].replace("\n", line_break)}
    (judgment,) = causeway.extract(write_lines(tmp_path / "in.jsonl", [record]))
    got, want = json.loads(causeway.to_json(judgment))[case["field"]], case["want"]
    if case["field"] == "parties":
        got = [{"name": party["name"], "role": party["role"]} for party in got]
    if isinstance(want, dict):
        assert [member for member in want["contains"] if member not in got] == []
        assert [member for member in want.get("lacks", ()) if member in got] == []
    else:
        assert got == want
