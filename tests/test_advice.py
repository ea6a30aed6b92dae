"""Holdings, sides, the outlook, authority and the filters, on one small fictional base."""

import json

import pytest

import causeway as interface
from models.ipf.advice.holdings import Point, holding
from models.ipf.advice.passages import order, passage
from models.ipf.filters import split_keywords
from schemas.records import dump_sections
from tests.conftest import write_lines
from tests.judgments import CIVIL, CRIMINAL, text_of, understood

GUARANTEE = "保证期间已经过了，担保人还要不要还钱"
BASIS = "依照《中华人民共和国民法典》第六百六十七条、第六百九十二条、《中华人民共和国民事诉讼法》第六十七条之规定，判决如下："
LAW = "《中华人民共和国民法典》第六百九十二条规定：“保证期间是确定保证人承担保证责任的期间。保证期间为六个月。”"
PLEA = "被告赵某辩称保证期间已过，担保人不应还钱。"
RELEASED = "经查，原告未在保证期间内向被告赵某主张权利，故对原告要求被告赵某承担保证责任的请求，本院不予支持。"
BOUND = "经查，原告起诉时仍在保证期间内，故对原告要求被告赵某承担保证责任的请求，本院予以支持。"
REPAY = "被告李某于十日内归还原告张某借款50000元。"
COSTS = "案件受理费1050元，由被告负担。如不服本判决，可在十五日内上诉。"
LENDERS = ["白榆", "青杉", "红枫", "黄桦", "紫檀", "绿柳", "银杏", "金桂", "翠竹", "墨松", "丹橘", "苍柏"]


def reasoning(answer):
    return f"本院认为，被告李某借款未还，故原告要求其还款的请求，本院予以支持。{LAW}{PLEA}{answer}{BASIS}"


def loan(name, lender, court="广东省云溪县人民法院", released=False, **changes):
    verdict = f"一、{REPAY}二、驳回原告的其他诉讼请求。" if released else f"一、{REPAY}二、被告赵某承担连带责任。"
    parts = {
        "head": f"{court}\n民事判决书\n原告：张某，男。\n被告：李某，女。\n被告：赵某，男。",
        "findings": f"经审理查明：被告李某在{name}号院借款，被告赵某作为担保人签字。",
        "reasoning": reasoning(RELEASED if released else BOUND),
        "verdict": verdict + COSTS,
    }
    return {"id": name, "title": f"{lender}与李某民间借贷纠纷一审民事判决书", "text": text_of(CIVIL, **parts | changes)}


@pytest.fixture(scope="module")
def base(server, tmp_path_factory):
    cases = [loan(f"bound-{i}", lender) for i, lender in enumerate(LENDERS[:9])]
    cases += [loan(f"released-{i}", lender, released=True) for i, lender in enumerate(LENDERS[9:11])]
    cases += [loan(f"mass-{i}", "云溪小额贷款有限公司") for i in range(4)]
    cases.append(loan("higher", LENDERS[11], court="浙江省云溪市中级人民法院"))
    refused = {"head": "广东省云溪县人民法院\n民事裁定书", "verdict": "驳回原告张某的起诉。"}
    cases.append(loan("refused", "蓝桉", **refused))
    elsewhere = f"本院认为，欠债应当偿还。{BASIS.replace('、第六百九十二条', '')}"
    plain = {"reasoning": elsewhere, "findings": CIVIL["findings"], "verdict": REPAY}
    cases.append(loan("off-point", "灰杨", court="浙江省高级人民法院", **plain))
    silent = {
        "reasoning": "本院依照《中华人民共和国民事诉讼法》第六十七条之规定，判决如下：",
        "findings": f"经审理查明：{GUARANTEE}。",
    }
    cases.append(loan("unreasoned", "褐栎", **silent))
    for months in ("六个月", "一年", "二年", "四年", "八个月"):
        verdict = f"被告人王某犯盗窃罪，判处有期徒刑{months}。"
        findings = f"经审理查明，被告人王某{months}前将车推走后变卖。"
        title = f"{LENDERS[len(cases) % 12]}盗窃罪一审刑事判决书"
        head = CRIMINAL["head"].replace("9号", f"{len(cases)}号")
        text = text_of(CRIMINAL, head=head, verdict=verdict, findings=findings)
        cases.append({"id": f"theft-{months}", "title": title, "text": text})
    folder = tmp_path_factory.mktemp("advice")
    interface.make_casebase(write_lines(folder / "cases.jsonl", cases), out=folder / "base", workers=1)
    return interface.open_casebase(folder / "base")


def stored(parts=CIVIL, **changes):
    judgment = understood(parts, **changes)
    known = {name: getattr(judgment, name) for name in ("text", "outcome", "case_type")}
    return known | {"sections": dump_sections(judgment.sections)}


def ids(results):
    return {name for result in results for name in (result.id, *result.folded)}


@pytest.mark.parametrize(("answer", "side"), [(RELEASED, "respondent"), (BOUND, "claimant")])
def test_a_holding_ends_with_the_courts_answer_and_quotes_no_statute(answer, side):
    case = stored(reasoning=reasoning(answer))
    held = holding(case, Point(GUARANTEE, None, [], None))
    assert case["text"][held.start : held.end] in (answer, PLEA + answer)
    assert held.favours == side


@pytest.mark.parametrize(
    ("reasons", "expected", "side"),
    [
        (
            "被告取得该款没有合法根据，依照《民法典》的规定，被告应当返还原告，依照《民法典》第九百八十五条，判决如下：",
            "被告取得该款没有合法根据，依照《民法典》的规定，被告应当返还原告，",
            "claimant",
        ),
        (
            f"原告主张返还，根据《民法典》第九百八十五条{'得利人取得不当利益的，受损失的人请求返还该款，' * 2}应予支持。"
            f"但原告付款是为清偿自己的债务，被告收款有据，不是不当得利，故对原告要求返还该款的请求，本院不予支持。{BASIS}",
            "但原告付款是为清偿自己的债务，被告收款有据，不是不当得利，故对原告要求返还该款的请求，本院不予支持。",
            "respondent",
        ),
    ],
)
def test_a_holding_is_told_from_the_law_around_it(reasons, expected, side):
    case = stored(reasoning=f"本院认为，{reasons}")
    held = holding(case, Point("不当得利要求返还该款", None, [], None))
    assert (case["text"][held.start : held.end].removeprefix("本院认为，"), held.favours) == (expected, side)


@pytest.mark.parametrize(
    ("question", "answer", "side"),
    [
        (GUARANTEE, "赵某自愿提供保证，原告在保证期间内主张权利，保证人应当承担保证责任。", "claimant"),
        (GUARANTEE, "原告的主张已超出保证期间，故被告赵某的保证责任应予免除。", "respondent"),
        (GUARANTEE, "原告未在保证期间内要求被告赵某还钱，被告赵某不承担保证责任。", "respondent"),
        ("利息预先扣除", "原告预先扣除利息1000元，故借款本金应认定为49000元。", "respondent"),
        ("营养费", "原告主张营养费，因无需要营养支持的医嘱，本院不予支持。", "respondent"),
        ("残疾赔偿金的标准", "残疾赔偿金，按城镇标准计算依据不足，按农村标准认定。", "respondent"),
        ("非医保用药要扣除吗", "被告辩称应扣除非医保用药，没有依据，本院不予采纳。", "claimant"),
    ],
)
def test_a_point_has_its_own_side_in_a_claim_partly_upheld(question, answer, side):
    case = stored(reasoning=f"本院认为，{answer}{BASIS}") | {"outcome": "partly upheld"}
    assert holding(case, Point(question, None, [], None)).favours == side


@pytest.mark.parametrize(
    "lead_in",
    [
        "被告赵某辩称，保证期间已经过了，故担保人不要还钱。",
        "保证期间已经过了，债权人要担保人还钱的，人民法院不予支持。",
        "合同写明“保证期间已经过了，担保人还钱的请求不予支持”。",
    ],
)
def test_a_holding_does_not_end_on_a_plea_a_rule_or_a_quotation(lead_in):
    answer = "经查，原告按时催告，本院对其请求予以支持。"
    case = stored(reasoning=f"本院认为，{lead_in}{answer}{BASIS}")
    held = holding(case, Point(GUARANTEE, None, [], None))
    assert case["text"][held.start : held.end].endswith(answer)


def test_of_a_list_of_losses_only_the_one_asked_about_is_quoted():
    others = "".join(f"{number}.医疗费，有医院的票据和病历为证，被告亦无异议，本院予以支持；" for number in range(1, 5))
    asked = "5.车辆贬值损失，原告没有申请鉴定，也没有提交任何可以证明该项损失确已发生的证据，本院不予支持；"
    case = stored(reasoning=f"本院认为，{others}{asked}6.交通费，酌定200元。{BASIS}") | {"outcome": "partly upheld"}
    held = holding(case, Point("车辆贬值能赔吗", None, [], None))
    assert (case["text"][held.start : held.end], held.favours) == (asked, "respondent")


def test_a_case_without_reasoning_holds_nothing():
    assert holding(stored(reasoning="", verdict=""), Point(GUARANTEE, None, [], None)) == (0, 0, "")


def test_reasons_without_their_heading_are_still_read():
    answer = "被告赵某在保证期间内应当还钱，原告的请求本院予以支持。"
    case = stored(reasoning=answer + BASIS)
    held = holding(case, Point(GUARANTEE, None, [], None))
    assert (case["text"][held.start : held.end], held.favours) == (answer, "claimant")


@pytest.mark.parametrize(
    ("answer", "side"),
    [
        ("被告人王某经电话传唤后主动到案，系自首。", "respondent"),
        ("被告人王某是被抓获到案的，不构成自首。", "claimant"),
        ("辩护人提出被告人系自首的意见，本院不予采纳。", "claimant"),
    ],
)
def test_in_a_crime_the_prosecution_is_the_claimant(answer, side):
    case = stored(CRIMINAL, reasoning=f"本院认为，{answer}{BASIS}")
    assert holding(case, Point("算不算自首", None, [], None)).favours == side


def test_a_headnote_is_the_holding():
    case = {"text": "裁判要旨：保证期间不因催告而中断。", "sections": '{"headnote": [[5, 18, ""]]}', "outcome": None}
    assert holding(case, Point(GUARANTEE, None, [], None))[:2] == (5, 18)


def test_an_order_keeps_its_numbers_and_leaves_out_costs_and_notices():
    operative = f"一、{REPAY}\n二、驳回原告的其他诉讼请求。"
    assert order(stored(verdict=f"{operative}\n{COSTS}")) == operative


@pytest.mark.parametrize(("word", "by"), [("周转", "claimant"), ("借条", "court")])
def test_a_passage_says_whose_it_is(word, by):
    assert passage(stored(), [word], []).by == by


@pytest.mark.parametrize("told", ["被告收到款项并出具了借条。" * 40, "被告收到款项并出具了借条，" * 40 + "原告催要。"])
def test_a_long_passage_stops_at_a_stop(told):
    case = stored(findings=f"经审理查明：{told}")
    start, end, _ = passage(case, ["借条"], [])
    assert end - start < 300
    assert case["text"][start:end].endswith(("借条。", "借条，"))


def test_a_released_guarantor_is_for_the_respondent_though_the_borrower_lost(base):
    results = {result.id: result for result in base.search(GUARANTEE, side="respondent", top=30)}
    released, bound = results["released-0"], results["bound-0"]
    assert (released.outcome, released.favours, released.stance) == ("partly upheld", "respondent", "for")
    assert (bound.favours, bound.stance, bound.claimed, bound.awarded) == ("claimant", "against", 50000, 50000)
    assert "《民法典》第六百九十二条" in bound.articles


def test_a_case_that_shares_nothing_is_neither_for_nor_against(base):
    results = base.search("被告人王某将车推走后变卖，保证", side="respondent", top=30)
    loans = [result for result in results if result.favours and not result.id.startswith("theft")]
    assert {result.stance for result in loans if not result.shared} == {None}


def test_a_judgment_without_reasons_comes_after_those_that_take_the_point_up(base):
    results = base.search(GUARANTEE, top=30)
    order = [result.id for result in results]
    assert order.index("unreasoned") > max(order.index(name) for name in ("bound-0", "released-0"))


def test_an_adverse_case_is_distinguished_only_by_what_helps_the_client(base):
    factors = {row.kind: row.name for row in base.elements() if row.kind.startswith("pro_") and not row.cases}
    named = [f"{kind}:{name}" for kind, name in factors.items()]
    results = base.search(GUARANTEE, side="respondent", factor=named, only=["bound-0", "released-0"])
    adverse, helpful = sorted(results, key=lambda result: result.id)
    assert {own.name for own in adverse.distinguishing} >= set(factors.values())
    assert [own.name for own in adverse.distinctions if own.only_in == "query"] == [factors["pro_respondent"]]
    assert not helpful.distinctions


def test_the_outlook_counts_a_mass_suit_once_and_no_inadmissible_case(base):
    outlook = base.search(GUARANTEE, top=1).outlook
    assert (outlook.cases, outlook.left_out) == (14, {"not_on_the_merits": 1, "copies": 3})
    issue = next(issue for issue in outlook.issues if issue.name.endswith("保证期间"))
    assert (issue.usual, len(issue.claimant), sorted(issue.exceptions)) == (
        "claimant",
        12,
        ["released-0", "released-1"],
    )
    assert [(bar.label, len(bar.ids)) for bar in outlook.outcomes] == [("upheld", 12), ("partly upheld", 2)]
    assert {bar.label for bar in outlook.articles} == {"《民法典》第六百六十七条", "《民法典》第六百九十二条"}
    assert outlook.median_award_share == 1


def test_the_outlook_leaves_out_as_copies_just_what_the_ranking_folds(base):
    results = base.search(GUARANTEE, top=30)
    assert sum(len(result.folded) for result in results) == results.outlook.left_out["copies"]


def test_the_outlook_says_when_it_cannot_tell(base):
    assert base.search(GUARANTEE, province="浙江").outlook.too_few


def test_only_a_case_that_is_told_gets_a_likely_outcome(base):
    told = (CIVIL["claim"] + CIVIL["account"] + "被告赵某作为担保人签字。") * 4
    assert base.search(told).outlook.likely.outcome == "upheld"
    assert base.search(told, outcome="upheld").outlook.likely is None
    assert base.search(told, province="浙江").outlook.likely is None
    assert base.search(GUARANTEE).outlook.likely is None


def test_sentences_are_counted_in_bands(base):
    outlook = base.search(issue="盗窃罪").outlook
    bands = [("up to 6 months", 1), ("6–12 months", 2), ("1–3 years", 1), ("3–5 years", 1)]
    assert [(bar.label, len(bar.ids)) for bar in outlook.terms] == bands
    assert (outlook.median_months, outlook.likely) == (12, None)


def test_authority_lifts_only_a_case_on_point_and_only_in_the_default_order(base):
    results = base.search(GUARANTEE, top=30)
    order = [result.id for result in results]
    assert order[0] == "higher"
    assert order.index("off-point") > max(place for place, name in enumerate(order) if name.startswith("bound"))
    assert [result.score for result in results] == sorted((result.score for result in results), reverse=True)
    assert [result.id for result in base.search(GUARANTEE, top=2)] == order[:2]
    assert base.search(issue="民间借贷纠纷")[0].id == "off-point"
    assert base.search(issue="民间借贷纠纷", rank="ipf")[0].id not in ("off-point", "higher")


def test_only_shows_chosen_cases_as_the_whole_search_does(base):
    whole = base.search(GUARANTEE, top=30)
    chosen = base.search(GUARANTEE, top=1, only=[whole[12].id, whole[3].id])
    assert [(own.id, own.score) for own in chosen] == [(own.id, own.score) for own in (whole[3], whole[12])]
    assert chosen.outlook == whole.outlook


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        ("民法典692", 17),
        ("民法典 692", 17),
        ("《民法典》第六百九十二条", 17),
        ("《中华人民共和国民法典》第692条第二款", 17),
        ("民法典第６９２条", 17),
        ("民法典", 18),
        ("刑法第264条", 5),
        ("刑法133条之一", 5),
        ("264", 5),
    ],
)
def test_an_article_matches_however_it_is_typed(base, typed, count):
    assert len(ids(base.search(article=typed, top=50))) == count


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"province": "浙江"}, {"higher", "off-point"}),
        ({"province": "浙江省", "level": "中级"}, {"higher"}),
        ({"level": ["高级人民法院", "intermediate"]}, {"higher", "off-point"}),
        ({"outcome": "部分支持"}, {"released-0", "released-1"}),
        ({"outcome": "驳回起诉"}, {"refused"}),
        ({"province": "浙江", "require": "保证期间"}, {"higher"}),
        ({"keyword": "担保人、higher"}, {"higher"}),
    ],
)
def test_filters(base, flags, expected):
    assert ids(base.search(**flags, top=50)) == expected


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({"article": "民法典69"}, "No case applies"),
        ({"article": "刑法133"}, "No case applies"),
        ({"province": "火星"}, "is no province"),
        ({"level": "低级"}, "is no level"),
        ({"outcome": "改判"}, "No case has the outcome 改判"),
        ({"only": "nobody"}, "no case with the id"),
    ],
)
def test_a_filter_that_means_nothing_is_refused(base, flags, said):
    with pytest.raises(interface.UserError, match=said):
        base.search(GUARANTEE, **flags)


@pytest.mark.parametrize(
    ("typed", "keywords"),
    [
        ("微信、转账", ["微信", "转账"]),
        ("微信，转账 借条", ["微信", "转账", "借条"]),
        ("50,000元", ["50,000元"]),
        ("duty of care", ["duty of care"]),
        ("、 ", []),
    ],
)
def test_keywords_are_split_where_a_person_would(typed, keywords):
    assert split_keywords([typed]) == keywords


@pytest.mark.parametrize(
    ("text", "said"),
    [("My landlord keeps my deposit.", "too little Chinese"), ("红烧肉先焯水再小火慢炖", "legal matter")],
)
def test_what_is_no_legal_matter_gets_only_a_message(base, text, said):
    results = base.search(text)
    assert (results, results.likely_issues, results.outlook.cases) == ([], {}, 0)
    assert said in results.why_empty


def test_the_command_divides_results_and_ends_with_the_outlook(base, causeway):
    search = ("search", base.path, "--text", GUARANTEE, "--top", 16)
    shown = causeway(*search, "--side", "respondent").out
    headings = ["For the respondent (2)", "held, for the respondent", "Against the respondent", "How such cases end"]
    assert sorted(headings, key=shown.index) == headings
    assert len(causeway(*search, "--json").lines) == 16
    assert causeway(*search, "--outlook").lines == [json.loads(interface.to_json(base.search(GUARANTEE).outlook))]
