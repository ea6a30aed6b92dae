import os
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import polars as pl
import psutil
import pyarrow as pa
import pytest

from models.ipf.editing import scheme_edits, upkeep
from models.ipf.research import Researcher
from models.ipf.store.keywords import KeywordIndex
from models.ipf.store.postings import count_terms
from schemas.options import SearchOptions
from tests import fiction
from tests.conftest import write_lines
from tests.judgments import LOAN

CASE = "civil-0-0000"


def names(base, case=CASE):
    return {element["name"] for element in Researcher(base).case(case)["elements"]}


def counts(base):
    return {row["name"]: row["cases"] for row in Researcher(base).elements()}


def test_a_case_is_shown_whole_with_its_elements_marked(sample, causeway):
    shown = causeway("cases", "show", sample / "casebase", CASE).out
    assert "】〔有借贷证明〕" in shown
    assert "书记员" in shown
    causeway("cases", "show", sample / "casebase", "nobody", fails="no case with the id")


def test_adding_and_removing_rank_as_a_rebuild_would(causeway, tmp_path):
    records = fiction.civil(90)
    causeway("casebase", write_lines(tmp_path / "old.jsonl", records[:70]), "--out", tmp_path / "kept")
    assert (
        "already had 5"
        in causeway("cases", "add", tmp_path / "kept", write_lines(tmp_path / "new.jsonl", records[65:])).out
    )
    causeway("cases", "remove", tmp_path / "kept", *(record["id"] for record in records[:8]))
    causeway("casebase", write_lines(tmp_path / "all.jsonl", records[8:]), "--out", tmp_path / "rebuilt")
    for rank in ("blend", "ipf"):
        kept, rebuilt = (
            causeway("search", tmp_path / name, "--text", LOAN, "--rank", rank, "--top", 99, "--trec").out
            for name in ("kept", "rebuilt")
        )
        assert kept == rebuilt != ""


def traces(base, word):
    """How many cases hold a word, in each kind of file that could keep it."""
    counts = Counter()
    for path in base.rglob("*"):
        if path.suffix in (".parquet", ".arrow"):
            counts[path.suffix] += sum(
                word in str(row) for row in (pl.read_parquet if path.suffix == ".parquet" else pl.read_ipc)(path).rows()
            )
        elif path.name == "keywords":
            counts["keywords"] += len(KeywordIndex(path).rows([word]))
        elif path.name == "words.terms.npy":
            counts["postings"] += np.isin(count_terms(pa.array([[word]])).terms, np.load(path)).sum()
    return counts


def test_a_removed_case_leaves_no_trace_even_after_a_rebuild(causeway, tmp_path):
    base, records = tmp_path / "base", fiction.civil(30)
    for record in records[12], records[26]:
        record |= {"title": "鹦鹉案", "text": record["text"].replace("本院认为", "原告养了一只鹦鹉。本院认为")}
    sources = [write_lines(tmp_path / f"{start}.jsonl", records[start : start + 8]) for start in (0, 8, 16)]
    causeway("casebase", *sources, "--out", base)
    causeway("cases", "add", base, write_lines(tmp_path / "added.jsonl", records[24:]))
    assert traces(base, "鹦鹉") == dict.fromkeys([".parquet", ".arrow", "keywords", "postings"], 2)
    leaving = [*records[:8], records[12], records[26]]
    staying = [record["id"] for record in records if record not in leaving]
    before = list(map(Researcher(base).case, staying))

    for change in (["cases", "remove", base, *(r["id"] for r in leaving)], ["casebase", *sources, "--out", base]):
        causeway(*change)
        assert not traces(base, "鹦鹉").total()
        assert list(map(Researcher(base).case, staying)) == before
        found = causeway("search", base, "--keyword", records[20]["text"][-160:], "--json").lines
        assert records[20]["id"] in [result["id"] for result in found]
    causeway("cases", "remove", base, *staying, fails="no case; add others first")


def test_a_case_replaced_by_hand_stays_replaced(causeway, tmp_path):
    base, records = tmp_path / "base", fiction.civil(6)
    causeway("casebase", write_lines(tmp_path / "a.jsonl", records), "--out", base)
    causeway("cases", "remove", base, CASE)
    causeway("cases", "add", base, write_lines(tmp_path / "b.jsonl", [records[0] | {"title": "更正的标题"}]))
    assert "has 6 cases" in causeway("casebase", tmp_path / "a.jsonl", "--out", base).err
    assert Researcher(base).case(CASE)["title"] == "更正的标题"


def test_scheme_edits(casebase, causeway):
    holding = sum("催要" in record["text"].partition("审理终结")[2] for record in fiction.sample("civil"))
    assert (
        f"{holding} have it" in causeway("scheme", "add", casebase, "催过", "--kind", "feature", "--match", "催要").out
    )
    causeway("scheme", "add", casebase, "催过", "--kind", "feature", fails="already has")
    causeway("scheme", "add", casebase, "诉讼时效/已经届满", "--match", "(超过|已过|届满)")
    assert counts(casebase)["诉讼时效"] >= counts(casebase)["诉讼时效/已经届满"] > 0

    def top_factors():
        return causeway("search", casebase, "--case", CASE, "--rank", "ipf", "--json").lines[0]["P"]

    before = top_factors()
    causeway("scheme", "retire", casebase, "有借贷证明")
    assert top_factors() == before - 1
    causeway("search", casebase, "--factor", "有借贷证明", fails="is retired")
    causeway("scheme", "retire", casebase, "有借贷证明", "--undo")
    assert top_factors() == before
    causeway("scheme", "purge", casebase, "诉讼时效")
    assert not any(name.partition("/")[0] == "诉讼时效" for name in counts(casebase))
    assert "诉讼时效/" not in (casebase / "scheme.toml").read_text(encoding="utf-8")


def test_all_that_was_done_by_hand_survives_a_rebuild(causeway, tmp_path):
    base, source, extra = (
        tmp_path / "base",
        write_lines(tmp_path / "a.jsonl", fiction.civil(30)),
        fiction.civil(1, seed=4),
    )
    causeway("casebase", source, "--out", base)
    causeway("cases", "add", base, write_lines(tmp_path / "b.jsonl", extra))
    causeway("cases", "remove", base, "civil-0-0001")
    causeway("scheme", "add", base, "曾经催款", "--side", "claimant", "--match", "(催要|催讨)")
    causeway("scheme", "retire", base, "返还借款")
    causeway("scheme", "purge", base, "支付利息")
    for case in (CASE, extra[0]["id"]):
        causeway("cases", "code", base, case, "--add", "时效中断", "--strike", "有借贷证明")
    before = Researcher(base).elements(), names(base), names(base, extra[0]["id"])
    assert {"诉讼时效", "诉讼时效/时效中断"} <= before[1]
    assert "有借贷证明" not in before[1]
    causeway("casebase", source, "--out", base)
    assert (Researcher(base).elements(), names(base), names(base, extra[0]["id"])) == before
    causeway("cases", "show", base, "civil-0-0001", fails="no case")


def test_a_search_that_an_update_overtakes_sees_the_new_base_whole(casebase):
    researcher, readings = Researcher(casebase), []

    def read():
        if not readings:
            scheme_edits.purge(casebase, "民间借贷纠纷")
        readings.append(len(researcher.base.elements))
        return researcher.base.is_current()

    assert researcher.consistently(read)
    assert len(readings) == 2
    assert researcher.search(SearchOptions(issue=["借款合同纠纷"])).results


KILLED_AT = """
import os, signal, sys
from flows.cli import main
from schemas.storage import publishing
exchange = publishing._write_manifest
def dying(*paths):
    if sys.argv[1] == "after":
        exchange(*paths)
    os.kill(os.getpid(), signal.SIGKILL)
publishing._write_manifest = dying
main(sys.argv[2:])
"""


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize(
    "update",
    [
        "cases add . new.jsonl",
        "cases remove . civil-0-0002",
        f"cases code . {CASE} --add 管辖",
        "scheme add . 新 --match 借条",
        "scheme retire . 催告还款",
        "scheme purge . 催告还款",
    ],
)
def test_a_kill_leaves_the_old_base_or_the_new_with_its_hand_coding(casebase, tmp_path, update, moment):
    write_lines(tmp_path / "new.jsonl", fiction.civil(3, seed=2))
    upkeep.correct(casebase, CASE, ["正当防卫"], [])
    before = Researcher(casebase).elements()
    words = [os.fspath(casebase) if word == "." else word for word in update.split()]
    assert subprocess.run([sys.executable, "-c", KILLED_AT, moment, *words], cwd=tmp_path).returncode == -signal.SIGKILL
    assert (Researcher(casebase).elements() == before) == (moment == "before")
    upkeep.correct(casebase, CASE, ["主体适格"], [])
    assert {"正当防卫", "主体适格"} <= names(casebase)


def test_hand_work_follows_a_case_whose_id_comes_to_be_shared(causeway, tmp_path):
    base, records, others = tmp_path / "base", fiction.civil(13), fiction.civil(3, seed=6)
    causeway("casebase", write_lines(tmp_path / "a.jsonl", records[:12]), "--out", base)
    causeway("cases", "add", base, write_lines(tmp_path / "added.jsonl", records[12:]))
    for record in (records[0], records[12]):
        causeway("cases", "code", base, record["id"], "--add", "正当防卫")
    causeway("cases", "remove", base, records[1]["id"])
    clashing = [other | {"id": records[i]["id"]} for other, i in zip(others, (0, 1, 12), strict=True)]
    causeway("casebase", tmp_path / "a.jsonl", write_lines(tmp_path / "b.jsonl", clashing), "--out", base)

    def titles(*flags):
        return sorted(result["title"] for result in causeway("search", base, "--json", "--top", 99, *flags).lines)

    assert titles("--issue", "正当防卫") == sorted([records[0]["title"], records[12]["title"]])
    assert titles("--instance", "first") == sorted(record["title"] for record in [records[0], *records[2:], *others])


def test_a_struck_issue_stays_struck_when_it_gains_a_sub_issue(casebase, causeway):
    causeway("cases", "code", casebase, CASE, "--strike", "诉讼时效")
    causeway("scheme", "add", casebase, "诉讼时效/借过钱", "--match", "本院认为")
    found = causeway("search", casebase, "--issue", "借过钱", "--top", 200, "--json").lines
    ids = [name for result in found for name in (result["id"], *result["folded"])]
    assert len(ids) > 90
    assert CASE not in ids
    assert not any(name.startswith("诉讼时效") for name in names(casebase))


def test_an_open_base_holds_no_file_open_for_its_volumes(casebase):
    researcher = Researcher(casebase)
    assert researcher.search(SearchOptions(), researcher.understand("被告向原告借款五万元，到期未还。")).results
    assert not [file.path for file in psutil.Process().open_files() if str(casebase) in file.path]
