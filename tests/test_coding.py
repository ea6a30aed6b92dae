import json
from collections import Counter
from pathlib import Path

import pytest

from extractors.judgment.coding import Case, Coder
from extractors.judgment.holdings import Holdings
from extractors.judgment.phrase_index import PhraseIndex
from extractors.preparation import preparer
from extractors.readers import read_records
from extractors.rulebook import DATA, built_in_scheme, read_scheme
from schemas.elements import Element, Evidence, Scheme
from schemas.errors import UserError
from schemas.rules import Rules, TextSettings
from schemas.textfiles import read_toml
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


def decided(opinion, cause="买卖合同纠纷", caption="原告周小明与被告青禾贸易有限公司（以下简称青禾公司）", told=""):
    return preparer(TextSettings()).understand_text(
        f"{caption}{cause}一案，本院立案后，依法进行了审理。本案现已审理终结。\n"
        f"原告向本院提出诉讼请求：判令被告付款。{told}\n"
        "经审理查明：双方素有往来。\n"
        f"本院认为，{opinion}依照《中华人民共和国民事诉讼法》第六十七条之规定，判决如下：\n被告支付原告100元。"
    )


@pytest.mark.parametrize(
    ("opinion", "breaches"),
    [
        ("被告拖欠原告货款，显属违约。", {"被告构成违约"}),
        ("青禾公司未向周小明交货，其行为已构成违约。", {"被告构成违约"}),
        ("周小明未向青禾公司付款，已构成违约。", {"原告违约在先"}),
        ("原告交货后被告未付款。其行为构成违约。", {"被告构成违约"}),
        ("被告辩称原告违约在先，未举证证明，本院不予采信。", set()),
        ("被告辩称原告违约在先，理由成立，本院予以采纳。", {"原告违约在先"}),
        ("如被告逾期付款，则构成违约。", set()),
        ("现有证据不足以认定被告迟延付款的行为构成违约。", set()),
        ("当事人一方不履行合同义务的，应当承担违约责任。", set()),
    ],
)
def test_a_breach_is_its_subjects(opinion, breaches):
    assert coded(decided(opinion)).keys() & {"被告构成违约", "原告违约在先"} == breaches


@pytest.mark.parametrize(
    ("opinion", "is_barred", "favours"),
    [
        ("被告辩称本案已超过诉讼时效，理由成立，本院予以采纳。", True, "respondent"),
        ("原告的起诉已超过诉讼时效，对其请求不予支持。", True, "respondent"),
        ("被告主张本案已过诉讼时效。经查，原告年年催款，故对原告的请求予以支持。", False, "claimant"),
        ("青禾公司关于已超过诉讼时效的抗辩，不应予以支持。", False, "claimant"),
        ("原告起诉未超过诉讼时效，余款被告应予返还。", False, "claimant"),
        ("本案诉讼时效为三年。", False, ""),
    ],
)
def test_an_issue_records_for_whom_it_was_decided(opinion, is_barred, favours):
    found = coded(decided(opinion))
    assert ("已超过诉讼时效" in found, found["诉讼时效"].favours) == (is_barred, favours)


@pytest.mark.parametrize(
    ("opinion", "favours"),
    [
        ("约定的违约金过高，原告自愿按年利率12%主张，本院予以支持。", "respondent"),
        ("被告辩称违约金过高，没有依据，本院不予采纳。", "claimant"),
        ("被告请求对违约金予以调整，本院酌减为1000元。", "respondent"),
    ],
)
def test_a_sum_found_too_high_is_decided_for_the_payer(opinion, favours):
    assert coded(decided(opinion))["违约金调整"].favours == favours


def test_any_passage_has_its_own_holding_with_the_deciding_sentence():
    sentences = {"被告青禾公司应当偿还借款": "claimant", "保证期间已过，被告吴某不承担保证责任": "respondent"}
    judgment = decided("。".join(sentences) + "。", "民间借贷纠纷")
    for sentence, side in sentences.items():
        start = judgment.folded.index(sentence)
        holding = Holdings(judgment.folded, judgment.sections).of(start, start + len(sentence))
        assert holding.favours == side
        assert judgment.folded[holding.start : holding.end].endswith(sentence)


@pytest.mark.parametrize(
    ("caption", "kind"),
    [("原告周小明与被告青禾贸易有限公司", "pro_claimant"), ("原告青禾贸易有限公司与被告周小明", "pro_respondent")],
)
def test_a_workers_factor_helps_the_worker_whoever_sues(caption, kind):
    assert coded(decided("双方未签订书面劳动合同。", "劳动合同纠纷", caption))["未签订劳动合同"].element.kind == kind


@pytest.mark.parametrize(
    ("told", "kind"),
    [("事实和理由：所购瓷砖存在质量问题。", "pro_claimant"), ("\n被告辩称，瓷砖有质量问题。", "pro_respondent")],
)
def test_a_defect_helps_the_side_that_pleads_it(told, kind):
    assert coded(decided("瓷砖确实存在质量问题。", told=told))["标的存在质量问题"].element.kind == kind


@pytest.mark.parametrize(
    ("opinion", "issues"),
    [
        ("依据《中华人民共和国担保法》第二十六条的规定处理。", {"保证期间（民法典第692条）"}),
        ("依据《中华人民共和国民法典》第五百零九条、第六百九十三条的规定处理。", {"保证期间（民法典第692条）"}),
        ("依据《中华人民共和国海商法》第二条、第五十七条的规定处理。", {"《海商法》第五十七条"}),
        ("本案争议焦点为：一、青禾公司是否应承担保管费；二、原告的请求是否成立。", {"争点：是否应当承担保管费"}),
        ("本案的争议焦点是被告是否欠款3000元。", set()),
    ],
)
def test_issues_are_drawn_from_articles_and_stated_points(opinion, issues):
    assert {name for name in coded(decided(opinion)) if "条" in name or "争点" in name} == issues


@pytest.mark.parametrize(
    "told", ["他向我借款五万元，没打借条。", "借款时我没有要求他出具借条。", "借款五万，借条也没写。"]
)
def test_a_fact_that_a_query_denies_is_not_coded(told):
    assert "有借贷证明" not in coded(preparer(TextSettings()).understand_text(told))


def test_every_built_in_element_has_a_chinese_name_and_one_definition():
    parts = [Scheme(**read_toml(path)) for path in (DATA / "schemes").glob("*.toml")]
    names = Counter(element.key for part in parts for element, _ in part.definitions())
    assert [key for key, count in names.items() if count > 1 or key.isascii()] == []


@pytest.mark.parametrize("case_type", ["civil", "criminal"])
def test_leads_that_are_passed_over_could_have_changed_nothing(case_type, monkeypatch):
    records = list(read_records([str(DATA.parents[1] / f"flows/sample/{case_type}.jsonl")], Rules()))[::8]
    judgments = preparer(TextSettings()).understand_all(records)
    sifted, scan = list(map(CODER.evidence_in, judgments)), PhraseIndex.scan
    monkeypatch.setattr(PhraseIndex, "scan", lambda index, text, causes, by_sentence: scan(index, text, causes))
    assert any(sifted)
    assert sifted == list(map(CODER.evidence_in, judgments))


@pytest.mark.parametrize(
    ("text", "is_tried"),
    [
        ("甲方交付了钥匙。", True),
        ("甲方交付了房屋。钥匙已丢失。", False),
        ("甲方交付了房屋。并不是钥匙已丢失。", True),  # the court may be taking something back
        ("甲方交付了房屋。" + "其" * 200 + "钥匙已丢失。", True),  # too long to be searched whole
    ],
)
def test_a_phrase_is_tried_only_where_the_sentence_has_its_words(text, is_tried):
    scheme = Scheme.model_validate({"feature": {"交钥匙": {"match": ["交付…钥匙"]}}})
    _, leads = PhraseIndex(scheme, "civil", is_decided=True).scan(text, [], by_sentence=True)
    assert bool(leads.rules) == is_tried


def test_cases_coded_together_each_get_their_own_evidence():
    by_hand = [Evidence(Element("issue", "自定"), by="hand")]
    cases = [Case.of(understood()), Case.of(understood())._replace(by_hand=by_hand), Case.of(understood(CRIMINAL))]
    alone = [CODER.evidence_in(understood()), by_hand, CODER.evidence_in(understood(CRIMINAL))]
    assert alone[0] != alone[2]
    assert list(CODER.code_all(cases * 12)) == alone * 12
