"""Watch runs from outside, as Prefect's UI does."""

import time
from contextlib import suppress

import httpx
import psutil
import pytest


def wait_for(condition, pause=0.1):
    deadline = time.monotonic() + 180
    while time.monotonic() < deadline:
        if found := condition():
            return found
        time.sleep(pause)
    raise TimeoutError


def are_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def empty_cluster():
    """A run on it waits for as long as a test needs."""
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


class Api:
    def __init__(self, url):
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False)

    def _post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def all(self, kind, **filters):
        return self._post(f"/{kind}/filter", **filters)

    def deployment(self, name):
        return self.http.get(f"/deployments/name/{name}").json()["id"]

    def submit(self, name, **parameters):
        return self._post(f"/deployments/{self.deployment(name)}/create_flow_run", parameters=parameters)["id"]

    def named(self, name):
        return next((run["id"] for run in self.all("flow_runs", flow_runs={"name": {"any_": [name]}})), None)

    def cancel(self, run):
        self._post(f"/flow_runs/{run}/set_state", state={"type": "CANCELLING"})

    def state(self, run):
        return self.http.get(f"/flow_runs/{run}").json()["state_type"]

    def log(self, run):
        return "\n".join(line["message"] for line in self.all("logs", logs={"flow_run_id": {"any_": [run]}}))
