"""Which unfinished runs `causeway up` ends, and which it leaves alone."""

import os
from datetime import timedelta

import pytest


@pytest.mark.parametrize(
    ("flow", "process", "state", "expected"),
    [
        ("dataset", "alive", "Running", "Running"),
        ("dataset", "alive", "Cancelling", "Cancelling"),
        ("dataset", "killed", "Running", "Crashed"),
        ("hlcp", "killed", "Cancelling", "Cancelled"),
        ("ipf", "unknown", "Running", "Running"),
        ("ipf", "unknown", "Cancelling", "Cancelled"),
        ("the user's own", "unknown", "Cancelling", "Cancelling"),
    ],
)
def test_a_run_is_ended_only_when_nothing_else_will_end_it(
    server, tmp_path, monkeypatch, flow, process, state, expected
):
    # Here, since Prefect reads its settings as it loads, and the fixtures must come first.
    from prefect import Flow, get_client, states
    from prefect.settings import PREFECT_API_URL, PREFECT_HOME, temporary_settings

    from flows.runtime import abandoned

    monkeypatch.setattr(abandoned, "TIME_TO_START", timedelta(0))
    settings = {PREFECT_API_URL: os.environ["PREFECT_API_URL"], PREFECT_HOME: tmp_path}
    with temporary_settings(settings), get_client(sync_client=True) as client:
        run = client.create_flow_run(Flow(lambda: None, name=flow), state=getattr(states, state)()).id
        (tmp_path / "causeway-runs").mkdir()
        if process == "alive":
            abandoned.claim(run)
        elif process == "killed":
            (tmp_path / f"causeway-runs/{run}.lock").touch()
        abandoned.end_abandoned(client, has_worker=True)
        assert client.read_flow_run(run).state_name == expected
