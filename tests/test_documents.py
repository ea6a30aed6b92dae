"""Files are told by their content, and each judgment in them is read whole and alone."""

import bz2
import gzip
import io
import json
import lzma
import quopri
import struct
import tarfile
import zipfile

import inflate64
import pypdfium2
import pytest

from extractors.preparation import preparer
from extractors.readers import archives
from extractors.readers.pages import html_text, markdown_page
from extractors.text.cleaning import clean, compact
from schemas.records import Record
from schemas.rules import TextSettings
from tests.files import as_csv, as_docx, as_html, as_pdf, as_xlsx, as_zip
from tests.test_readers import as_parquet, fates, records

HEADING = "云岫县人民法院\n民事判决书\n（2022）云9901民初77号\n"
FIRST = HEADING + (
    "原告：澹台禾，女，住云岫县。\n被告：皇甫砚，男，住云岫县。\n"
    "原告澹台禾与被告皇甫砚房屋买卖合同纠纷一案，本院立案后公开开庭进行了审理。本案现已审理终结。\n"
    "本院经审理认定事实如下：去年春天被告买下原告的两间瓦房，至今欠款六千元。\n"
    "本院认为，买受人应当支付价款。依照《中华人民共和国民法典》第六百二十六条规定，判决如下：\n"
    "被告皇甫砚于本判决生效之日起十日内支付原告澹台禾房款六千元。\n审判员闻人朔\n二〇二二年六月九日\n书记员东方荻"
)
SECOND = FIRST.replace("77号", "508号").replace(
    "被告皇甫砚于本判决生效之日起十日内支付原告澹台禾房款六千元", "驳回原告的诉讼请求"
)
BOTH = f"{FIRST}\n{SECOND}"
ROWS = [{"id": "1", "text": FIRST}, {"id": "2", "text": SECOND}]
WORD = 'xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml" xmlns:aml="urn:aml"'


def each(template, parts):
    return "".join(template.format(part) for part in parts)


def as_rtf(text, extra=""):
    escaped = "".join(r"\par " if one == "\n" else each(r"\'{:02x}", one.encode("gbk")) for one in text)
    return r"{\rtf1\ansi\ansicpg936 " + extra + escaped + "}"


def as_word_xml(text, extra=""):
    body = each("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", text.split("\n"))
    return f'<?xml version="1.0"?><w:wordDocument {WORD}><w:body>{extra}{body}</w:body></w:wordDocument>'


def as_odt(text, extra=""):
    body = extra + each("<p>{}</p>", text.split("\n"))
    content = f"<document-content><body><text>{body}</text></body></document-content>"
    return as_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def as_mht(html):
    head = 'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html; charset="gb2312"'
    return f"{head}\nContent-Transfer-Encoding: quoted-printable\n\n{quopri.encodestring(html.encode('gbk')).decode()}\n--b--\n"


def as_tar(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


def as_deflate64_zip(text):
    """Stored, then relabelled in both of the member's headers."""
    deflater, out = inflate64.Deflater(), io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.txt", deflater.deflate(text.encode()) + deflater.flush())
    data = bytearray(out.getvalue())
    for method in (8, data.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", data, method, 9)
        struct.pack_into("<I", data, method + 6, zipfile.crc32(text.encode()))
        struct.pack_into("<I", data, method + 14, len(text.encode()))
    return bytes(data)


TABLE = "<html><table><tr><td>案件<td>全文" + each("<tr><td>甲<td>{}", [FIRST, SECOND]) + "</table></html>"
EXCEL_ROWS = each('<Row><Cell Index="2"><Data>{}</Data></Cell></Row>', ["全文", FIRST, SECOND])
TAR = as_tar({"./甲.txt": FIRST, "./乙.txt": SECOND, "./._乙.txt": "x"})
TWO_JUDGMENTS = {
    "text": BOTH,
    "text without line breaks": FIRST.replace("\n", " ") + "\n" + SECOND.replace("\n", " "),
    "csv": as_csv(ROWS),
    "json": json.dumps(ROWS),
    "xlsx": as_xlsx(ROWS),
    "parquet": as_parquet(ROWS),
    "docx": as_docx(BOTH),
    "pdf": as_pdf(BOTH),
    "html": as_html(BOTH),
    "html table": TABLE,
    "mht": as_mht(as_html(BOTH)),
    "mht table": as_mht(TABLE),
    "rtf": as_rtf(BOTH, r"{\header head}{\footer foot}{\*\annotation note}{\deleted\revauth1 gone}"),
    "odt": as_odt(BOTH, "<tracked-changes><p>删</p></tracked-changes><p><annotation><p>批注</p></annotation></p>"),
    "word xml": as_word_xml(BOTH, "<w:hdr><w:p><w:t>页眉</w:t></w:p></w:hdr><w:p><w:delText>删</w:delText></w:p>"),
    "excel xml": f"<Workbook><Worksheet><Table>{EXCEL_ROWS}</Table></Worksheet></Workbook>",
    "xml records": "<docs>" + each("<doc><id>1</id><text>{}</text></doc>", [FIRST, SECOND]) + "</docs>",
    "xml of no known layout": "<all>" + each("<one><判词>{}</判词></one>", [FIRST, SECOND]) + "</all>",
    "xml paragraphs": "<doc>" + each("<line><text>{}</text></line>", BOTH.split("\n")) + "</doc>",
    "markdown": "# " + BOTH.replace("\n", "\n\n").replace("本院认为", "**本院认为**").replace("被告：", "- 被告："),
    "tar": TAR,
    "tar.gz": gzip.compress(TAR),
    "tar.bz2": bz2.compress(TAR),
    "tar.xz": lzma.compress(TAR),
    "deflate64": as_deflate64_zip(BOTH),
    "parquet in a zip": as_zip({"a": as_parquet(ROWS)}),
}


def judged(record):
    return preparer(TextSettings()).understand(record)


@pytest.mark.parametrize("kind", TWO_JUDGMENTS)
def test_content_chooses_the_reader_whatever_the_suffix(kind):
    for suffix in ("", ".txt", ".doc", ".xls", ".csv", ".dat", ".wps", ".json", ".xml", ".zip"):
        found = records(f"a{suffix}", TWO_JUDGMENTS[kind])
        assert [compact(record.text) for record in found] == [compact(FIRST), compact(SECOND)], suffix
        assert len({record.source for record in found}) == 2


def test_each_judgment_has_its_own_number_outcome_and_place():
    first, second = map(
        judged, records("甲与乙借款合同纠纷.txt", f"{FIRST}\n\n丙与丁租赁合同纠纷一审民事判决书\n{SECOND}")
    )
    assert (first.source[-6:], first.case_number[-4:], first.title) == (".txt:1", "初77号", "")
    assert (second.source[-6:], second.case_number[-4:], second.text[:3]) == (".txt:2", "508号", "丙与丁")
    assert first.outcome != second.outcome


ENTRY = "甲诉乙买卖合同纠纷案\n关键词 民事 买卖\n基本案情\n乙欠甲货款。\n裁判理由\n欠款应当偿还。\n"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (HEADING + FIRST, 1),
        (FIRST.replace("被告：", HEADING + "被告："), 1),
        (FIRST.replace("被告皇甫砚于", HEADING + "被告皇甫砚于"), 1),
        (f"{FIRST}\n{HEADING}附相关法律条文", 1),
        (FIRST.replace("本院认为", f"前案判决的内容如下：\n{SECOND}\n本院认为"), 1),
        (FIRST.replace("本院认为", f"{SECOND}\n本院认为"), 1),
        (f"{FIRST}\n附：\n{SECOND}", 1),
        (f"{FIRST}\n附件一：原审判决书\n{SECOND}", 1),
        (f"{FIRST}\n附：{SECOND}", 1),
        (f"{FIRST}\n附：相关法律条文\n{SECOND}", 2),
        (f"{FIRST}\n{FIRST}", 2),
        (FIRST.partition("审判员")[0] + SECOND, 2),
        (f"{FIRST[:130]}\n{SECOND}", 2),
        (ENTRY * 3, 3),
    ],
)
def test_only_a_judgment_of_its_own_is_split_off(text, count):
    assert len(records("a.txt", text)) == count


def test_judgments_run_together_on_one_line_keep_their_courts():
    found = records("a.txt", BOTH.replace("\n", " "))
    assert [compact(record.text) for record in found] == [compact(FIRST), compact(SECOND)]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_a_judgment_in_table_form_is_no_table_of_judgments(name):
    rows = [("原告", "澹台禾"), ("事实", "被告欠款六千元。"), ("全文", "见附件。"), ("判决", "被告还款。")]
    cells = {"a.txt": "{0[0]}\t{0[1]}\n", "a.md": "| {0[0]} | {0[1]} |\n", "a.html": "<tr><td>{0[0]}<td>{0[1]}"}
    (record,) = records(name, HEADING + ("<table>" if name == "a.html" else "") + each(cells[name], rows))
    assert all(value in record.text for _, value in rows)


def test_a_traditional_cause_in_a_column_is_known():
    assert records("a.csv", as_csv([{"text": "欠款未還。", "cause": "民間借貸糾紛"}]))[0].cause == ["民间借贷纠纷"]


def test_a_bad_byte_costs_one_judgment():
    data = (BOTH + "\n").encode() * 10 + FIRST.encode().replace(b"77", b"7\xff7")
    assert [reason for _, reason in fates("a.txt", data)] == [None] * 20 + ["bad_encoding"]


def test_a_table_of_unknown_columns_is_not_read_as_prose():
    assert fates("a.txt", as_csv([{"序": 1, "判词": FIRST}])) == [("a.txt", "unknown_layout")]
    assert fates("a.xls", TABLE.replace("全文", "判词")) == [("a.xls", "unknown_layout")]


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (b"Rar!\x1a\x07\x00", "unpack it"),
        (b"7z\xbc\xaf\x27\x1c", "unpack it"),
        (b"SQLite format 3\x00", "export the table"),
        (f"-- dump\nINSERT INTO a VALUES ('{FIRST}');", "export the table"),
        (b"\xff\xd8\xff\xe0", "OCR"),
        (b"\x80\x04\x95", "to_parquet"),
    ],
)
def test_a_format_left_out_says_what_to_do(data, advice):
    (record,) = records("a.txt", data)
    assert record.rejected.reason == "unsupported_format"
    assert advice in record.rejected.detail


@pytest.mark.parametrize("kind", ["rtf", "mht", "word xml", "tar.gz", "odt"])
def test_half_a_file_is_called_broken(kind):
    data = TWO_JUDGMENTS[kind]
    assert fates("a.doc", data[: len(data) // 2])[-1][1] == "broken_file"


@pytest.mark.parametrize("archive", [as_zip({"a.txt": BOTH}), as_deflate64_zip(BOTH)], ids=["deflate", "deflate64"])
def test_a_member_with_the_wrong_checksum_is_rejected(archive):
    checksum = struct.pack("<I", zipfile.crc32(BOTH.encode()))
    assert fates("a.zip", archive.replace(checksum, bytes(4))) == [("a.zip/a.txt", "broken_file")]


def test_a_zip_in_a_zip_is_unpacked_once(monkeypatch):
    calls, inflated = [], archives._inflated
    monkeypatch.setattr(archives, "_inflated", lambda packed: calls.append(1) or inflated(packed))
    inner = as_zip({f"{number}.txt": FIRST for number in range(20)})
    assert len(records("a.zip", as_zip({"b.zip": inner}))) == 20
    assert len(calls) == 21


def test_word_comments_headers_and_deletions_stay_out():
    with zipfile.ZipFile(io.BytesIO(as_docx(FIRST))) as plain:
        parts = {name: plain.read(name).decode() for name in plain.namelist()}
    root, document = "http://schemas.openxmlformats.org", parts["word/document.xml"]
    links = f"{root}/officeDocument/2006/relationships"
    section = f'<w:sectPr xmlns:r="{links}"><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    deleted = "<w:p><w:del><w:r><w:delText>删去</w:delText></w:r></w:del></w:p>"
    parts["word/document.xml"] = document.replace("</w:body>", f"{deleted}{section}</w:body>")
    word, remark = f'xmlns:w="{root}/wordprocessingml/2006/main"', "<w:p><w:r><w:t>内部</w:t></w:r></w:p>"
    parts["word/header.xml"] = f"<w:hdr {word}>{remark}</w:hdr>"
    parts["word/comments.xml"] = f'<w:comments {word}><w:comment w:id="0">{remark}</w:comment></w:comments>'
    related = each(f'<Relationship Id="{{0}}" Type="{links}/{{0}}" Target="{{0}}.xml"/>', ["header", "comments"])
    parts["word/_rels/document.xml.rels"] = (
        f'<Relationships xmlns="{root}/package/2006/relationships">{related}</Relationships>'
    )
    assert [record.text for record in records("a.docm", as_zip(parts))] == [FIRST]


@pytest.mark.parametrize("stamp", ["", "扫描全能王 创建", "仅供查阅，不得外传。\n" * 9, "第 1 页 共 3 页"])
def test_a_pdf_with_only_a_watermark_has_no_text_layer(stamp):
    assert fates("a.pdf", as_pdf(stamp)) == [("a.pdf", "no_text_layer")]


def pdf_of(pages):
    whole, out = pypdfium2.PdfDocument.new(), io.BytesIO()
    for text in pages:
        whole.import_pages(pypdfium2.PdfDocument(as_pdf(text.removeprefix("scan:"))))
        if text.startswith("scan:"):
            page, image = whole[len(whole) - 1], pypdfium2.PdfImage.new(whole)
            image.set_bitmap(pypdfium2.PdfBitmap.new_native(8, 8, pypdfium2.raw.FPDFBitmap_BGR))
            image.set_matrix(pypdfium2.PdfMatrix().scale(*page.get_size()))
            page.insert_obj(image)
            page.gen_content()
    whole.save(out)
    return out.getvalue()


def test_a_scanned_page_is_refused_only_where_text_would_be_lost():
    scan = "scan:本文书由某某网提供，仅供内部学习研究使用，未经许可不得转载或者用于任何商业用途。"
    assert fates("a.pdf", pdf_of([scan, scan])) == [("a.pdf", "no_text_layer")]
    assert fates("a.pdf", pdf_of([FIRST[:150], scan, FIRST[150:]])) == [("a.pdf", "no_text_layer")]
    assert fates("a.pdf", pdf_of([FIRST, "scan:"])) == [("a.pdf", None)]


def test_running_headers_go_and_repeated_headings_stay():
    pages = [f"内部资料\n{text}\n请勿外传" for text in (FIRST[:110], FIRST[110:], SECOND, SECOND)]
    assert [compact(record.text) for record in records("a.pdf", pdf_of(pages))] == [
        compact(text) for text in (FIRST, SECOND, SECOND)
    ]


@pytest.mark.parametrize("width", range(12, 24))
def test_a_line_break_in_a_pdf_does_not_change_the_cause(width):
    text = f"澹台禾与皇甫砚等房屋买卖合同纠纷一审民事判决书\n{FIRST}\nhttps://example.org/{'a' * 60}"
    (record,) = records("a.pdf", as_pdf(text, width))
    assert record.text.count("房屋买卖合同纠纷") == 2
    assert judged(record).cause_paths == judged(Record("pasted", text=text)).cause_paths


@pytest.mark.parametrize("remark", ["利率<a 且不计息", "数量<p，单价>3", "a<div 乙", "<br 不是标签"])
def test_a_less_than_sign_loses_no_text(remark):
    text = FIRST.replace("至今", remark)
    assert records("a.txt", text)[0].text == text
    assert records("a.csv", as_csv([{"id": 1, "text": text}]))[0].text == text
    assert records("a.html", f"<div>{text}</div>")[0].text == text


def test_markdown_keeps_numbers_and_masks():
    text = "## 判决\n\n1. 张**与李**于20**年*月*日借款。\n2. **本院认为**，见[借条](a.html)。"
    assert html_text(markdown_page(text)) == "判决\n1. 张**与李**于20**年*月*日借款。\n2. 本院认为，见借条。"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("本院認為，買受人應當支付價款。", "本院认为，买受人应当支付价款。"),
        ("著作權權屬糾紛", "著作权权属纠纷"),
        ("乾县的著作权纠纷，於某与瞭望台", "乾县的著作权纠纷，於某与瞭望台"),
        ("本院认为，原告華發公司的诉请应当支持。", "本院认为，原告華發公司的诉请应当支持。"),
    ],
)
def test_only_a_traditional_text_is_simplified(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize("tags", ["<div>", "<b><div></b>", "<ul><li>", "<div><!-- </div> -->"])
def test_deep_pages_are_refused(tags):
    assert fates("a.html", "<html>" + tags * 99_000) == [("a.html", "too_deep")]


def test_thousands_of_tags_left_open_are_refused():
    assert fates("a.html", each("<p><b id={}>甲</p>", range(3000))) == [("a.html", "too_deep")]


def test_deep_xml_is_refused():
    assert fates("a.xml", "<x>" * 99_000 + "</x>" * 99_000) == [("a.xml", "too_deep")]


def test_a_long_sloppy_table_is_read():
    page = "<table><tr><td>id<td>text" + "<tr><td><font>1<td><b>欠款未还" * 6000
    assert [record.text for record in records("a.html", page)] == ["欠款未还"] * 6000


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        (FIRST.partition("至今")[0], True),
        (FIRST.partition("应当支付")[0], True),
        (FIRST.partition("被告皇甫砚于")[0], True),
        (FIRST.partition("房款")[0], True),
        (FIRST, False),
        (FIRST.partition("审判员")[0] + "二〇二二年六月九日\n（院印）", False),
        (FIRST.partition("审判员")[0] + "案件受理费五十元，由被告负担。宣判后，被告上诉称", True),
        (FIRST.partition("审判员")[0] + "案件受理费五十元，由被告负担", False),
        (FIRST.partition("审判员")[0], False),
        (FIRST.partition("六月")[0], False),
        (FIRST.removeprefix(HEADING).partition("至今")[0], False),
    ],
)
def test_a_judgment_that_breaks_off_is_cut_short(text, is_cut):
    judgment = judged(Record("a", text=text))
    assert (judgment.rejected and judgment.rejected.reason) == ("cut_short" if is_cut else None)
    assert "瓦房" in judgment.fact
