"""What may leave the machine names no one, and what is removed or raw does not linger."""

import shutil
import subprocess
import sys
import tempfile

import polars as pl
import pyarrow as pa
import pytest
import yaml

from extractors.dataset.citations import with_bare_citations
from extractors.dataset.plainness import is_plain, is_plain_cause
from extractors.dataset.withholding import Withholder
from flows.reports import templates
from flows.reports.dataset import _licence
from models.ipf.store.keywords import sweep_mirrors
from tests import fiction
from tests.conftest import found_in, manifest_of, write_lines

ONLY = ("--only", "dataset", "--workers", 1)


@pytest.mark.parametrize(
    "scrap",
    [
        "17", "123456789012345678901", "1580000000000000000", "a13900001234bcde", "6f9619ff-8b86-d011-b42d-00c04fc964ff",
        "（2022）示0103民初101号", "(2014)朝民初字第123号之一", "data_train.jsonl", "2021年01月裁判文书数据.csv",
        "民间借贷纠纷.zip", "浙江省", "Sheet1", "2011年示民初字第17号", "+SJO2HkV7LiWu4G7uZlpgI3wj6v2H2SeuCD8WZURPZFE+uySJ7PzK==", "case-2021-03-07",
    ],
)  # fmt: skip
def test_ordinary_ids_and_names_of_files_are_plain(scrap):
    assert is_plain(scrap)


@pytest.mark.parametrize(
    "scrap",
    [
        "张三.txt", "张三诉李四民间借贷纠纷.docx", "（2021）张三诉李四1号", "（2022）示0103民初101号王五", "買買提·吐爾遜",
        "13900001234", "139-0000-1234", "case_13900001234", "99010119900307451X", "6222020200112233445", "E12345678",
        "lisi@example.com", "wxid_ab12", "示A12345", "zhangsan.txt", "Li_Xiaoming-2021", "１３９００００１２３４",
    ],
)  # fmt: skip
def test_what_may_name_someone_is_not_plain(scrap):
    assert not is_plain(scrap)


@pytest.mark.parametrize(("label", "is_shown"), [("欠款纠纷", True), ("张三欠款纠纷", False), ("欠款的事", False)])
def test_an_unknown_cause_is_shown_if_it_can_name_no_one(label, is_shown):
    assert is_plain_cause(label) == is_shown


def test_a_stand_in_is_stable_and_cannot_be_guessed(tmp_path):
    source = "2021/张三/张三诉李四.docx:3"
    shown = Withholder(tmp_path / "ours", False).source(source)
    assert shown.startswith("2021/hidden-")
    assert shown.endswith(".docx:3")
    assert shown == Withholder(tmp_path / "ours", False).source(source)
    assert shown != Withholder(tmp_path / "a stranger's", False).source(source)
    assert Withholder(tmp_path / "ours", True).source(source) == source


def test_a_citation_is_taken_without_what_stands_beside_it():
    court, number = "示例省望禾县人民法院", "（2022）示0103民初101号"
    cases = pa.table(
        {"court": [court, f"{court} 张三", "张三"], "case_number": [number, f"张三{number}", "联系人张三"]}
    )
    assert with_bare_citations(cases).to_pydict() == {"court": [court, court, ""], "case_number": [number, number, ""]}


@pytest.mark.parametrize(
    ("given", "known_as"), [("CC BY-NC 4.0", "cc-by-nc-4.0"), ("mit", "mit"), ('x: "y"\n---\n仅限研究', "other")]
)
def test_a_licence_is_written_as_hugging_face_reads_it(given, known_as):
    card = templates().loader.get_source(templates(), "card.md")[0]
    front_matter = (
        templates()
        .from_string(card.split("---\n")[1])
        .render(licence=_licence(given), counts={"train": 1, "validation": 1, "test": 1})
    )
    assert yaml.safe_load(front_matter)["license"] == known_as


def test_ids_that_name_people_change_no_hash_and_stay_with_keep_names(causeway, tmp_path):
    records = [record | {"id": f"张三诉李四之{number}"} for number, record in enumerate(fiction.civil(60))]
    records += [records[0] | {"id": "张三的副本"}, {"id": "张三盗窃", "text": "盗窃", "case_type": "刑事"}]
    for name, own in (("张三", records), ("李四", records[::-1])):
        source = write_lines(tmp_path / f"{name}.jsonl", own)
        causeway("build", "civil", source, "--out", tmp_path / name, *ONLY, "--license", "cc-by-4.0")
    ours, other = (manifest_of(tmp_path / name / "dataset") for name in ("张三", "李四"))
    assert ours["content_hashes"] == other["content_hashes"]
    assert ours["personal_data"]["ids_withheld"] == 60
    assert 'license: "cc-by-4.0"' in (tmp_path / "张三/dataset/README.md").read_text(encoding="utf-8")

    causeway("build", "civil", source, "--out", tmp_path / "李四", *ONLY, "--keep-names")
    kept = pl.read_parquet(tmp_path / "李四/dataset/data/*.parquet")
    assert kept.filter(id="张三诉李四之59")["source"].to_list() == ["李四.jsonl:3"]
    assert "Built with `--keep-names`" in (tmp_path / "李四/dataset/README.md").read_text(encoding="utf-8")


def test_an_error_quotes_its_source_to_the_terminal_alone(causeway, prefect_home, tmp_path):
    (tmp_path / "钱多多.csv").write_text("冯小小,第一行\n褚大大,第二行\n", encoding="utf-8")
    causeway("build", "civil", tmp_path / "钱多多.csv", "--out", tmp_path / "out", *ONLY, fails="钱多多.csv")
    assert found_in(prefect_home, ["can be kept", "钱多多", "冯小小"]) == {"can be kept"}


def test_thousands_of_long_names_do_not_pass_through_prefect(causeway, tmp_path):
    source = write_lines(tmp_path / f"{'很长的名字' * 12}.jsonl", fiction.civil(60))
    causeway("build", "civil", *[source] * 3000, "--out", tmp_path / "out", *ONLY)
    assert manifest_of(tmp_path / "out/dataset")["counts"]["read"] == 60


def marked_cases():
    records = fiction.civil(66)
    text = records[3]["text"].replace("\n本院认为，", "zqxjfact。\n本院认为，zqxjreason，")
    records[3] |= {"id": "doomed", "text": text}
    return records


def test_a_removed_case_leaves_the_cache_and_stays_out(causeway, tmp_path):
    base, cache, marks = tmp_path / "out/base", tmp_path / "out/.base.cache", {"zqxjfact", "zqxjreason", "冯小小"}
    records = marked_cases()
    write_lines(tmp_path / "in/冯小小.jsonl", [records.pop(3)])
    write_lines(tmp_path / "in/rest.jsonl", records[:5])
    command = ("casebase", tmp_path / "in", "--out", base, "--workers", 1)
    causeway(*command)
    assert found_in(cache, marks) == marks
    causeway("cases", "remove", base, "doomed")
    assert not found_in(tmp_path / "out", marks)
    causeway(*command)
    assert (manifest_of(base)["shards_reused"], found_in(tmp_path / "out", marks)) == (2, set())
    causeway(*command, "--share", 0.9999)  # which extracts everything again
    assert (manifest_of(base)["shards_reused"], found_in(tmp_path / "out", marks)) == (0, set())

    shutil.rmtree(base)  # and with it the removal
    causeway(*command, "--share", 0.9999)
    assert "zqxjreason" in causeway("cases", "show", base, "doomed").out


def test_removing_from_a_builds_base_leaves_its_dataset_as_it_was(causeway, tmp_path):
    source, out = write_lines(tmp_path / "cases.jsonl", marked_cases()), tmp_path / "out"
    causeway("build", "civil", source, "--out", out, *ONLY)
    hashes = manifest_of(out / "dataset")["content_hashes"]
    causeway("casebase", source, "--out", out / "casebase", "--workers", 1)
    causeway("cases", "remove", out / "casebase", "doomed")
    for flags in ([], ["--seed", 1], []):  # another seed writes the files again, from the case's text
        assert not found_in(out, ["zqxjreason"])
        assert not found_in(out / ".causeway-cache/shards", ["zqxjfact"])
        causeway("build", "civil", source, "--out", out, *ONLY, *flags)
    assert manifest_of(out / "dataset")["content_hashes"] == hashes


def test_raw_input_never_reaches_the_disk_and_git_passes_over_the_cache(causeway, tmp_path, monkeypatch):
    records = [record | {"text": record["text"] + "电话13900001234"} for record in fiction.civil(6)]
    source, out, on_disk = write_lines(tmp_path / "cases.jsonl", records), tmp_path / "out", []

    def stop(*_):
        on_disk.append(found_in(out, ["13900001234"]))
        raise MemoryError

    monkeypatch.setattr("extractors.corpus.sifting.extracted", stop)
    causeway("build", "civil", source, "--out", out, *ONLY, fails="MemoryError")
    assert on_disk == [set()]
    assert (out / ".causeway-cache/.gitignore").read_text() == "*\n"


def test_the_keyword_mirrors_of_a_killed_process_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as owner:
        mirror = tmp_path / f"causeway-keywords-{owner.pid}-abc"
        mirror.mkdir()
        sweep_mirrors()
        assert mirror.exists()
        owner.kill()
    sweep_mirrors()
    assert not mirror.exists()
