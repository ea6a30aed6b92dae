"""The 类案检索报告, read back as Word would read it."""

import io
import re
import zipfile

import docx
import pytest

import causeway as interface
from causeway.report import words
from flows.cli import main
from models.ipf.advice.outlook import TERMS
from tests import fiction
from tests.conftest import write_lines

FACTS = "被告向原告借款10万元并出具借条，到期未还，保证人称保证期间已过，不应承担保证责任。"
PARTS = [
    "一、检索概况",
    "二、待决案件及争议焦点",
    "三、检索结果",
    "四、类案裁判要点",
    "五、类案裁判情况统计",
    "六、分析与结论",
]


@pytest.fixture(scope="module")
def base(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    records = fiction.civil(70) + fiction.criminal(30)
    main(["casebase", str(write_lines(folder / "a.jsonl", records)), "--out", str(folder / "样例库"), "--workers", "1"])
    return interface.open_casebase(folder / "样例库")


@pytest.fixture
def results(base):
    return base.search(FACTS, side="respondent", top=4)


def written(base, results, **flags):
    stream = io.BytesIO()
    base.report(results, stream, **flags)
    return docx.Document(stream)


def styled(document, style):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == style]


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def particulars(document):
    return dict(cells(document.tables[0]) + cells(document.tables[1]))


def table_of(document, column):
    return next(cells(table)[1:] for table in document.tables if column in cells(table)[0])


def all_text(document):
    return "\n".join(node.text or "" for node in document.element.xpath("//w:t"))


def test_it_has_the_parts_that_the_guidance_lists(base, results):
    document = written(base, results, author="张律师", matter="甲诉乙借款案")
    told = particulars(document)
    assert styled(document, "Heading 1") == PARTS
    assert (told["检索主体"], told["待决案件"], told["检索所用案情"]) == ("张律师", "甲诉乙借款案", FACTS)
    assert told["检索时间"] == words.day(results.searched_on.isoformat())
    assert f"“样例库”，共收录案例{base.size}件" in told["检索平台"]
    assert f"其中{base.size}件载明裁判日期" in told["检索平台"]
    assert "保证期间" in told["争议焦点"]
    assert set(re.findall("[A-Za-z]{2,}", all_text(document))) == {"Causeway"}


@pytest.mark.parametrize("is_fictional", [True, False])
def test_only_a_fictional_base_is_marked_so(base, results, monkeypatch, is_fictional):
    monkeypatch.setattr(base._researcher.base, "is_fictional", is_fictional)
    assert ("虚构" in written(base, results).sections[0].header.paragraphs[0].text) == is_fictional


def test_every_quotation_is_in_its_own_case(base, results):
    document = written(base, results)
    numbers = {row[0]: row[1].split("\n")[1] for row in table_of(document, "序号")}
    texts = {case.case_number: base.case(case.id).text for case in results}
    quoted = {}
    for paragraph in document.paragraphs:
        if heading := re.match(r"案例(\d+)　", paragraph.text):
            number = numbers[heading[1]]
        elif paragraph.style.name == "Quote":
            assert paragraph.text in texts[number]
            quoted[number] = quoted.get(number, "") + paragraph.text
    for case in results:
        assert quoted[case.case_number] == "".join((case.holding + case.order).splitlines())


def test_cases_are_in_order_of_authority_and_divided_by_stance(base, results):
    marks = [
        ("ordinary", None, None, None),
        ("ordinary", "high", "claimant", "against"),
        ("guiding", "basic", "claimant", "against"),
        ("ordinary", "intermediate", "respondent", "for"),
    ]
    for number, (case, mark) in enumerate(zip(results, marks, strict=True)):
        case.title = "甲乙丙丁"[number]
        case.authority, case.court_level, case.favours, case.stance = mark
    document = written(base, results)
    assert [row[5] for row in table_of(document, "序号")] == [
        *["原告方\n对本方不利"] * 2,
        "被告方\n对本方有利",
        "未能判断",
    ]
    headings = [paragraph.text for paragraph in document.paragraphs if paragraph.style.name.startswith("Heading")]
    assert headings[4:11] == [
        "（一）对本方有利的类案（1件）", "案例3　丁",
        "（二）对本方不利的类案（2件）", "案例1　丙", "案例2　乙",
        "（三）未能判断利弊的类案（1件）", "案例4　甲",
    ]  # fmt: skip


def test_only_the_chosen_go_in_and_the_report_says_so(base, results):
    text = all_text(written(base, results, chosen=[results[2].id]))
    assert [case.case_number in text for case in results] == [False, False, True, False]
    assert "取得案例4件，检索人从中选取1件" in text


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({}, "未限定日期"),
        ({"from_date": 2010, "to_date": "2030-07"}, "不早于2010年；裁判日期不晚于2030年7月"),
        ({"keyword": ["借条", "本院"]}, "“借条”“本院”，案例须含全部关键词"),
        ({"keyword": "借条", "flag_keywords": True}, "仅作标记"),
        ({"outcome": ["upheld", "dismissed"], "level": "basic"}, "层级为“基层法院”；裁判结果为“支持”或“驳回”"),
        ({"strike": "有借贷证明"}, "不作为检索要素：“有借贷证明”"),
        ({"rank": "bm25", "top": 2}, "按文本的相似程度排序，至多取前2件"),
        ({"side": "claimant"}, "本方为原告方"),
    ],
)
def test_the_method_is_that_of_the_search(base, flags, said):
    assert said in particulars(written(base, base.search(FACTS, **{"top": 1} | flags)))["检索方法"]


def test_the_figures_are_the_outlooks(base):
    results = base.search(cause="民间借贷纠纷", top=1)
    outlook, document = results.outlook, written(base, results)
    assert table_of(document, "件数") == [
        [words.OUTCOMES[bar.label], str(len(bar.ids)), f"{len(bar.ids) / outlook.cases:.0%}"]
        for bar in outlook.outcomes
    ]
    assert f"的{outlook.cases}件案例" in all_text(document)
    assert "过少" not in "".join(styled(document, "Body Text"))


def test_too_few_cases_give_no_share(base, results):
    document = written(base, base.search(FACTS, case_number=results[0].case_number))
    assert "案例数量过少" in all_text(document)
    assert "%" not in "".join(row[2] for row in table_of(document, "件数"))


def test_a_crime_has_a_prosecution_and_sentences(base):
    document = written(base, base.search(cause="盗窃罪", side="respondent", top=2))
    assert "本方为辩方" in all_text(document)
    assert "被告方" not in all_text(document)
    assert table_of(document, "刑罚")
    assert set(words.TERMS) == set(TERMS)


def test_what_is_unknown_is_said_to_be(base, results):
    case = results[0]
    case.court = case.case_number = case.date = case.outcome = case.holding = case.order = None
    document = written(base, results, chosen=case.id)
    assert table_of(document, "序号")[0][1:3] == [f"{case.title}\n（法院未载明，案号未载明）", "未载明"]
    assert particulars(document)["检索主体"] == ""
    assert not styled(document, "Quote")
    assert "None" not in all_text(document)


def test_text_stays_text_and_the_file_names_only_its_author(base, results, tmp_path):
    markup = '</w:t><w:fldSimple w:instr="DATE"/>&amp;{0}'
    results[0].holding = f"甲\x00乙\ud800丙{markup}"
    base.report(results, tmp_path / "新" / "报告.DOCX", author="张\x07律师", matter=markup)
    document = docx.Document(tmp_path / "新" / "报告.DOCX")
    assert particulars(document)["待决案件"] == markup
    assert f"甲 乙 丙{markup}" in styled(document, "Quote")
    assert document.core_properties.author == document.core_properties.last_modified_by == "张 律师"
    with zipfile.ZipFile(tmp_path / "新" / "报告.DOCX") as package:
        whole = b"".join(map(package.read, package.namelist()))
    for absent in ("python-docx", 'TargetMode="External"', "vbaProject", base.path.parent.name):
        assert absent.encode() not in whole


def test_it_is_set_as_a_chinese_paper(base, results):
    document = written(base, results)
    page = document.sections[0]
    assert (round(page.page_width.mm), round(page.page_height.mm)) == (210, 297)
    assert page.footer._element.xpath("//w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]
    for style, font in {"Heading 1": "黑体", "Body Text": "宋体", "Quote": "仿宋"}.items():
        assert document.styles[style].element.xpath("w:rPr/w:rFonts/@*[contains(name(), 'eastAsia')]") == [font]
    assert document.tables[2].rows[0]._tr.xpath("w:trPr/w:tblHeader")
    assert document.tables[2].cell(0, 0).paragraphs[0].style.name == "Table Label"


def test_the_command_writes_it_or_says_why_not(base, causeway, tmp_path):
    out = tmp_path / "out" / "a.docx"
    queries = [{"id": name, "text": FACTS} for name in "ab"]
    one, two = write_lines(tmp_path / "one.jsonl", queries[:1]), write_lines(tmp_path / "two.jsonl", queries)
    assert causeway("search", base.path, "--queries", one, "--json", "--report", out, "--author", "张律师").lines
    before = out.read_bytes()
    assert particulars(docx.Document(out))["检索所用案情"] == FACTS
    refused = {
        "ends in .docx": ("--text", FACTS, "--report", out.with_suffix(".doc")),
        "one query": ("--queries", two, "--report", out),
        "found no case": ("--keyword", "绝无此语", "--report", out),
        "add --report": ("--text", FACTS, "--author", "张律师"),
        "--report and --trec": ("--text", FACTS, "--trec", "--report", out),
    }
    for sentence, flags in refused.items():
        assert not causeway("search", base.path, *flags, fails=sentence).out
    assert [path.read_bytes() for path in out.parent.iterdir()] == [before]
    with pytest.raises(interface.UserError, match="one query"):
        written(base, base.search(queries=two))


@pytest.mark.parametrize(("chosen", "said"), [([], "at least one"), (["nobody"], "not among the results")])
def test_a_wrong_choice_is_refused(base, results, chosen, said):
    with pytest.raises(interface.UserError, match=said):
        written(base, results, chosen=chosen)


def test_a_statute_is_named_once():
    articles = ["《刑法》第六十七条", "《刑事诉讼法》第十五条", "《刑法》第一百三十三条之一"]
    assert words.by_statute(articles) == "《刑法》第六十七条、第一百三十三条之一；《刑事诉讼法》第十五条"


def test_an_issue_is_named_once():
    assert words.grouped(["甲", "甲/一", "争点：乙", "甲/二"]) == ["甲（一、二）", "乙"]


def test_a_search_from_a_case_cites_it(base, results):
    told = particulars(written(base, base.search(case=results[0].id, top=1)))
    assert results[0].case_number in told["检索方法"]
    assert "检索所用案情" not in told


@pytest.mark.parametrize(("folded", "said"), [([], 0), (["a", "b", "c"], 1)])
def test_it_says_when_a_case_stands_for_a_series(base, results, folded, said):
    results[:] = [results[0].model_copy(update={"folded": folded})]
    text = all_text(written(base, results))
    assert (text.count("以本案为代表"), text.count("另有3件")) == (said, said)
