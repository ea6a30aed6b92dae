"""A corpus that is worked on in many pieces gives what it gives in one."""

import polars as pl
import pytest

from extractors.corpus import bundles
from extractors.corpus.spool import RunningTotal, Spool
from extractors.dataset import splits
from tests import fiction
from tests.conftest import manifest_of, write_lines
from tests.test_dataset import read, sibling


@pytest.fixture
def small_pieces(monkeypatch):
    def shrink():
        monkeypatch.setattr("extractors.corpus.spool.PIECE_ROWS", 24)
        monkeypatch.setattr("extractors.dataset.copies.CASES_A_TASK", 60)

    return shrink


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Copies, siblings, shared ids and ids that name someone, spread over several files."""
    folder, cases = tmp_path_factory.mktemp("pieces"), fiction.civil(120)
    more = [sibling(cases[0], number) for number in range(1, 6)]
    more += [case | {"id": f"张三诉李四{number}"} for number, case in enumerate(cases[10:16])]
    more += [case | {"id": "王五"} for case in fiction.civil(4, seed=5)]
    records = [*cases, *more, *cases[20:24], *fiction.sample("civil")[-10:]]
    for number, name in enumerate(["train-1", "train-2", "train-3", "train-4", "valid", "test"]):
        write_lines(folder / f"{name}.jsonl", records[number::6])
    return folder


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--split date",
        "--split source",
        "--as-published --sample 100 --max-per-cause 19",
    ],
)
def test_a_dataset_is_the_same_in_small_pieces(flags, sources, small_pieces, causeway, tmp_path):
    def built():
        causeway(
            "build", "civil", sources, "--out", tmp_path, "--only", "dataset", "--min-frequency", 3, *flags.split()
        )
        manifest = manifest_of(tmp_path / "dataset")
        look_up = pl.read_parquet(tmp_path / ".causeway-private/sources.parquet").sort(pl.all())
        described = [manifest[name] for name in ("counts", "content_hashes", "leakage", "personal_data", "cause_paths")]
        return described, [frame.rows() for frame in (*read(tmp_path / "dataset"), look_up)]

    whole = built()
    assert manifest_of(tmp_path / "dataset")["personal_data"]["ids_withheld"]
    small_pieces()
    assert built() == whole


def test_a_table_is_the_same_in_small_pieces(sources, small_pieces, causeway, tmp_path):
    causeway("table", sources, "--out", tmp_path / "whole.csv", "--sample", 90)
    small_pieces()
    causeway("table", sources, "--out", tmp_path / "pieces.csv", "--sample", 90)
    assert (tmp_path / "pieces.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_pieces_are_small_and_keep_equal_keys_together(small_pieces, tmp_path):
    small_pieces()
    rows = pl.DataFrame({"key": [number * 37 % 250 for number in range(500)]})
    spool = Spool(tmp_path, rows.iter_slices(100))
    for pieces in (list(spool.grouped("key").pieces()), list(spool.ordered("key").pieces())):
        assert max(map(len, pieces)) < 80
        assert sum(piece["key"].n_unique() for piece in pieces) == 250
    assert pl.concat(piece.sort("key") for piece in pieces).equals(rows.sort("key"))
    assert not list(tmp_path.iterdir())


def test_a_running_total_goes_on_from_piece_to_piece():
    rows = pl.DataFrame({"cause": list("abaabba"), "size": [1, 2, 3, 4, 5, 6, 7]})
    total = RunningTotal(pl.col("size"), pl.col("cause"))
    assert [own for piece in rows.iter_slices(3) for own in total.through(piece)] == [1, 2, 4, 8, 7, 13, 15]


def test_a_source_put_before_the_others_moves_only_the_bundles_near_it(monkeypatch):
    monkeypatch.setattr(bundles, "FEW_CASES", 1)

    def runs(ids):
        cases = pl.DataFrame({"id": ids}).with_row_index("shard")
        return {tuple(run["id"]) for run in bundles._runs([cases])}

    ids = [f"case-{number}" for number in range(400)]
    before, after = runs(ids), runs(["new-1", "new-2", "new-3", *ids])
    assert len(before) > 40
    assert len(before - after) <= 5


def test_cases_that_more_data_moves_to_another_split_are_the_marginal_ones(monkeypatch, tmp_path):
    monkeypatch.setattr(splits, "FEW_CASES", 1)

    def split(count):
        paths = [f"large-{own % 8}" if own % 33 else f"small-{own % 7}" for own in range(count)]
        cases = pl.DataFrame({"group": map(str, range(count)), "path": paths})
        return pl.concat(splits.stratified(Spool(tmp_path, [cases]), 0, "group").pieces())

    both = split(10_000).join(split(11_000), on="group")
    moved = both.filter(pl.col("split") != pl.col("split_right"))
    assert len(moved) > 20
    assert moved["is_marginal"].all()
    assert 0.15 < both["is_marginal"].mean() < 0.25


def test_marginal_cases_have_files_of_their_own_and_change_no_hash(sources, causeway, tmp_path, monkeypatch):
    def built():
        causeway("build", "civil", sources, "--out", tmp_path, "--only", "dataset")
        return manifest_of(tmp_path / "dataset")["content_hashes"], len(list(tmp_path.glob("dataset/data/*")))

    hashes, files = built()
    monkeypatch.setattr(splits, "FEW_CASES", 1)
    monkeypatch.setattr(splits, "SMALL_QUOTA", 0)
    assert built() == (hashes, 2 * files)


def test_what_is_collected_does_not_hold_on_to_its_pieces(tmp_path):
    rows = pl.DataFrame({"id": [f"an id too long to be stored in line, {number}" for number in range(20_000)]})
    few = Spool(tmp_path, rows.iter_slices(5000)).collect(lambda piece: piece.bottom_k(2, by="id"))
    assert len(few) == 8
    assert few.to_arrow(compat_level=pl.CompatLevel.newest()).get_total_buffer_size() < 2000
