"""What flows run on: Prefect's server, workers and progress."""

import os
from pathlib import Path

from causeway.packages import reach_or_exit

# Every flow and worker comes through here before it imports `models`.
reach_or_exit()

# Set before Prefect or Great Expectations is imported, in whichever process imports a flow.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
os.environ.update(NO_TELEMETRY)
# Read once, as torch loads. Its threads, Numba's and NumPy's would spin while they wait, which starves them on a busy
# machine, and oneDNN and torch's wrapper of it would each keep a kernel for every shape of batch, which is gigabytes.
FRUGAL_TORCH = {
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "8",
    "LRU_CACHE_CAPACITY": "8",
}
os.environ.update({name: value for name, value in FRUGAL_TORCH.items() if name not in os.environ})
# Arrow's own allocator keeps some 50 MB of freed memory in each process, and is no quicker here.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
# A process that tidies up after a run that is ended outright would list what it has tidied.
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
# A profile may name a database or a server of the user's own, so Prefect is shown a file that does not exist.
os.environ["PREFECT_PROFILES_PATH"] = str(Path(__file__).with_name("no-profiles.toml"))
os.environ.pop("PREFECT_PROFILE", None)
# A proxy would otherwise be sent the requests meant for the local server.
os.environ["no_proxy"] = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
# Prefect's client cannot even be made with a SOCKS proxy set, whatever `no_proxy` says.
SOCKS_PROXIES = [
    name for name, url in os.environ.items() if name.lower().endswith("_proxy") and url.startswith("socks")
]
for _name in SOCKS_PROXIES:
    del os.environ[_name]
# A `.env` here is some other program's, in any encoding, and may name a database. Prefect has no setting to skip it.
if Path(".env").exists():
    from pydantic_settings import DotEnvSettingsSource

    DotEnvSettingsSource._read_env_files = lambda self: {}  # type: ignore[method-assign]
