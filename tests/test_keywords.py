import time
import zipfile
from pathlib import Path

import psutil
import pytest

from models.ipf.store.keywords import MOST_KEPT_OPEN, KeywordIndex, write_keywords


@pytest.fixture
def folder(tmp_path):
    write_keywords(tmp_path / "keywords", ["微信转账", "现金交付", "银行转账"])
    return tmp_path / "keywords"


def refuse(*_):
    raise PermissionError


@pytest.mark.parametrize("refused", [(), ("symlink_to",), ("symlink_to", "hardlink_to")])
def test_searching_writes_nothing(folder, monkeypatch, refused):
    for means in refused:
        monkeypatch.setattr(Path, means, refuse)
    assert not list(folder.glob("*.lock"))
    (folder / ".tantivy-meta.lock").mkdir()  # which not even root can open as a lock
    before = {path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}
    assert sorted(KeywordIndex(folder).rows(["转账"])) == [0, 2]
    assert before == {path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}


def test_many_indexes_keep_few_threads(folder):
    most = psutil.Process().num_threads() + MOST_KEPT_OPEN + 4
    indexes = [KeywordIndex(folder) for _ in range(3 * MOST_KEPT_OPEN)]
    assert all(index.rows(["现金"]).tolist() == [1] for index in indexes)
    deadline = time.monotonic() + 10
    while psutil.Process().num_threads() > most and time.monotonic() < deadline:
        time.sleep(0.1)
    assert psutil.Process().num_threads() <= most


def test_nothing_is_left_in_the_temporary_folder(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    index = KeywordIndex(folder)
    assert len(list(tmp_path.iterdir())) == 2
    del index
    assert list(tmp_path.iterdir()) == [folder]


def test_released_indexes_open(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "released" / "format-1.zip") as archive:
        archive.extractall(tmp_path)
    assert sum(len(KeywordIndex(folder).rows(["被告"])) for folder in tmp_path.rglob("keywords"))
