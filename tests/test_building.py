"""What a build promises when things go wrong, or happen twice."""

import errno
import json
import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import psutil
import pytest

from flows.cli import main
from schemas.errors import system_failure
from schemas.storage.publishing import locked
from tests import fiction
from tests.conftest import CAUSEWAY, found_in, manifest_of, serverless, write_lines
from tests.runs import Api, are_gone, empty_cluster, wait_for

ONLY = ("--only", "dataset")
SMALL = (*ONLY, "--workers", 1)  # starting a worker takes longer than these builds


@pytest.fixture(scope="module")
def months(tmp_path_factory, server):
    """Twelve files, and the hashes of their undisturbed build."""
    folder = tmp_path_factory.mktemp("months")
    for month in range(12):
        write_lines(folder / "sources" / f"{month:02}.jsonl", fiction.civil(150, seed=month))
    main(["build", "civil", str(folder / "sources"), "--out", str(folder / "out"), *ONLY])
    return folder / "sources", manifest_of(folder / "out/dataset")["content_hashes"]


def finished_shards(out):
    return [path for path in (out / ".causeway-cache/shards").glob("*") if not path.name.startswith(".")]


def test_mistakes_end_in_one_sentence_and_leave_no_output(causeway, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "blank.jsonl").touch()
    few = write_lines(tmp_path / "few.jsonl", fiction.civil(12))
    for source, sentence in [
        ("missing", "does not exist"),
        ("empty", "holds no files"),
        ("blank.jsonl", "hold no documents"),
        (few, "lower --min-frequency"),
    ]:
        causeway("build", "civil", tmp_path / source, "--out", tmp_path / "out", fails=sentence)
        assert not list((tmp_path / "out").glob("[!.]*"))
    causeway("build", "criminal", few, "--out", tmp_path / "out", fails="build the other type")
    causeway("build", "civil", few, "--cause", "民间借代纠纷", fails="民间借贷纠纷")
    causeway("build", "civil", few, "--from", "01/02/2020", fails="not a clear date")
    causeway("build", "civil", "--recipe", "cail", fails="is for criminal cases")


def test_nothing_of_the_users_is_replaced(causeway, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = write_lines(tmp_path / "cases.jsonl", fiction.civil(60))
    write_lines(tmp_path / "theirs/dataset/thesis.jsonl", [{}])
    causeway("build", "civil", source, "--out", "theirs", fails="is not a Causeway dataset")
    causeway("build", "civil", source, *SMALL)
    (tmp_path / "data/civil/dataset/notes.txt").write_text("mine")
    causeway("build", "civil", source, *SMALL, "--seed", 1)
    assert (tmp_path / "data/civil/dataset/notes.txt").read_text() == "mine"
    causeway("build", "civil", "--out", "data/civil", fails="never replaces")
    assert "civil-sample" in causeway("build", "civil", *SMALL).out
    assert not manifest_of(tmp_path / "data/civil/dataset")["fictional"]


def test_two_builds_cannot_interleave(tmp_path, server):
    with locked(tmp_path / "dataset"):
        done = subprocess.run([*CAUSEWAY, "build", "civil", "--out", tmp_path], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("wait for it, or choose another --out.\n")


def test_a_rerun_does_only_new_work(causeway, tmp_path):
    for month in range(3):
        write_lines(tmp_path / "sources" / f"{month}.jsonl", fiction.civil(60, seed=month))
        causeway(
            "build", "civil", tmp_path / "sources", "--out", tmp_path / "out", *SMALL, "--min-frequency", 5 + month
        )
        assert manifest_of(tmp_path / "out/dataset")["shards_reused"] == month
    write_lines(tmp_path / "sources/0.jsonl", fiction.civil(66))
    causeway("build", "civil", tmp_path / "sources", "--out", tmp_path / "out", *SMALL)
    manifest = manifest_of(tmp_path / "out/dataset")
    assert (manifest["shards_reused"], manifest["counts"]["read"]) == (2, 186)


def test_a_killed_worker_is_replaced(months, tmp_path):
    build = psutil.Popen([*CAUSEWAY, "build", "civil", months[0], "--out", tmp_path, *ONLY])
    wait_for(lambda: finished_shards(tmp_path), pause=0.01)
    next(child for child in build.children() if "LokyProcess" in " ".join(child.cmdline())).kill()
    assert build.wait() == 0
    assert manifest_of(tmp_path / "dataset")["content_hashes"] == months[1]


def test_a_killed_build_leaves_no_process_and_resumes(months, causeway, tmp_path):
    words = ["build", "civil", months[0], "--out", tmp_path, *ONLY]
    build = psutil.Popen([*CAUSEWAY, *words], env=serverless())
    wait_for(lambda: len(finished_shards(tmp_path)) > 2, pause=0.01)
    family = build.children(recursive=True)
    build.send_signal(signal.SIGKILL)
    build.wait()
    wait_for(lambda: are_gone(family))
    assert not (tmp_path / "dataset").exists()
    done = len(finished_shards(tmp_path))
    causeway(*words)
    manifest = manifest_of(tmp_path / "dataset")
    assert (manifest["content_hashes"], manifest["shards_reused"]) == (months[1], done)


def test_a_full_disk_is_one_sentence_and_the_rerun_resumes(months, causeway, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "")

    words = ["build", "civil", months[0], "--out", tmp_path, *ONLY]
    with monkeypatch.context() as patch:
        patch.setattr("extractors.dataset.assembly.write_rejected", full)
        causeway(*words, fails="No space left on device")
    causeway(*words)
    manifest = manifest_of(tmp_path / "dataset")
    assert (manifest["content_hashes"], manifest["shards_reused"]) == (months[1], 12)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("write", [pl.DataFrame({"a": range(9999)}).write_ipc, np.zeros(9999).tofile])
def test_a_full_disk_is_known_in_a_librarys_own_words(write):
    with pytest.raises(OSError) as raised:
        write("/dev/full")
    assert "No space left on device" in str(system_failure(raised.value))
    assert system_failure(ValueError("28")) is None


def test_a_run_cancelled_in_the_ui_stops_and_publishes_nothing(causeway, tmp_path):
    api = Api(os.environ["PREFECT_API_URL"])

    def cancel():
        run = wait_for(lambda: api.named(f"build {tmp_path.name}/out"))
        wait_for(lambda: "has no workers" in api.log(run))
        api.cancel(run)
        return run

    with empty_cluster() as cluster, ThreadPoolExecutor() as pool:
        run = pool.submit(cancel)
        words = ["build", "civil", "--out", tmp_path / "out", "--dask", cluster.scheduler_address]
        assert not causeway(*words, fails="The run was cancelled").out
    assert api.state(run.result()) == "CANCELLED"
    assert not list((tmp_path / "out").glob("[!.]*"))


def test_dask_says_that_it_waits_and_gives_the_same_hashes_though_workers_come_late_and_die(months, tmp_path):
    with empty_cluster() as cluster, cluster.get_client() as client:
        words = ["build", "civil", months[0], "--out", tmp_path, *ONLY, "--dask", cluster.scheduler_address]
        with subprocess.Popen([*CAUSEWAY, *words], stderr=subprocess.PIPE, text=True) as build:
            assert any("has no workers" in line for line in build.stderr)
            cluster.scale(2)
            wait_for(lambda: finished_shards(tmp_path), pause=0.01)
            os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
            told = build.stderr.read()
        assert build.returncode == 0, told
    assert f"The dataset report is {tmp_path / 'dataset/report.html'}" in told
    assert manifest_of(tmp_path / "dataset")["content_hashes"] == months[1]


WATCHER = """
import json, os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        address = arguments[0] if event == "socket.getaddrinfo" else arguments[1]
        host = address[0] if isinstance(address, tuple) else address
        with open(os.environ["CONNECTIONS"], "a") as log:
            print(json.dumps(host.decode() if isinstance(host, bytes) else host), file=log)
sys.addaudithook(note)
"""


NAMES = ["王建国", "李秀英", "赵志强", "孙丽华", "zhouguilan", "吴海涛", "郑晓峰"]
NUMBERS = [
    "13900001234",
    "13900005678",
    "990101199003074518",
    "lisi@example.com",
    "A12345",
    "1990年3月7日",
    "wxid_k7d2",
]
MARKER = "zqxjmarker"


def planted_sources(folder):
    """People in the text, titles, metadata, ids, names of files and members, broken rows and a table's first row."""
    told = f"被告李秀英向王建国借款并写下{MARKER}，留下电话13900001234，身份证号990101199003074518。"
    told += "李秀英，1990年3月7日出生，驾驶云A12345号轿车，微信号wxid_k7d2。"
    records = [
        record
        | {"text": record["text"].replace("\n本院认为，", f"{told}\n本院认为，证人王建国所述属实，")}
        | {"title": f"赵志强诉李秀英{record['cause']}一审民事判决书"}
        for record in fiction.civil(66)
    ]
    records[0] |= {"id": "赵志强诉李秀英"}
    records[1] |= {"id": "13900005678", "court": "示例省望禾县人民法院 孙丽华 13900005678"}
    records[2] |= {"id": "zhouguilan", "case_number": "联系人孙丽华 lisi@example.com"}
    rejected = [
        records[0] | {"id": "赵志强诉李秀英（副本）"},
        {"id": "孙丽华", "text": "", "不公开理由": "孙丽华申请，电话13900005678"},
        {"id": "吴海涛盗窃", "text": "吴海涛盗窃。", "case_type": "刑事"},
        {"id": "3", "text": "原告诉称：被告欠钱不还。本院认为，应当还。", "cause": "孙丽华的事", "case_type": "民事"},
    ]
    source = write_lines(folder / "吴海涛的案卷/赵志强诉李秀英.jsonl", [*records[:-1], *rejected])
    source.write_text(source.read_text(encoding="utf-8") + f'{{"id": "孙丽华", "text": "{MARKER}\n', encoding="utf-8")
    (folder / "郑晓峰.csv").write_text("郑晓峰,13900005678\n孙丽华,13900001234\n", encoding="utf-8")
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("郑晓峰/13900005678.txt", records[-1]["text"])
    return sorted(folder.iterdir())


def test_no_person_reaches_the_outputs_or_prefect_and_no_connection_leaves_the_machine(tmp_path):
    sources, out, home = planted_sources(tmp_path / "sources"), tmp_path / "out", tmp_path / "home"
    (tmp_path / "words.txt").write_text("王建国\n郑晓峰\n生意周转\n", encoding="utf-8")
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    home.mkdir()
    theirs = tmp_path / "theirs.db"
    profile = f'active = "own"\n[profiles.own]\nPREFECT_API_DATABASE_CONNECTION_URL = "sqlite+aiosqlite:///{theirs}"\n'
    (home / "profiles.toml").write_text(profile)
    environment = serverless() | {
        "PREFECT_HOME": str(home),
        "PYTHONPATH": str(tmp_path),
        "CONNECTIONS": str(tmp_path / "log"),
    }
    flags = ["--out", out, "--epochs", "1", "--user-dict", tmp_path / "words.txt"]
    subprocess.run([sys.executable, "-m", "flows.build", "civil", *sources, *flags], env=environment, check=True)

    assert found_in(home, ["broken_row", "extract shard", MARKER, *NAMES, *NUMBERS]) == {"broken_row", "extract shard"}
    assert found_in(home, ["train out/model", "casebase out/casebase"]) == {"train out/model", "casebase out/casebase"}
    assert not theirs.exists()
    assert found_in(out / "dataset", [MARKER, *NAMES, *NUMBERS]) == {MARKER}
    assert found_in(out / "model", ["生意周转", *NAMES, *NUMBERS]) == {"生意周转"}
    assert found_in(out / "casebase", ["王建国", "990101199003074518"]) == {"王建国"}
    assert MARKER not in json.dumps(manifest_of(out / "dataset"))
    assert set(map(json.loads, (tmp_path / "log").read_text().splitlines())) == {"127.0.0.1"}

    look_up = pl.read_parquet(out / ".causeway-private/sources.parquet")
    kept = pl.read_parquet(out / "dataset/data/*.parquet").join(look_up, on="id")
    assert kept.filter(real_id="zhouguilan")["real_source"].to_list() == ["吴海涛的案卷/赵志强诉李秀英.jsonl:3"]
    (copied,) = pl.read_parquet(out / "dataset/rejected.parquet").filter(reason="duplicate")["detail"]
    assert copied in kept["id"]
