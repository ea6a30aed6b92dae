import json
import os
import re
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import causeway as interface
from causeway.packages import PACKAGES, ROOT
from extractors.corpus import parallel
from extractors.corpus.parallel import BATCH_ITEMS
from models import threads
from tests import fiction
from tests.conftest import write_lines
from tests.judgments import LOAN
from tests.test_cli import HEAVY

MANUAL = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.S))
# As in a notebook, an event loop is running. As in a quick script, there is no __main__ guard.
RUN_MANUAL = f"""
import asyncio, os, pathlib, sys
before = dict(os.environ)

async def cell():
    exec({MANUAL!r}, {{}})

asyncio.run(cell())
assert dict(os.environ) == before, set(os.environ.items()) ^ set(before.items())
assert "prefect" not in sys.modules
assert pathlib.Path(sys.modules["causeway"].__file__).resolve().is_relative_to(pathlib.Path(sys.prefix).resolve())
checkout = pathlib.Path({str(ROOT)!r})
assert checkout not in [pathlib.Path(folder).resolve() for folder in sys.path]
for name in {PACKAGES}:
    assert checkout / name not in [pathlib.Path(folder).resolve() for folder in __import__(name).__path__]
from models.mynet import x
"""


def python(folder, *words):
    return subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, encoding="utf-8")


def own_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("x = 1\n")


def test_importing_loads_and_changes_nothing(tmp_path):
    code = "import os, sys; was = dict(os.environ); import causeway; assert was == os.environ; print(*sys.modules)"
    done = python(tmp_path, "-c", code)
    assert done.returncode == 0, done.stderr
    assert not set(done.stdout.split()) & {*HEAVY, "pydantic"}


@pytest.mark.parametrize(
    "files", [["models/mynet.py"], ["models/mynet.py", "models/__init__.py", "schemas/__init__.py"]]
)
def test_ones_own_packages_work_before_and_after(tmp_path, files):
    own_files(tmp_path, *files, "models/other.py", "flows.py")
    write_lines(tmp_path / "one.jsonl", fiction.civil(1))
    code = """
from models.mynet import x
import causeway
(judgment,) = causeway.extract("one.jsonl")
assert judgment.causes
import models.ipf
from models.other import x
"""
    done = python(tmp_path, "-c", code)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["models.py", "schemas.py", "extractors.py"])
@pytest.mark.parametrize("module", ["causeway", *(f"flows.{flow.stem}" for flow in sorted(ROOT.glob("flows/*.py")))])
def test_a_file_that_hides_a_package_is_named_in_one_sentence(tmp_path, module, name):
    own_files(tmp_path, name)
    done = python(tmp_path, "-m", module, "--help")
    (sentence,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert str(tmp_path / name) in sentence


@pytest.mark.parametrize("name", ["models.py", "schemas/errors.py"])
def test_the_interface_names_the_file_too(tmp_path, name):
    own_files(tmp_path, name)
    done = python(tmp_path, "-c", "import causeway; causeway.extract('a')")
    assert done.stderr.splitlines()[-1].startswith(f"ImportError: {tmp_path / name} hides")


def test_a_judgment_has_the_fields_and_values_of_its_line(tmp_path):
    (judgment,) = interface.extract(write_lines(tmp_path / "one.jsonl", fiction.civil(1)))
    line = json.loads(interface.to_json(judgment))
    for name in line.keys() - {"parties", "spans", "elements", "orders"}:
        assert getattr(judgment, name) == line[name]
    assert judgment.parties[0].role == line["parties"][0]["role"]
    assert judgment.orders[0].amount == line["orders"][0]["amount"]
    assert judgment.spans["verdict"].parts == line["spans"]["verdict"]["parts"]
    assert judgment.elements[0].name == line["elements"][0]["name"]
    assert len(repr(judgment)) < 300


def test_every_judgment_comes_in_order_as_it_would_alone(tmp_path):
    records = fiction.civil(BATCH_ITEMS + 2)
    together = list(interface.extract(write_lines(tmp_path / "all.jsonl", records)))
    assert [judgment.id for judgment in together] == [record["id"] for record in records]
    for place in (BATCH_ITEMS - 1, BATCH_ITEMS):
        (alone,) = interface.extract(write_lines(tmp_path / "one.jsonl", [records[place]]))
        alone.source = together[place].source
        assert alone == together[place]


def test_a_name_that_begins_with_a_tilde_need_not_be_a_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "~draft one.jsonl", fiction.civil(1))
    assert len(list(interface.extract("~draft one.jsonl"))) == 1
    for opener in (interface.open_dataset, interface.load_model, interface.open_casebase):
        with pytest.raises(interface.UserError, match="does not exist"):
            opener("~$nothing")


def test_no_sources_never_means_the_sample(tmp_path):
    with pytest.raises(interface.UserError, match="at least one source"):
        interface.build("civil", tmp_path.glob("*.zip"), out=tmp_path)


def test_a_path_is_no_pattern_and_a_string_is_one_text(sample, tmp_path):
    folder = shutil.copytree(sample / "dataset", tmp_path / "[2021]民事")
    assert interface.open_dataset(folder).scan("train").collect().height > 0
    (prediction,) = interface.load_model(sample / "model").predict(LOAN)
    assert prediction.cause == "民间借贷纠纷"
    assert "attention" not in json.loads(interface.to_json(prediction))


def install_wheel(folder):
    """An environment with this one's libraries but none of its .pth files, through which the checkout is installed."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    venv.create(folder / "venv", symlinks=os.name != "nt")
    interpreter = folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    (packages,) = (folder / "venv").glob("[lL]ib/**/site-packages")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--target", packages]
    subprocess.run([*install, *folder.glob("*.whl")], check=True)
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    reuse_compiled_kernels(packages)
    return interpreter, packages


def reuse_compiled_kernels(packages):
    """Numba would take a minute to compile the same source again. It knows a source by its size and time."""
    for name in PACKAGES:
        for compiled in (ROOT / name).rglob("*.nb[ic]"):
            source = compiled.parents[1] / f"{compiled.name.partition('.')[0]}.py"
            if source.exists():
                shutil.copy(compiled, packages / compiled.relative_to(ROOT))
                shutil.copystat(source, packages / source.relative_to(ROOT))


def test_the_manual_uses_every_call():
    calls = [name for name in interface.__all__ if name.islower()]
    assert [name for name in calls if f"causeway.{name}(" not in MANUAL] == []


def test_the_manual_runs_from_a_wheel(server, tmp_path):
    interpreter, packages = install_wheel(tmp_path)
    assert Path(packages, "causeway/py.typed").exists()
    work = tmp_path / "work"
    write_lines(work / "judgments.jsonl", fiction.civil(66))
    write_lines(work / "new.jsonl", fiction.civil(3, seed=8))
    own_files(work, "models/__init__.py", "models/mynet.py")
    (work / "manual.py").write_text(RUN_MANUAL, encoding="utf-8")
    inherited = {
        "PYTHONPATH",
        "_RJEM_MALLOC_CONF",
        "KMP_DUPLICATE_LIB_OK",
        "KMP_INIT_AT_FORK",
        "TORCHINDUCTOR_CACHE_DIR",
    }
    environment = {name: value for name, value in os.environ.items() if name not in inherited} | {"PYTHONUTF8": "1"}
    done = subprocess.run([interpreter, "manual.py"], cwd=work, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "民间借贷纠纷" in done.stdout
    assert "Building in" in done.stderr


def test_other_processes_predict_and_search_as_this_one_does(sample, tmp_path, monkeypatch):
    source = write_lines(tmp_path / "new.jsonl", [*fiction.civil(12), {"id": "empty", "text": "?"}])
    with source.open("a") as file:
        file.write("{broken\n")
    model, remarks = interface.load_model(sample / "model"), []
    base = interface.open_casebase(sample / "casebase", on_remark=remarks.append)

    def answers(workers, **flags):
        found = [
            (list(each), each.why_empty, each.outlook)
            for each in base.search_each(queries=source, workers=workers, **flags)
        ]
        return list(model.predict_sources(source, workers=workers)), found

    alone = answers(1)
    assert len(alone[0]) == 14
    for name in ("BATCH_ITEMS", "WORTH_A_PROCESS"):
        monkeypatch.setattr(parallel, name, 1)
    monkeypatch.setattr(parallel._Team, "_work_until", lambda team, due: None)  # or little is left for the other
    assert answers(2, outlook=True) == alone
    assert len(remarks) == 2
    assert "new.jsonl:14" in remarks[1]


@pytest.mark.parametrize("lowering", [parallel._quick_turns, lambda: threads.on_threads(1)])
def test_calls_that_overlap_as_in_two_threads_leave_the_process_as_it_was(lowering):
    def settings():
        return sys.getswitchinterval(), threads._blas().info()

    with threads._blas().limit(limits=2):
        before, first, second = settings(), lowering(), lowering()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert settings() == before
