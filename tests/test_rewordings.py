"""Forms and files as other courts word them and other programs save them. Everything here is fictional."""

import io
import json
import zipfile

import openpyxl
import pytest

from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings
from tests.files import as_docx, as_zip
from tests.judgments import CIVIL, CRIMINAL, understood
from tests.test_readers import records
from tests.test_rows import ROWS, outcomes

FRAUD = "2019年8月，被告人司马岚谎称能代办驾照，收取钱某9000元。"
HEADING = "临泽市西岭区人民法院\n刑事判决书\n（2020）甘9902刑初41号"
CONVICTION = "被告人司马岚犯诈骗罪，判处有期徒刑十个月。"


def read(*paragraphs, between="\n"):
    return preparer(TextSettings()).understand(Record("test", text=between.join(paragraphs)))


@pytest.mark.parametrize("between", ["\n", ""])
@pytest.mark.parametrize(
    "history",
    [
        "一审法院以诈骗罪判处司马岚有期徒刑十个月。",
        f"临泽市西岭区人民法院于2020年4月1日作出﹙2020﹚甘9902刑初41号刑事判决：{CONVICTION}",
    ],
)
def test_a_digest_with_numbered_headings(history, between):
    parts = ["司马岚诈骗案", "关键词：刑事/诈骗罪/代办", "一、基本案情", FRAUD, history, "二、裁判理由", "这是欺骗。"]
    judgment = read(*parts, "三、裁判要旨", "以代办为名收钱的，以诈骗论。", between=between)
    assert (judgment.fact, judgment.passage("headnote")) == (FRAUD, "以代办为名收钱的，以诈骗论。")


@pytest.mark.parametrize("between", ["\n", " "])
@pytest.mark.parametrize(("told", "suggested"), [("指控的犯罪事实", "量刑建议"), ("查明事实", "量刑意见")])
def test_other_labels_of_a_table(told, suggested, between):
    cells = [told, FRAUD, suggested, "有期徒刑十个月。", "裁判理由", "指控成立。", "判决主文", CONVICTION]
    judgment = read(HEADING, *cells, "审判员某某", between=between)
    assert (judgment.fact, judgment.outcome) == (FRAUD, "convicted")


def test_a_lower_courts_sentence_is_no_fact():
    judgment = understood(
        CRIMINAL,
        head="临泽市中级人民法院\n刑事裁定书\n（2020）甘99刑终7号",
        account=f"原判认定：{FRAUD}据此，原审以诈骗罪判处其有期徒刑一年。",
        defence="",
        findings="",
    )
    assert judgment.fact == f"原判认定：{FRAUD}"


@pytest.mark.parametrize(
    "lead",
    ["审理中查明，", "本院审理后查明：", "经审理，查明事实为：", "本案事实：", "法庭调查查明：", "双方无争议的事实："],
)
def test_other_openings_of_findings(lead):
    assert "脚手架" in understood(findings=f"{lead}被告租走脚手架四十套。").fact


@pytest.mark.parametrize(
    "digression",
    [
        "公诉机关认定被告人具有坦白情节，可判处一年以下有期徒刑。",
        "公诉机关的量刑意见是有期徒刑十个月。",
        "其行为符合诈骗罪的构成要件，请依法裁判。",
        "被告人骗取他人财物，数额较大，应依照刑法第二百六十六条之规定处罚。",
        "值班律师提出被告人家有幼子，请求从宽。",
        "辩方提出，被告人家有幼子。",
        "被告人称其系自首，与到案经过不符，本院不予确认。",
        "就自首一节，因其系被抓获，故不能认定。",
        "证据：1.户籍信息；2.转账记录。",
        "前列事实，有户籍信息、转账记录可证。",
        "公诉机关向法庭提交了户籍信息、转账记录。",
    ],
)
def test_other_digressions(digression):
    told = f"经审理查明，{FRAUD}"
    assert understood(CRIMINAL, account="", defence="", findings=told + digression).fact == told


@pytest.mark.parametrize("notice", ["被告经公告送达传票，期满未来应诉。", "被告没有到庭。", "被告未予答辩。"])
def test_other_notices_of_default(notice):
    assert understood(findings=CIVIL["findings"] + notice).fact == understood().fact


@pytest.mark.parametrize(
    ("told", "is_claim"),
    [
        ("请求被告返还塔吊。", True),
        ("请法院判令被告返还塔吊。", True),
        ("请求被告返还塔吊。后双方协商未果。", False),
    ],
)
def test_a_prayer_is_told_from_an_earlier_demand(told, is_claim):
    judgment = understood(claim="", account=f"原告诉称：被告欠租不付，{told}")
    assert ("返还塔吊" in judgment.claim, "返还塔吊" in judgment.fact) == (is_claim, not is_claim)


@pytest.mark.parametrize(
    ("court", "written", "official"),
    [
        ("临泽海事法院", "货物运输合同纠纷", "海上、通海水域货物运输合同纠纷"),
        ("临泽县人民法院", "货物运输合同纠纷", "运输合同纠纷"),
        ("临泽县人民法院", "与公司有关纠纷", "与公司有关的纠纷"),
    ],
)
def test_shortened_causes(court, written, official):
    judgment = understood(head=f"{court}\n民事判决书", procedure=CIVIL["procedure"].replace("民间借贷纠纷", written))
    assert [path[-1] for path in judgment.cause_paths] == [official]


@pytest.mark.parametrize(
    "notice", ["本案以调解方式结案，依法不予公开。", "因涉及国家秘密，不予上网公布", "不公开（未成年人犯罪）"]
)
def test_a_ground_for_withholding_in_a_sentence(notice):
    assert read(notice).rejected.reason == "withheld"


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("damaged", [0, 2])
def test_broken_syntax_among_records_under_ids_costs_one(damaged, indent):
    texts = ["DAMAGE" if place == damaged else row["text"] for place, row in enumerate(ROWS)]
    keyed = {f"case-{place}": {"title": "某案", "text": text} for place, text in enumerate(texts)}
    saved = json.dumps(keyed, indent=indent).replace("DAMAGE", 'a "quote')
    assert outcomes("a.json", saved) == [text.replace("DAMAGE", "broken_row") for text in texts]


@pytest.mark.parametrize(("top", "left"), [(1, 1), (3, 2)])
def test_a_merged_cell_belongs_to_each_of_its_rows(top, left):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    rows = [("text", "cause"), ("甲", "盗窃罪"), ("乙", None), (None, None), ("丙", None), ("丁", None)]
    for row, cells in enumerate(rows, top):
        for column, cell in enumerate(cells, left):
            book.active.cell(row, column, cell)
    book.active.merge_cells(start_row=top + 1, end_row=top + 4, start_column=left + 1, end_column=left + 1)
    book.save(saved)
    assert [record.cause for record in records("a.xlsx", saved.getvalue())] == [["盗窃罪"]] * 3 + [[]]


@pytest.mark.parametrize(
    "closing",
    [
        "执行员　某某\n二○二○年四月一日",
        "二0二0年四月一日\n书记员　某某",
        "（院印）\n2020年4月1日",
        "二〇二〇年四月一日",
    ],
)
def test_a_verdict_ends_at_any_signature(closing):
    verdict = "被告归还借款50000元。\n2020年5月1日前付清，可与本院执行员联系。"
    judgment = understood(verdict=verdict, closing=closing)
    assert (judgment.passage("verdict"), judgment.date) == (verdict, "2020-04-01")


@pytest.mark.parametrize("between", ["\n", ""])
def test_the_gazettes_summary_above_a_whole_judgment(between):
    headnote = "借款人逾期不还的，应当担责。本院受理此类案件后，应当核对借条。"
    judgment = read("张某诉李某民间借贷纠纷案", "【裁判摘要】", headnote, *CIVIL.values(), between=between)
    assert judgment.passage("headnote") == headnote
    assert (judgment.court, judgment.fact) == ("示例省云溪县人民法院", understood().fact)


def test_a_judgment_in_a_word_table():
    cells = [
        ("指控\n事实", FRAUD),
        ("量刑\n建议", "拘役三个月"),
        ("判\n决\n理\n由", "成立。"),
        ("判决结果", CONVICTION),
    ]

    def paragraphs(text):
        return "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.split("\n"))

    rows = "".join(f"<w:tr><w:tc>{paragraphs(a)}</w:tc><w:tc>{paragraphs(b)}</w:tc></w:tr>" for a, b in cells)
    with zipfile.ZipFile(io.BytesIO(as_docx(f"{HEADING}\nTABLE\n审判员某某"))) as prose:
        members = {name: prose.read(name).decode() for name in prose.namelist()}
    members["word/document.xml"] = members["word/document.xml"].replace(paragraphs("TABLE"), f"<w:tbl>{rows}</w:tbl>")
    (record,) = records("a.docx", as_zip(members))
    judgment = read(record.text)
    assert (judgment.fact, judgment.outcome) == (FRAUD, "convicted")


@pytest.mark.parametrize(
    ("ending", "is_fact"),
    [
        ("西岭区人民法院于2020年4月1日以诈骗罪判处司马岚有期徒刑一年。", False),
        ("西岭区人民法院认定司马岚犯诈骗罪，判处有期徒刑一年。判决已生效。", False),
        ("法院最终判决：司马岚犯诈骗罪，判处有期徒刑一年。", False),
        ("一审以诈骗罪判处其有期徒刑一年。宣判后，司马岚上诉。二审裁定驳回上诉，维持原判。", False),
        ("司马岚曾被某县人民法院以盗窃罪判处有期徒刑一年。", True),
        ("某县人民法院以盗窃罪判处其有期徒刑一年。出狱当月，其又收取孙某500元。", True),
    ],
)
def test_a_loosely_worded_order_ends_a_digests_story(ending, is_fact):
    judgment = read("司马岚诈骗案", "关键词 刑事 诈骗罪", "基本案情", FRAUD + ending, "裁判理由", "这是欺骗。")
    assert judgment.fact == (FRAUD + ending if is_fact else FRAUD)


def test_an_approval_that_gives_no_sentence_for_each_charge():
    verdict = "核准某中级人民法院认定被告人王某犯故意杀人罪、放火罪，数罪并罚，决定执行死刑的刑事判决。"
    assert [path[-1] for path in understood(CRIMINAL, verdict=verdict).cause_paths] == ["故意杀人罪", "放火罪"]


@pytest.mark.parametrize("stray", ["A&B", "&nbsp;", "\x0c"])
def test_a_stray_character_in_xml_costs_no_record(stray):
    rows = "".join(f"<row><title>{stray}</title><text><![CDATA[{row['text']}]]></text></row>" for row in ROWS)
    assert outcomes("a.xml", f"<rows>{rows}</rows>") == [row["text"] for row in ROWS]


@pytest.mark.parametrize(
    "later", ["一审判决结果：给付九千元。", "原审法院判决李某给付九千元。", "李某不服，上诉至本院，称原判偏袒。"]
)
def test_a_civil_appeals_history_is_no_fact(later):
    head, told = "临泽市中级人民法院\n民事判决书\n（2020）甘99民终7号", "原判认定，李某租用塔吊三个月未付款。"
    assert understood(head=head, claim="", account="", defence="", findings=f"{told}\n{later}").fact == told


@pytest.mark.parametrize("extra", ["原告提供了合同一份、欠条一张，本院予以采信。", "\n裁判分析过程"])
def test_what_follows_civil_findings(extra):
    assert understood(findings=CIVIL["findings"] + extra).fact == understood().fact
