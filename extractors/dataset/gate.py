"""Run the Great Expectations gate on a dataset's profiles, and stop if they fail it."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from extractors.corpus.funnel import cause_of
from extractors.dataset.profiles import PROFILE, has_schema
from schemas.causes import cause_tree, dump_path
from schemas.errors import UserError
from schemas.expectations import run_gate
from schemas.storage.dataset import REJECTED
from schemas.storage.manifests import Check, DatasetManifest

LEAK_RULES = ("no group in two splits", "no cause name in the text")
IDENTIFIER_RULE, NAME_RULE = "no identifier in the text", "no full name in the text"


def _waived(manifest: DatasetManifest) -> list[str]:
    waived = list(LEAK_RULES) if manifest.settings.as_published else []
    if manifest.personal_data is None:
        waived.append(IDENTIFIER_RULE)
    if not manifest.text.pseudonyms:
        waived.append(NAME_RULE)
    return waived


def check_dataset(rejected: Path, manifest: DatasetManifest, profiles: Sequence[Path]) -> list[Check]:
    settings = manifest.settings
    readable = [path for path in profiles if path.exists()]
    cases = pl.concat([pl.DataFrame(schema=PROFILE), *(pl.read_ipc(path.read_bytes()) for path in readable)])
    has_rejected = has_schema(rejected, REJECTED)
    totals = {
        "files_off_schema": len(profiles) - len(readable) + (not has_rejected),
        "incomplete": cases["incomplete"].sum(),
        "repeated_ids": len(cases) - cases["id"].n_unique(),
        "read": manifest.counts.read,
        "accounted": len(cases) + (pq.read_metadata(rejected).num_rows if has_rejected else 0),
        "straddling_groups": len(cases.select("group", "split").unique()) - cases["group"].n_unique(),
        "naming_a_cause": cases["names_a_cause"].sum(),
        "holding_an_identifier": cases["holds_an_identifier"].sum(),
        "naming_a_person": cases["names_a_person"].sum(),
    }
    causes = (
        cases.fill_null("")
        .group_by("path", "cause")
        .agg(cases=pl.len(), train=(pl.col("split") == "train").sum())
        .with_columns(leaf=cause_of(pl.col("path")))
    )
    tree = cause_tree(settings.case_type, manifest.text.rules.cause)
    checks = run_gate(
        {"totals": pl.DataFrame([totals]), "causes": causes},
        list(map(dump_path, tree.paths)),
        settings.min_frequency,
        waived=_waived(manifest),
    )
    if failed := [f"“{check.rule}”" for check in checks if not check.success]:
        raise UserError(f"The dataset fails validation on {', '.join(failed)}; build it again from its sources.")
    return checks
