"""`causeway up`, from its first run to its being killed, started again and stopped."""

import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

from flows.runtime.launch import SERVER_STOPPED
from flows.runtime.loopback import listen
from tests import fiction
from tests.conftest import CAUSEWAY, manifest_of, write_lines
from tests.runs import Api, are_gone, empty_cluster, wait_for


@pytest.fixture
def folder(tmp_path):
    """With files of the user's that Prefect would take for Causeway's, or for its own."""
    for name in ("models.py", "flows.py", "schemas/__init__.py", "extractors/readers.py"):
        (tmp_path / "work" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "work" / name).write_text("raise SystemExit('A file of the user stood in for a package.')")
    (tmp_path / "work/.env").write_text("# 数据库\nNAME=判决\n", encoding="gbk")
    write_lines(tmp_path / "work/mine.jsonl", fiction.civil(66))
    return tmp_path / "work"


@pytest.fixture
def environment(tmp_path):
    with listen(0) as proxy:  # it answers no one
        yield os.environ | {
            "PREFECT_HOME": str(tmp_path / "home"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "all_proxy": f"socks5://127.0.0.1:{proxy.getsockname()[1]}",
        }


@contextmanager
def started(folder, environment):
    """The process, its API, and the line that it prints for a second terminal."""
    with listen(0) as probe:
        port = probe.getsockname()[1]
    words = [*CAUSEWAY, "up", "--port", str(port)]
    with psutil.Popen(words, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as up:
        try:
            *_, setting, command = (line.strip() for _, line in zip(range(5), up.stdout, strict=False))
            assert command.endswith("prefect deployment run dataset/build-civil --watch")
            yield up, Api(f"http://127.0.0.1:{port}/api"), f"{setting}; {command}"
        finally:
            if up.poll() is None:
                up.kill()


def check_it_is_private(up, api):
    assert api.http.post("/deployments/filter", headers={"Origin": "http://example.org"}).status_code == 403
    assert api.http.get("/health", headers={"Host": "example.org"}).status_code == 403
    links = (link for process in up.children(recursive=True) for link in process.net_connections())
    assert {link.laddr.ip for link in links if link.status == "LISTEN"} == {"127.0.0.1"}


def check_the_forms(api):
    deployments = {deployment["name"]: deployment for deployment in api.all("deployments")}
    assert set(deployments) == {"build-civil", "build-criminal", "train", "evaluate", "build-casebase"}
    assert deployments["build-civil"]["parameters"]["multi_defendant"] is True
    assert deployments["build-civil"]["parameter_openapi_schema"]["properties"]["sources"]["position"] == 0
    assert deployments["build-casebase"]["parameter_openapi_schema"]["required"] == ["sources", "out"]


def check_no_submission_is_refused(api):
    """With no retries, as in the UI. Each of these writes while another reads."""
    later = {"state": {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}}
    path = f"/deployments/{api.deployment('hlcp/train')}/create_flow_run"
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: api.http.post(path, json=later).status_code, range(24))) == {httpx.codes.CREATED}


def check_a_run_ends_with_its_paths(api, folder):
    assert manifest_of(folder / "data/civil/dataset")["counts"]["kept"] == 66
    (run,) = (run for run in api.all("flow_runs") if run["state_type"] == "COMPLETED")
    assert run["state"]["message"] == f"Wrote {folder / 'data/civil/dataset'}"
    wait_for(lambda: f"dataset report: {folder / 'data/civil/dataset/report.html'}" in api.log(run["id"]))
    assert {"funnel", "causes", "outputs"} <= {artifact["key"] for artifact in api.all("artifacts")}


def check_a_failure_is_one_sentence(api, run):
    wait_for(lambda: api.state(run) == "FAILED" and "Finished in state" in api.log(run))
    assert "lower `min_frequency` or add sources." in api.log(run)
    assert "Traceback" not in api.log(run)


def waiting_run(api, cluster):
    run = api.submit("dataset/build-civil", only="dataset", out="waiting", dask=cluster.scheduler_address)
    wait_for(lambda: "has no workers" in api.log(run))
    return run


@contextmanager
def waiting_command(api, cluster, folder, environment):
    words = [*CAUSEWAY, "build", "civil", "--out", "typed", "--dask", cluster.scheduler_address]
    reporting = environment | {"PREFECT_API_URL": str(api.http.base_url).rstrip("/")}
    with psutil.Popen(words, cwd=folder, env=reporting, stderr=subprocess.PIPE, text=True) as command:
        try:
            next(line for line in command.stderr if "has no workers" in line)
            yield command
        finally:
            if command.poll() is None:
                command.kill()


def test_deployments_run_and_however_up_stops_no_process_or_false_state_is_left(folder, environment):
    with empty_cluster() as cluster:
        with started(folder, environment) as (up, api, command):
            failing = api.submit("dataset/build-civil", sources=["mine.jsonl"], out="few", min_frequency=99, workers=1)
            command += " -p sources=mine.jsonl -p only=dataset -p workers=1"
            subprocess.run(command, shell=True, cwd=folder.parent, env=environment, check=True, timeout=300)
            check_a_run_ends_with_its_paths(api, folder)
            check_a_failure_is_one_sentence(api, failing)
            check_the_forms(api)
            check_no_submission_is_refused(api)
            killed = waiting_run(api, cluster)
            check_it_is_private(up, api)
            with waiting_command(api, cluster, folder, environment) as typed:
                family = up.children(recursive=True) + typed.children(recursive=True)
                orphaned = api.named("build typed")
                up.kill()
                assert typed.wait(30) == 1
                assert typed.stderr.read() == SERVER_STOPPED + "\n"
            wait_for(lambda: are_gone(family))

        with started(folder, environment) as (up, api, _):
            assert api.state(killed) == api.state(orphaned) == "CRASHED"
            stopped = waiting_run(api, cluster)
            family = up.children(recursive=True)
            up.send_signal(signal.SIGINT)
            assert up.wait(60) == 0
            wait_for(lambda: are_gone(family))

    with closing(sqlite3.connect(Path(environment["PREFECT_HOME"], "prefect.db"))) as database:
        assert dict(database.execute("select id, state_type from flow_run"))[stopped] == "CRASHED"
        assert not database.execute("select name from task_run where state_type in ('RUNNING', 'PENDING')").fetchall()
    assert not (folder / "waiting/dataset").exists()
