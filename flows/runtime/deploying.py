"""What `causeway up` does once its server answers: deploy, keep a worker going, and keep the runs' states true."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from urllib.request import getproxies

import psutil
import yaml
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.deployments.runner import EntrypointType
from prefect.utilities.processutils import command_to_string
from prefect.workers.process import ProcessWorker

from flows.runtime import SOCKS_PROXIES
from flows.runtime.abandoned import POOL, end_abandoned
from flows.runtime.deployed import UP_PROCESS
from flows.runtime.server import OWN_GROUP
from schemas.errors import UserError

SECONDS_BETWEEN_SWEEPS = 2
_DEPLOYED = [sys.executable, "-P", "-m", "flows.runtime.deployed"]
_HERE = Path(__file__).parents[1]


def _deploy(client: SyncPrefectClient) -> None:
    """What `prefect deploy --all` would do with prefect.yaml, with runs working in this folder."""
    template = ProcessWorker.get_default_base_job_template()
    client.create_work_pool(WorkPoolCreate(name=POOL, type="process", base_job_template=template), overwrite=True)
    # A wheel carries prefect.yaml inside the package; a checkout has it at the top.
    path = next(path for path in (_HERE / "prefect.yaml", _HERE.parent / "prefect.yaml") if path.exists())
    for entry in yaml.safe_load(path.read_text(encoding="utf-8"))["deployments"]:
        flow = resolve_name(entry["entrypoint"])
        deployment = flow.to_deployment(
            entry["name"],
            description=entry["description"],
            parameters=entry.get("parameters"),
            work_pool_name=POOL,
            job_variables={"working_dir": str(Path.cwd()), "command": command_to_string(_DEPLOYED)},
            enforce_parameter_schema=False,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        # Prefect makes its form from the signature, which has no defaults, no order and nothing required.
        form = DeploymentUpdate(parameter_openapi_schema=flow.parameters.model_dump_for_openapi())
        client.update_deployment(deployment.apply(), form)


def _start_worker() -> subprocess.Popen[bytes]:
    # A safe path, and a worker started elsewhere, keep a models.py in this folder from shadowing Causeway's own.
    settings = {"PREFECT_WORKER_QUERY_SECONDS": "1", "PYTHONSAFEPATH": "1", UP_PROCESS: str(os.getpid())}
    return subprocess.Popen(
        [*_DEPLOYED, *f"--no-prompt worker start --pool {POOL} --type process --limit 2".split()],
        cwd=_HERE.parent,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        **OWN_GROUP,
    )


def _stop_tree(process: subprocess.Popen[bytes]) -> None:
    """The worker, and any run that it has going."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        family = [root, *root.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.terminate()
        stubborn = psutil.wait_procs(family, timeout=5)[1]
        for member in stubborn:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(stubborn, timeout=1)


def _instructions(url: str) -> str:
    prefect = Path(sys.executable).with_name("prefect")
    typed = "prefect" if shutil.which("prefect") == str(prefect) else prefect
    settings = {"PREFECT_API_URL": url, "DO_NOT_TRACK": "1"}
    if SOCKS_PROXIES or getproxies().keys() & {"http", "all"}:
        settings["no_proxy"] = "*"
    if os.name == "nt":
        setting = "; ".join(f'$env:{name}="{value}"' for name, value in settings.items())
    else:
        setting = "export " + " ".join(f"{name}={shlex.quote(value)}" for name, value in settings.items())
    return (
        f"Prefect UI: {url.removesuffix('/api')}\nRuns work in {Path.cwd()}. In a second terminal, run:\n\n"
        f"  {setting}\n  {typed} deployment run dataset/build-civil --watch\n\n"
        "Press Ctrl-C to stop."
    )


def work(url: str) -> None:
    with get_client(sync_client=True) as client:
        end_abandoned(client, has_worker=False)
        _deploy(client)
        worker = _start_worker()
        try:
            print(_instructions(url), flush=True)
            while worker.poll() is None:  # not wait(): once polars is loaded, Ctrl-C no longer interrupts that
                time.sleep(SECONDS_BETWEEN_SWEEPS)
                end_abandoned(client, has_worker=True)
        finally:
            _stop_tree(worker)
            end_abandoned(client, has_worker=False)
    raise UserError("The Prefect worker stopped by itself; see its messages above.")
