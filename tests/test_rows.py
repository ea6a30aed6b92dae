import cProfile
import json
import pstats

import pandas as pd
import pytest

from extractors.preparation import preparer
from extractors.text.numerals import parse_date
from schemas.rules import TextSettings
from schemas.textfiles import decode, encoding_of
from tests import fiction
from tests.files import as_csv, as_xlsx
from tests.test_readers import TEXT, records

ROWS = [{"id": row["id"], "cause": row["cause"], "text": row["text"]} for row in fiction.civil(5)]
IDS, TEXTS = [row["id"] for row in ROWS], [row["text"] for row in ROWS]
FLAT = [row | {"text": row["text"].replace("\n", "")} for row in ROWS]


def outcomes(name, data):
    return [record.rejected.reason if record.rejected else record.text for record in records(name, data)]


def dumped(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def joined(rows, columns, delimiter=","):
    return "".join(delimiter.join(cells) + "\n" for cells in [columns, *([row[c] for c in columns] for row in rows)])


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_json_as_pandas_saves_it(orient, by_id, indent):
    frame = pd.DataFrame(ROWS).assign(date=pd.Timestamp("2020-01-02"))
    saved = (frame.set_index("id") if by_id else frame).to_json(orient=orient, indent=indent, date_format="iso")
    found = [(record.id, record.text, parse_date(record.date)) for record in records("a.json", saved)]
    assert found == [(row["id"], row["text"], "2020-01-02") for row in ROWS]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "shape",
    [
        ROWS,
        TEXTS,
        [list(row.values()) for row in ROWS],
        [list(ROWS[0]), *(list(row.values()) for row in ROWS)],
        [ROWS[:2], ROWS[2:]],
        dict(zip(IDS, TEXTS, strict=True)),
        {"id": IDS, "text": TEXTS},
        {"note": "导出" * 50, "result": {"page": {"size": 5}, "rows": ROWS}, "total": 5},
        {"甲类": ROWS[:3], "乙类": ROWS[3:]},
    ],
    ids=range(9),
)
def test_other_shapes_of_json(shape, indent):
    assert outcomes("a.json", dumped(shape, indent=indent)) == TEXTS


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_damage_anywhere_in_a_record_of_an_array_costs_at_most_that_record(indent, encoding):
    data = dumped(ROWS, indent=indent).encode(encoding)
    start = data.index(IDS[2].encode())
    for place in range(start - 5, start + 70):
        for noise in (b"\xff", b'"', b"\t"):
            found = outcomes("a.json", data[:place] + noise + data[place:])
            assert (found[:2], found[3:]) == (TEXTS[:2], TEXTS[3:])


def test_what_python_writes_beyond_json():
    rows = [{"id": 10**20 + i, "cause": float("nan"), "text": TEXT} for i in (1, 2)]
    for name, data in (("a.json", dumped(rows)), ("a.jsonl", "\n".join(map(dumped, rows)))):
        assert [(r.id, r.cause) for r in records(name, data)] == [(str(row["id"]), []) for row in rows]
    data = dumped(ROWS).replace(IDS[1], "\ud800").encode("utf-16", "surrogatepass")
    assert outcomes("a.json", data) == [TEXTS[0], "bad_encoding", *TEXTS[2:]]


@pytest.mark.parametrize("depth", [900, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [('{"data":', "}"), ("[", "]"), ('[1,{"id":', "}]"), ("{'a':", "}")])
def test_deep_nesting_is_refused(opening, closing, depth):
    deep = opening * depth + "1" + closing * depth
    files = {"a.json": deep, "a.jsonl": deep, "a.csv": as_csv([{"a": deep}]), "b.jsonl": dumped({"a": deep})}
    for name, data in files.items():
        assert all(record.rejected for record in records(name, data))
    assert outcomes("a.json", f'[{{"text": {deep}}}, {dumped(ROWS[0])}]')[1:] == TEXTS[:1]


@pytest.mark.parametrize("noise", [b"\xff", b"\x80"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize("row", [0, 3])
def test_a_bad_byte_costs_one_row(row, encoding, noise):
    data = as_csv(ROWS).replace(TEXTS[row], TEXTS[row] + "~").encode(encoding).replace(b"~", noise)
    assert outcomes("a.csv", data) == [*TEXTS[:row], "bad_encoding", *TEXTS[row + 1 :]]


@pytest.mark.parametrize("size", [65_510, 200_000])
def test_a_long_opening_in_ascii(size):
    rows = [{"id": "0", "text": "a" * size}, {"id": "1", "text": TEXT}]
    assert outcomes("a.csv", as_csv(rows).encode("gb18030"))[1] == TEXT
    page = f'<style>{" " * size}</style><meta charset="gbk">{TEXT}'
    assert decode(page.encode("gb18030")) == page


def test_big5():
    text = "原告與被告買賣合同糾紛一案，本院立案後公開開庭進行了審理。被告應當支付貨款。"
    assert decode(text.encode("big5")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("name", ["十月.csv", "民事/a.txt", "2021年.csv", "借贷纠纷.txt", "盗窃.doc"])
def test_short_names(name, encoding):
    assert name.encode(encoding).decode(encoding_of(name.encode(encoding))) == name


def test_every_ragged_row_is_counted():
    data = "id,text,cause\n" + "".join(f'{i},"{text}"{"" if 0 < i < 4 else ",甲"}\n' for i, text in enumerate(TEXTS))
    assert outcomes("a.csv", data) == [TEXTS[0], *["broken_row"] * 3, TEXTS[4]]
    assert outcomes("a.csv", "id,text,cause\n1,甲。\n2,乙。\n3,丙。\n") == ["broken_row"] * 3


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "columns", [["id", "cause", "text"], ["id", "text", "cause"], ["text", "id"], ["cause", "text"]]
)
def test_unquoted_paragraphs_are_joined(columns, delimiter):
    assert outcomes("a.csv", joined(ROWS, columns, delimiter)) == TEXTS


def test_a_quote_that_is_only_text():
    rows = [row | {"title": '"某某"公司案'} for row in FLAT]
    found = records("a.tsv", joined(rows, ["id", "title", "text"], "\t"))
    assert [(record.title, record.text) for record in found] == [(row["title"], row["text"]) for row in rows]


@pytest.mark.parametrize("after", ["本院认", "判决如下：", "现已审理终结。"])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", as_csv(ROWS)),
        ("a.csv", as_csv(FLAT)),
        ("a.csv", joined(ROWS, ["id", "text"])),
        ("a.csv", joined(FLAT, ["id", "text", "cause"])),
        ("a.json", dumped(ROWS)),
        ("a.jsonl", "\n".join(map(dumped, ROWS))),
    ],
    ids=range(6),
)
def test_a_file_that_ends_within_its_last_text(name, data, after):
    end = data.index(after, data.index(IDS[3])) + len(after)
    found = outcomes(name, data[:end])
    assert found == [*outcomes(name, data)[: len(found) - 1], "cut_short"]
    assert len(found) > 3


@pytest.mark.parametrize(("name", "save"), [("a.csv", as_csv), ("a.xlsx", as_xlsx)])
def test_a_cell_that_a_spreadsheet_cut(name, save):
    text = "甲" * 40_000 + "。"
    assert outcomes(name, save([{"全文": text[:32_767], "id": "1"}])) == ["cut_short"]
    assert outcomes(name, save([{"全文": text[:32_767], "全文2": text[32_767:]}])) == [text]
    assert outcomes(name, save([{"头部": "乙", "庭审过程": text[:32_767], "庭审过程2": ""}])) == ["cut_short"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["01/02/2020", "13/02/2020"], ["2020-02-01", "2020-02-13"]),
        (["02/13/2020", "01/02/2020"], ["2020-02-13", "2020-01-02"]),
        (["01/02/2020", "03/04/2020"], ["", ""]),
        (["13/02/2020", "01/02/2020", "02/13/2020"], ["2020-02-13", "", "2020-02-13"]),
        ([1577923200000, 1577894400000], ["2020-01-02", "2020-01-02"]),
    ],
)
def test_dates_are_judged_as_a_column(written, read):
    rows = [{"date": day, "text": TEXT} for day in written]
    lines = "\n".join(map(dumped, rows))
    for name, data in {
        "a.csv": as_csv(rows),
        "a.xlsx": as_xlsx(rows),
        "a.json": dumped(rows),
        "a.jsonl": lines,
    }.items():
        assert [parse_date(record.date) for record in records(name, data)] == read


@pytest.mark.parametrize(
    "data",
    [
        '宇文樵,"甲法院\n闻人朔\n如下。"\n',
        "宇文樵,男,\n闻人朔,女,借了钱，没有还。\n",
        f"宇文樵,{TEXT}\n",
        "宇文樵,借了钱。\n",
    ],
)
def test_a_first_row_of_data_is_not_quoted_as_a_header(data):
    (record,) = records("a.csv", data)
    assert record.rejected.detail.endswith("found no header")


def test_layouts_of_other_projects():
    cncases = {
        "id": "1",
        "case_id": "（2022）示01民初7号",
        "case_name": "甲案",
        "procedure": "民事一审",
        "full_text": TEXT,
    }
    (record,) = records("a.csv", as_csv([cncases]))
    assert (record.id, record.case_number, record.title) == ("1", cncases["case_id"], "甲案")
    (record,) = records("a.json", dumped({"text_id": "j1", "text": "事实。", "la": [264], "fd": TEXT}))
    assert (record.id, record.text, record.articles) == ("j1", TEXT, ["264"])
    (record,) = records("a.json", dumped({"gid": "g", "案由": "民事 合同纠纷 买卖合同纠纷", "full_text": TEXT}))
    assert (record.id, preparer(TextSettings()).understand(record).cause_paths[0][-1]) == ("g", "买卖合同纠纷")


def test_objects_within_a_damaged_record_are_not_taken_for_records():
    rows = [row | {"parties": [{"name": "甲"}, {"name": "乙"}]} for row in ROWS]
    data = dumped(rows).replace(IDS[0], '"').replace(IDS[1], '"')
    assert outcomes("a.json", data) == ["broken_row", "broken_row", *TEXTS[2:]]


@pytest.mark.parametrize(
    "data",
    [
        dumped(TEXTS[0].split("\n")),
        dumped({"text": TEXTS[0].split("\n")}),
        dumped({"result": ["驳回"], "data": {"fee": 50}, "text": TEXTS[0]}),
        dumped({"hits": {"hits": [{"_id": "1", "_source": ROWS[0]}]}}),
    ],
    ids=range(4),
)
def test_json_that_holds_one_record(data):
    assert outcomes("a.json", data) == TEXTS[:1]


def test_a_wrapper_that_opens_on_its_first_record():
    assert outcomes("a.json", '{"RECORDS":[' + ",\n".join(map(dumped, ROWS)) + "\n]}") == TEXTS


def test_unquoted_paragraphs_that_hold_the_delimiter():
    rows = [row | {"text": row["text"].replace("本院认为，", "本院认为,")} for row in ROWS]
    assert outcomes("a.csv", joined(rows, ["id", "text"])) == [row["text"] for row in rows]
    assert set(outcomes("a.csv", joined(rows, ["cause", "text"]))) <= {"cut_short", "broken_row"}


def test_a_cell_with_an_angle_bracket_is_not_markup():
    text = TEXT.replace("本院认为", "若x<a 则不付。本院认为")
    assert outcomes("a.csv", as_csv([{"id": "1", "text": text}])) == [text]


def test_a_table_of_one_column():
    assert outcomes("a.csv", joined(FLAT, ["text"])) == [row["text"] for row in FLAT]
    assert outcomes("a.csv", joined(ROWS, ["text"])) == TEXTS


def test_a_line_above_an_array_costs_only_itself():
    assert outcomes("a.json", "// 导出\n" + dumped(ROWS, indent=1)) == ["broken_row", *TEXTS]


def calls_in(function, *arguments):
    """Of functions, Python's and C's: a measure of work that no clock disturbs."""
    with cProfile.Profile() as profile:
        function(*arguments)
    return pstats.Stats(profile).total_calls


GROWING = {
    "texts.json": lambda count: dumped({f"a{i}": TEXT[:60] for i in range(count)}),
    "objects.json": lambda count: dumped({f"a{i}": {"other": 1} for i in range(count)}),
    "quotes.csv": lambda count: "id,cause,text\n" + "".join(f'{i},甲","乙。\n' for i in range(count)),
}


@pytest.mark.parametrize("name", GROWING)
def test_work_grows_no_faster_than_the_input(name):
    _, few, many = (calls_in(records, name, GROWING[name](count)) for count in (1, 200, 800))
    assert many < 4.5 * few


def test_rows_after_many_open_quotes_are_read():
    found = outcomes("a.csv", GROWING["quotes.csv"](200) + as_csv(ROWS).partition("\n")[2])
    assert found == ["broken_row"] * 200 + TEXTS
