"""What a build promises of its dataset."""

import glob
import random
import re
import shutil

import pandas as pd
import polars as pl
import pytest

from schemas.storage.dataset import Dataset
from tests import fiction
from tests.conftest import manifest_of, write_lines
from tests.files import as_csv


@pytest.fixture
def build(causeway, tmp_path):
    """Build from records, or from files by name. Gives the kept rows with their split, and the rejected."""

    def run(records, *flags, out="out"):
        folder = tmp_path / f"{out}-sources"
        for name, own in (records if isinstance(records, dict) else {"cases.jsonl": records}).items():
            write_lines(folder / name, own)
        causeway("build", "civil", folder, "--out", tmp_path / out, "--only", "dataset", "--workers", 1, *flags)
        return read(tmp_path / out / "dataset")

    return run


def read(dataset):
    kept = pl.read_parquet(dataset / "data/*.parquet", include_file_paths="file")
    return kept.with_columns(split=pl.col("file").str.extract(r"(\w+)-\d+\.parquet")), pl.read_parquet(
        dataset / "rejected.parquet"
    )


def reasons(rejected):
    return dict(rejected.select("id", "reason").rows())


def sibling(record, number):
    """The same suit against someone else, for other sums."""
    text = re.sub(r"(\d+)元", lambda sum_: f"{int(sum_[1]) + 37 * number}元", record["text"]).replace(
        "民初", f"民初{number}0"
    )
    return record | {"id": f"sibling-{number}", "text": text}


def test_the_sample_is_built_as_its_card_says(sample):
    kept, rejected = read(sample / "dataset")
    counts = manifest_of(sample / "dataset")["counts"]
    assert (counts["read"], len(kept), len(rejected)) == (106, 96, 10)
    assert sorted(rejected["reason"]) == [
        "document_type", "document_type", "duplicate", "duplicate", "multi_cause", "other_case_type", "rare_cause",
        "rare_cause", "unknown_cause", "withheld",
    ]  # fmt: skip
    assert kept.group_by("cause", "split").len()["len"].sort().to_list() == [2] * 12 + [12] * 6
    assert (kept["tokens"].list.join("") == kept["fact"]).all()
    assert not kept["fact"].str.contains("13800000000").any()
    assert len(pd.read_parquet(glob.glob(f"{sample}/dataset/data/train-*.parquet"))) == counts["train"]  # noqa: PTH207


def test_the_criminal_filters_are_the_papers(causeway, tmp_path):
    causeway("build", "criminal", "--out", tmp_path, "--only", "dataset")
    fates = reasons(read(tmp_path / "dataset")[1])
    assert [fates[f"reject-criminal-{name}"] for name in ("two-defendants", "two-charges", "acquittal", "rare-charge-1")] == [
        "multi_defendant", "multi_cause", "acquittal", "rare_cause",
    ]  # fmt: skip
    assert manifest_of(tmp_path / "dataset")["settings"]["min_frequency"] == 30
    (tmp_path / "wide.toml").write_text('multi-defendant = true\nmulti_cause = true\nrecipe = "fsc"\nmin_frequency = 5')
    causeway(
        "build",
        "criminal",
        "--out",
        tmp_path,
        "--only",
        "dataset",
        "--settings",
        tmp_path / "wide.toml",
        "--min-frequency",
        2,
    )
    assert not {"multi_defendant", "multi_cause", "rare_cause"} & set(read(tmp_path / "dataset")[1]["reason"])
    assert manifest_of(tmp_path / "dataset")["shards_reused"] == 1


def test_order_layout_and_workers_change_nothing(build, causeway, tmp_path):
    records = [{key: record[key] for key in ("id", "title", "text", "cause")} for record in fiction.sample("civil")]
    records += [records[0] | {"id": records[1]["id"]}, fiction.civil(1, seed=5)[0] | {"id": records[2]["id"]}]
    kept, _ = build(records)
    assert sum(name.startswith(records[2]["id"] + "~") for name in kept["id"]) == 2
    random.Random(0).shuffle(records)
    (tmp_path / "a.csv").write_text(as_csv(records[:40]), encoding="gb18030")
    causeway(
        "build",
        "civil",
        write_lines(tmp_path / "b.jsonl", records[40:]),
        tmp_path / "a.csv",
        "--out",
        tmp_path / "again",
        "--only",
        "dataset",
    )
    assert (
        manifest_of(tmp_path / "out/dataset")["content_hashes"]
        == manifest_of(tmp_path / "again/dataset")["content_hashes"]
    )
    assert (
        kept.drop("source", "file")
        .sort("id")
        .equals(read(tmp_path / "again/dataset")[0].drop("source", "file").sort("id"))
    )


def test_copies_go_and_siblings_and_instances_stay_together(build):
    records = fiction.civil(120)
    first = records[0]
    named = first | {"id": "named", "text": re.sub(r"（\d+）\S+号", "", first["text"]).replace("某", "大河")}
    sold = records[1] | {
        "id": "sold",
        "text": records[1]["text"].replace("，", ",").replace("\n", "") + " 来源：马克数据网",
    }
    number = re.search(r"（\d+）\S+号", records[2]["text"])[0]
    appeal = fiction.civil(3, seed=9)[2]
    appeal |= {"id": "appeal", "text": appeal["text"].replace("一案，", f"一案，不服{number}判决，", 1)}
    kept, rejected = build([*records, named, sold, appeal, *(sibling(records[6], n) for n in range(1, 30))])
    assert set(rejected["reason"]) == {"duplicate"}
    assert {frozenset(pair) for pair in rejected.select("id", "detail").rows()} == {
        frozenset((first["id"], "named")),
        frozenset((records[1]["id"], "sold")),
    }
    for ids in ([records[2]["id"], "appeal"], [records[6]["id"], *(f"sibling-{n}" for n in range(1, 30))]):
        together = kept.filter(pl.col("id").is_in(ids))
        assert (len(together), together["group"].n_unique(), together["split"].n_unique()) == (len(ids), 1, 1)


def test_siblings_without_case_numbers_are_told_from_copies(build):
    """A name of characters that the text has anyway, or a number that ends like a mask, is all that differs."""
    records = fiction.civil(60)
    text = re.sub(r"（\d+）\S+号", "", records[0]["text"])
    told = ["证人原告到庭", "证人被告到庭", "照片A9474x在卷", "照片A0049x在卷"]
    suit = [
        records[0] | {"id": own, "text": text.replace("\n本院认为", f"{own}。\n本院认为"), "case_number": "民事判决书"}
        for own in told
    ]
    kept, rejected = build([*records[1:], *suit, suit[0] | {"id": "copy"}], "--keep-names")
    assert len(rejected) == 1
    assert kept.filter(pl.col("id").is_in([*told, "copy"]))["group"].value_counts()["count"].to_list() == [4]


def test_the_minimum_frequency_is_counted_without_copies(build):
    records = fiction.civil(59)
    kept, rejected = build([*records, records[5] | {"id": "copy"}])
    assert records[5]["cause"] not in set(kept["cause"])
    assert rejected["reason"].value_counts(sort=True).rows() == [("rare_cause", 9), ("duplicate", 1)]


def test_a_sources_own_split_keeps_test_whole(build):
    records = fiction.civil(90)
    train = [record for record in records[:72] if record["cause"] != records[5]["cause"]]
    test = [*records[78:], train[0] | {"id": "leaked"}, records[78] | {"id": "twice"}]
    kept, rejected = build(
        {"data_train.jsonl": train, "data_valid.jsonl": records[72:77], "data_test.jsonl": test},
        "--split",
        "source",
        "--min-frequency",
        2,
    )
    assert reasons(rejected) == {
        train[0]["id"]: "clashes_with_test",
        records[83]["id"]: "cause_not_in_train",
        records[89]["id"]: "cause_not_in_train",
    }
    assert set(kept.filter(split="test")["id"]) == {record["id"] for record in test} - set(rejected["id"])


def test_a_split_by_date(build):
    kept, _ = build(fiction.civil(120), "--split", "date")
    spans = [kept.filter(split=split)["date"] for split in ("train", "validation", "test")]
    assert spans[0].max() < spans[1].min() <= spans[1].max() < spans[2].min()


def test_selection(build):
    flags = ["--from", "2018", "--to", "2021-06", "--cause", "合同纠纷", "--instance", "first", "--court", "示例省"]
    kept, rejected = build(fiction.civil(240), *flags, "--max-per-cause", 11, "--sample", 30, "--min-frequency", 2)
    assert len(kept) == 30
    assert "2018" < kept["date"].min() < kept["date"].max() < "2021-07"
    assert set(kept["cause"]) == {"民间借贷纠纷", "买卖合同纠纷", "房屋租赁合同纠纷"}
    assert kept["cause"].value_counts()["count"].max() <= 11
    assert set(rejected["reason"]) == {"not_selected", "not_sampled"}


def test_a_share_is_drawn_before_extraction_and_the_same_from_any_files(build, causeway, tmp_path):
    records = [{key: value for key, value in record.items() if key != "id"} for record in fiction.civil(400)]
    flags = ["--share", 0.25, "--min-frequency", 2]
    kept, rejected = build(records, *flags)
    assert 70 < len(kept) == 400 - len(rejected) < 130
    assert rejected.select("reason", "detail").unique().rows() == [("not_sampled", "share")]
    assert len(pl.read_parquet(list((tmp_path / "out/.causeway-cache/shards").iterdir()))) == len(kept)

    backwards = [record | {"text": record["text"].replace("\n", "\r\n")} for record in reversed(records)]
    files = {f"{start}.jsonl": backwards[start : start + 40] for start in range(1, 400, 40)}
    build(files | {"0.jsonl": backwards[:1], "empty.jsonl": []}, *flags, out="other")
    ours, other = (manifest_of(tmp_path / name / "dataset")["content_hashes"] for name in ("out", "other"))
    assert ours == other
    assert len(list((tmp_path / "other/dataset/data").iterdir())) == 3
    assert len(set(build(records, *flags, "--seed", 1)[0]["id"]) & set(kept["id"])) < 50
    causeway("casebase", tmp_path / "out-sources", "--out", tmp_path / "base", "--share", 1e-9, fails="raise --share")
    flags = ("--out", tmp_path / "none", "--split", "source")
    causeway("build", "civil", tmp_path / "other-sources", *flags, fails="name the files train, valid and test,")


def test_as_published_keeps_the_leaks_and_says_so(build, tmp_path):
    records = [
        record | {"text": record["text"].replace("\n本院认为", f"此为{record['cause']}。\n本院认为", 1)}
        for record in fiction.civil(60)
    ]
    kept, rejected = build(records + records[:7], "--as-published")
    leakage = manifest_of(tmp_path / "out/dataset")["leakage"]
    assert (len(kept), len(rejected), leakage["copies_kept"]) == (67, 0, 7)
    assert (
        leakage["named_own_cause"]
        == sum(cause in fact + claim for cause, fact, claim in kept.select("cause", "fact", "claim").rows())
        > 30
    )
    assert "7 are copies of another" in (tmp_path / "out/dataset/README.md").read_text(encoding="utf-8")


def test_judgment_text_stays_text_in_the_report(build, tmp_path):
    build(
        [record | {"text": record["text"].replace("\n本院认为", "<img>。\n本院认为")} for record in fiction.civil(60)]
    )
    report = (tmp_path / "out/dataset/report.html").read_text(encoding="utf-8")
    assert "&lt;img&gt;" in report
    assert "<img" not in report


def first_changed(column, value):
    return lambda cases, _: cases.with_columns(
        pl.when(pl.int_range(pl.len()) == 0).then(value).otherwise(column).alias(column)
    )


CORRUPTIONS = {
    "schema": lambda cases, _: cases.drop("claim"),
    "no empty fields": first_changed("fact", pl.lit(None)),
    "unique ids": first_changed("id", pl.col("id").last()),
    "valid paths": first_changed("cause_path", pl.concat_list(pl.lit("物权纠纷"), "cause")),
    "cause ends its path": first_changed("cause", pl.lit("赠与合同纠纷")),
    "minimum frequency": lambda cases, _: cases.filter(pl.int_range(pl.len()).over("cause") < 2),
    "every cause in train": lambda cases, _: cases.filter(pl.col("cause") != "离婚纠纷"),
    "read = kept + rejected": lambda cases, _: cases[1:],
    "no group in two splits": lambda cases, test: cases.with_columns(group=pl.lit(test["group"][0])),
    "no cause name in the text": first_changed("tokens", pl.lit(["居间", "合同", "纠纷"])),
    "no identifier in the text": first_changed("claim", pl.lit("请拨打13900001234。")),
    "no full name in the text": first_changed("tokens", pl.lit(["被告", "王建国", "向", "原告", "借款", "。"])),
}


@pytest.mark.parametrize("rule", CORRUPTIONS)
def test_the_gate_stops_training_on_a_corrupted_dataset(rule, sample, causeway, tmp_path):
    dataset = shutil.copytree(sample / "dataset", tmp_path / "dataset")
    train, test = (dataset / "data" / f"{split}-00000.parquet" for split in ("train", "test"))
    CORRUPTIONS[rule](pl.read_parquet(train.read_bytes()), pl.read_parquet(test)).write_parquet(train)
    causeway("train", dataset, "--model", "svm", fails=rule)
    assert not (tmp_path / "model-svm").exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest.validation.clear(),
        lambda manifest: setattr(manifest.validation[0], "success", False),
        lambda manifest: setattr(manifest.files["data/test-00000.parquet"], "checksum", None),
        lambda manifest: setattr(manifest.files["rejected.parquet"], "checksum", "another"),
    ],
)
def test_only_the_files_that_passed_the_gate_are_spared_it(change, crimes):
    assert crimes.is_as_validated()
    changed = Dataset(crimes.folder)
    change(changed.manifest)
    assert not changed.is_as_validated()


def test_the_gate_stops_publication(build, causeway, tmp_path, monkeypatch):
    build(fiction.civil(60))
    before = manifest_of(tmp_path / "out/dataset")
    monkeypatch.setattr(
        "extractors.dataset.splits.stratified",
        lambda cases, *_: cases.map(lambda own: own.with_columns(split=pl.lit("test"))),
    )
    causeway(
        "build",
        "civil",
        tmp_path / "out-sources",
        "--out",
        tmp_path / "out",
        "--only",
        "dataset",
        fails="every cause in train",
    )
    assert manifest_of(tmp_path / "out/dataset") == before
