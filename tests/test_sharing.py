"""How sources are divided into units, and how workers share one."""

import errno
import pickle
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock, patch

import pytest

from extractors.corpus import cutting, sifting, units
from extractors.corpus.cache import Cache
from extractors.corpus.selection import Selector
from extractors.readers.containers import scan
from extractors.readers.layouts import Layouts
from extractors.readers.sources import find_files
from flows.runtime import standby
from flows.stages.reading import extract_shards
from schemas.errors import UserError
from schemas.rules import TextSettings
from tests import fiction
from tests.conftest import write_lines
from tests.files import as_csv, as_zip
from tests.test_readers import FILES, TEXT

EXTRACTION = cutting.Extraction(text=TextSettings(), selector=Selector())


class Killed(Exception):
    pass


class Pool:
    """Threads in place of workers. One that is killed is not run again."""

    def __init__(self, count=1):
        self.count, self.calls, self.done = count, [], 0

    def run(self, title, jobs, total, unit, catch_up):
        jobs = list(jobs)
        calls = [job.call for job in jobs if job.call]
        self.calls += calls
        with ThreadPoolExecutor(self.count) as threads:
            errors = [future.exception() for future in [threads.submit(call) for call in calls]]
        assert all(error is None or isinstance(error, Killed) for error in errors), errors
        self.done += sum(job.size for job in jobs) + catch_up()


@pytest.fixture
def made(monkeypatch):
    """The items of each shard, by the order of its making. Shards are of five items, and any table may be shared."""
    made = []

    def extract(store, name, items, *_):
        made.append(list(items))
        store.path("shards", name).write_bytes(pickle.dumps(items))

    monkeypatch.setattr(sifting, "extract_shard", extract)
    monkeypatch.setattr(cutting, "SHARD_ITEMS", 5)
    monkeypatch.setattr(units.Unit, "most_readers", 3)
    return made


def month(number, count=12):
    return as_csv(fiction.civil(count, seed=number))


def extract(source, cache, pool=None):
    names, reused = extract_shards(find_files([str(source)]), Cache(cache), EXTRACTION, pool or Pool())
    return names, reused, [item for name in names for item in pickle.loads((cache / "shards" / name).read_bytes())]


def scanned(source):
    layouts = Layouts()
    return [item for file in find_files([str(source)]) for item, _ in scan(file, layouts)]


@pytest.mark.parametrize("packing", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_any_number_of_workers_read_what_one_scan_does(made, tmp_path, packing):
    ragged = month(1, 20).encode() + b'1,"open\n2,\xff\n' + month(2, 20).encode()
    files = FILES | {"ragged.csv": ragged, "empty.csv": b"", "cut.zip": FILES["dump.zip"][:200], "a.png": b"\x89PNG"}
    (source := tmp_path / "in").mkdir()
    with zipfile.ZipFile(source / "all.zip", "w", packing) as archive:
        for name, data in files.items():
            (source / name).write_bytes(data.encode() if isinstance(data, str) else data)
            archive.writestr(name, data)
    alone, together = extract(source, tmp_path / "1"), extract(source, tmp_path / "4", Pool(4))
    assert alone == together
    assert alone[2] == scanned(source)
    assert len(made) == 2 * len(alone[0])


def test_a_task_carries_no_text_and_progress_adds_up(made, tmp_path):
    (source := tmp_path / "a.csv").write_text(month(1, 60), encoding="utf-8")
    extract(source, tmp_path, pool := Pool(2))
    assert max(len(pickle.dumps(call)) for call in pool.calls) < 3000
    assert pool.done == source.stat().st_size
    assert not list((tmp_path / "spool").iterdir())


def test_a_new_member_of_a_zip_is_all_that_is_read(made, tmp_path):
    source = tmp_path / "year.zip"
    source.write_bytes(as_zip({f"{number}.csv": month(number) for number in (1, 3)}))
    extract(source, tmp_path)
    source.write_bytes(as_zip({f"{number}.csv": month(number) for number in (1, 2, 3)}))
    _, reused, items = extract(source, tmp_path, pool := Pool())
    assert (reused, items) == (6, scanned(source))
    assert {entry.name for call in pool.calls for entry in call.args[1].entries} == {"year.zip/2.csv"}


def test_a_file_that_is_added_to_keeps_its_shards(made, tmp_path):
    source = tmp_path / "a.csv"
    for count, reused in ((12, 0), (18, 2)):
        source.write_text(as_csv(fiction.civil(18)[:count]), encoding="utf-8")
        assert extract(source, tmp_path)[1:] == (reused, scanned(source))


def test_a_damaged_zip_is_read_again_once_it_is_mended(made, tmp_path):
    source, sound = tmp_path / "year.zip", as_zip({"1.csv": month(1)})
    source.write_bytes(sound[:900] + bytes(9) + sound[909:])
    assert extract(source, tmp_path)[2][-1].content.reason == "broken_file"
    extract(source, tmp_path, pool := Pool())
    assert not pool.calls
    source.write_bytes(sound)
    assert len(extract(source, tmp_path)[2]) == 12


def test_a_file_that_the_system_refused_is_read_by_the_next_run(made, tmp_path):
    (source := tmp_path / "a.csv").write_text(month(1), encoding="utf-8")
    with patch("extractors.readers.containers._head", Mock(side_effect=OSError(errno.EIO, "Input/output error"))):
        assert [item.content for item in extract(source, tmp_path)[2]] == [("broken_file", "Input/output error")]
    assert len(extract(source, tmp_path)[2]) == 12


def test_a_zip_in_a_zip_is_not_called_broken_when_there_is_no_room_to_unpack_it(tmp_path):
    (source := tmp_path / "all.zip").write_bytes(as_zip({"year.zip": as_zip({"1.csv": month(1)})}))
    full = Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    with patch("tempfile.SpooledTemporaryFile.write", full), pytest.raises(UserError, match=r"no room .* all.zip/year"):
        scanned(source)


@pytest.mark.parametrize("deaths", [1, 99])
def test_the_shard_of_a_killed_worker_is_made_by_another(made, tmp_path, monkeypatch, deaths):
    (source := tmp_path / "a.csv").write_text(month(1), encoding="utf-8")
    working, fates = sifting.extract_shard, iter([True] * deaths)

    def dying(*arguments):
        if len(made) == 1 and next(fates, False):
            raise Killed
        working(*arguments)

    monkeypatch.setattr(sifting, "extract_shard", dying)
    if deaths > 1:
        with pytest.raises(UserError, match="keeps being killed"):
            extract(source, tmp_path)
    else:
        assert (*extract(source, tmp_path)[1:], len(made)) == (0, scanned(source), 3)


def test_a_stopped_run_stops_its_worker_after_the_shard_in_hand(made, tmp_path, monkeypatch):
    (source := tmp_path / "a.csv").write_text(month(1), encoding="utf-8")
    working, begun, stopped = sifting.extract_shard, threading.Event(), threading.Event()

    def slow(*arguments):
        begun.set()
        stopped.wait()
        working(*arguments)

    class Cluster:
        def run(self, title, jobs, *_):
            self.task = threads.submit(next(jobs).call)
            begun.wait()
            raise KeyboardInterrupt

    monkeypatch.setattr(sifting, "extract_shard", slow)
    with ThreadPoolExecutor() as threads:
        with pytest.raises(KeyboardInterrupt):
            extract(source, tmp_path, cluster := Cluster())
        stopped.set()
    assert (cluster.task.exception(), len(made)) == (None, 1)


@pytest.mark.parametrize("unseen", ["in", "cache"])
def test_a_worker_that_sees_other_folders_says_so(made, tmp_path, unseen):
    source = write_lines(tmp_path / "in/a.jsonl", fiction.civil(3))

    class Elsewhere:
        def run(self, title, jobs, *_):
            job = next(jobs)
            shutil.rmtree(tmp_path / unseen)
            job.call()

    with pytest.raises(UserError, match="A worker cannot find"):
        extract(source, tmp_path / "cache", Elsewhere())


def test_a_file_that_is_replaced_meanwhile_is_not_mixed_with_the_old(made, tmp_path, monkeypatch):
    (source := tmp_path / "a.csv").write_text(month(1), encoding="utf-8")
    working = sifting.extract_shard

    def replacing(*arguments):
        if len(made) == 1:
            made.append([])
            source.write_text(month(2, 14), encoding="utf-8")
            raise Killed
        working(*arguments)

    monkeypatch.setattr(sifting, "extract_shard", replacing)
    assert extract(source, tmp_path)[2] == scanned(source)


@pytest.mark.parametrize("in_folder", [3, 3000])
def test_small_files_are_read_in_runs_that_one_more_leaves_alone(tmp_path, in_folder):
    def runs(numbers):
        (tmp_path / "a.zip").write_bytes(as_zip({f"{n // in_folder}/{n}.txt": TEXT[:9] for n in numbers}))
        found = units.units_of(find_files([str(tmp_path / "a.zip")]))
        return {tuple(entry.identity for entry in unit.entries) for unit in found}

    before, after = runs([n for n in range(6000) if n != 100]), runs(range(6000))
    assert 1 < len(before) < 12
    assert len(after - before) == 1


@pytest.mark.parametrize(
    ("asked", "megabytes", "count"), [(None, 0, 0), (1, 0, 0), (3, 0, 3), (1, 99, 1), (None, 2, 2), (None, 99, 16)]
)
def test_no_more_workers_start_than_an_input_needs(monkeypatch, asked, megabytes, count):
    monkeypatch.setattr(standby.loky, "cpu_count", lambda: 16)
    assert standby.process_count(asked, megabytes << 20) == count


def test_a_worker_loads_no_large_library_that_it_does_not_use():
    code = "import os, sys; from flows.runtime import standby; standby._start_reader(os.getppid()); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"pyarrow", "prefect", "torch", "great_expectations", "sklearn"} == {"pyarrow"}
