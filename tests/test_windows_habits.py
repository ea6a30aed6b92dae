import errno
import os
import sys

import numpy as np
import pytest

from extractors.readers.sources import find_files
from extractors.segmentation import tables
from schemas.errors import UserError, system_failure


@pytest.mark.parametrize(
    ("source", "names"),
    [("*.csv", ["a.csv", "b[1].csv"]), ("b[1].csv", ["b[1].csv"]), ("b[1].*", ["b[1].csv"]), ("?.txt", ["c.txt"])],
)
def test_a_pattern_that_the_shell_left_is_expanded(tmp_path, source, names):
    folder = tmp_path / "[2021]民事"
    folder.mkdir()
    for name in ("a.csv", "b[1].csv", "c.txt", "~$a.csv"):
        (folder / name).touch()
    assert [file.name for file in find_files([str(folder / source)])] == names


def test_a_pattern_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        find_files([str(tmp_path / "*.csv")])


def test_a_table_that_is_there_is_never_replaced(tmp_path, monkeypatch):
    paths = {name: tmp_path / f"{name}.npy" for name in ("kept", "missing")}
    np.save(paths["kept"], [1])
    monkeypatch.setattr(tables, "_repack", lambda: {name: np.array([2]) for name in paths})
    tables._write_missing(tmp_path, paths)
    assert [np.load(path).tolist() for path in paths.values()] == [[1], [2]]


def test_a_full_disk_is_named_from_the_code_of_this_system():
    code = 112 if sys.platform == "win32" else errno.ENOSPC
    assert os.strerror(errno.ENOSPC) in str(system_failure(RuntimeError(f"failed (os error {code})")))
