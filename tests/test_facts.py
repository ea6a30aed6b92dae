"""`fact` is what happened, and no more. Everything here is fictional."""

import pytest

from extractors.preparation import preparer
from extractors.text.masking import Masker
from schemas.records import Record
from schemas.rules import TextSettings

THEFT = "2021年1月3日夜，被告人甲某在青岚县某仓库内搬走铜线两捆，价值3200元。"
SALE = "被告于2020年3月向原告购买化肥四十袋，尚欠8000元。"
CRIMINAL = """青岚县人民法院
刑事判决书
（2021）云9901刑初12号
公诉机关青岚县人民检察院。
被告人甲某，男。
青岚县人民检察院以起诉书指控被告人甲某犯盗窃罪，向本院提起公诉。本院依法公开开庭审理了本案。现已审理终结。
{}
本院认为，被告人甲某的行为已构成盗窃罪。依照《中华人民共和国刑法》第二百六十四条之规定，判决如下：
被告人甲某犯盗窃罪，判处有期徒刑八个月，并处罚金人民币二千元。
审判员乙某"""
CIVIL = """青岚县人民法院
民事判决书
（2021）云9901民初34号
原告：甲某，男。
被告：乙某，男。
原告甲某与被告乙某买卖合同纠纷一案，本院立案后，依法公开开庭进行了审理。本案现已审理终结。
{}
本院认为，原告的请求于法有据。依照《中华人民共和国民法典》第五百七十九条规定，判决如下：
被告乙某于本判决生效之日起十日内支付原告甲某8000元。
审判员丙某"""
CLAIM = "原告甲某向本院提出诉讼请求：判令被告支付货款8000元。"
CATALOGUE = (
    "上述事实，有经庭审质证的下列证据证实：\n1、户籍证明，证实甲某已达刑事责任年龄。\n"
    "2、证人丁某的证言，证实其次日清点时发现少了货。2021年1月5日，其又去看过一次。\n3、辨认笔录。"
)
RULING = "关于辩护人提出被告人系自首的辩护意见，经查，被告人系被民警抓获，不构成自首，该辩护意见本院不予采纳。"
COUNSEL = "其辩护人提出的辩护意见为：对公诉机关指控被告人甲某犯盗窃罪没异议，但被告人家境困难，请求从宽。"
DIGRESSIONS = [
    "建议判处被告人甲某有期徒刑八个月，并处罚金。",
    "公诉机关的量刑建议为拘役四至六个月。",
    "公诉机关提供了相应证据，认为被告人甲某以非法占有为目的，秘密窃取他人财物，数额较大，其行为已构成盗窃罪。",
    "被告人甲某秘密窃取他人财物，其行为触犯了《中华人民共和国刑法》第二百六十四条。被告人甲某系主犯。",
    "该院认为，应当以盗窃罪追究其刑事责任。",
    "上述事实，有证人证言等证据证实。",
    "上述事实，有证人证言等证据证实。\n" + RULING,
    "被告人所提没有搬走铜线的辩解与事实不符，不予采信。",
    "辩护人丁某提出，被告人家境困难。其系初犯。",
    CATALOGUE,
    COUNSEL,
]
SEQUELS = [
    "另查明，铜线已由仓库领回。",
    "案发后，被告人甲某退赔3200元，取得谅解。",
    "二、2021年2月8日，被告人甲某又搬走电机一台。",
    "二、受贿\n被告人甲某在担任站长期间，收受丁某现金三万元。",
    "2021年4月间，被告人甲某又搬走电机一台。",
    "五、被告人甲某在担任青岚县某站站长期间，收受承包绿化工程的丁某送来的现金二万元。",
    "（二）抢夺\n2021年3月9日，甲某夺走路人的提包。",
]


@pytest.fixture(params=["\n", " "], ids=["paragraphs", "one line"])
def read(request):
    def understood(form, narrative):
        return preparer(TextSettings()).understand(Record("", text=form.format(narrative).replace("\n", request.param)))

    return understood


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("opening", ["公诉机关指控：", "经审理查明，"])
@pytest.mark.parametrize("digression", DIGRESSIONS)
def test_a_criminal_fact_holds_only_events(read, opening, digression):
    assert read(CRIMINAL, opening + THEFT + digression).fact == opening + THEFT


@pytest.mark.parametrize("sequel", SEQUELS)
@pytest.mark.parametrize("digression", [CATALOGUE, RULING, DIGRESSIONS[2]])
def test_events_after_a_digression_stay(read, digression, sequel):
    fact = read(CRIMINAL, f"经审理查明，{THEFT}\n{digression}\n{sequel}").fact
    assert squeezed(fact) == squeezed(f"经审理查明，{THEFT}{sequel}")


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("被告人甲某到案后如实供述，建议判处被告人甲某有期徒刑八个月，并处罚金。", "被告人甲某到案后如实供述。"),
        ("该院认为其已构成盗窃罪。被告人甲某主动投案，可以从轻处罚。", "被告人甲某主动投案。"),
    ],
)
def test_the_event_in_a_sentence_of_law_stays(read, sentence, kept):
    assert squeezed(read(CRIMINAL, f"公诉机关指控：{THEFT}{sentence}").fact) == f"公诉机关指控：{THEFT}{kept}"


@pytest.mark.parametrize(
    "event",
    [
        "被告人甲某如实供述了上述事实。",
        "经鉴定，丁某的损伤构成轻伤二级。",
        "被告人甲某认为丁某多事，遂将其推倒。",
        "2015年，甲某因犯抢夺罪被判处有期徒刑一年。",
        "丁某认为甲某在发酒疯，打了他一下。",
        "丁某上前质问，甲某辩解是来捕鸟的。丁某遂报警。",
        "被告人甲某到案后辩称车已被他人开走。",
        "甲某同时伪造了相关证据。",
        "经查，该车系套牌车。",
    ],
)
def test_events_in_a_court_s_words_stay(read, event):
    assert read(CRIMINAL, f"公诉机关指控：{THEFT[:-1]}，{event}").fact.endswith(event)
    assert read(CRIMINAL, f"经审理查明，{THEFT}{event}").fact.endswith(THEFT + event)


def test_counsel_speaks_for_the_defence_and_the_court_answers(read):
    plea = "被告人甲某对起诉书指控的事实无异议，辩称其只搬了一捆。"
    judgment = read(CRIMINAL, f"公诉机关指控：{THEFT}\n{plea}{COUNSEL}\n经审理查明，{THEFT}\n{RULING}")
    assert "家境困难" in judgment.passage("defence")
    assert "家境困难" not in judgment.passage("account") + judgment.fact
    assert RULING in judgment.passage("findings")


def test_a_source_s_own_fact_loses_its_conclusion_but_is_never_emptied():
    understand = preparer(TextSettings()).understand
    assert understand(Record("", fact=THEFT + DIGRESSIONS[2] + DIGRESSIONS[0])).fact == THEFT
    assert understand(Record("", fact=DIGRESSIONS[4])).fact == DIGRESSIONS[4]


@pytest.mark.parametrize(
    "story",
    [
        "我弟弟拿了别人的手机，检察院建议判处拘役三个月，他是否构成盗窃罪？",
        "朋友借了我五万元。他辩称已经还了。后来他把车卖了，人也找不到了。",
        "我有以下证据：借条和转账记录。去年他搬走了。",
    ],
)
def test_a_typed_story_loses_nothing(story):
    assert squeezed(preparer(TextSettings()).understand_text(story).fact) == story
    assert preparer(TextSettings()).understand(Record("", fact=story)).fact == story


@pytest.mark.parametrize(
    "extra",
    [
        "\n被告乙某缺席无答辩。",
        "被告经本院合法传唤，无正当理由拒不到庭。",
        "\n裁判理由与结果",
        "\n三、判决的理由和结果",
        "\n【法院认为】",
        "以上事实，有欠条及当事人陈述在卷为证。",
        "原告提供的证据有：1、欠条一张，证明欠款。2、送货单两份。",
    ],
)
def test_a_civil_fact_holds_only_events(read, extra):
    assert read(CIVIL, f"{CLAIM}\n经审理查明，{SALE}{extra}").fact == f"经审理查明，{SALE}"


def test_a_default_notice_is_no_part_of_the_plaintiff_s_account(read):
    fact = read(CIVIL, f"原告甲某诉称：{SALE}请求判令被告支付货款。\n被告乙某缺席无答辩。\n经审理查明，{SALE}").fact
    assert "缺席" not in fact
    assert fact.count(SALE) == 2


@pytest.mark.parametrize(
    "heading",
    [
        "本院查明的事实要素如下：\n", "法院查明事实\n", "【审理查明】", "二、本院认定的事实\n", "经查：", "经庭审查实，",
        "当事人围绕诉讼请求依法提交了证据，根据上述证据，本院认定事实如下：",
    ],
)  # fmt: skip
def test_findings_are_found_under_any_heading(read, heading):
    assert read(CIVIL, f"{CLAIM}\n被告乙某缺席未答辩。\n{heading}{SALE}").fact.endswith(SALE)


@pytest.mark.parametrize("asks", ["现请求", "故要求", "为此，原告请求", "原告现诉请"])
def test_a_claim_with_no_formula_is_found(read, asks):
    judgment = read(CIVIL, f"原告诉称，被告拒不年审，{asks}解除挂靠合同；本案诉讼费由被告承担。\n经审理查明，{SALE}")
    assert "解除挂靠合同" in judgment.claim
    assert "拒不年审" in judgment.fact


@pytest.mark.parametrize(
    ("told", "claim"),
    [
        ("原告诉至本院，要求被告付清货款。", "要求被告付清货款。"),
        ("原告曾起诉，要求被告付清货款。后其撤诉。", ""),
    ],
)
def test_a_claim_within_the_findings_is_found_unless_it_was_an_earlier_suit_s(read, told, claim):
    assert read(CIVIL, f"经审理查明，{SALE}{told}").claim == claim


@pytest.mark.parametrize(
    "name",
    [
        "青岚县劳动争议仲裁委员会",
        "劳动人事争议仲裁院",
        "医疗纠纷人民调解委员会",
        "《劳动争议调解仲裁法》",
        "劳动争议仲裁裁决书",
    ],
)
def test_a_proper_name_is_not_masked_and_the_gate_agrees(name):
    assert Masker().mask(name) == (name, [])
    assert not Masker().named(name)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("因劳动争议向劳动争议仲裁委员会申请", "因××向劳动争议仲裁委员会申请"),
        ("因买卖合同纠纷仲裁委员会作出裁决", "因××仲裁委员会作出裁决"),
        ("《关于审理民间借贷纠纷案件的解答》", "《关于审理××案件的解答》"),
    ],
)
def test_no_cause_hides_behind_a_proper_name(text, masked):
    assert Masker().mask(text)[0] == masked
