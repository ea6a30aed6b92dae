"""Names give way to pseudonyms, and nothing else does. Everyone here is made up."""

import pytest

from extractors.people.finding import is_personal_name, names_in
from extractors.people.pseudonyms import Document, Pseudonyms, pseudonymised
from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings
from tests.judgments import CIVIL, text_of


def published(keep_names=False, **record):
    text = preparer(TextSettings(pseudonyms=not keep_names))
    prepared = text.prepare(text.understand(Record("test", **record)))
    return prepared.claim + prepared.fact


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("被告人赵望川伙同钱栖梧，将被害人孙听澜打伤。", "被告人赵某伙同钱某，将被害人孙某打伤。"),
        (
            "原告周砚秋与被告周砚冬系兄弟，周砚冬借款后，周砚秋多次催要。",
            "原告周某甲与被告周某乙系兄弟，周某乙借款后，周某甲多次催要。",
        ),
        ("被告人吴某甲指使吴牧野取款，吴牧野又交给吴某。", "被告人吴某甲指使吴某乙取款，吴某乙又交给吴某。"),
        ("婚后生育一女，取名郑小禾，现随其祖母冯素馨生活。", "婚后生育一女，取名郑某，现随其祖母冯某生活。"),
        ("案外人欧阳知远驾驶的货车与陈岚相撞，陈岚当场受伤。", "案外人欧阳某驾驶的货车与陈某相撞，陈某当场受伤。"),
        ("被告人艾力提·库尔孜在市场内扒窃手机一部。", "被告人艾某在市场内扒窃手机一部。"),
        ("被告人从绰号“黑皮”的男子处购得赃物。", "被告人从绰号“黑某”的男子处购得赃物。"),
        ("证人许星\n垂证实，被告人何 云 帆当晚在场。", "证人许某证实，被告人何某当晚在场。"),
        ("被告人向罗启铭贩卖毒品。", "被告人向罗某贩卖毒品。"),
        ("被告人阿不都热合曼·吐尔逊伙同古丽娜尔扒窃，吐尔逊分得500元。", "被告人阿某伙同古某扒窃，阿某分得500元。"),
        ("被告人从沙马尔哈处购得赃物，交给扎西顿珠也未卖出。", "被告人从沙某处购得赃物，交给扎某也未卖出。"),
        ("轿车撞上行人乌云其木格，死者妻子央金卓玛到场。", "轿车撞上行人乌某，死者妻子央某到场。"),
        ("继承人有养女宁馨，主管靳东来与同学樊梨在场。", "继承人有养女宁某，主管靳某与同学樊某在场。"),
        ("原告诉称其孙路遥知（男）在园内摔伤。", "原告诉称其孙路某（男）在园内摔伤。"),
        ("双方生育女儿顾念慈。念慈随外祖母生活。", "双方生育女儿顾某。顾某随外祖母生活。"),
        ("被告人王建设承包工程，建设单位未付款。", "被告人王某承包工程，建设单位未付款。"),
        ("被害人JANE ROE在酒店丢失财物。", "被害人J某在酒店丢失财物。"),
    ],
)
def test_people_named_only_in_bare_facts_get_pseudonyms(written, wanted):
    assert published(fact=written) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "原告与张家港市金鑫建材有限公司在石家庄签订合同，约定由中国农业银行支付货款。",
        "被告人在王府井大街盗窃黄金项链一条，后沿高速公路向马鞍山方向逃跑。",
        "双方于2019年3月结婚，因性格不合，经常为家庭琐事争吵，被告陈述属实。",
        "被告人李某保、张某某与王某1在李家村持有甲基苯丙胺（俗称“冰毒”）。",
        "被告人通过陌陌账号联系他人，后在周大福珠宝店销赃。",
        "原告在扎西乡向巴特尔商贸有限公司供货，几人才让货车驶离。",
        "一旦增加费用，中央金融机构将采取公平措施。",
        "被告人以其弟张甲名字开户，养子成年，婚生女由原告抚养。",
    ],
)
def test_bodies_places_words_and_the_courts_own_masks_stay(text):
    assert published(fact=text) == text


def test_a_party_is_replaced_however_unlike_a_name_it_looks():
    fact = "原告方圆把房屋租给高兴，高兴拖欠租金三个月。"
    assert published(fact=fact, people=["方圆；高兴", "某某物业公司"]) == "原告方某把房屋租给高某，高某拖欠租金三个月。"


def test_one_person_has_one_pseudonym_in_claim_and_fact():
    parts = CIVIL | {
        "claim": "原告向本院提出诉讼请求：判令被告林照水、林照山还款。事实和理由：林照山向原告借款，由林照水担保。"
    }
    text = published(text=text_of(parts))
    assert "林某甲、林某乙还款" in text
    assert "林某乙向原告借款，由林某甲担保" in text
    assert "林照山" in published(keep_names=True, text=text_of(parts))


def test_a_name_that_only_the_verdict_shows_to_be_one_goes_from_the_fact():
    parts = CIVIL | {
        "findings": "经审理查明，双方婚后感情不和，安宁一直随原告生活。",
        "verdict": "婚生女安宁由原告抚养。",
    }
    assert "安某一直随原告生活" in published(text=text_of(parts))


def test_a_name_that_the_last_changes_lay_bare_takes_no_one_elses_pseudonym():
    document = Document(["被告人王建国与证人王#志#强争吵。"], finish=lambda text: text.replace("#", ""))
    (text,) = pseudonymised([document])[0].texts
    assert text == "被告人王某与证人王某甲争吵。"


def test_many_people_of_one_surname_stay_apart():
    names = [f"王{given}生" for given in "春夏秋冬东西南北金木水火土"]
    assert len(set(Pseudonyms(names, "、".join(names)).of.values())) == len(names)


def test_nothing_is_left_to_find_and_a_second_pass_changes_nothing():
    (once,) = pseudonymised([Document(["被告人唐见山、唐见海、宋知微与韩叙（另案处理）共谋，由韩叙望风。"])])[0].texts
    assert not names_in(once)
    assert (
        pseudonymised([Document([once])])[0].texts
        == [once]
        == ["被告人唐某甲、唐某乙、宋某与韩某（另案处理）共谋，由韩某望风。"]
    )


@pytest.mark.parametrize(
    ("name", "is_person"),
    [
        ("沈清和", True),
        ("乌云其木格", True),
        ("阿依古丽·买买提", True),
        ("沈某", False),
        ("青禾公司", False),
        ("望禾县", False),
    ],
)
def test_a_listed_party_is_a_person_or_not(name, is_person):
    assert is_personal_name(name) == is_person
