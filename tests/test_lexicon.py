import pytest

from extractors.judgment.coding import Coder
from extractors.preparation import preparer
from extractors.rulebook import built_in_scheme
from schemas.rules import TextSettings

CODER = Coder(built_in_scheme())


def points_in(question):
    found = CODER.evidence_in(preparer(TextSettings()).understand_text(question))
    return {evidence.element.name.partition("/")[2] for evidence in found} - {""}


@pytest.mark.parametrize(
    ("question", "point"),
    [
        ("条子上写的十万，他当天只打过来九万四，说六千是头三个月的利钱。", "预扣利息"),
        ("在饭馆后厨做了十个月，一直没有给我合同，能多要一份工资吗", "未签合同二倍工资"),
        ("结婚以后我爸妈拿了四十万给我们付房款，这笔钱怎么算", "父母出资购房"),
        ("父亲的遗嘱是电脑打出来的，只有最后一页签了名。", "代书与打印遗嘱"),
        ("承租人未经出租人同意将厂房交由第三人使用并收取租金。", "擅自转租"),
        ("我结了婚户口还留在娘家，队里分卖地的钱没有我的份。", "外嫁女的成员资格"),
        ("朋友开我的车把人撞了，伤者连我一起告。", "借用租用车辆"),
        ("买受人以出卖人尚未开具发票为由，拒绝支付剩余货款。", "未开发票拒付"),
        ("我占三成股，大股东从不让我看财务报表。", "股东知情权"),
    ],
)
def test_a_question_raises_its_point_and_few_others(question, point):
    points = points_in(question)
    assert point in points
    assert len(points) <= 3


@pytest.mark.parametrize("question", ["我想咨询一个问题。", "他向我借了三万元，我要起诉。"])
def test_a_question_with_no_point_raises_none(question):
    assert not points_in(question)
