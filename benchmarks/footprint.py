"""The memory of `causeway train`, and its time on a busy machine.

    python -m benchmarks.footprint DATASET [memory] [busy] [large]

DATASET is the built civil dataset, from which the datasets here are recombined. With no part named, `memory` and
`busy` run, in about four minutes on two cores. `large` takes a quarter of an hour and 6 GB of disk.
"""

import os
import shutil
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.measuring import CAUSEWAY, WORK, measure
from benchmarks.recombined import recombined
from schemas.storage.folders import read_manifest
from schemas.storage.manifests import ModelManifest

MODEL = WORK / "footprint" / "model"


def trained(source, cases, causes, epochs):
    dataset = recombined(source, WORK / f"recombined-{cases}-{causes}", cases, causes)
    shutil.rmtree(MODEL.parent, ignore_errors=True)  # or a run that was stopped would resume
    return measure(CAUSEWAY, "train", dataset, "--out", MODEL, "--epochs", epochs, "--device", "cpu")


def show_memory(source, cases, causes, epochs):
    run = trained(source, cases, causes, epochs)
    print(
        f"{cases:,} cases in {causes} causes, epochs {len(read_manifest(MODEL, ModelManifest).history)}: "
        f"{run.megabytes:.0f} MB, {run.largest_megabytes:.0f} MB in one process; "
        f"{run.seconds:.0f} s, {1000 * run.seconds / cases:.2f} ms a case",
        flush=True,
    )


def memory(source):
    show_memory(source, 7000, 89, 12)


def large(source):
    for cases in (60_000, 600_000):
        show_memory(source, cases, 330, 1)


@contextmanager
def beside(count):
    with ExitStack() as stack:
        processes = []
        for _ in range(count):
            processes.append(stack.enter_context(psutil.Popen([sys.executable, "-c", "while True: pass"])))
            stack.callback(processes[-1].kill)
        yield processes


def busy(source):
    """Its share is the processor time that it needs alone, over what each busy process had meanwhile: 1 is fair."""
    alone = trained(source, 7000, 89, 2)
    print(f"alone: {alone.seconds:.0f} s, {alone.processor_seconds:.0f} s of processor time", flush=True)
    for count in (1, 8):
        with beside(count) as processes:
            seconds = trained(source, 7000, 89, 2).seconds
            each_had = sum(process.cpu_times().user for process in processes) / count
        print(
            f"beside {count} busy: {seconds:.0f} s, {seconds / alone.seconds:.2f} times as long as alone; "
            f"share {alone.processor_seconds / each_had:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    os.environ.pop("OMP_WAIT_POLICY", None)  # as for a user, who has not set it
    parts = {"memory": memory, "busy": busy, "large": large}
    for name in sys.argv[2:] or ("memory", "busy"):
        parts[name](Path(sys.argv[1]))
