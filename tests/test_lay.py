"""Short and lay text, a model's field, and the reasons for an answer."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from models.lay import field, phrases
from models.lay.fitting import fit_lay_term
from models.lay.term import OF_OTHER_KIND, UNRELATED, LayTerm
from models.predictor.labels import LabelTree
from models.predictor.reasons import reasons_for
from schemas.causes import cause_tree

FACTS = {
    "civil": {
        "民间借贷纠纷": "被告向原告借款，出具借条一张，约定了利息，至今未归还。",
        "离婚纠纷": "原告与被告登记结婚，婚后常因琐事争吵，夫妻感情已经破裂。",
        "房屋租赁合同纠纷": "被告承租原告的房屋，约定按月支付租金，期满后拒不腾退。",
    },
    "criminal": {
        "盗窃罪": "被告人趁无人之机，窃取被害人的手机一部，后被抓获。",
        "危险驾驶罪": "被告人饮酒后驾驶轿车上路，被民警查获，血液中检出乙醇。",
    },
}
COPIES = 6


def examples_of(case_type, facts, stride=1):
    """What the lay term reads of a dataset, with its rows forwards or backwards."""
    labels = LabelTree(cause_tree(case_type).official[cause] for cause in facts)
    rows = [
        {"id": f"{path[-1]}{copy}", "claim": "", "fact": facts[path[-1]] * (6 + copy), "class": label}
        for label, path in enumerate(labels.classes)
        for copy in range(COPIES)
    ]
    batch = pa.RecordBatch.from_pylist(rows[::stride])
    return SimpleNamespace(
        dataset=SimpleNamespace(manifest=SimpleNamespace(settings=SimpleNamespace(case_type=case_type))),
        labels=labels,
        classes=dict.fromkeys(("train", "validation"), batch["class"].to_numpy()),
        batches=lambda split, columns: [batch],
    )


@pytest.fixture(scope="module")
def terms():
    return {case_type: fit_lay_term(examples_of(case_type, facts), 0) for case_type, facts in FACTS.items()}


def blended(term, text):
    size = len(term.settings.offsets)
    return term.blended(pa.table({"claim": [""], "fact": [text]}), np.full((1, size), 1 / size))[0]


@pytest.mark.parametrize("case_type", FACTS)
def test_every_cause_in_the_tables_is_in_the_tree(case_type):
    assert [row["cause"] for row in phrases._table(case_type) if row["cause"] not in cause_tree(case_type).forms] == []


def test_a_charge_with_no_lay_phrases_is_known_by_its_conduct():
    (looting,) = phrases.wordings([cause_tree("criminal").official["盗掘古文化遗址、古墓葬罪"]], "criminal")
    assert "盗墓" in " ".join(looting.phrases).split()


def test_a_cause_that_is_no_class_lends_its_phrases_upwards():
    (inheritance,) = phrases.wordings([cause_tree("civil").official["继承纠纷"]], "civil")
    assert "不承认遗嘱" in inheritance.phrases
    assert "拖欠工资" not in inheritance.phrases


@pytest.mark.parametrize(
    ("case_type", "question", "cause"),
    [
        ("civil", "老公在外面有了小三，我不想过了", "离婚纠纷"),
        ("civil", "房东扣着押金", "房屋租赁合同纠纷"),
        ("civil", "老乡欠钱不还怎么办", "民间借贷纠纷"),
        ("criminal", "弟弟偷了人家的电瓶会判几年", "盗窃罪"),
        ("criminal", "昨晚醉驾了", "危险驾驶罪"),
    ],
)
def test_words_that_no_case_uses_find_their_cause(terms, case_type, question, cause):
    classes = examples_of(case_type, FACTS[case_type]).labels.classes
    probabilities = blended(terms[case_type], question)
    assert classes[probabilities.argmax()][-1] == cause
    assert probabilities.sum() == pytest.approx(1)
    assert terms[case_type].why_outside(question) is None


def test_a_case_of_the_usual_length_is_left_to_the_rest_of_the_model(terms):
    assert blended(terms["civil"], FACTS["civil"]["离婚纠纷"] * 8).tolist() == [1 / 3] * 3


@pytest.mark.parametrize(
    ("case_type", "text", "message"),
    [
        ("civil", FACTS["criminal"]["盗窃罪"], OF_OTHER_KIND["civil"]),
        ("criminal", FACTS["civil"]["民间借贷纠纷"], OF_OTHER_KIND["criminal"]),
        ("criminal", "房东不退押金怎么办", OF_OTHER_KIND["criminal"]),
        ("civil", "土豆去皮切丝，大火翻炒，加少许盐出锅。", UNRELATED),
        ("criminal", "主队昨晚以二比零战胜对手，晋级决赛。", UNRELATED),
        ("civil", "偷了一辆车会坐牢吗", OF_OTHER_KIND["civil"]),
        ("criminal", "被告拖欠货款三万元。", OF_OTHER_KIND["criminal"]),
        ("criminal", "被告窃得手机一部。", None),
        ("criminal", "物业的人拿刀偷了电瓶", None),
        ("civil", "欠钱不还会坐牢吗", None),
        ("civil", "被告人找我借钱不还", None),
        ("civil", "原告的车被盗窃后，被告拒绝理赔，原告诉至法院。", None),
    ],
)
def test_the_field(terms, case_type, text, message):
    assert terms[case_type].why_outside(text) == message


@pytest.mark.parametrize(("text", "expected"), [("理发师把耳朵剪破了", True), ("代表团把握机遇，取得了进展", False)])
def test_a_deed_told_of_others_is_someones_matter(text, expected):
    assert field.is_personal(text) == expected


def test_the_term_is_the_same_in_any_row_order_and_once_restored(terms):
    again = fit_lay_term(examples_of("civil", FACTS["civil"], stride=-1), 0)
    restored = LayTerm.restored(again.settings._asdict(), again.arrays())
    assert blended(restored, "他不还钱").tolist() == blended(terms["civil"], "他不还钱").tolist()


@pytest.mark.parametrize("column", ["fact", "tokens"])
def test_reasons_are_what_decided_whichever_column_was_read(column):
    def probabilities(cases):
        odds = [
            np.exp(3 * ("借条" in own) + ("利息" in own) - 2 * ("租金" in own)) for own in cases[column].to_pylist()
        ]
        return np.array([[odd / (1 + odd), 1 / (1 + odd)] for odd in odds])

    words = ["被告", "出具", "借条", "约定", "利息", "没有", "提到", "房屋", "租金"]
    case = pa.Table.from_pylist([{"fact": "".join(words), "claim": "", "tokens": words, "claim_tokens": []}])
    reasons = reasons_for(SimpleNamespace(probabilities=probabilities), case, "".join(words), 0)
    assert reasons == [{"word": "借条", "weight": 3}, {"word": "利息", "weight": 1}]
