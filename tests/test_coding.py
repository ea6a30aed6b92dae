import json
from pathlib import Path

import pytest

from extractors.judgment.coding import Coder
from extractors.preparation import preparer
from extractors.rulebook import built_in_scheme, read_scheme
from schemas.elements import Scheme
from schemas.errors import UserError
from schemas.rules import TextSettings
from tests.judgments import CRIMINAL, understood

CODER = Coder(built_in_scheme())


def coded(judgment, scheme=None):
    found = (Coder(scheme) if scheme else CODER).evidence_in(judgment)
    return {evidence.element.name: evidence for evidence in found}


def test_a_case_has_its_cause_and_what_is_disputed_as_issues_with_evidence():
    judgment = understood()
    found = coded(judgment)
    assert {"借款合同纠纷", "借款合同纠纷/民间借贷纠纷", "诉讼时效"} <= found.keys()
    assert found["诉讼时效"].by == "respondent"
    assert found["有借贷证明"].described(judgment.text)["evidence"]["text"] == "借条"
    assert "已超过诉讼时效" not in found  # only the respondent says so


@pytest.mark.parametrize(
    ("opinion", "holds"),
    [
        ("被告人主动投案，系自首。", True),
        ("辩护人提出被告人系自首的意见，本院予以采纳。", True),
        ("", False),
        ("被告人虽主动投案，但不构成自首。", False),
        ("辩护人提出被告人系自首的意见，本院不予采纳。", False),
        ("辩护人提出被告人系自首。经查，与事实不符。", False),
        ("《刑法》第六十七条规定：“犯罪以后自动投案的，是自首”。", False),
    ],
)
def test_a_factor_is_what_the_court_finds_and_not_what_a_party_pleads(opinion, holds):
    assert (
        "自首" in coded(understood(CRIMINAL, reasoning=f"本院认为，被告人已构成盗窃罪。{opinion}判决如下："))
    ) == holds


@pytest.mark.parametrize(
    ("fact", "has", "lacks"),
    [
        ("公司未与原告签订书面劳动合同。", "未签订劳动合同", "签订劳动合同"),
        ("双方签订了书面劳动合同。", "签订劳动合同", "未签订劳动合同"),
    ],
)
def test_negation(fact, has, lacks):
    found = coded(preparer(TextSettings()).understand_text(fact))
    assert has in found
    assert lacks not in found


def test_a_scheme_file_replaces_or_extends_the_built_in_one(tmp_path):
    path, factor = tmp_path / "mine.toml", '[factor."写了借条"]\nside = "claimant"\nmatch = ["出具…(借条|欠条)"]\n'
    path.write_text(factor, encoding="utf-8")
    assert coded(understood(), read_scheme(path)).keys() == {"写了借条", "借款合同纠纷", "借款合同纠纷/民间借贷纠纷"}
    path.write_text("extends_built_in = true\n" + factor, encoding="utf-8")
    assert {"写了借条", "诉讼时效"} <= coded(understood(), read_scheme(path)).keys()


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ('[factor.a]\nmatch = ["x"]', "needs side"),
        ('[issue.a]\nmatch = ["(x"]', "issue.a.match"),
        ("[issue.a]\nmach = []", "no such setting"),
        ("[", "TOML"),
    ],
)
def test_a_faulty_scheme_is_named_by_place(tmp_path, written, message):
    (tmp_path / "mine.toml").write_text(written)
    with pytest.raises(UserError, match=message):
        read_scheme(tmp_path / "mine.toml")


DEPOSIT = Scheme.model_validate(
    {
        "domain": {"loans": {"causes": ["借款合同纠纷"]}, "leases": {"causes": ["租赁合同纠纷"]}},
        "issue": {
            "押金返还": {"domain": "loans", "basis": "decided", "match": ["押金 & 返还"], "lay": ["房东 & 不退"]},
            "租赁押金": {"domain": "leases", "match": ["押金"]},
        },
    }
)


@pytest.mark.parametrize(
    ("opinion", "holds"),
    [
        ("被告无须返还原告所交的押金。", True),
        ("原告交了押金。借款应当返还。", False),
        ("房东不退。", False),
        ("《某法》第一条规定：“押金应当返还”。", False),
    ],
)
def test_a_decided_issue_needs_the_courts_own_sentence_and_a_domain_is_entered_by_cause(opinion, holds):
    found = coded(understood(reasoning=f"本院认为，{opinion}判决如下："), DEPOSIT)
    assert ("押金返还" in found) == holds
    assert "租赁押金" not in found


def test_lay_phrases_match_anywhere_in_an_undecided_text_whatever_its_cause():
    assert coded(
        preparer(TextSettings()).understand_text("我搬走了，找过房东。钱是不是就不退了？"), DEPOSIT
    ).keys() == {"押金返还"}


FAULTS = [json.loads(line) for line in (Path(__file__).parent / "data/codings.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case["kind"])
def test_whose_conduct_it_is_and_whether_it_was_found(case):
    found = coded(preparer(TextSettings()).understand_text(case["text"]))
    assert set(case.get("contains", ())) <= found.keys()
    assert found.keys().isdisjoint(case.get("lacks", ()))
