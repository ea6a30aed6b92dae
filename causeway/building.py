"""Run the flows. Each has its own process, which keeps Prefect's settings and event loop from the caller's."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from causeway.calls import Place, Sources, some_sources
from causeway.packages import ROOT
from schemas.errors import UserError
from schemas.options import BuildOptions, CasebaseOptions, EvaluateOptions, Options, TrainOptions, plain

# The caller may have found Causeway by a path that a new process would not have.
_START = "import sys; sys.path.append(sys.argv[1]); import causeway.apart; causeway.apart.main(*sys.argv[2:])"


def _run(flow: str, shape: type[Options], **values: Any) -> dict[str, Path]:
    values = {name: plain(value) for name, value in values.items() if value is not None}
    shape.given(**values)  # a mistake should not wait for a process
    with TemporaryDirectory() as folder:
        letter = Path(folder, "run.json")
        letter.write_text(json.dumps({"flow": flow, "values": values}, default=str), encoding="utf-8")
        status = _relay([sys.executable, "-P", "-c", _START, str(ROOT), str(letter), str(os.getpid())])
        reply = json.loads(letter.read_text(encoding="utf-8"))
    if "made" not in reply:
        stopped = f"The {flow} stopped with status {status}; see its messages above, and run it again to resume."
        raise UserError(reply.get("error", stopped))
    return {kind: Path(path) for kind, path in reply["made"].items()}


def _relay(command: list[str]) -> int:
    """Pass the process's messages on through sys.stderr, which is all that a notebook shows."""
    with subprocess.Popen(
        command,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                print(line, end="", file=sys.stderr, flush=True)
        except BaseException:
            process.terminate()
            raise
    return process.returncode


def build(
    case_type: Literal["civil", "criminal"], sources: Sources | None = None, *, out: Place | None = None, **options: Any
) -> dict[str, Path]:
    """Make a dataset, a model and a case base, and return their folders. Options are `causeway build`'s flags.

    Leave `sources` out to build the fictional sample.
    """
    paths = None if sources is None else some_sources(sources)
    return _run("build", BuildOptions, case_type=case_type, sources=paths, out=out, **options)


def train(dataset: Place, *, out: Place | None = None, **options: Any) -> dict[str, Path]:
    """Train and evaluate a cause predictor. Options are `causeway train`'s flags."""
    return _run("train", TrainOptions, dataset=dataset, out=out, **options)


def evaluate(
    model: Place | None = None, dataset: Place | None = None, *, out: Place | None = None, **options: Any
) -> dict[str, Path]:
    """Score a model, or the file `predictions`, on a dataset's test split. `against` adds a paired test."""
    return _run("evaluate", EvaluateOptions, model=model, dataset=dataset, out=out, **options)


def make_casebase(sources: Sources, *, out: Place, **options: Any) -> dict[str, Path]:
    """Make a case base alone. Options are `causeway casebase`'s flags."""
    return _run("casebase", CasebaseOptions, sources=some_sources(sources), out=out, **options)
