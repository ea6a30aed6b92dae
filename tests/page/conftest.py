"""A served case base. Each module has its own, since some tests change it."""

import shutil
import signal
import subprocess

import pytest

import causeway
from tests.conftest import CAUSEWAY, write_lines
from tests.page.texts import AWKWARD


@pytest.fixture(scope="module")
def base(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    shutil.copytree(sample / "casebase", folder / "casebase")
    base = causeway.open_casebase(folder / "casebase")
    base.add(write_lines(folder / "odd.jsonl", [{"id": "a&b/c", "title": AWKWARD, "fact": f"独一无二{AWKWARD}"}]))
    return base


@pytest.fixture(scope="module")
def address(base):
    command = [*CAUSEWAY, "serve", base.path.parent, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield next(word for word in server.stdout.readline().split() if word.startswith("http://127.0.0.1"))
        server.send_signal(signal.SIGINT)
