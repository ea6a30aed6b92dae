import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq
import pytest
from hypothesis import settings

from flows.cli import main
from flows.runtime.server import Server
from schemas.storage.dataset import Dataset
from tests import fiction

# Two processes share the cores, and torch's threads would spin while they wait for one.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

CAUSEWAY = [sys.executable, "-P", "-c", "from flows.cli import main; main()"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")
    return path


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))


def found_in(folder, sought):
    """Which of these any file holds, in its name or bytes, unpacked if it is Parquet, as UTF-8 or as JSON escapes."""
    found = set()
    for path in (path for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        if data.startswith(b"PAR1"):
            rows = pq.read_table(path).to_pylist()
            joined = ["".join(row[name]) for row in rows for name in ("tokens", "claim_tokens") if name in row]
            data += str([rows, joined]).encode()
        data += str(path.relative_to(folder)).encode()
        found |= {word for word in sought if word.encode() in data or json.dumps(word)[1:-1].encode() in data}
    return found


def serverless():
    """An environment in which no server answers, whatever is running on the usual port."""
    return os.environ | {"PREFECT_API_URL": "http://127.0.0.1:1/api"}


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    home = os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))
    return Path(home)


@pytest.fixture(scope="session")
def server():
    running = Server()
    import_module("schemas.expectations")  # once, or each build would load it in a new process
    os.environ["PREFECT_API_URL"] = running.url()
    yield
    running.stop()


@pytest.fixture
def causeway(server, capfd):
    """Run a command in this process. It must succeed, unless `fails` says what its one sentence holds."""

    def run(*words, fails=None):
        capfd.readouterr()
        try:
            main([str(word) for word in words])
            outcome = Outcome(0, *capfd.readouterr())
        except SystemExit as stop:
            outcome = Outcome(1, capfd.readouterr().out, str(stop.code))
        assert outcome.status == (fails is not None), outcome.err
        if fails is not None:
            assert fails in outcome.err
            assert "\n" not in outcome.err
        return outcome

    return run


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The README's first command, with no server."""
    folder = tmp_path_factory.mktemp("sample")
    done = subprocess.run([*CAUSEWAY, "build", "civil"], cwd=folder, env=serverless(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "fictional" in done.stderr
    return folder / "data" / "civil"


@pytest.fixture(scope="session")
def crimes(server, tmp_path_factory):
    """A small criminal dataset, with no model."""
    folder = tmp_path_factory.mktemp("crimes")
    source = write_lines(folder / "cases.jsonl", fiction.criminal(160))
    main(["build", "criminal", str(source), "--out", str(folder), "--only", "dataset"])
    return Dataset(folder / "dataset")


@pytest.fixture
def casebase(sample, tmp_path):
    """A copy, moved, to change."""
    return shutil.copytree(sample / "casebase", tmp_path / "casebase")
