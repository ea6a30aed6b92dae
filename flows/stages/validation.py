"""The gate, as tasks."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from extractors.dataset.gate import check_dataset
from extractors.dataset.profiles import profile_file
from flows.runtime.running import show_table, step
from flows.runtime.workers import Job, Workers
from schemas.expectations import Check
from schemas.rules import TextSettings


def validate(folder: Path, manifest: Mapping[str, Any], pool: Workers, scratch: Path | None = None) -> list[Check]:
    """`scratch` must be somewhere that every worker sees."""
    files = sorted((folder.absolute() / "data").glob("*.parquet"))
    settings = TextSettings.model_validate(manifest["text"])
    with TemporaryDirectory(dir=scratch) as profiles:
        outputs = [Path(profiles, file.name) for file in files]
        jobs = [
            Job(partial(profile_file, file, settings, out), file.stat().st_size)
            for file, out in zip(files, outputs, strict=True)
        ]
        pool.run("profile file", sorted(jobs, key=lambda job: -job.size), sum(job.size for job in jobs), "B")
        checks = step("validate", check_dataset, folder, manifest, outputs)
    show_table(
        "validation", "Great Expectations gate", [{"rule": check.rule, "passed": check.success} for check in checks]
    )
    return checks
