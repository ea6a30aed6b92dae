"""What the first release stored opens whole. tests/released/make_format_1.py says how it was made."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest

from tests import fiction
from tests.conftest import manifest_of, write_lines


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released") / "format-1.zip", tmp_path)
    with contextlib.chdir(tmp_path):
        yield tmp_path


def answers():
    return [(own["command"], own["lines"]) for own in json.loads(Path("answers.json").read_bytes())]


def sources():
    return [json.loads(line) for line in Path("sources.jsonl").read_bytes().splitlines()]


def assert_holds(now, then):
    """Lines may gain fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, abs=2e-4) if isinstance(then, float) else then)


def coded(causeway, issue):
    return sorted(line["id"] for line in causeway("search", "casebase", "--issue", issue, "--json").lines)


def test_every_answer_is_as_it_was_and_nothing_is_written(released, causeway):
    before = {path: path.stat().st_mtime_ns for path in released.rglob("*") if path.is_file()}
    for command, lines in answers():
        assert lines
        assert_holds(causeway(*command).lines, lines)
    assert {path: path.stat().st_mtime_ns for path in released.rglob("*") if path.is_file()} == before


def test_a_dataset_trains_and_its_model_is_evaluated(released, causeway):
    causeway("train", "dataset", "--model", "svm")
    causeway("evaluate", "model", "dataset")
    then, now = (json.loads(Path(folder, "evaluation.json").read_bytes()) for folder in ("model", "model-evaluation"))
    assert (now["accuracy"], now["cases"]) == (then["accuracy"], then["cases"])


def test_a_case_base_takes_every_edit(released, causeway):
    assert "already had 3" in causeway("cases", "add", "casebase", "added.jsonl").out
    assert (
        "already had 41"
        in causeway("cases", "add", "casebase", write_lines(released / "a.jsonl", [sources()[0], *sources()[2:]])).out
    )
    causeway("cases", "add", "casebase", write_lines(released / "new.jsonl", fiction.civil(2, seed=9)))
    causeway("cases", "remove", "casebase", "civil-0-0005", "added-2")
    causeway("cases", "code", "casebase", "civil-0-0003", "--add", "正当防卫")
    assert "1 have it" in causeway("scheme", "add", "casebase", "鹦鹉", "--kind", "feature", "--match", "鹦鹉").out
    assert coded(causeway, "正当防卫") == ["civil-0-0002", "civil-0-0003"]
    manifest = manifest_of(released / "casebase")
    assert (manifest["cases"], [entry["version"] for entry in manifest["volumes"]]) == (44, [1, 1, 2])
    assert causeway("search", "casebase", "--text", "被告借款未还", "--json").lines


def test_hand_work_survives_a_rebuild_from_renumbered_sources(released, causeway):
    renumbered = [record | {"id": f"civil-0-{(i + 1) % 42:04}"} for i, record in enumerate(sources())]
    for _ in range(2):
        said = causeway("casebase", write_lines(released / "sources.jsonl", renumbered), "--out", "casebase").err
        assert "has 44 cases" in said
        assert "hand edits" not in said
        assert (coded(causeway, "正当防卫"), coded(causeway, "管辖")) == (["civil-0-0003"], ["added-1"])
        causeway("cases", "show", "casebase", "civil-0-0002", fails="no case")
        assert "added-3" in coded(causeway, "诉讼时效")
        assert causeway("cases", "show", "casebase", "added-2", "--json").lines[0]["causes"] == ["民间借贷纠纷"]
        elements = {line["name"]: line for line in causeway("scheme", "list", "casebase", "--json").lines}
        assert elements["曾经催款"]["cases"]
        assert elements["返还借款"]["retired"]
        assert "支付利息" not in elements
    assert not (released / "casebase/segments").exists()


def test_hand_work_follows_an_element_that_was_named_in_english(released, causeway):
    causeway("cases", "code", "casebase", "civil-0-0003", "--add", "backdated damages")
    causeway("scheme", "retire", "casebase", "spouse")
    causeway("scheme", "purge", "casebase", "police")
    causeway("casebase", "sources.jsonl", "--out", "casebase")
    assert coded(causeway, "追溯性赔偿") == coded(causeway, "backdated damages") == ["civil-0-0003"]
    elements = {line["gloss"]: line for line in causeway("scheme", "list", "casebase", "--json").lines}
    assert elements["spouse"]["retired"]
    assert "police" not in elements


def test_a_base_that_was_killed_between_its_two_renames_opens(released, causeway):
    (released / "casebase").rename(released / ".casebase.previous")
    assert coded(causeway, "正当防卫") == ["civil-0-0002"]


def test_a_halved_file_is_named_without_a_checksum(released, causeway):
    path = next(released.glob("casebase/segments/*/cases.arrow"))
    path.write_bytes(path.read_bytes()[:900])
    causeway("search", "casebase", "--issue", "正当防卫", fails=f"{path} is damaged")


def test_a_case_base_gives_advice_from_what_it_has(released, causeway):
    *results, outlook = causeway("search", "casebase", "--text", "被告借款未还", "--json", "--outlook").lines
    assert any(result["holding"] and result["order"] and result["claimed"] is None for result in results)
    assert (outlook["terms"], outlook["articles"]) == ([], [])
    assert outlook["outcomes"]
    causeway("search", "casebase", "--province", "广东", fails="No case in this base has a province")
