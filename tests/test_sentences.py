"""Who is convicted of what, and to what penalty."""

import pyarrow as pa
import pytest

from extractors.corpus.shards import extracted
from extractors.dataset.writing import content_hash
from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings
from schemas.storage.dataset import PENALTY

A, B = "宇文樵", "闻人朔"
THEFT, FRAUD = "盗窃罪", "诈骗罪"
LOWER = f"一、被告人{A}犯盗窃罪，判处有期徒刑三年，并处罚金五千元；二、被告人{B}犯诈骗罪，判处有期徒刑一年，缓刑二年。"
ITS = "云岫县人民法院（2022）云9901刑初41号刑事判决"


def trial(verdict, head=f"被告人{A}，男。\n"):
    return (
        f"云岫县人民法院\n刑事判决书\n（2022）云9901刑初41号\n公诉机关云岫县人民检察院。\n{head}"
        "云岫县人民检察院指控被告人犯盗窃罪，向本院提起公诉。本院公开开庭审理了本案。现已审理终结。\n"
        f"经审理查明，去年冬夜{A}翻进粮站搬走电机一台。\n"
        f"本院认为，其行为已构成犯罪。依照《中华人民共和国刑法》第六十一条之规定，判决如下：\n{verdict}\n"
        "如不服本判决，可在十日内上诉。\n审判员　司空岚\n二〇二二年六月九日"
    )


def appeal(verdict):
    return (
        f"云岫市中级人民法院\n刑事判决书\n（2022）云99刑终7号\n上诉人（原审被告人）{A}，男。\n原审被告人{B}，男。\n"
        f"云岫县人民法院审理被告人{A}犯盗窃罪一案，作出刑事判决。{A}不服，提出上诉。现已审理终结。\n"
        f"原判认定，去年冬夜{A}翻进粮站搬走电机一台。原审法院依照刑法之规定，判决：{LOWER}\n"
        f"{A}上诉称量刑过重，请求改判有期徒刑六个月。\n"
        f"本院认为，原判事实清楚。依照《中华人民共和国刑事诉讼法》第二百三十六条之规定，判决如下：\n{verdict}\n"
        "本判决为终审判决。\n审判员　司空岚\n二〇二二年九月九日"
    )


def read(text):
    return preparer(TextSettings()).understand(Record("test", text=text))


def terms(judgment):
    return [(own.defendant, own.charges, own.months, own.fine) for own in judgment.sentences]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("判处有期徒刑一年零六个月，并处罚金人民币二千元", ("imprisonment", 18, None, 2000)),
        ("判处有期徒刑1年6个月，缓刑2年，罚金10,000元（已缴纳5000元）", ("imprisonment", 18, 24, 10000)),
        ("判处有期徒刑壹年，并处罚金壹万伍仟元", ("imprisonment", 12, None, 15000)),
        ("判处有期徒刑两年，宣告缓刑三年，并处1.5万元罚金", ("imprisonment", 24, 36, 15000)),
        ("判处有期徒刑一年半，并处没收财产五万元", ("imprisonment", 18, None, None)),
        ("判处有期徒刑十年，剥夺政治权利二年，并处罚金20×××00元", ("imprisonment", 120, None, None)),
        ("判处有期徒刑×年", ("imprisonment", None, None, None)),
        ("判处有期徒一年。以上有期徒刑的刑期，自执行之日起计算", ("imprisonment", 12, None, None)),
        ("判处拘役一个月十五日，并处罚金一千元。罚金一千元限十日内缴纳", ("detention", 1.5, None, 1000)),
        ("判处管制六个月", ("surveillance", 6, None, None)),
        ("单处罚金三千元", ("fine", None, None, 3000)),
        ("免予刑事处罚", ("exempt", None, None, None)),
        ("判处无期徒刑，剥夺政治权利终身", ("life", None, None, None)),
        ("判处死刑，缓期二年执行", ("suspended death", None, None, None)),
        ("判处死刑，剥夺政治权利终身", ("death", None, None, None)),
    ],
)
def test_penalties(words, expected):
    judgment = read(trial(f"被告人{A}犯盗窃罪，{words}。"))
    [own] = judgment.sentences
    assert (own.penalty, own.months, own.probation_months, own.fine) == expected
    assert judgment.text[own.start : own.end].startswith(f"被告人{A}犯盗窃罪，{words[:4]}")
    assert judgment.outcome == "convicted"


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (
            f"被告人{A}犯盗窃罪，判处有期徒刑二年，并处罚金二千元；犯诈骗罪，判处有期徒刑一年，并处罚金一千元。"
            "总和刑期有期徒刑三年，决定执行有期徒刑二年六个月。",
            [(A, [THEFT, FRAUD], 30, 3000)],
        ),
        (
            f"被告人{A}犯盗窃罪，判处有期徒刑一年，并处罚金一千元；与前犯诈骗罪判处的有期徒刑二年，罚金二千元并罚，"
            "决定执行有期徒刑二年六个月。",
            [(A, [THEFT], 30, 3000)],
        ),
        (
            f"一、撤销本院判决中“被告人{A}犯诈骗罪，判处有期徒刑三年，缓刑四年”的缓刑部分；"
            f"二、被告人{A}犯盗窃罪，判处有期徒刑一年，与原判刑罚并罚，决定执行有期徒刑三年六个月。",
            [(A, [THEFT], 42, None)],
        ),
        (
            f"被告人{A}原犯诈骗罪，判处有期徒刑四年。现犯盗窃罪，判处有期徒刑一年，决定执行有期徒刑二年。",
            [(A, [THEFT], 24, None)],
        ),
        (
            f"被告人{A}、{B}犯盗窃罪，各判处拘役三个月，各并处罚金一千元。",
            [(A, [THEFT], 3, 1000), (B, [THEFT], 3, 1000)],
        ),
        (
            f"被告人{A}、{B}犯盗窃罪，分别判处有期徒刑三年、二年，并处罚金五千元、三千元。",
            [(A, [THEFT], 36, 5000), (B, [THEFT], 24, 3000)],
        ),
        (
            f"被告人{A}、{B}均犯盗窃罪，分别判处有期徒刑一年和拘役六个月。",
            [(A, [THEFT], 12, None), (B, [THEFT], 6, None)],
        ),
        (
            f"以盗窃罪判处被告人{A}有期徒刑二年；判处被告人{B}有期徒刑一年。",
            [(A, [THEFT], 24, None), (B, [THEFT], 12, None)],
        ),
        (
            "一、被告单位云岫（北山）粮油有限公司犯合同诈骗罪，判处罚金二十万元。（罚金限十日内缴纳。）"
            "二、被告人宇文某犯合同诈骗罪，判处有期徒刑三年。",
            [("云岫（北山）粮油有限公司", ["合同诈骗罪"], None, 200000), ("宇文某", ["合同诈骗罪"], 36, None)],
        ),
        (
            f"一、被告人{A}犯盗窃罪，判处拘役二个月。\n（刑期从判决执行之日起计算。）\n二、被告人{B}犯诈骗罪，判处拘役一个月。",
            [(A, [THEFT], 2, None), (B, [FRAUD], 1, None)],
        ),
        (
            f"撤销本院判决中，被告人{A}犯诈骗罪，判处拘役六个月，缓刑一年的缓刑执行部分。被告人{A}犯盗窃罪，判处拘役二个月。",
            [(A, [THEFT], 2, None)],
        ),
        (f"被告人{A}盗窃罪，判处拘役二个月。", [(A, [THEFT], 2, None)]),
        (f"被告人{A}犯盗窃，判处拘役二个月。", [(A, [THEFT], 2, None)]),
        (f"一、被告人{A}犯盗窃罪，判处拘役二个月；二、被告人{B}无罪。", [(A, [THEFT], 2, None)]),
        (f"被告人{A}犯盗窃罪，证据不足，宣告无罪。", []),
        (f"对罪犯{A}减去有期徒刑六个月。", []),
    ],
)
def test_each_defendant_has_one_total(verdict, expected):
    assert terms(read(trial(verdict))) == expected


SECOND = (B, [FRAUD], 12, None)


@pytest.mark.parametrize(
    ("verdict", "outcome", "expected"),
    [
        ("驳回上诉，维持原判。", "affirmed", [(A, [THEFT], 36, 5000), SECOND]),
        (f"准许上诉人{A}撤回上诉。", "withdrawn", [(A, [THEFT], 36, 5000), SECOND]),
        (
            f"一、维持{ITS}第二项；二、撤销{ITS}第一项，即被告人{A}犯盗窃罪，判处有期徒刑三年，并处罚金五千元；"
            f"三、上诉人（原审被告人）{A}犯诈骗罪，判处有期徒刑二年。",
            "reversed",
            [(A, [FRAUD], 24, None), SECOND],
        ),
        (
            f"一、维持{ITS}对上诉人{A}的定罪及罚金部分；二、撤销对上诉人{A}的主刑部分；三、判处上诉人{A}有期徒刑二年。",
            "reversed",
            [(A, [THEFT], 24, 5000), SECOND],
        ),
        (
            f"一、撤销{ITS}第一、二项，即：{LOWER}二、上诉人{A}无罪；三、原审被告人{B}犯盗窃罪，判处拘役五个月。",
            "reversed",
            [(B, [THEFT], 5, None)],
        ),
        (
            f"一、撤销{ITS}第一、二项。即：{LOWER}二、上诉人{A}犯盗窃罪，判处拘役六个月；犯诈骗罪，判处有期徒刑一年，"
            f"决定执行一年；三、原审被告人{B}犯盗窃罪，判处拘役五个月。",
            "reversed",
            [(A, [THEFT, FRAUD], 12, None), (B, [THEFT], 5, None)],
        ),
        (
            f"撤销{ITS}第一项，即：“被告人{A}犯盗窃罪，判处有期徒刑三年。”二、上诉人{A}犯诈骗罪，免予刑事处罚。",
            "reversed",
            [(A, [FRAUD], None, None), SECOND],
        ),
        (
            f"一、撤销{ITS}第一项；二、上诉人{A}犯诈骗罪，判处有期徒刑一年，与犯盗窃罪判处的有期徒刑三年并罚，"
            "决定执行有期徒刑三年六个月。",
            "reversed",
            [(A, [FRAUD, THEFT], 42, None), SECOND],
        ),
        (f"一、撤销{ITS}；二、发回云岫县人民法院重新审判。", "remanded", []),
    ],
)
def test_appeals(verdict, outcome, expected):
    judgment = read(appeal(verdict))
    assert (judgment.outcome, terms(judgment)) == (outcome, expected)
    if expected:
        assert {path[-1] for path in judgment.cause_paths} == {charge for own in expected for charge in own[1]}


def test_a_death_sentence_is_approved_or_not():
    ruling = f"核准云岫高级人民法院维持第一审对被告人{A}以故意杀人罪判处死刑，剥夺政治权利终身的刑事裁定。"
    approved, refused = read(trial(ruling)), read(trial(f"一、不{ruling}二、发回云岫高级人民法院重新审判。"))
    assert [(own.defendant, own.charges, own.penalty) for own in approved.sentences] == [(A, ["故意杀人罪"], "death")]
    assert (approved.outcome, refused.outcome, refused.sentences) == ("affirmed", "remanded", [])


def test_acts_and_obligors():
    verdict = f"一、被告人{A}犯盗窃罪，判处拘役二个月；二、被告人{B}无罪；三、责令{A}退赔粮站九百元；四、撬棍予以没收。"
    orders = [(own.act, own.obligors) for own in read(trial(verdict)).orders[:4]]
    assert orders == [("convict", [A]), ("acquit", [B]), ("restitute", [A]), ("confiscate", [])]


def row(verdict, settings=None, **given):
    return extracted([Record("test", text=trial(verdict, head=""), **given)], settings or TextSettings()).to_pylist()[0]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("判处有期徒刑八个月，并处罚金一千元", [8, False, False, 1000]),
        ("判处死刑，缓期二年执行", [0, True, False, 0]),
        ("判处无期徒刑，并处罚金××元", [0, False, True, None]),
        (f"判处拘役二个月；被告人{B}犯盗窃罪，判处拘役一个月", [None] * 4),
    ],
)
def test_penalty_labels(words, expected):
    labels = row(f"被告人{A}犯盗窃罪，{words}。")
    assert [labels[name] for name in PENALTY] == expected


def test_a_sources_own_label_wins():
    assert row(f"被告人{A}犯盗窃罪，判处拘役二个月。", penalty={"imprisonment": 7})["imprisonment"] == 7


def test_a_dataset_names_the_convicted_as_its_fact_does():
    verdict = f"被告人{A}、{B}、阿卜杜热合曼江犯盗窃罪，各判处拘役二个月。"
    hidden, kept = row(verdict, TextSettings(pseudonyms=True)), row(verdict, TextSettings(pseudonyms=False))
    assert [own["defendant"] for own in hidden["sentences"]] == ["宇文某", "闻人某", "阿某"]
    assert "宇文某翻进" in hidden["fact"]
    assert [own["defendant"] for own in kept["sentences"]] == [A, B, "阿卜杜热合曼江"]


def test_the_content_hash_covers_nested_columns():
    values = [
        [{"charges": ["a", "b"], "months": 1}],
        [{"charges": ["a"], "months": 1}],
        [{"charges": ["a"], "months": 2}],
    ]
    table = pa.table({"sentences": values, "cause_paths": [[["a"], ["b"]]] * 3})
    rows = [content_hash(table.slice(number, 1)) for number in range(3)]
    regrouped = table.slice(0, 1).set_column(1, "cause_paths", pa.array([[["a", "b"]]]))
    assert len({*rows, content_hash(regrouped)}) == 4
    assert sum(rows) % (1 << 128) == content_hash(table)
