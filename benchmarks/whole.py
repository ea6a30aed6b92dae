"""The whole civil build, through to a model and a case base, beside a release's.

    python -m benchmarks.whole CHECKOUT

Each version first builds the sample, so that neither is timed compiling its kernels. The builds are left for
`python -m benchmarks`.
"""

import os
import shutil
import sys
from pathlib import Path

from benchmarks.corpus import CORPUS
from benchmarks.measuring import WORK, measure

SCRIPT = [sys.executable, "-P", "-c", "from flows.cli import script; script()"]


def whole_build(name, checkout):
    os.environ["PYTHONPATH"] = str(checkout.resolve())  # for its workers and its server too
    for out, sources in ((WORK / f"sample-{name}", []), (WORK / f"civil-{name}", [CORPUS / "civil"])):
        shutil.rmtree(out, ignore_errors=True)
        run = measure(*SCRIPT, "build", "civil", *sources, "--out", out)
    print(f"{name}: {run.seconds:.0f} s, {run.megabytes:.0f} MB, in {out}", flush=True)
    return run


if __name__ == "__main__":
    os.environ.pop("OMP_WAIT_POLICY", None)  # as for a user, who has not set it
    today, release = whole_build("today", Path(__file__).parents[1]), whole_build("release", Path(sys.argv[1]))
    print(f"{today.seconds / release.seconds:.2f} of the release's time")
