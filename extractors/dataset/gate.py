"""Run the Great Expectations gate on a dataset's profiles, and stop if they fail it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from extractors.corpus.funnel import cause_of
from extractors.corpus.spool import Spool, joined
from extractors.dataset.expecting import run_gate
from extractors.dataset.profiles import PROFILE, has_schema
from schemas.causes import cause_tree, dump_path
from schemas.errors import UserError
from schemas.storage.dataset import REJECTED
from schemas.storage.manifests import Check, DatasetManifest

LEAK_RULES = ("no group in two splits", "no cause name in the text")
IDENTIFIER_RULE, NAME_RULE = "no identifier in the text", "no full name in the text"
_FLAGS = {
    "incomplete": "incomplete",
    "names_a_cause": "naming_a_cause",
    "holds_an_identifier": "holding_an_identifier",
    "names_a_person": "naming_a_person",
}


def _waived(manifest: DatasetManifest) -> list[str]:
    waived = list(LEAK_RULES) if manifest.settings.as_published else []
    if manifest.personal_data is None:
        waived.append(IDENTIFIER_RULE)
    if not manifest.text.pseudonyms:
        waived.append(NAME_RULE)
    return waived


def _profiled(profiles: Sequence[Path]) -> Iterator[pl.DataFrame]:
    yield pl.DataFrame(schema=PROFILE)
    yield from (pl.read_ipc(path.read_bytes()) for path in profiles)


def _causes(cases: pl.DataFrame) -> pl.DataFrame:
    return cases.fill_null("").group_by("path", "cause").agg(cases=pl.len(), train=(pl.col("split") == "train").sum())


def check_dataset(rejected: Path, manifest: DatasetManifest, profiles: Sequence[Path], scratch: Path) -> list[Check]:
    settings = manifest.settings
    readable = [path for path in profiles if path.exists()]
    cases = Spool(scratch, joined(_profiled(readable)))
    flags = cases.collect(pl.DataFrame.sum, *_FLAGS).sum()
    ids = cases.grouped("id", "id").pieces("id")
    groups = cases.grouped("group", "group", "split").pieces("group", "split")
    has_rejected = has_schema(rejected, REJECTED)
    totals = {
        "files_off_schema": len(profiles) - len(readable) + (not has_rejected),
        "repeated_ids": len(cases) - sum(piece.n_unique() for piece in ids),
        "read": manifest.counts.read,
        "accounted": len(cases) + (pq.read_metadata(rejected).num_rows if has_rejected else 0),
        "straddling_groups": sum(piece.n_unique() - piece["group"].n_unique() for piece in groups),
        **flags.rename(_FLAGS).row(0, named=True),
    }
    causes = cases.collect(_causes, "path", "cause", "split").group_by("path", "cause").sum()
    causes = causes.with_columns(leaf=cause_of(pl.col("path")))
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
