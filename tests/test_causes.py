import csv

import pytest

from benchmarks.corpus import CORPUS
from schemas.causes import cause_tree, selective_forms
from schemas.rules import CauseRule


@pytest.mark.parametrize(
    ("tree", "written", "official"),
    [
        ("civil", "居间合同纠纷", "中介合同纠纷"),
        ("civil", "生命权、健康权、身体权纠纷", "生命权、身体权、健康权纠纷"),
        ("civil", "健康权纠纷", "生命权、身体权、健康权纠纷"),
        ("civil", "网络购物合同纠纷", "信息网络买卖合同纠纷"),
        ("civil", "民间借贷合同纠纷", "民间借贷纠纷"),
        ("civil", "企业名称(商号)合同纠纷", "企业名称（商号）合同纠纷"),
        ("civil", "街坊杂项纠纷", None),
        ("criminal", "贩卖毒品罪", "走私、贩卖、运输、制造毒品罪"),
        ("criminal", "[走私、贩卖、运输、制造]毒品", "走私、贩卖、运输、制造毒品罪"),
        ("criminal", "非法持有枪支罪", "非法持有、私藏枪支、弹药罪"),
        ("criminal", "传授犯罪方法", "传授犯罪方法罪"),
        ("criminal", "偷税罪", "逃税罪"),
        ("criminal", "盗窃罪", "盗窃罪"),
    ],
)
def test_names_resolve_to_todays(tree, written, official):
    path = cause_tree(tree).resolve(written)
    assert (path and path[-1]) == official


def test_a_path_can_end_at_an_inner_node_and_a_shared_name_means_the_child():
    assert cause_tree("civil").resolve("合同纠纷") == ("合同、准合同纠纷", "合同纠纷")
    assert cause_tree("civil").resolve("侵权责任纠纷") == ("侵权责任纠纷", "侵权责任纠纷")


def test_selective_brackets_nest():
    assert set(selective_forms("[[甲、乙]丙、丁]罪")) == {
        "甲丙罪",
        "乙丙罪",
        "甲、乙丙罪",
        "丁罪",
        "甲丙、丁罪",
        "乙丙、丁罪",
        "甲、乙丙、丁罪",
    }


def test_a_user_can_add_a_cause():
    tree = cause_tree("civil", (CauseRule(tree="civil", name="欠款纠纷", parent="合同纠纷", also=("债务纠纷",)),))
    assert tree.resolve("债务纠纷") == ("合同、准合同纠纷", "合同纠纷", "欠款纠纷")


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the official tables")
@pytest.mark.parametrize("table", ["civil-2011", "civil-2020", "civil-2025", "criminal"])
def test_every_name_of_every_edition_resolves(table):
    with (CORPUS.parent / "causes" / f"{table}.tsv").open(encoding="utf-8") as file:
        names = [row["name"] for row in csv.DictReader(file, delimiter="\t")]
    tree = cause_tree(table.partition("-")[0])
    assert [name for name in names if not tree.resolve(name)] == []
