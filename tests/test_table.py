import csv
import datetime
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import causeway
from causeway.packages import ROOT
from extractors.corpus import parallel
from extractors.table import columns, gathering, writing
from extractors.table.rows import defendants_of
from extractors.table.sides import has_counsel
from flows.cli import main
from schemas.decisions import Sentence
from tests import fiction
from tests.conftest import write_lines
from tests.judgments import CIVIL, CRIMINAL, text_of, understood

COURT = "示例省云溪县人民法院\n民事判决书\n（2021）示0102民初7号\n"
ADMINISTRATIVE = "示例省云溪县人民法院\n行政判决书\n（2021）示0102行初3号\n原告：张某，男。\n被告：云溪县水利局。\n本案现已审理终结。\n本院认为，处罚合法。判决如下：\n驳回原告的诉讼请求。\n审判员某某\n二〇二一年三月一日"
NAMED = text_of(CIVIL).replace("张某", "张伟强").replace("李某", "李秀英").replace("赵某", "赵建国")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table") / "judgments"
    write_lines(folder / "a.jsonl", fiction.civil(30) + fiction.criminal(10))
    return folder


def source(tmp_path, *records):
    return write_lines(tmp_path / "in.jsonl", [{"text": own} if isinstance(own, str) else own for own in records])


def run(*words):
    main(["table", *map(str, words)])


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_manuals_five_lines(folder, monkeypatch):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/tables.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(folder.parent)
    printed = []
    exec(code, {"print": printed.append})
    assert len(code.splitlines()) <= 5
    assert printed[0].drop("cause").sum_horizontal().sum() == 40


def test_a_row_holds_what_extract_gives(folder):
    table, judgments = causeway.table(folder), list(causeway.extract(folder))
    for name in ("id", "court", "outcome", "province", "court_level", "claimed", "awarded"):
        assert table[name].to_list() == [getattr(judgment, name) for judgment in judgments]
    assert table["cause"].to_list() == [judgment.causes[0] for judgment in judgments]
    assert not any((column == "").any() for column in table.select(pl.col(pl.String)))


def test_every_readable_document_has_one_row_and_the_rest_are_reported(tmp_path, capsys):
    no_cause = text_of(CIVIL).replace("民间借贷纠纷", "")
    path = source(tmp_path, text_of(CIVIL), ADMINISTRATIVE, {"id": "again", "text": text_of(CIVIL)}, no_cause)
    with path.open("a") as file:
        file.write("{broken\n")
    run(path, "--out", tmp_path / "t.parquet")
    table = pl.read_parquet(tmp_path / "t.parquet")
    assert table.select("case_type", "cause", "date", "months").rows() == [
        ("civil", "民间借贷纠纷", datetime.date(2021, 10, 21), None),
        ("administrative", None, datetime.date(2021, 3, 1), None),
        ("civil", None, datetime.date(2021, 10, 21), None),
    ]
    assert table.equals(causeway.table(path))
    assert "in.jsonl:5" in capsys.readouterr().err
    assert [row["source"] for row in read_csv(tmp_path / "t.parquet.unread.csv")] == ["in.jsonl:5"]


def test_a_row_for_each_civil_defendant(tmp_path):
    path = source(tmp_path, text_of(CIVIL, head=COURT + "原告：张某。\n被告：李某。\n被告：周某。"))
    assert causeway.table(path, per="defendant").select("defendant", "defendant_count").rows() == [
        ("李某", 2),
        ("周某", 2),
    ]


def test_a_sentence_is_in_its_defendants_row_and_not_in_a_shared_one(tmp_path):
    head = CRIMINAL["head"] + "\n被告人刘志刚，男。"
    verdict = "一、被告人刘志刚犯盗窃罪，判处拘役四个月，缓刑六个月，并处罚金二千元。\n二、" + CRIMINAL["verdict"]
    path = source(tmp_path, text_of(CRIMINAL, head=head, verdict=verdict), text_of(CRIMINAL))
    assert causeway.table(path)["months"].to_list() == [None, 12]
    rows = causeway.table(path, per="defendant").select("defendant", "charges", "months", "probation_months", "fine")
    assert rows.rows()[:2] == [("王某", "盗窃罪", 12, None, None), ("刘某甲", "盗窃罪", 4, 6, 2000)]


@pytest.mark.parametrize(
    ("listed", "sentenced", "months"),
    [
        (["王某", "刘某"], {"刘某": 6, "王某": 12}, {"王某": 12, "刘某": 6}),
        (["王大力", "刘某"], {"王某": 12}, {"王大力": 12, "刘某": None}),
        (["王大力", "王小力"], {"王某": 12, "王小力": 6}, {"王大力": 12, "王小力": 6}),
        ([], {"王某": 12}, {"王某": 12}),
    ],
)
def test_each_sentence_is_on_its_own_defendant(listed, sentenced, months):
    judgment = understood(CRIMINAL)
    judgment.defendants = listed
    judgment.sentences = [Sentence(name, [], None, term, None, None, 0, 0) for name, term in sentenced.items()]
    assert {name: own and own.months for name, own in defendants_of(judgment).items()} == months


@pytest.mark.parametrize(
    ("parties", "claimant", "respondent"),
    [
        ("原告：张某。\n委托诉讼代理人：赵某，律师。\n被告：李某。", True, False),
        ("原告：张某。\n法定代理人：张某甲。\n被告：李某。\n被告：周某。\n二被告共同委托代理人：赵某。", False, True),
        ("上诉人（原审被告）：李某。\n委托代理人：赵某。\n被上诉人（原审原告）：张某。", False, True),
        ("", None, None),
    ],
)
def test_counsel_belong_to_the_party_above(parties, claimant, respondent):
    assert has_counsel(understood(head=COURT + parties)) == {"claimant": claimant, "respondent": respondent}


def test_names_follow_the_dataset_except_counsel(tmp_path):
    record = {"id": "张伟强13812345678", "title": "张伟强与李秀英民间借贷纠纷一审民事判决书", "text": NAMED}
    path = write_lines(tmp_path / "李秀英案.jsonl", [record])
    hidden, kept = (causeway.table(path, "defendant", keep_names=keep).row(0, named=True) for keep in (False, True))
    assert not re.search("张伟强|李秀英|13812345678", str(hidden))
    assert (hidden["defendant"], hidden["counsel"], hidden["source"]) == ("李某", "赵建国", "hidden-1.jsonl:1")
    assert (kept["defendant"], kept["title"]) == ("李秀英", record["title"])
    assert "13812345678" not in str(kept)


@pytest.mark.parametrize("name", ["欧阳明月", "其其格玛", "阿不都热合曼·买买提"])
def test_a_partys_rare_name_is_hidden_too(tmp_path, name):
    path = source(tmp_path, {"title": f"张某与{name}一审民事判决书", "text": text_of(CIVIL).replace("李某", name)})
    assert name not in str(causeway.table(path, per="defendant").rows())


def test_selection_counts_cases_and_keeps_their_order(folder, monkeypatch):
    monkeypatch.setattr(gathering, "ROWS_AT_ONCE", 1)
    whole = causeway.table(folder)
    sample = causeway.table(folder, sample=7, seed=1)
    assert len(sample) == 7
    assert sample.equals(whole.filter(pl.col("id").is_in(sample["id"].implode())))
    assert causeway.table(folder, "defendant", sample=7, seed=1)["id"].n_unique() == 7
    assert len(causeway.table(folder, max_per_cause=1)) == whole["cause"].n_unique()
    assert causeway.table(folder, from_date=2020).equals(whole.filter(pl.col("year") >= 2020))
    assert causeway.table(folder, documents="mediation").equals(whole.clear())


def test_elements_are_null_outside_their_domain(tmp_path):
    table = causeway.table(source(tmp_path, text_of(CIVIL), text_of(CRIMINAL)), elements=True)
    codebook = causeway.codebook(elements=True)
    assert codebook["column"].to_list() == table.columns
    assert all(re.fullmatch("[a-z][a-z0-9_]{0,31}", name) for name in table.columns)
    proof = codebook.filter(pl.col("description").str.contains("有借贷证明"))["column"].item()
    assert table[proof].to_list() == [True, None]
    assert False in table.row(0)[-100:] + table.row(1)[-100:]


@pytest.mark.parametrize("title", ["=1+1", "-2+3", "＠示例", "<r><t>示例</r>", "https://example.org/"])
def test_text_stays_text_in_a_spreadsheet(tmp_path, title):
    path = source(tmp_path, {"id": "007", "title": title, "text": text_of(CIVIL)})
    title = causeway.table(path, out=tmp_path / "t.csv")["title"].item()
    run(path, "--out", tmp_path / "t.xlsx")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert read_csv(tmp_path / "t.csv")[0]["title"] == (title if title[0] in "<h" else f"'{title}")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    cells = {name.value: cell for name, cell in zip(*book["table"].rows, strict=True)}
    assert (cells["title"].value, cells["title"].data_type, cells["id"].value) == (title, "s", "007")
    assert (cells["date"].value, cells["year"].value) == (datetime.datetime(2021, 10, 21), 2021)


def test_rows_past_excels_limit_go_on_to_further_sheets(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 20)
    run(folder, "--out", tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["table", "codebook", "table 2"]
    assert book["table"].max_row == book["table 2"].max_row == 21


@pytest.mark.parametrize(("out", "refusal"), [("in.csv", "among the sources"), ("t.txt", "Cannot tell the format")])
def test_what_must_not_be_written_is_refused(tmp_path, out, refusal):
    (tmp_path / "in.csv").write_text("text\nabc\n")
    with pytest.raises(SystemExit, match=refusal):
        run(tmp_path, "--out", tmp_path / out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["text\nabc\n"]


def test_a_stopped_run_leaves_nothing(folder, tmp_path, monkeypatch):
    def stop(table, path):
        path.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setitem(writing._WRITERS, ".csv", stop)
    with pytest.raises(SystemExit):
        run(folder, "--out", tmp_path / "t.csv")
    assert not list(tmp_path.iterdir())


def test_a_small_input_starts_no_workers(folder, monkeypatch):
    monkeypatch.delattr(parallel, "_Team")
    assert len(causeway.table(folder, workers=2)) == 40


def test_workers_keep_the_order_in_an_unguarded_script_beside_a_users_packages(folder, tmp_path):
    for name in ("models", "schemas", "extractors"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
    script = f"""
import multiprocessing, sys
sys.path.append({str(ROOT)!r})
import causeway
alone = list(causeway.extract({str(folder)!r}, workers=1))
from extractors.corpus import parallel
parallel.BATCH_ITEMS = parallel.WORTH_A_PROCESS = 2
together = [(judgment, len(multiprocessing.active_children())) for judgment in causeway.extract({str(folder)!r}, workers=2)]
print(alone == [judgment for judgment, _ in together], together[-1][1], len(multiprocessing.active_children()))
"""
    Path(tmp_path / "study.py").write_text(script, encoding="utf-8")
    done = subprocess.run([sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True 1 0\n", "")


@pytest.mark.parametrize(
    ("name", "titled"),
    [("张伟强", "张 伟 强"), ("张强", "张\u3000强"), ("Alex Marlow", "ALEX  MARLOW"), ("ALEX MARLOW", "AlexMarlow")],
)
def test_a_title_hides_a_name_however_it_is_spelt(tmp_path, name, titled):
    record = {"title": f"{titled}与李某民间借贷纠纷一审民事判决书", "text": text_of(CIVIL).replace("张某", name)}
    row = causeway.table(source(tmp_path, record)).row(0, named=True)
    assert re.fullmatch(".某.?与李某民间借贷纠纷一审民事判决书", row["title"])
    assert "marlow" not in row["parties"].lower()


def test_a_derived_column_takes_the_place_of_a_field_of_its_name(tmp_path, monkeypatch):
    declared = [*columns._declared(), columns.Column("cause", "text", "A new field", lambda row: "other")]
    monkeypatch.setattr(columns, "_declared", lambda: declared)
    assert causeway.table(source(tmp_path, text_of(CIVIL)))["cause"].to_list() == ["民间借贷纠纷"]


def test_sides_are_counted_without_a_head(tmp_path):
    table = causeway.table(source(tmp_path, text_of(CIVIL, head="")))
    assert table.select("claimant_count", "claimant_kind", "respondent_count").row(0) == (1, "person", 1)


def test_an_acquitted_or_misspelt_defendant_has_one_true_row(tmp_path):
    head = CRIMINAL["head"].replace("王某", "侯云岫") + "\n被告人白榆，女。"
    verdict = "一、被告人候云岫犯盗窃罪，判处有期徒刑一年。\n二、被告人白榆无罪。"
    table = causeway.table(source(tmp_path, text_of(CRIMINAL, head=head, verdict=verdict)), per="defendant")
    assert table.select("months", "acquitted").rows() == [(12, False), (None, True)]
