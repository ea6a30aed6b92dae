import gzip
import io
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.preparation import preparer
from extractors.readers import archives, containers, read_records
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from schemas.rules import Rules, TextSettings
from tests import fiction
from tests.files import as_csv, as_docx, as_html, as_pdf, as_site_doc, as_xlsx, as_zip
from tests.judgments import CIVIL, prepared, text_of, understood

TEXT = text_of(CIVIL)
ROW = {"id": "7", "text": TEXT}
DUMP = {
    "原始链接": "https://example.org/index.html?docId=7", "案号": "", "案件名称": "", "法院": "", "案件类型": "民事案件",
    "裁判日期": "2021/10/21", "当事人": "张某；李某", "案由": "民间借贷纠纷", "全文": TEXT.replace("\n", ""),
}  # fmt: skip
STORY = "、".join(CIVIL[name] for name in ("claim", "account", "defence", "findings"))
OPENLAW = {
    "标题": "", "案由": "民间借贷纠纷", "头部": CIVIL["head"], "庭审程序说明": CIVIL["procedure"], "庭审过程": STORY[:40],
    "庭审过程2": STORY[40:], "法院意见": CIVIL["reasoning"], "判决结果": CIVIL["verdict"], "结尾": CIVIL["closing"],
}  # fmt: skip
OLD_SITE = json.dumps({"Title": "", "PubDate": "2022-01-01", "Html": as_html(TEXT)})
LINE = json.dumps(ROW, ensure_ascii=False)


def as_parquet(rows):
    out = io.BytesIO()
    pl.DataFrame(rows).write_parquet(out)
    return out.getvalue()


FILES = {
    "plain.jsonl": LINE,
    "bom.jsonl": ("\r\n" + LINE + "\r\n\r\n").encode("utf-8-sig"),
    "gb.json.gz": gzip.compress(LINE.encode("gb18030")),
    "array.json": json.dumps([ROW]),
    "pretty.json": json.dumps(ROW, indent=2),
    "wrapped.json": json.dumps({"RECORDS": [ROW]}, indent=2),
    "deep.json": json.dumps({"code": 200, "data": {"list": [ROW]}}),
    "items.jsonl": json.dumps({"id": 7, "list": [{"a": 1}], "text": TEXT}),
    "withholding.csv": as_csv([{"文书ID": "7", "案号": "", "不公开理由": "", "Html": as_html(TEXT)}]),
    "api.txt": json.dumps({"s5": "7", "s11": ["民间借贷纠纷"], "qwContent": as_html(TEXT)}),
    "repr.txt": repr({"s5": "7", "qwContent": as_html(TEXT)}),
    "old.json": json.dumps({"doc_id": "7", "source": OLD_SITE}, indent=4),
    "script.xhr": f"$(function(){{var jsonHtmlData = {json.dumps(OLD_SITE)};}});",
    "plain.parquet": as_parquet([ROW]),
    "dump.csv": as_csv([DUMP]).encode("gb18030"),
    "dump.zip": as_zip({"2021/十月.csv": as_csv([DUMP]), "__MACOSX/._x": "x"}),
    "titled.CSV": as_csv([{" ID": 7, "Text ": TEXT}], ";", above="裁判文书导出\n\n") + ";\n",
    "wide.tsv": as_csv([ROW], "\t").encode("utf-16"),
    "unicode-text.txt": as_csv([ROW], "\t").encode("utf-16"),
    "openlaw.xlsx": as_xlsx([OPENLAW], above=[["导出"], []]),
    "page.html": as_html(TEXT).encode("gb18030"),
    "writ.xml": f'<?xml version="1.0" encoding="GBK"?><writ><QW value="{TEXT}"/></writ>'.encode("gbk"),
    "plain.txt": TEXT.encode("utf-16"),
    "word.docx": as_docx(TEXT),
    "site.doc": as_site_doc(TEXT),
    "printed.pdf": as_pdf(TEXT),
    "nested.zip": as_zip({"inner.zip": as_zip({"a.docx": as_docx(TEXT)})}),
}


def records(name, data):
    layouts, stream = Layouts(), io.BytesIO(data.encode() if isinstance(data, str) else data)
    return [record for item in containers.scan_stream(stream, name, layouts) for record in parse(item, layouts)]


def fates(name, data):
    return [(record.source, record.rejected and record.rejected.reason) for record in records(name, data)]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_judgment(name):
    (record,) = records(name, FILES[name])
    judgment, expected = preparer(TextSettings()).understand(record), understood()
    assert record.id in ("7", "")
    assert (prepared(judgment)[:4], judgment.cause_paths, judgment.date) == (
        prepared(expected)[:4],
        expected.cause_paths,
        expected.date,
    )


def test_a_mixed_folder_needs_no_flags(tmp_path, causeway):
    for name, data in (FILES | {"photo.png": b"\x89PNG", ".DS_Store": b"x"}).items():
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    lines = causeway("extract", tmp_path).lines
    assert [line["causes"] for line in lines if not line["rejected"]] == [["民间借贷纠纷"]] * len(FILES)
    assert [line["rejected"] for line in lines if line["rejected"]] == [
        "unsupported_format: images are not read; run OCR and give the text"
    ]


def test_cail2018_keeps_its_labels():
    meta = {
        "accusation": ["盗窃"],
        "criminals": ["王某"],
        "punish_of_money": 500,
        "term_of_imprisonment": {"imprisonment": 6, "death_penalty": False},
    }
    (record,) = records("data_train.json", json.dumps({"fact": "被告人拿走了一辆车。", "meta": meta}))
    assert (record.cause, record.defendants) == (["盗窃"], ["王某"])
    assert record.penalty == {"imprisonment": 6, "death_penalty": False, "fine": 500}


def test_zip_names_in_gbk():
    archive = as_zip({"########.txt": TEXT}).replace(b"########", "借贷纠纷".encode("gbk"))
    assert fates("a.zip", archive) == [("a.zip/借贷纠纷.txt", None)]


def test_a_broken_line_costs_that_line_alone():
    lines = [LINE.encode()] * 40 + [
        LINE[:50].encode(),
        b"[1]",
        b'{"id": "8", "text": ""}',
        LINE.encode().replace(b"7", b"\xff"),
    ]
    data = b"\n".join([*lines, LINE.encode()])
    assert fates("a.jsonl", data)[39:] == [
        ("a.jsonl:40", None), ("a.jsonl:41", "broken_row"), ("a.jsonl:42", "broken_row"), ("a.jsonl:43", "withheld"),
        ("a.jsonl:44", "bad_encoding"), ("a.jsonl:45", None),
    ]  # fmt: skip


@pytest.mark.parametrize("broken", ['2,"引号没有结束', '2,"第一段\n第二段没有结束', "2,多了,一格", "2"])
def test_a_broken_csv_row_costs_that_row_alone(broken):
    found = records("a.csv", f'id,text\n1,"甲\n乙"\n{broken}\n3,"丙，""丁""\n戊"\n4,己\n')
    assert [record.text or record.rejected.reason for record in found] == ["甲\n乙", "broken_row", '丙，"丁"\n戊', "己"]
    assert found[1].source == "a.csv:4"


@pytest.mark.parametrize(
    "name",
    ["plain.parquet", "openlaw.xlsx", "word.docx", "site.doc", "printed.pdf", "dump.zip", "gb.json.gz", "writ.xml"],
)
def test_a_file_cut_short_is_rejected_and_its_neighbour_read(name):
    assert fates("a.zip", as_zip({name: FILES[name][:200], "b.txt": TEXT})) == [
        (f"a.zip/{name}", "broken_file"),
        ("a.zip/b.txt", None),
    ]


def test_an_unknown_layout_lists_its_columns_and_takes_a_mapping(tmp_path, causeway):
    (tmp_path / "a.csv").write_text(as_csv([{"序": 1, "判词": TEXT}]), encoding="utf-8")
    assert causeway("extract", tmp_path).lines[0]["rejected"].endswith("found 序, 判词")
    (line,) = causeway("extract", tmp_path, "--column", "text=判词", "--column", "id=序").lines
    assert (line["id"], line["causes"]) == ("1", ["民间借贷纠纷"])


def test_limits(monkeypatch):
    nested = TEXT.encode()
    for name in ("a.txt", *["a.zip"] * 4):
        nested = as_zip({name: nested})
    assert fates("a.zip", nested)[0][1] == "too_deep"
    assert fates("a.txt", "被告" * 1_000_001)[0][1] == "too_large"
    assert fates("a.html", "<br>" * 1_000_001)[0][1] == "too_large"
    monkeypatch.setattr(archives, "MAX_DOCUMENT_BYTES", 1000)
    assert fates("a.zip", as_zip({"a.jsonl": b"\n" * 3_000_000}))[0][1] == "too_large"
    assert fates("a.jsonl.gz", gzip.compress(b"\n" * 3_000_000))[0][1] == "too_large"


def test_a_file_reached_twice_is_read_once(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    assert len(list(read_records([str(tmp_path), str(tmp_path / "a.txt")], Rules()))) == 1


@given(
    st.lists(st.text('甲乙,;"\t\n ', max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
)
def test_any_cells_survive_any_delimiter_and_encoding(cells, delimiter, encoding):
    opening = fiction.civil(1)[0]["text"][:60]
    rows = [{"id": str(i), "text": f"{opening}{cell}。"} for i, cell in enumerate(cells)]
    found = records("a.csv", as_csv(rows, delimiter).encode(encoding))
    assert [{"id": record.id, "text": record.text} for record in found] == rows


@given(st.sampled_from(sorted(FILES)), st.integers(0, 4000), st.binary(min_size=1, max_size=8))
def test_damage_never_escapes_as_an_exception_or_loses_a_file_silently(name, place, noise):
    data = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    place %= len(data)
    found = records(name, data[:place] + noise + data[place + len(noise) :])
    assert found
    assert all(record.source.startswith(name) for record in found)
