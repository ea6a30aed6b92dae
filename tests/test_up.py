import os
import signal
import subprocess
import sys

import httpx
import psutil

from flows.runtime.loopback import listen
from tests import fiction
from tests.conftest import CAUSEWAY, manifest_of, write_lines


def test_deployments_run_and_ctrl_c_leaves_nothing(tmp_path):
    with listen(0) as probe:
        port = probe.getsockname()[1]
    for name in ("models.py", "flows.py", "schemas/__init__.py", "extractors/readers.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("raise SystemExit('A file of the user stood in for a package.')")
    environment = os.environ | {"PREFECT_HOME": str(tmp_path / "home")}
    up = psutil.Popen(
        [*CAUSEWAY, "up", "--port", str(port)], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    )
    try:
        *_, setting, command = (line.strip() for _, line in zip(range(5), up.stdout, strict=False))
        assert command.endswith("prefect deployment run dataset/build-civil --watch")

        def run(more=""):
            subprocess.run(
                f"{setting}; {command} {more}", shell=True, cwd=tmp_path, env=environment, check=True, timeout=300
            )

        environment["PATH"] = f"{os.path.dirname(sys.executable)}{os.pathsep}{environment['PATH']}"  # noqa: PTH120
        run()
        assert manifest_of(tmp_path / "data/civil/casebase")["fictional"]
        write_lines(tmp_path / "mine.jsonl", fiction.civil(66))
        run("-p sources=mine.jsonl -p only=dataset")
        assert manifest_of(tmp_path / "data/civil/dataset")["counts"]["kept"] == 66

        api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api")
        assert len(api.post("/deployments/filter").json()) == 5
        assert {"funnel", "causes", "evaluation"} <= {
            artifact["key"] for artifact in api.post("/artifacts/filter").json()
        }
        assert api.post("/deployments/filter", headers={"Origin": "http://example.org"}).status_code == 403
        assert api.get("/health", headers={"Host": "example.org"}).status_code == 403
        family = up.children(recursive=True)
        listening = {
            link.laddr.ip for process in family for link in process.net_connections() if link.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
    finally:
        up.send_signal(signal.SIGINT)
    assert up.wait(60) == 0
    assert not psutil.wait_procs(family, timeout=5)[1]
