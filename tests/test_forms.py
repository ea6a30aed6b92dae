"""Documents that are not a judgment in prose: digests, tables, notices, and judgments that lack a usual line."""

import re
import textwrap

import pytest

import causeway
from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings
from tests.judgments import CIVIL, CRIMINAL, prepared, understood

THEFT = """宇文某盗窃案
——取走他人遗忘在柜台的手机的定性
关键词 刑事 盗窃罪 遗忘物 占有
基本案情
被告人宇文某在邮局办事时，把前一位顾客放在柜台上的手机装进口袋带走，经鉴定价值四千元。
云岫县人民法院于2023年3月2日作出（2023）云9901刑初9号刑事判决：被告人宇文某犯盗窃罪，判处拘役三个月。
裁判理由
法院生效裁判认为：柜台上的财物已转由邮局占有，被告人的行为构成盗窃罪。
裁判要旨
在有人管理的场所取走遗忘物的，以盗窃罪论处。
关联索引
一审：云岫县人民法院（2023）云9901刑初9号刑事判决（2023年3月2日）"""
SALE = """澹台某诉某苗木公司买卖合同纠纷案
——苗木成活率未达约定时价款的认定
入库编号 2024-08-2-084-999
关键词 民事 买卖合同 苗木 成活率
基本案情
澹台某诉称：其向某苗木公司供应桂花树苗，对方只付了一半价款，请求支付余款八千元。
某苗木公司辩称：树苗大半枯死，不应再付。
法院经审理查明：双方约定成活率不低于九成，栽种三个月后实际成活七成。
云岫县人民法院于2023年4月6日作出（2023）云9901民初12号民事判决：一、某苗木公司支付澹台某价款五千元；二、驳回澹台某的其他诉讼请求。宣判后双方均未上诉。
裁判理由
法院生效裁判认为：成活率是质量约定，未达标的部分应当相应减价。
裁判要旨
苗木成活率低于约定的，买受人可以按比例少付价款。
关联索引
《中华人民共和国民法典》第582条
一审：云岫县人民法院（2023）云9901民初12号民事判决（2023年4月6日）"""
GUIDING = """指导性案例999号
宇文某正当防卫案
（最高人民法院审判委员会讨论通过 2024年1月5日发布）
【关键词】刑事/故意伤害罪/防卫过当
【裁判要点】侵害人已经倒地仍持械击打的，不是正当防卫。
【相关法条】《中华人民共和国刑法》第20条、第234条
【基本案情】被告人宇文某夺下皇甫某的扁担，在对方倒地后又击打其小腿，致其骨折。
【裁判结果】云岫县人民法院于2022年5月6日以（2022）云9901刑初3号刑事判决，认定被告人宇文某犯故意伤害罪，判处拘役五个月。\
宣判后，宇文某提出上诉。云岫市中级人民法院于2022年8月1日作出（2022）云99刑终7号刑事裁定：驳回上诉，维持原判。
【裁判理由】法院生效裁判认为：不法侵害在皇甫某倒地时已经结束。
（生效裁判审判人员：闻人朔、东方荻）"""
FAST_TRACK = """云岫县人民法院
刑事判决书
（2021）云9901刑初88号
公诉机关
云岫县人民检察院
被告人
基本情况
被告人宇文樵。因犯抢劫罪，于2012年被判处有期徒刑三年，已刑满释放。
公诉机关指控情况
起诉书文号
云检刑诉（2021）70号
指控事实
今年五月的一个雨夜，被告人宇文樵钻进供销社后院，推走电动三轮车一辆，价值二千六百元。
指控罪名
盗窃罪
量刑建议
建议判处有期徒刑七个月。
被告人
的意见
宇文樵表示全部认可，已经签字具结。
判决理由
被告人宇文樵暗中取走他人车辆，已构成盗窃罪。
法律依据
《中华人民共和国刑法》第二百六十四条
判决结果
被告人宇文樵犯盗窃罪，判处有期徒刑七个月，并处罚金二千元。
权利告知
不服的可在十日内上诉。
审判员 闻人朔
二〇二一年九月六日"""
SMALL_CLAIM = """云岫县人民法院
民事判决书
（2022）云9901民初40号
原告
某物业公司
被告
皇甫砚
案由
物业服务合同纠纷
诉讼请求
支付物业费九百元。
答辩意见
楼道的灯一直没有人修。
查明事实
皇甫砚自去年一月起未再交费，经两次书面催告仍未交纳。
裁判理由
服务虽有瑕疵，不足以拒交全部费用。
法律依据
《中华人民共和国民法典》第九百四十四条
判决主文
皇甫砚于十日内支付物业费八百元；驳回其他诉讼请求。
二〇二二年三月四日"""
WITHDRAWAL = """云岫县人民法院
民事裁定书
（2022）云9901民初301号
原告：澹台禾，女。
被告：皇甫砚，男。
本院在审理澹台禾诉皇甫砚买卖合同纠纷中，澹台禾以货款已经收到为由要求撤诉。
本院认为，这一申请不违反法律。依照《中华人民共和国民事诉讼法》第一百四十八条之规定，裁定如下：
准许澹台禾撤诉。
审判员　闻人朔
二〇二二年六月九日
书记员　东方荻"""
SEIZURE = """云岫县人民法院
执行裁定书
（2021）云9901执55号
申请执行人：澹台禾。
被执行人：皇甫砚。
澹台禾与皇甫砚买卖合同纠纷一案，本院已立案执行。经查，皇甫砚名下有货车一辆。本院认为，应予查封。\
依照《中华人民共和国民事诉讼法》第二百五十一条之规定，裁定如下：
查封皇甫砚的货车。
执行员　闻人朔
二〇二一年五月十日
书记员　东方荻"""


def read(text, **metadata):
    return preparer(TextSettings()).understand(Record("test", text=text, **metadata))


def causes(judgment):
    return [path[-1] for path in judgment.cause_paths]


def citation(judgment):
    return judgment.court, judgment.case_number, judgment.date, judgment.instance


def as_pages(text):
    """Narrow lines, spaced numbers, and a page's number and watermark after every third line."""
    spaced = re.sub(r"(?<![\d-])(\d+)(?![\d-])", r" \1 ", text)
    lines = [line for paragraph in spaced.split("\n") for line in textwrap.wrap(paragraph, 23, break_on_hyphens=False)]
    return "\n".join(line + ("\n1207\n人民法院案例库" if place % 3 == 2 else "") for place, line in enumerate(lines))


RESAVED = [
    str,
    lambda t: t.replace("\n", ""),
    lambda t: t.replace("\n", " "),
    lambda t: t.replace("\n", "\r\n\r\n　　"),
]


def as_markdown(text):
    return re.sub("(?m)^(基本案情|裁判理由|裁判要旨|关联索引)$", r"## \1", text)


@pytest.mark.parametrize("resave", [*RESAVED, as_pages, as_markdown])
def test_a_library_entry_is_read_however_it_was_saved(resave):
    sale, theft = read(resave(SALE)), read(resave(THEFT))
    assert (sale.title, sale.authority, sale.document_type) == (
        "澹台某诉某苗木公司买卖合同纠纷案",
        "library",
        "judgment",
    )
    assert citation(sale) == ("云岫县人民法院", "（2023）云9901民初12号", "2023-04-06", "first")
    assert (causes(sale), sale.outcome, sale.rejected) == (["买卖合同纠纷"], "partly upheld", None)
    assert sale.articles == ["《民法典》第五百八十二条"]
    assert sale.passage("headnote") == "苗木成活率低于约定的，买受人可以按比例少付价款。"
    assert prepared(sale).fact.endswith("栽种三个月后实际成活七成。")
    assert "枯死" not in sale.fact
    assert (causes(theft), theft.outcome, theft.defendants) == (["盗窃罪"], "convicted", ["宇文某"])
    assert prepared(theft).fact.endswith("在邮局办事时，把前一位顾客放在柜台上的手机装进口袋带走，经鉴定价值四千元。")


def test_a_digests_spans_count_the_sources_characters():
    source = as_pages(SALE)
    (span,) = read(source).sections["headnote"]
    assert source[span.start : span.end].startswith("苗木成活率低于")
    assert source[span.start : span.end].endswith("。")


@pytest.mark.parametrize("resave", [*RESAVED, as_pages, lambda t: t.replace("【", "").replace("】", "\n")])
def test_a_guiding_case_is_cited_as_its_final_instance(resave):
    judgment = read(resave(GUIDING))
    assert (judgment.title, judgment.authority) == ("指导性案例999号：宇文某正当防卫案", "guiding")
    assert citation(judgment) == ("云岫市中级人民法院", "（2022）云99刑终7号", "2022-08-01", "appeal")
    assert (causes(judgment), judgment.outcome) == (["故意伤害罪"], "affirmed")
    assert (judgment.related_numbers, judgment.defendants) == (["（2022）云9901刑初3号"], ["宇文某"])
    assert judgment.articles == ["《刑法》第二十条", "《刑法》第二百三十四条"]
    assert prepared(judgment).fact.endswith("致其骨折。")


def test_an_upheld_acquittal_is_not_labelled_with_its_keyword():
    assert read(GUIDING.replace("犯故意伤害罪，判处拘役五个月", "无罪")).rejected.reason == "acquittal"


@pytest.mark.parametrize("lost", ["未达标的部分", "一半价款"])
def test_a_digest_that_stops_within_a_sentence_is_rejected(lost):
    assert read(SALE[: SALE.index(lost)].replace("入库编号 2024-08-2-084-999", "")).rejected.reason == "cut_short"


def test_the_end_of_a_digest_is_not_taken_for_facts():
    judgment = read(SALE[SALE.index("成活率是质量约定") :], cause=["买卖合同纠纷"])
    assert (judgment.rejected.reason, judgment.fact) == ("cut_short", "")


def test_headings_that_run_into_their_neighbours():
    text = SALE.replace("——苗木成活率未达约定时价款的认定\n入库编号 2024-08-2-084-999\n", "")
    judgment = read(re.sub(r"\s", "", text.replace("苗木成活率低于约定的", "不足约定成活率的")))
    assert (judgment.title, judgment.rejected) == ("澹台某诉某苗木公司买卖合同纠纷案", None)
    assert judgment.passage("headnote") == "不足约定成活率的，买受人可以按比例少付价款。"


def test_a_title_that_the_pdf_scattered():
    front = "【 】澹台某诉某苗木公司买卖合同纠\n2024-08-2-084-999 ——\n纷案 苗木 成活率 的认定\n“ ”\n关键词\n民事买卖合同苗木\n"
    assert read(front + SALE[SALE.index("基本案情") :]).title == "澹台某诉某苗木公司买卖合同纠纷案"


@pytest.mark.parametrize("named", ["案", "合同纠纷案"])
def test_keywords_give_the_cause_that_the_title_lacks(named):
    judgment = read(SALE.replace("买卖合同纠纷案", named).replace("民事 买卖合同 苗木", "民事买卖合同苗木"))
    assert (causes(judgment), judgment.cause_source) == (["买卖合同纠纷"], "keywords")


@pytest.mark.parametrize("index", ["", "\n二审：云岫市中级人民法院（2023）云99民终5号民事判决（2023年7月1日）"])
def test_an_earlier_lawsuit_and_later_findings_are_facts_but_the_history_is_not(index):
    earlier = "云岫县人民法院于2020年1月3日作出（2019）云9901民初2号民事判决，确认苗圃归澹台某经营。此后双方订约。"
    appeal = (
        "某苗木公司不服，提起上诉。二审法院另查明：当年春季曾有霜冻。二审法院认为，霜冻不可归责于卖方。"
        "云岫市中级人民法院于2023年7月1日作出（2023）云99民终5号民事判决：撤销原判，改判支付八千元。"
    )
    text = SALE.replace("双方约定", earlier + "双方约定").replace("宣判后双方均未上诉。", appeal)
    judgment = read(text + index if index else text.partition("一审：")[0])
    assert all(words in judgment.fact for words in ("此后双方订约", "成活七成", "曾有霜冻"))
    assert not any(words in judgment.fact for words in ("五千元", "提起上诉", "不可归责", "撤销原判"))
    assert (judgment.case_number, judgment.outcome) == ("（2023）云99民终5号", "reversed")


def test_a_judgment_that_uses_a_digests_or_a_tables_words_is_prose():
    findings = "经审理查明：\n基本案情\n双方对另案的判决结果和裁判理由有争议，李某引用了某案的裁判要旨作为关键词检索。"
    judgment = understood(findings=findings)
    assert (judgment.authority, judgment.is_laid_out, judgment.passage("verdict")) == (
        "ordinary",
        False,
        CIVIL["verdict"],
    )


@pytest.mark.parametrize(
    "resave",
    [
        *RESAVED,
        lambda t: t.replace("\n", "\t"),
        lambda t: re.sub("\n(指控|量刑|判决|法律)(..)\n", r"\n\1\n\2\n", t),
        lambda t: re.sub("\n((?:指控|量刑|判决|法律)..)\n", r"\n\1：", t),
        lambda t: t.replace("指控事实\n", "").replace("起诉书文号\n", ""),
        lambda t: t.replace("四条\n", "四条之规定，判决如下：\n"),
        lambda t: t.replace("表示全部认可", "对指控事实、罪名及量刑建议没有异议"),
    ],
)
def test_a_fast_track_table(resave):
    judgment = read(resave(FAST_TRACK))
    assert citation(judgment) == ("云岫县人民法院", "（2021）云9901刑初88号", "2021-09-06", "first")
    assert (causes(judgment), judgment.outcome, judgment.defendants) == (["盗窃罪"], "convicted", ["宇文樵"])
    assert judgment.fact == "今年五月的一个雨夜，被告人宇文樵钻进供销社后院，推走电动三轮车一辆，价值二千六百元。"
    assert judgment.passage("verdict") == "被告人宇文樵犯盗窃罪，判处有期徒刑七个月，并处罚金二千元。"
    assert judgment.articles == ["《刑法》第二百六十四条"]


def test_a_table_in_a_page_and_a_digest_in_a_cell(tmp_path):
    lines = FAST_TRACK.replace("被告人\n基本", "被告人<br>基本").replace("被告人\n的", "被告人<br>的").split("\n")
    cells = lines[3:7] + lines[8:-2]
    rows = "".join(
        f"<tr><td>{label}</td><td>{cell}</td></tr>" for label, cell in zip(cells[::2], cells[1::2], strict=True)
    )
    above, below = ("".join(f"<p>{line}</p>" for line in part) for part in (lines[:3], lines[-2:]))
    (tmp_path / "a.html").write_text(f"<html><body>{above}<table>{rows}</table>{below}</body></html>", "utf-8")
    (tmp_path / "b.csv").write_text(f'id,text\n1,"{THEFT}"\n', "utf-8")
    table, digest = causeway.extract([str(tmp_path)])
    assert (table.causes, table.outcome, table.defendants) == (["盗窃罪"], "convicted", ["宇文樵"])
    assert table.fact.endswith("价值二千六百元。")
    assert (table.authority, digest.authority) == ("ordinary", "library")
    assert digest.sections["headnote"] == "在有人管理的场所取走遗忘物的，以盗窃罪论处。"


@pytest.mark.parametrize("resave", RESAVED)
def test_a_civil_table(resave):
    judgment = read(resave(SMALL_CLAIM))
    assert (causes(judgment), judgment.outcome, judgment.date) == (["物业服务合同纠纷"], "partly upheld", "2022-03-04")
    assert judgment.fact == "皇甫砚自去年一月起未再交费，经两次书面催告仍未交纳。"
    assert judgment.claim == "支付物业费九百元。"
    assert [party[:2] for party in judgment.parties] == [("某物业公司", "plaintiff"), ("皇甫砚", "defendant")]


@pytest.mark.parametrize("opening", ["本院认为，", "本院经审查认为，"])
@pytest.mark.parametrize("result", ["裁判结果", "判决主文"])
def test_reasoning_without_a_label_ends_a_tables_facts(opening, result):
    judgment = read(SMALL_CLAIM.replace("裁判理由\n", opening).replace("判决主文", result))
    assert judgment.passage("narrative") == judgment.fact == "皇甫砚自去年一月起未再交费，经两次书面催告仍未交纳。"
    assert judgment.passage("reasoning").startswith(f"{opening}服务虽有瑕疵")
    assert judgment.passage("verdict").startswith("皇甫砚于十日内")


@pytest.mark.parametrize("resave", RESAVED)
def test_the_head_is_found_without_a_procedure_marker(resave):
    judgment = read(resave(WITHDRAWAL))
    assert citation(judgment) == ("云岫县人民法院", "（2022）云9901民初301号", "2022-06-09", "first")
    assert (causes(judgment), judgment.defendants) == (["买卖合同纠纷"], ["皇甫砚"])
    assert "民事裁定书" not in judgment.fact


@pytest.mark.parametrize("resave", RESAVED)
@pytest.mark.parametrize("signer", ["执行员　闻人朔\n", ""])
def test_the_date_is_found_without_a_judges_line(resave, signer):
    text = SEIZURE.replace("执行员　闻人朔\n", signer).replace("的货车。", "的货车，期限至二〇二三年五月九日。")
    assert read(resave(text)).date == "2021-05-10"
    assert read(resave(text.replace("\n书记员　东方荻", ""))).date == "2021-05-10"


@pytest.mark.parametrize(
    ("text", "is_withheld"),
    [
        ("不公开理由：涉及未成年子女抚养的离婚案件", True),
        ("云岫县人民法院\n民事调解书\n不 公 开 理 由: 以调解方式结案的", True),
        ("人民法院认为不宜在互联网公布的其他情形", True),
        ("离婚诉讼或者涉及未成年子女抚养、监护的", True),
        ("本文书依法不予公开。", True),
        ("公司不公开账目，也不说明不公开的理由，股东要求查阅。", False),
        ("本案不公开开庭审理，双方在离婚诉讼中争夺房屋。", False),
    ],
)
def test_a_notice_in_place_of_the_text(text, is_withheld):
    judgment = read(text, title="甲某与乙某离婚纠纷一审民事判决书", cause=["离婚纠纷"])
    assert str(judgment.rejected).startswith("withheld") == is_withheld


@pytest.mark.parametrize("kind", ["暂予监外执行决定书", "结案通知书"])
def test_a_criminal_courts_notice_is_not_enforcement(kind):
    judgment = read(f"云岫县人民法院\n{kind}\n（2021）云9901刑更2号\n罪犯宇文樵。\n宇文樵患病。\n二〇二一年九月二日")
    assert (judgment.case_type, judgment.court, judgment.date) == ("criminal", "云岫县人民法院", "2021-09-02")


@pytest.mark.parametrize(
    ("number", "verdict", "instance", "outcome"),
    [
        ("最高法刑核1号", "核准某院维持第一审以故意杀人罪判处被告人王某死刑的刑事裁定。", "", "affirmed"),
        ("最高法刑核1号", "一、不核准某院的刑事裁定；二、发回某院重新审判。", "", "remanded"),
        ("最高法刑核1号", "一、核准对孙某的死刑；二、撤销对王某的量刑部分。", "", "reversed"),
        ("示01刑更1号", "对罪犯王某减去有期徒刑五个月。", "", ""),
        ("示01刑终1号", "准许孙某撤回上诉；驳回王某的上诉，维持原判。", "appeal", "affirmed"),
    ],
)
def test_reviews_and_commutations(number, verdict, instance, outcome):
    head = f"示例省云溪市中级人民法院\n刑事裁定书\n（2020）{number}\n罪犯王某，男，原审上诉人。"
    judgment = understood(CRIMINAL, head=head, verdict=verdict)
    assert (judgment.instance, judgment.outcome) == (instance, outcome)
