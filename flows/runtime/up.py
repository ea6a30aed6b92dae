"""`causeway up`: a Prefect server, a worker and the deployments, until Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from pkgutil import resolve_name

import psutil

from flows.runtime.loopback import listen
from flows.runtime.server import OWN_GROUP, Server
from schemas.errors import UserError
from schemas.options import ServerOptions

POOL = "causeway"
_HERE = Path(__file__).parents[1]


def _deploy() -> None:
    """What `prefect deploy --all` would do with prefect.yaml, with runs working in this folder."""
    import yaml
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.actions import WorkPoolCreate
    from prefect.deployments.runner import EntrypointType
    from prefect.utilities.processutils import command_to_string
    from prefect.workers.process import ProcessWorker

    # A wheel carries prefect.yaml inside the package; a checkout has it at the top.
    path = next(path for path in (_HERE / "prefect.yaml", _HERE.parent / "prefect.yaml") if path.exists())
    with get_client(sync_client=True) as client:
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(WorkPoolCreate(name=POOL, type="process", base_job_template=template), overwrite=True)
    command = command_to_string([sys.executable, "-P", "-m", "flows.runtime.deployed"])
    for entry in yaml.safe_load(path.read_text(encoding="utf-8"))["deployments"]:
        deployment = resolve_name(entry["entrypoint"]).to_deployment(
            entry["name"],
            description=entry["description"],
            parameters=entry.get("parameters"),
            work_pool_name=POOL,
            job_variables={"working_dir": str(Path.cwd()), "command": command},
            enforce_parameter_schema=False,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        deployment.apply()


def _stop_tree(process: subprocess.Popen[bytes]) -> None:
    """The worker, and any run that it has going."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        family = [root, *root.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.terminate()
        for member in psutil.wait_procs(family, timeout=5)[1]:
            member.kill()


def up(options: ServerOptions) -> None:
    listen(options.port).close()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    print("Starting Prefect.", file=sys.stderr)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        server = Server(options.port)
        stack.callback(server.stop)
        url = os.environ["PREFECT_API_URL"] = server.url()
        _deploy()
        # A safe path, and a worker started elsewhere, keep a models.py in this folder from shadowing Causeway's own.
        environment = os.environ | {"PREFECT_WORKER_QUERY_SECONDS": "1", "PYTHONSAFEPATH": "1"}
        words = f"-m prefect --no-prompt worker start --pool {POOL} --type process --limit 2".split()
        worker = subprocess.Popen(
            [sys.executable, *words],
            cwd=_HERE.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            **OWN_GROUP,
        )
        stack.callback(_stop_tree, worker)
        prefect = Path(sys.executable).with_name("prefect")
        typed = "prefect" if shutil.which("prefect") == str(prefect) else prefect
        setting = (
            f'$env:PREFECT_API_URL="{url}"; $env:DO_NOT_TRACK=1'
            if os.name == "nt"
            else f"export PREFECT_API_URL={url} DO_NOT_TRACK=1"
        )
        print(
            f"Prefect UI: {url.removesuffix('/api')}\nRuns work in {Path.cwd()}. In a second terminal, run:\n\n"
            f"  {setting}\n  {typed} deployment run dataset/build-civil --watch\n\n"
            "Press Ctrl-C to stop.",
            flush=True,
        )
        while worker.poll() is None:  # not wait(): once polars is loaded, Ctrl-C no longer interrupts that
            time.sleep(0.2)
        raise UserError("The Prefect worker stopped by itself; see its messages above.")
    print("Stopped the worker and the server.", file=sys.stderr)
