"""Hand work follows its case, whatever becomes of the sources."""

import json

import polars as pl
import pytest

from extractors.corpus.format_1 import format_1_hashes
from models.ipf.editing import upkeep
from models.ipf.store.casebase import CaseBase
from schemas.elements import Element
from schemas.records import Record
from tests import fiction
from tests.conftest import write_lines

RECORDS = fiction.civil(7)
TITLES = [record["title"] for record in RECORDS]


@pytest.fixture
def rebuild(causeway, tmp_path):
    def run(records, first=1):
        numbered = [record | {"id": str(number)} for number, record in enumerate(records, first)]
        said = causeway("casebase", write_lines(tmp_path / "cases.jsonl", numbered), "--out", tmp_path / "base").err
        base = CaseBase(tmp_path / "base")
        coded = base.values("title", base.having(Element("issue", "正当防卫")))
        return sorted(base.table["title"].to_pylist()), coded, said

    return run


@pytest.fixture
def base(rebuild, tmp_path):
    """The second case is removed, and the third coded."""
    rebuild(RECORDS[:5])
    upkeep.remove_cases(tmp_path / "base", ["2"])
    upkeep.correct(tmp_path / "base", "3", ["正当防卫"], [])
    return tmp_path / "base"


CHANGES = {
    "renumbered": lambda record: record,
    "relabelled": lambda record: record | {"court": "另一写法人民法院", "date": "2020/1/2"},
    "scraped again": lambda record: record | {"text": record["text"].replace("本院认为", "本院经审理认为")},
    "saved otherwise": lambda record: record | {"text": record["text"].replace("\n", "\r\n\u3000").replace("，", ",")},
}


@pytest.mark.parametrize("change", CHANGES)
def test_edits_follow_their_cases(base, rebuild, change):
    titles, coded, said = rebuild([CHANGES[change](record) for record in [RECORDS[5], *RECORDS[:5]]])
    assert titles == sorted([TITLES[0], *TITLES[2:6]])
    assert coded == [TITLES[2]]
    assert "hand edits" not in said
    assert pl.read_parquet(base / "rejected.parquet").select("id", "reason").rows() == [("3", "removed_by_hand")]


def test_an_edit_with_no_case_is_reported_and_waits(base, rebuild):
    strangers = [RECORDS[0], *RECORDS[5:]]
    titles, coded, said = rebuild(strangers)
    assert (titles, coded) == (sorted(record["title"] for record in strangers), [])
    assert "the removal of the case whose id was 2" in said
    assert "the coding of the case whose id was 3" in said
    titles, coded, _ = rebuild(RECORDS[:3], first=20)
    assert (titles, coded) == (sorted([TITLES[0], TITLES[2]]), [TITLES[2]])


@pytest.mark.parametrize(
    ("date", "released"),
    [("2019/3/1", "551bc0631fea433c"), ("2019-03-01", "5cbc4bc952b90a1e"), ("2019年3月1日", "d115da2da6f632e1")],
)
def test_the_first_releases_hash_is_found_under_any_spelling_of_the_date(date, released):
    def hashes(written):
        text = "原告诉称,被告借款未还,电话13800000017。本院认为,应当归还。"
        return format_1_hashes(Record(id="1", source="s", text=text, date=written))

    assert hashes(date)[0] == released
    assert released in hashes("2019.3.1")
    assert released not in hashes("2019/3/2")


def test_a_removal_of_the_first_release_holds_when_a_spreadsheet_has_respelled_the_dates(rebuild, tmp_path):
    records = [{"title": record["title"], "text": record["text"]} for record in RECORDS[:3]]
    rebuild([records[0], records[2]])
    removed = format_1_hashes(Record(id="9", source="s", date="2019-03-01", **records[1]))[0]
    (tmp_path / "base/overlay.json").write_text(json.dumps({"removed": {"9": removed}}))
    assert rebuild([record | {"date": "2019/3/1"} for record in records])[0] == sorted([TITLES[0], TITLES[2]])


def test_removing_one_of_two_copies_leaves_the_other(rebuild, tmp_path):
    twice = [RECORDS[0], RECORDS[1], RECORDS[1]]
    rebuild(twice)
    upkeep.remove_cases(tmp_path / "base", ["3"])
    assert rebuild(twice, first=3)[0] == sorted(TITLES[:2])


def test_a_removed_judgment_stays_out_when_the_sources_repeat_it(base, rebuild):
    assert TITLES[1] not in rebuild([*RECORDS[:5], RECORDS[1]])[0]


def test_a_stranger_under_a_removed_id_gets_no_coding_and_its_own_case_does(base, causeway, tmp_path):
    upkeep.remove_cases(base, ["3"])
    for record, coded in ((RECORDS[6], []), (RECORDS[2], [TITLES[2]])):
        causeway("cases", "add", base, write_lines(tmp_path / "added.jsonl", [record | {"id": "3"}]))
        found = causeway("search", base, "--issue", "正当防卫", "--json").lines
        assert [result["title"] for result in found] == coded


def test_an_added_case_is_read_again_from_its_redacted_record(base, rebuild, causeway, tmp_path):
    text = RECORDS[6]["text"].replace("本院认为", "电话13800000017。本院认为")
    causeway("cases", "add", base, write_lines(tmp_path / "added.jsonl", [RECORDS[6] | {"id": "9", "text": text}]))
    upkeep.correct(base, "9", ["正当防卫"], [])
    assert not any("13800000017" in str(pl.read_parquet(path).rows()) for path in base.rglob("texts.parquet"))
    titles, coded, _ = rebuild([RECORDS[6] | {"text": text}, *RECORDS[:5]], first=8)
    assert (titles.count(TITLES[6]), sorted(coded)) == (1, sorted([TITLES[2], TITLES[6]]))
