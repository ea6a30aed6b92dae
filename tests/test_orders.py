"""Civil orders, sums and outcomes."""

import pytest

import causeway
from tests.judgments import CIVIL, text_of, understood

PAY = "被告李某于本判决生效后十日内支付原告张某"
REST = "驳回原告张某的其他诉讼请求。"
APPEAL = {
    "head": "示例市中级人民法院\n民事判决书\n（2022）示01民终3号\n上诉人（原审被告）：李某，男。\n被上诉人（原审原告）：张某，女。",
    "procedure": "上诉人李某因与被上诉人张某买卖合同纠纷一案，不服一审判决，向本院提起上诉。本案现已审理终结。",
    "claim": "张某向一审法院起诉请求：判令李某支付货款9000元。",
    "findings": "一审法院认定事实：李某收货以后没有付款。",
    "lower": "一审法院认为，李某应当付款。判决：一、李某支付张某货款5000元；二、李某支付张某违约金800元；三、驳回张某的其他诉讼请求。案件受理费50元，由李某负担。",
    "reasoning": CIVIL["reasoning"],
    "verdict": "",
    "closing": CIVIL["closing"],
}


def asking(prayer):
    return f"原告张某向本院提出诉讼请求：{prayer}"


@pytest.mark.parametrize(
    ("verdict", "awarded"),
    [
        (f"{PAY}货款5，000元。案件受理费50元，由被告负担。", 5000),
        (f"{PAY}货款5000元本案受理费50元由被告承担", 5000),
        (f"{PAY}货款5000元。原告预交的案件受理费50元，由被告支付给原告。", 5000),
        (f"{PAY}货款九千六百五十一元二角四分。", 9651.24),
        (f"{PAY}货款1.2万元、违约金300元，合计12300元。", 12300),
        (f"{PAY}租金5470及违约金547元。", 6017),
        (f"{PAY}货款500元，误工费、护理费共计700元。", 1200),
        (f"{PAY}损失900元（车损500元、施救费400元）。", 900),
        (f"{PAY}损失900元，其中车损500元、施救费400元。", 900),
        (f"一、{PAY}货款500元；二、{PAY}运费70元。以上两项合计570元，限十日内付清。", 570),
        (f"{PAY}借款5000元，并以5000元为基数按年利率6%支付利息。", 5000),
        (f"{PAY}借款5000元，并分别以2000元、3000元为基数支付利息。", 5000),
        (f"{PAY}借款5000元及利息（截至2020年1月1日为120元，此后以5000元为基数计算）。", 5120),
        (f"{PAY}借款5000元及利息（按约定计算，已付利息120元应予扣减）。", 5000),
        (f"{PAY}损失8000元，扣除已付的3000元，尚应支付5000元。", 5000),
        (f"{PAY}损失8000元（被告已支付3000元，尚需支付5000元）。", 5000),
        (f"一、{PAY}损失8000元；二、{PAY}运费100元。上述两项合计8100元，扣除已付3000元，还应支付5100元。", 5100),
        (f"{PAY}损失8000元，扣除事后支付给原告的3000元，实际应支付5000元。", 5000),
        (f"{PAY}2017年租金800元。本案适用简易程序结案，受理费25元，由被告负担。", 800),
        ("原告张某向被告李某退回商品；被告李某向原告张某返还货款476元。", 476),
        (f"一、{PAY}话费800元；二、被告李某返还原告设备，如不能返还折价赔偿560元。", 800),
        (f"{PAY}借款100？000元。", 100000),
        ("被告李某给付原告单以华人民币28000元。", 28000),
        ("被告李×给付原告张×十五万元。", 150000),
        ("被告李某欠原告张某本金5000元、利息600元，合计5600元。一次性付清。", 5600),
        ("被告李某每年支付原告张某抚养费8500元，于6月30日前付4000元，于12月30日前付4500元。", None),
        (f"{PAY}500元。如未按期履行，应当加倍支付利息。原告的损失为900元，由被告赔偿500元。", 500),
        ("被告示例保险公司在100万元的商业险限额内赔偿原告张某损失7800元。", 7800),
        (f"（一）{PAY}损失7000元；（二）{REST}", 7000),
        (f"{PAY}损失9000元，冲减他人应赔的1000元后为8000元的30%为2400元，冲减垫付的400元，最后赔偿额为2000元。", 2000),
        ("被告李某退还原告张某已付装修款3000元。", 3000),
        (f"{PAY}医疗费800元、误工费200元，合计1000元的70%即700元。", 700),
        (f"一、{PAY}借款5000元；二、被告王某对上述借款5000元承担连带清偿责任。", 5000),
        (f"{PAY}借款5000元；被告王某在3000元范围内承担补充责任。", 5000),
        ("被告李某对王某所欠原告张某的借款5000元承担连带清偿责任。", 5000),
        ("被告示例保险公司在交强险限额122000元内赔偿原告张某9000元，返还被告李某垫付款2000元。", 9000),
        ("原告张某的损失9000元，由被告李某赔偿6000元。", 6000),
        ("被告李某赔偿原告张某、周某各500元。", 1000),
        ("被告李某支付原告张三元货款500元。", 500),
        (f"{PAY}欠付的抚养费2000元，此后每月支付500元。", 2000),
        (f"一、{PAY}货款5000元；二、原告张某于十日内赔偿被告李某损失800元。", 5000),
        ("驳回原告张某的诉讼请求。", 0),
        ("被告李某每月支付原告张某抚养费500元。", None),
        (f"{PAY}货款××元、运费300元。", None),
        (f"{PAY}货款3000美元。", None),
        ("被告李某于本判决生效后十日内搬出三单元的房屋。", None),
    ],
)
def test_what_is_awarded(verdict, awarded):
    assert understood(verdict=verdict).awarded == awarded


@pytest.mark.parametrize(
    ("prayer", "claimed"),
    [
        ("1.判令被告支付货款2.5万元；2.判令被告支付违约金300元；3.诉讼费50元由被告承担。", 25300),
        ("1、被告支付货款500元；2、被告支付运费70元，以上合计570元。", 570),
        ("1、被告偿还借款5000元；2、被告王某对上述5000元承担连带责任。", 5000),
        ("判令被告支付货款9000元。诉讼中，原告变更诉讼请求为：判令被告支付货款4000元。", 4000),
        ("1.判令被告支付货款900元；2.判令被告支付利息60元。庭审中，原告变更第二项诉讼请求为：支付利息80元。", 980),
        ("1.判令被告支付货款900元；2.判令被告支付利息60元。庭审中，原告放弃第2项诉讼请求。", 900),
        ("1.被告支付货款900元；2.被告支付律师费60元。庭审中，原告放弃对律师费60元的诉请。", 900),
        ("要求二被告负连带责任立即给付租赁费7.5万元。", 75000),
        ("1.被告返还餐费8000元及利息。庭审中，原告放弃了第1项诉讼请求中利息的主张。", 8000),
        ("判令被告赔偿损失共计12000元，但仅主张10000元。", 10000),
        ("判令将共同继承的存款6万元进行分割。", None),
        ("判令被告每月支付抚养费500元。", None),
        ("确认价值30万元的房屋归原告所有。", None),
        ("判令原告无须支付被告工资9000元。", None),
    ],
)
def test_what_is_claimed(prayer, claimed):
    assert understood(claim=asking(prayer)).claimed == claimed


@pytest.mark.parametrize(
    ("prayer", "verdict", "outcome", "awarded"),
    [
        (
            "判令被告支付八千元。",
            f"一、{PAY}六千元。\n如果未按期履行，须加倍支付迟延利息。\n二、{REST}",
            "partly upheld",
            6000,
        ),
        (
            "判令被告支付8000元。",
            "一、驳回原告张某的全部诉讼请求；\n二、反诉被告张某返还反诉原告李某定金一千元。",
            "dismissed",
            0,
        ),
        ("判令被告支付8000元。", f"一、{PAY}8000元；二、驳回被告李某的反诉请求。", "upheld", 8000),
        ("判令被告返还彩礼100000元。", f"{PAY}彩礼30000元。", "partly upheld", 30000),
        ("判令被告支付8000元。", f"{PAY}6000元；原告张某其余的诉讼请求不予支持。", "partly upheld", 6000),
        ("判令被告支付8000元。", f"一、{PAY}8000元；二、驳回原告张某对被告王某的诉讼请求。", "partly upheld", 8000),
        ("判令被告支付8000元。", "驳回张某的诉讼请求。鉴定费600元，由李某负担。", "dismissed", 0),
        ("判令原告无须支付被告工资9000元。", "原告张某于十日内支付被告李某工资9000元。", "dismissed", None),
        ("判令原告无须支付被告工资9000元。", "原告张某于十日内支付被告李某工资4000元。", "partly upheld", None),
        ("判令原告无须支付被告工资9000元。", "原告张某无须支付被告李某工资9000元。", "upheld", None),
        ("确认双方不存在劳动关系。", "原告张某与被告李某之间劳动关系成立。", "dismissed", None),
        ("判令被告每月支付抚养费1000元。", "被告李某每年支付原告张某抚养费8500元。", "partly upheld", None),
        ("判如所请。", "原告张某要求被告李某退还货款2099元的诉讼请求，不予支持。", "dismissed", 0),
        ("判令离婚。", "不准予原告张某与被告李某离婚。", "dismissed", None),
        ("判令离婚。", "一、准予原告张某与被告李某离婚；二、原告张某给付被告李某经济帮助2000元。", "upheld", None),
        ("判令被告赔偿500元。", "被告李某撤回其商标异议并赔偿原告张某500元。", "upheld", 500),
    ],
)
def test_the_outcome_is_seen_from_the_claimant(prayer, verdict, outcome, awarded):
    judgment = understood(claim=asking(prayer), verdict=verdict)
    assert (judgment.outcome, judgment.awarded) == (outcome, awarded)


@pytest.mark.parametrize(("monthly", "outcome"), [(500, "partly upheld"), (2000, "upheld")])
def test_a_claim_with_no_total_can_be_cut_down(monthly, outcome):
    judgment = understood(
        claim=asking("判令被告每月支付抚养费2000元。"),
        reasoning="本院认为，抚养费的数额由本院酌情确定。判决如下：",
        verdict=f"被告李某每月支付原告张某抚养费{monthly}元。",
    )
    assert judgment.outcome == outcome


@pytest.mark.parametrize(
    ("kind", "verdict", "outcome"),
    [
        ("民事裁定书", "驳回原告张某的起诉。", "inadmissible"),
        ("民事裁定书", "对张某的起诉，本院不予受理。", "inadmissible"),
        ("民事裁定书", "准许原告张某撤回起诉。", "withdrawn"),
        ("民事裁定书", "本案按原告张某撤诉处理。", "withdrawn"),
        ("民事裁定书", "本案移送示例市青石区人民法院处理。", ""),
        ("民事裁定书", "驳回被告李某对本案管辖权提出的异议。", ""),
        ("民事调解书", f"{PAY}5000元。", "settled"),
        ("行政判决书", "撤销被告作出的处罚决定。", "upheld"),
        ("行政判决书", "驳回原告张某要求撤销处罚决定的诉讼请求。", "dismissed"),
        ("执行裁定书", "终结本次执行程序。", ""),
    ],
)
def test_other_endings(kind, verdict, outcome):
    head = f"示例省云溪县人民法院\n{kind}\n原告：张某，女。\n被告：李某，男。"
    reasoning = CIVIL["reasoning"].replace("判决", "裁定" if "裁定" in kind else "判决")
    judgment = understood(head=head, reasoning=reasoning, verdict=verdict)
    assert (judgment.outcome, judgment.awarded or None) == (outcome, None)


@pytest.mark.parametrize(
    ("verdict", "outcome", "awarded"),
    [
        ("驳回上诉，维持原判。", "affirmed", 5800),
        ("维持一审判决第一项，即变更抚养关系。", "affirmed", 5800),
        ("一、维持一审判决第一项；二、撤销一审判决第二项。", "reversed", 5000),
        ("一、维持一审判决第二、三项；二、变更一审判决第一项为：李某支付张某货款3000元。", "reversed", 3800),
        ("维持一审判决第一、二项，即：一、李某支付张某货款5000元；二、李某支付张某违约金800元。", "affirmed", 5800),
        ("一、撤销一审判决；二、驳回张某的诉讼请求。", "reversed", 0),
        ("一、撤销一审判决；二、本案发回一审法院重审。", "remanded", None),
        ("准许李某撤回上诉。", "withdrawn", None),
    ],
)
def test_what_stands_after_an_appeal(verdict, outcome, awarded):
    judgment = understood(APPEAL, verdict=verdict)
    assert (judgment.outcome, judgment.claimed, judgment.awarded) == (outcome, 9000, awarded)


def test_orders_say_who_must_do_what_for_whom_and_leave_out_notices(tmp_path):
    verdict = f"一、{PAY}借款5000元；\n二、{REST}\n如果未按本判决指定的期间履行，应当加倍支付利息。\n案件受理费50元，由被告负担。"
    text = text_of(CIVIL, verdict=verdict)
    (tmp_path / "case.txt").write_text(text, encoding="utf-8")
    (judgment,) = causeway.extract(tmp_path / "case.txt", keep_names=True)
    assert [order.act for order in judgment.orders] == ["pay", "dismiss", "costs"]
    first = judgment.orders[0]
    assert (first.obligors, first.beneficiaries, first.amount) == (["李某"], ["张某"], 5000)
    assert text[first.start : first.end] == f"{PAY}借款5000元；"


@pytest.mark.parametrize(
    ("prayer", "claimed"),
    [
        ("判令被告偿还借款500元（当庭变更为600元）。", 600),
        (
            "1.被告偿还借款500元；2.被告支付律师费20元。审理中原告变更第一项诉讼请求为偿还借款600元，并放弃第二项诉讼请求。",
            600,
        ),
        ("1.被告支付货款500元；2.被告支付利息40元，庭审中原告将该项诉讼请求变更为支付利息30元。", 530),
        ("1、被告支付租金500元；2、被告支付水费40元。庭审中，原告将诉讼请求1调整为支付租金700元。", 740),
        ("判令被告给付货款500元及利息。诉讼中原告变更诉讼请求，要求被告支付至起诉日的利息60元。", 560),
        ("判令被告偿还借款500元及利息。诉讼中原告变更诉讼请求，要求被告偿还本金及利息400元。", 400),
        (
            "判决1、解除合同；2、被告退还房款700元；3、被告支付违约金70元。审理中，原告将第3项诉讼请求变更为支付利息60元。",
            760,
        ),
        ("1、被告归还本息（暂计至今日的本金500元，利息60元，合计560元）；2、被告支付律师费80元。", 640),
        ("被告偿还本金1000元，并按月息1%支付利息120元。", 1120),
    ],
)
def test_a_claim_as_last_amended(prayer, claimed):
    assert understood(claim=asking(prayer)).claimed == claimed


def test_a_prayer_that_is_only_asked_for_afterwards():
    assert understood(claim="", account="原告诉称，被告借钱不还，理应归还借款7000元，望判如所请。").claimed == 7000


@pytest.mark.parametrize(
    "verdict",
    [
        "一、被告偿还原告借款2万元。\n二、被告偿还原告3万元借款的利息（按月息一分计算）。",
        "被告归还原告本金20000元，并承担本金20000元自2019年7月1日起至清偿日止的利息。",
        "一、被告偿还原告借款2万元。\n二、被告偿还原告借款3万元所产生的利息。",
        "被告给付原告20000元及利息，利息计算至被告付清20000元之日止。",
        "一、被告给付原告房款15000元；二、被告给付原告违约金5000元；以上一、二项合计20000元，限十日内履行。",
        "被告归还原告借款20000元，并支付借款20000元按月息一分计算的利息。",
    ],
)
def test_a_sum_that_is_only_restated_is_not_awarded_again(verdict):
    assert understood(verdict=verdict).awarded == 20000


@pytest.mark.parametrize("refusal", ["原告的其他诉讼请求不予支持。", "对原告其余诉请，予以驳回。"])
def test_the_rest_may_be_refused_after_the_costs(refusal):
    verdict = f"被告归还原告借款50000元。\n案件受理费50元，由被告负担。\n{refusal}"
    assert understood(verdict=verdict).outcome == "partly upheld"


@pytest.mark.parametrize(
    "opening", ["经本院核实，", "本院对以下事实无争议予以确认：", "双方对下列事实均无异议，本院予以认定："]
)
def test_other_openings_of_the_findings(opening):
    assert "收到款项" in understood(findings=f"{opening}2019年3月5日，被告收到款项。").passage("findings")


@pytest.mark.parametrize(
    ("prayer", "verdict", "outcome"),
    [
        (
            "判令被告付款500元。",
            "一、对原告的诉讼请求不予支持；\n二、反诉被告张某向反诉原告李某赔礼道歉。",
            "dismissed",
        ),
        ("判令原告不必为被告出具离职证明。", "原告于十日内为被告出具解除合同的证明。", "dismissed"),
        ("判令准许原告探望女儿。", "原告可于每周六探望女儿，被告应予协助。", "upheld"),
        ("判令被告赔偿500元。", "被告应按约定撤回其另案起诉并赔偿原告500元。", "upheld"),
    ],
)
def test_an_order_to_do_something_counts_for_the_other_side(prayer, verdict, outcome):
    assert understood(claim=asking(prayer), verdict=verdict).outcome == outcome
