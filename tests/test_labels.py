from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pytest

from extractors.corpus.selection import Selector
from extractors.corpus.sketches import SKETCH_BYTES, sketch
from extractors.corpus.spool import Spool
from extractors.dataset.copies import CopyFinder
from extractors.judgment.understanding import Understander
from schemas.causes import cause_tree
from schemas.options import Selection
from schemas.records import Record
from schemas.rules import Rules

UNDERSTANDER = Understander(Rules())
HEADING = "合同、无因管理、不当得利纠纷"


def civil(named, title="", cause="", opinion="", order="被告于十日内支付原告六千元。", court="青岚县人民法院"):
    text = (
        f"{court}\n民事判决书\n（2021）云9901民初34号\n原告：澹台禾，女。\n被告：皇甫砚，男。\n"
        f"原告澹台禾与被告皇甫砚{named}一案，本院立案后公开开庭进行了审理。本案现已审理终结。\n"
        "经审理查明，去年春天被告从原告苗圃拉走桂花树苗两百株，至今欠款六千元。\n"
        f"本院认为，{opinion}原告的请求于法有据。判决如下：\n{order}\n审判员　闻人朔\n二〇二二年六月九日"
    )
    title = title and f"澹台禾与皇甫砚{title}一审民事判决书"
    return Record("", text=text, title=title, cause=cause.split())


def criminal(order, title="", cause="", opinion="原判认定的事实清楚。", charged=""):
    text = (
        "云岫市中级人民法院\n刑事裁定书\n（2023）云99刑终8号\n上诉人（原审被告人）宇文樵，男。\n"
        f"云岫县人民法院审理宇文樵{charged}一案，作出判决。宇文樵不服，提出上诉。现已审理终结。\n"
        "经审理查明，宇文樵深夜闯入林场值班室拿走现金，被当场抓获。\n"
        f"本院认为，{opinion}裁定如下：\n{order}\n审判员　闻人朔\n二〇二二年六月九日"
    )
    return Record("", text=text, title=title and f"宇文樵{title}二审刑事裁定书", cause=cause.split())


def label(record):
    judgment = UNDERSTANDER.understand(record)
    return judgment.rejected.reason if judgment.rejected else " ".join(path[-1] for path in judgment.cause_paths)


@pytest.mark.parametrize(
    ("written", "official"),
    [
        ("商品房买卖合同纠纷", "房屋买卖合同纠纷"),
        ("二手房买卖协议纠纷", "房屋买卖合同纠纷"),
        ("商铺租赁合同纠纷", "房屋租赁合同纠纷"),
        ("海上货运代理合同纠纷", "海上、通海水域货运代理合同纠纷"),
        ("海上保险合同纠纷", "海上、通海水域保险合同纠纷"),
        ("海上人身损害赔偿纠纷", "海上、通海水域人身损害责任纠纷"),
        ("著作权侵权纠纷", "著作权权属、侵权纠纷"),
        ("外观设计专利侵权纠纷", "侵害外观设计专利权纠纷"),
        ("名誉权侵权纠纷", "名誉权纠纷"),
        ("医疗侵权责任纠纷", "医疗损害责任纠纷"),
        ("劳务分包合同纠纷", "建设工程分包合同纠纷"),
        ("拖欠工资纠纷", "追索劳动报酬纠纷"),
        ("侵害商标权及不正当竞争纠纷", "侵害商标权纠纷 不正当竞争纠纷"),
        ("、青岚房屋开发公司买卖合同纠纷", "买卖合同纠纷"),
    ],
)
def test_a_customary_name_resolves_by_its_meaning(written, official):
    assert label(civil(written)) == official


def test_an_everyday_phrase_is_read_but_is_no_form_to_mask():
    assert cause_tree("civil").resolve("拖欠工资纠纷")
    assert "拖欠工资纠纷" not in cause_tree("civil").forms


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        (civil("买卖合同纠纷", title="合同、因管理、不当得利纠纷"), "买卖合同纠纷"),
        (civil("不当得利纠纷", cause="合同、因管理、不当得利纠纷"), "不当得利纠纷"),
        (civil("名誉权纠纷", title=HEADING, cause=HEADING), "名誉权纠纷"),
        (civil("纠纷", cause="民事", opinion="本案系买卖合同纠纷。"), "买卖合同纠纷"),
        (civil("纠纷", title="婚姻家庭、继承纠纷", order="准予原告与被告离婚。"), "离婚纠纷"),
        (civil("", title="合同、无管理、不当得利纠纷"), "no_cause"),
        (civil("", cause=HEADING), "no_cause"),
        (civil("欠款纠纷", title=HEADING), "unknown_cause"),
        (civil("民间借贷纠纷", cause="借款合同纠纷"), "民间借贷纠纷"),
        (civil("合同纠纷", title="合同纠纷", opinion="本案属于定作合同纠纷。"), "定作合同纠纷"),
        (civil("合同纠纷", opinion="被告辩称本案系定作合同纠纷。"), "合同纠纷"),
        (civil("借款合同纠纷", title="民间借贷纠纷"), "民间借贷纠纷"),
        (civil("民间借贷纠纷", title="加工合同纠纷"), "民间借贷纠纷"),
        (civil("民间借贷纠纷", cause="加工合同纠纷"), "加工合同纠纷"),
        (civil("民间借贷纠纷", cause="加工合同纠纷", title="民间借贷纠纷"), "民间借贷纠纷"),
        (civil("买卖合同纠纷", title="房屋买卖合同纠纷"), "房屋买卖合同纠纷"),
        (civil("合同纠纷", title="股权转让纠纷"), "股权转让纠纷"),
        (civil("民间借贷纠纷", title="第三人撤销之诉"), "第三人撤销之诉"),
        (civil("货运代理合同纠纷", court="云岫海事法院"), "海上、通海水域货运代理合同纠纷"),
    ],
)
def test_a_sources_label_is_weighed_against_the_courts_words(record, wanted):
    assert label(record) == wanted


UPHELD = "驳回上诉，维持原判。"


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        (
            criminal("核准维持第一审对被告人宇文樵以抢劫罪判处死刑；以盗窃罪判处有期徒刑一年的刑事裁定。", "抢劫"),
            "抢劫罪 盗窃罪",
        ),
        (criminal("核准原审以被告人宇文樵犯故意伤害罪，在法定刑以下判处有期徒刑三年的判决。"), "故意伤害罪"),
        (criminal("核准原审以以危险方法危害公共安全罪判处被告人宇文樵死刑的判决。"), "以危险方法危害公共安全罪"),
        (
            criminal("一、维持原审判决的定罪部分，即被告人宇文樵犯盗窃罪、犯诈骗罪；\n二、撤销量刑部分。"),
            "盗窃罪 诈骗罪",
        ),
        (criminal("上诉人宇文樵犯盗窃罪和犯侵犯著作权罪，判处有期徒刑一年。"), "盗窃罪 侵犯著作权罪"),
        (criminal("上诉人宇文樵犯组织卖罪，判处有期徒刑五年。", "组织卖淫"), "组织卖淫罪"),
        (criminal("上诉人宇文樵犯组织卖罪，判处有期徒刑五年。", "盗窃"), "unknown_cause"),
        (criminal("被告人宇文樵犯运输、贩卖毒品罪，判处有期徒刑五年。"), "走私、贩卖、运输、制造毒品罪"),
        (criminal("被告人宇文从犯盗窃罪，判处有期徒刑一年。"), "盗窃罪"),
        (criminal("被告人宇文樵贪污罪，判处有期徒刑一年。"), "贪污罪"),
        (criminal(UPHELD, "走私、贩卖等"), "no_cause"),
        (criminal(UPHELD, "盗窃、抢夺枪等"), "no_cause"),
        (criminal(UPHELD, "盗窃、抢夺等"), "盗窃罪 抢夺罪"),
        (criminal(UPHELD, "走私、贩卖等", charged="犯贩卖毒品罪"), "走私、贩卖、运输、制造毒品罪"),
        (criminal(UPHELD, cause="侵犯财产罪"), "no_cause"),
        (criminal(UPHELD, cause="侵犯财产罪", opinion="宇文樵的行为已构成盗窃罪。"), "盗窃罪"),
        (criminal(UPHELD, cause="金融诈骗罪", opinion="宇文樵的行为已构成保险诈骗罪。"), "保险诈骗罪"),
    ],
)
def test_charges(record, wanted):
    assert label(record) == wanted


@pytest.mark.parametrize(
    ("record", "chosen", "is_ruled_out"),
    [
        (civil("名誉权纠纷", cause=HEADING), "名誉权纠纷", False),
        (civil("民间借贷纠纷", cause="民间借贷纠纷", opinion="本案案由应为买卖合同纠纷。"), "买卖合同纠纷", False),
        (criminal("上诉人宇文樵犯抢劫罪，判处有期徒刑三年。", cause="盗窃罪"), "抢劫罪", False),
        (civil("民间借贷纠纷", cause="民间借贷纠纷"), "名誉权纠纷", True),
    ],
)
def test_selection_keeps_what_the_courts_words_bring_in(record, chosen, is_ruled_out):
    selector = Selector.of(Selection(cause=[chosen]), Rules())
    assert bool(selector.by_metadata(record, UNDERSTANDER.causes)) == is_ruled_out


STORY = "2020年3月5日，被告从原告苗圃拉走桂花树苗两百株，约定秋后付款，经多次催要，至今仍欠5800元，有欠条一张为证。"


def copies_among(*cases):
    """Each case is a story and a case number."""
    ids = [str(row) for row in range(len(cases))]
    table = pl.DataFrame({"id": ids, "case_number": [number for _, number in cases]}).with_columns(
        row=pl.int_range(pl.len()),
        content_hash="id",
        input_hash="id",
        source="id",
        related_numbers=pl.lit([], pl.List(pl.String)),
    )
    sketches = np.frombuffer(bytearray().join(sketch(story, "") for story, _ in cases), np.uint8)
    with TemporaryDirectory() as folder:
        finder = CopyFinder(Spool(None, [table]), [sketches.reshape(-1, SKETCH_BYTES)], Path(folder))
        for compare in finder.comparisons:
            compare()
        return dict(finder.result().collect(pl.DataFrame.drop_nulls, "id", "original").rows())


@pytest.mark.parametrize(
    ("number", "masked"), [("2020", "20**"), ("2020", "20○○"), ("2020", "××××"), ("5800", "5***"), ("5800", "5□□0")]
)
@pytest.mark.parametrize("case_number", ["", "（20**）云9901民初34号", "（2021）云9901民初3×号"])
def test_a_copy_with_a_masked_number_is_a_copy_and_a_sibling_is_not(number, masked, case_number):
    original = (STORY, "（2021）云9901民初34号")
    sibling = (STORY.replace("5800", "6100").replace("2020", "2019"), case_number)
    assert copies_among(original, (STORY.replace(number, masked), case_number), sibling) == {"1": "0"}


def test_a_masked_copy_is_found_in_a_mass_suit():
    names = [chr(0x6C00 + number) + chr(0x7C00 + number) for number in range(300)]
    suit = [
        (STORY.replace("5800", str(3000 + 17 * number)) + f"证人{name}到庭。", "") for number, name in enumerate(names)
    ]
    masked = [(story.replace("2020", "20**"), "") for story, _ in suit[:20]]
    assert copies_among(*suit, *masked) == {str(300 + number): str(number) for number in range(20)}
