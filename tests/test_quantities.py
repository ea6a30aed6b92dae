from typing import get_args

import pytest

from extractors.judgment.coding import Coder
from extractors.judgment.quantities import READERS
from extractors.preparation import preparer
from extractors.rulebook import built_in_scheme
from schemas.elements import Quantity
from schemas.rules import TextSettings
from tests.judgments import CIVIL, CRIMINAL, understood

CODER = Coder(built_in_scheme())


def bands(judgment, quantity):
    """Each band that the case has, with its evidence."""
    definitions = dict(built_in_scheme().definitions())
    return {
        found.element.name: judgment.folded[found.start : found.end]
        for found in CODER.evidence_in(judgment)
        if found.element in definitions and definitions[found.element].quantity == quantity
    }


def test_every_quantity_of_a_scheme_has_a_reader():
    assert {"", *READERS} == set(get_args(Quantity))


@pytest.mark.parametrize(
    ("terms", "band"),
    [
        ("约定月息2分", "约定年利率24%以下"),
        ("约定月利率20‰", "约定年利率24%以下"),
        ("约定年息一分五", "约定年利率24%以下"),
        ("约定月息二分五", "约定年利率24%至36%"),
        ("约定年利率36%", "约定年利率24%至36%"),
        ("约定按每月3%计算利息", "约定年利率24%至36%"),
        ("约定每月利息1500元", "约定年利率24%至36%"),
        ("约定利息4分", "约定年利率超过36%"),
        ("约定日利率2‰", "约定年利率超过36%"),
        ("原告要求按年利率6%付息", None),
    ],
)
def test_a_rate_is_brought_to_a_year(terms, band):
    judgment = understood(findings=f"经审理查明：被告向原告借款5万元，{terms}。")
    assert list(bands(judgment, "agreed yearly rate")) == ([band] if band else [])


@pytest.mark.parametrize(
    ("parts", "facts", "quantity", "expected"),
    [
        (CIVIL, "被告借款3000元，后又借款120,000元", "sum lent", {"借款5万至50万元": "借款120，000元"}),
        (CRIMINAL, "2020年窃得现金800元及价值3.5万余元的手表", "largest sum", {"涉案金额3万至30万元": "3.5万余元"}),
        (CRIMINAL, "查获海洛因9.99克", "grams of drugs", {"毒品不满10克": "9.99克"}),
        (CRIMINAL, "查获冰毒12克、0.2千克", "grams of drugs", {"毒品50克以上": "0.2千克"}),
        (CRIMINAL, "窃得金条100克", "grams of drugs", {}),
        (CRIMINAL, "血液中乙醇含量为201.5mg/100ml", "blood alcohol", {"血液酒精含量200毫克以上": "含量为201.5mg"}),
    ],
)
def test_the_largest_amount_gives_the_band_and_is_its_evidence(parts, facts, quantity, expected):
    assert bands(understood(parts, findings=f"经审理查明，{facts}。"), quantity) == expected


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("原告：张某，男。被告：李某，女。", {"被告为一人", "被告均为自然人"}),
        ("原告张某，住云溪县，被告李某，女，被告云溪示例有限公司，", {"被告为多人", "被告中有单位"}),
        (
            "原告：张某。代理人：赵某，可变更诉讼请求。被告：李某。代理人：孙某，系被告之夫。",
            {"被告为一人", "被告均为自然人"},
        ),
        ("原告与被告是朋友。", set()),
    ],
)
def test_parties_are_counted_from_their_list(opening, expected):
    text = f"{opening}\n原告诉称，原告借给被告人民币2万元，被告出具借条后未还借款。"
    judgment = preparer(TextSettings()).understand_text(text)
    assert {*bands(judgment, "defendants"), *bands(judgment, "organisations sued")} == expected
