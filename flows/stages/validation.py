"""The gate, as tasks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from extractors.dataset.gate import check_dataset
from extractors.dataset.profiles import profile_file
from flows.runtime.running import show_table, step
from flows.runtime.workers import Job, Workers
from schemas.storage.manifests import Check, DatasetManifest


def validate(files: Sequence[Path], rejected: Path, manifest: DatasetManifest, pool: Workers) -> list[Check]:
    """Profile a stored dataset's files, and run the gate on them."""
    with TemporaryDirectory() as scratch:
        profiles = [Path(scratch, file.name) for file in files]
        jobs = [
            Job(partial(profile_file, file, manifest.text, manifest.columns, out), file.stat().st_size)
            for file, out in zip(files, profiles, strict=True)
        ]
        pool.run("profile file", sorted(jobs, key=lambda job: -job.size), sum(job.size for job in jobs), "B")
        return pass_gate(profiles, rejected, manifest, Path(scratch))


def pass_gate(profiles: Sequence[Path], rejected: Path, manifest: DatasetManifest, scratch: Path) -> list[Check]:
    checks = step("validate", check_dataset, rejected, manifest, profiles, scratch)
    show_table(
        "validation", "Great Expectations gate", [{"rule": check.rule, "passed": check.success} for check in checks]
    )
    return checks
