import json
import math
import random
from collections import Counter

import pytest

from extractors.preparation import preparer
from models.ipf import evaluation
from models.ipf.research import Researcher
from models.ipf.store import postings
from schemas.options import SearchOptions
from schemas.rules import TextSettings
from tests import fiction
from tests.conftest import write_lines
from tests.files import as_csv, as_xlsx
from tests.judgments import LOAN

TABLE_1 = {
    "114": (1.5, 1, 1), "105": (1.5, 0, 1), "134": (1, 1, 0), "110": (1, 0, 1), "115": (1, 0, 1), "140": (1, 0, 0),
    "119": (1, 0, 0), "113": (1, 0, 0), "109": (0.5, 1, 0), "111": (0.5, 0, 0), "104": (0.5, 0, 0), "42": (0.5, 0, 0),
}  # fmt: skip


def naive(query, case, divided):
    """Section 4.2, read literally."""
    score = 0
    for issue in {name.partition("/")[0] for name in query["issues"]} & {
        name.partition("/")[0] for name in case["issues"]
    }:
        shared = [name for name in set(query["issues"]) & set(case["issues"]) if name.startswith(f"{issue}/")]
        score += len(shared) or 0.5 if issue in divided else 1
    factors = {
        (side, name) for side in ("pro_claimant", "pro_respondent") for name in set(query[side]) & set(case[side])
    }
    return (score, len(factors), len(set(query["features"]) & set(case["features"]))), factors


def test_ipf_equals_a_naive_scorer(causeway, tmp_path):
    chance = random.Random(0)
    pools = {
        "issues": ["A", "A/1", "A/2", "A/3", "B/1", "B/2", "C", "D"],
        "pro_claimant": "pqrs",
        "pro_respondent": "stu",
        "features": "wxyz",
    }
    cases = {
        str(i): {
            field: chance.sample(list(pool), chance.randint(field == "issues", 3)) for field, pool in pools.items()
        }
        for i in range(80)
    }
    rows = [{"id": name, **case} for name, case in cases.items()]
    causeway("casebase", write_lines(tmp_path / "a.jsonl", rows), "--out", tmp_path / "base")
    researcher = Researcher(tmp_path / "base")
    for name in list(cases)[:15]:
        scored = {other: naive(cases[name], case, "AB") for other, case in cases.items() if other != name}
        expected = {other: pair for other, pair in scored.items() if pair[0][0]}
        results = researcher.search(SearchOptions(case=name, rank="ipf", top=100)).results
        counters = [(result["I"], result["P"], result["F"]) for result in results]
        assert dict(zip((result["id"] for result in results), counters, strict=True)) == {
            other: pair[0] for other, pair in expected.items()
        }
        assert counters == sorted(counters, reverse=True)
        on_point = {
            other
            for other, (_, own) in expected.items()
            if own and not any(own < rival for _, rival in expected.values())
        }
        assert {result["id"] for result in results if result["most_on_point"]} == on_point
        assert researcher.search(SearchOptions(case=name, rank="ipf", top=7)).results == results[:7]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_papers_table_1(causeway, tmp_path, suffix):
    issues = {0: "limitation", 0.5: "damages/backdated", 1: "injury/mental", 1.5: "injury/mental; damages/backdated"}
    rows = [
        {"id": name, "issues": issues[i], "pro_respondent": "no physical injury" * p, "features": "mental injury" * f}
        for name, (i, p, f) in (TABLE_1 | {"7": (0, 1, 1)}).items()
    ]
    rows.append(
        {
            "id": "152",
            "issues": "injury/mental; injury/fetus; damages/next of kin",
            "pro_respondent": "no physical injury",
            "features": "mental injury",
        }
    )
    (tmp_path / f"a.{suffix}").write_bytes(as_csv(rows).encode() if suffix == "csv" else as_xlsx(rows))
    causeway("casebase", tmp_path / f"a.{suffix}", "--out", tmp_path / "base")
    results = causeway("search", tmp_path / "base", "--case", "152", "--rank", "ipf", "--top", 20, "--json").lines
    assert {result["id"]: (result["I"], result["P"], result["F"]) for result in results} == TABLE_1
    assert [(result["I"], result["P"], result["F"]) for result in results] == list(TABLE_1.values())
    assert {
        "name": "no physical injury",
        "kind": "pro_respondent",
        "only_in": "query",
        "favours": "respondent",
    } in results[1]["distinguishing"]
    cited = write_lines(tmp_path / "cited.jsonl", [{"id": "152", "cites": ["114", "134", "7", "elsewhere"]}])
    scores = causeway("cases", "evaluate", tmp_path / "base", "--citations", cited, "--json").lines[0]
    assert scores["not_in_base"] == 1
    assert [scores["ipf"][name] for name in ("cover rate", "place 1", "place 3")] == pytest.approx([2 / 3, 0.5, 0.5])


def test_ticked_columns_are_elements(causeway, tmp_path):
    (tmp_path / "a.csv").write_text("case_id,duty_a,duty_b,harm\n1,1,0,1\n2,1,1,0\n3,0,1,1\n")
    causeway(
        "casebase",
        tmp_path / "a.csv",
        "--column",
        "issues=duty_*",
        "--column",
        "features=harm",
        "--out",
        tmp_path / "base",
    )
    results = causeway("search", tmp_path / "base", "--issue", "duty_a", "--feature", "harm", "--json").lines
    assert [(result["id"], result["F"]) for result in results] == [("1", 1), ("2", 0)]


def test_a_text_finds_its_kind_with_reasons(sample, causeway):
    results = causeway("search", sample / "casebase", "--text", LOAN, "--json").lines
    assert all("民间借贷纠纷" in result["causes"] for result in results)
    first = results[0]
    assert first["I"] >= 1
    assert "有借贷证明" in [element["name"] for element in first["shared"]]
    assert all(first[field] for field in ("title", "court", "case_number", "date", "outcome", "passage"))
    struck = causeway(
        "search", sample / "casebase", "--text", LOAN, "--json", "--strike", "有借贷证明", "--factor", "连带保证"
    ).lines[0]
    assert {element["name"] for element in struck["shared"]} & {"有借贷证明", "连带保证"} == {"连带保证"}


def test_with_no_model_the_nearest_cases_give_the_cause(causeway, tmp_path):
    source = write_lines(tmp_path / "a.jsonl", fiction.sample("civil") + fiction.sample("criminal"))
    causeway("casebase", source, "--out", tmp_path / "base")
    queries = write_lines(
        tmp_path / "q.jsonl",
        [{"id": "loan", "text": LOAN}, {"id": "drink", "text": "被告人酒后驾驶轿车被查获，血液中乙醇含量超标。"}],
    )
    results = causeway("search", tmp_path / "base", "--queries", queries, "--rank", "ipf", "--top", 1, "--json").lines
    assert [result["causes"] for result in results] == [["民间借贷纠纷"], ["危险驾驶罪"]]
    assert causeway("search", tmp_path / "base", "--queries", queries, "--trec").out.split()[:4:3] == ["loan", "1"]
    assert causeway("cases", "show", tmp_path / "base", "reject-criminal-two-charges", "--json").lines[0]["causes"][1]
    (tmp_path / "qrels").write_text(f"loan 0 {results[0]['id']} 3\nloan 0 {results[1]['id']} 0\n")
    scores = causeway(
        "cases", "evaluate", tmp_path / "base", "--queries", queries, "--qrels", tmp_path / "qrels", "--json"
    ).lines[0]
    assert scores["blend"]["MAP"] == scores["bm25"]["NDCG@10"] == 1


def test_keywords_and_filters_narrow_or_flag(sample, causeway):
    def found(*flags):
        return causeway("search", sample / "casebase", "--top", 200, "--json", *flags).lines

    everything = found("--text", LOAN)
    holding = {record["id"] for record in fiction.sample("civil") if "连带保证" in record["text"]}
    assert {result["id"] for result in found("--keyword", "连带保证")} == holding
    flagged = found("--text", LOAN, "--keyword", "连带保证", "--flag-keywords")
    assert [(r["id"], r["has_keywords"]) for r in flagged] == [(r["id"], r["id"] in holding) for r in everything]
    expected = [r["id"] for r in everything if r["date"] >= "2020" and r["outcome"] == "upheld" and "县" in r["court"]]
    assert (
        [r["id"] for r in found("--text", LOAN, "--from", "2020", "--outcome", "upheld", "--court", "县")]
        == expected
        != []
    )
    typed = everything[3]["case_number"].replace("（", "(").replace("）", ")")
    assert everything[3]["id"] in [result["id"] for result in found("--case-number", typed)]
    assert {result["causes"][0] for result in found("--cause", "租赁合同纠纷")} == {"房屋租赁合同纠纷"}
    for syntax in ('text:借条 OR "', "借条*", "(借条"):
        assert found("--keyword", syntax) == []


def test_an_unknown_element_gets_near_names_and_an_empty_result_says_why(sample, causeway):
    causeway("search", sample / "casebase", "--factor", "借贷证据", fails="有借贷证明")
    assert "none of the" in causeway("search", sample / "casebase", "--text", LOAN, "--from", "2090").err
    assert "has no issue" in causeway("search", sample / "casebase", "--factor", "有借贷证明", "--rank", "ipf").err
    assert "any of the query's issues" in causeway("search", sample / "casebase", "--issue", "正当防卫").err


def test_bm25_equals_its_formula_with_a_case_removed():
    import numpy as np
    import pyarrow as pa

    cut = preparer(TextSettings()).segmenter.cut_array
    texts = ["被告 借款 借款 未还", "被告 借款", "原告 离婚", "借款 利息 担保 被告"]
    index = postings.invert([postings.count_terms(cut(pa.array(texts)))], 4)
    index = postings.without(index, np.array([True, False, True, True]), np.uint16([0, 0, 1, 2]))
    scores = postings.bm25([index], postings.count_terms(cut(pa.array(["借款 担保"]))))
    words = [Counter(own) for own in cut(pa.array([texts[0], *texts[2:]])).to_pylist()]
    mean = sum(own.total() for own in words) / 3

    def term(word, own):
        holding = sum(word in other for other in words)
        return (
            math.log(1 + (3.5 - holding) / (holding + 0.5))
            * own[word]
            / (own[word] + 1.2 * (0.25 + 0.75 * own.total() / mean))
        )

    assert scores[:3] == pytest.approx([term("借款", own) + term("担保", own) for own in words], rel=1e-5)


def test_graded_measures_by_hand():
    scores = evaluation.graded(["x", "b", "a", "c"], {"a": 3, "b": 1, "c": 3, "d": 3}, relevant=3)
    ideal = 3 + 3 / math.log2(3) + 3 / 2 + 1 / math.log2(5)
    assert json.loads(json.dumps(scores)) == pytest.approx(
        {"P@5": 0.4, "MAP": (1 / 2 + 2 / 3) / 3, "NDCG@10": (1 + 3 / math.log2(3) + 3 / 2) / ideal, "recall@100": 2 / 3}
    )
