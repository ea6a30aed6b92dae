"""Measure a dataset's files for the Great Expectations gate, and stop if they fail it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from extractors.masking import written_names
from schemas.causes import cause_tree
from schemas.dataset import CASES, REJECTED
from schemas.errors import UserError
from schemas.expectations import Check, run_gate
from schemas.rules import TextSettings

LEAK_RULES = ("no group in two splits", "no cause name in the text")
_PROFILE = {
    "id": pl.String,
    "group": pl.String,
    "cause": pl.String,
    "path": pl.String,
    "incomplete": pl.Boolean,
    "names_a_cause": pl.Boolean,
    "split": pl.String,
}


def _has_schema(path: Path, schema: pa.Schema) -> bool:
    """Other libraries save the same strings and lists in other widths."""
    try:
        return pl.read_parquet_schema(path) == pl.DataFrame(schema.empty_table()).schema
    except (OSError, pl.exceptions.PolarsError):
        return False


def profile_file(path: Path, settings: TextSettings, out: Path) -> None:
    """Write a file's rows without their text. A file that cannot be read as cases leaves no profile."""
    if not _has_schema(path, CASES):
        return
    names = list(written_names(settings.rules.cause))
    words = [pl.col(column).list.join("") for column in ("tokens", "claim_tokens")]
    # Words that spell their text need no search of their own.
    texts = [
        pl.col("fact"),
        pl.col("claim"),
        *(pl.when(w != pl.col(t)).then(w) for w, t in zip(words, ("fact", "claim"), strict=True)),
    ]
    required = ("id", "fact", "claim", "tokens", "cause", "cause_path", "group")
    columns = [
        pl.col("id", "group", "cause"),
        pl.col("cause_path").list.join("/").alias("path"),
        (
            pl.any_horizontal(pl.col(required).is_null()) | (pl.col("fact") == "") | (pl.col("tokens").list.len() == 0)
        ).alias("incomplete"),
        pl.concat_str(texts, separator="\n", ignore_nulls=True).str.contains_any(names).alias("names_a_cause"),
        pl.lit(path.name.partition("-")[0]).alias("split"),
    ]
    try:
        with pq.ParquetFile(path) as file:
            batches = file.iter_batches(4096, columns=[*required, "claim_tokens"], use_threads=False)
            profiles = [pl.DataFrame(pa.table(batch)).select(columns) for batch in batches]
    except (OSError, pa.ArrowException):
        return
    pl.concat([pl.DataFrame(schema=_PROFILE), *profiles]).write_ipc(out)


def check_dataset(folder: Path, manifest: Mapping[str, Any], profiles: Sequence[Path]) -> list[Check]:
    settings, rejected = manifest["settings"], folder / "rejected.parquet"
    readable = [path for path in profiles if path.exists()]
    cases = pl.concat([pl.DataFrame(schema=_PROFILE), *(pl.read_ipc(path.read_bytes()) for path in readable)])
    has_rejected = _has_schema(rejected, REJECTED)
    totals = {
        "files_off_schema": len(profiles) - len(readable) + (not has_rejected),
        "incomplete": cases["incomplete"].sum(),
        "repeated_ids": len(cases) - cases["id"].n_unique(),
        "read": manifest["counts"]["read"],
        "accounted": len(cases) + (pq.read_metadata(rejected).num_rows if has_rejected else 0),
        "straddling_groups": len(cases.select("group", "split").unique()) - cases["group"].n_unique(),
        "naming_a_cause": cases["names_a_cause"].sum(),
    }
    causes = (
        cases.fill_null("")
        .group_by("path", "cause")
        .agg(cases=pl.len(), train=(pl.col("split") == "train").sum())
        .with_columns(leaf=pl.col("path").str.split("/").list.last())
    )
    tree = cause_tree(settings["case_type"], TextSettings.model_validate(manifest["text"]).rules.cause)
    checks = run_gate(
        {"totals": pl.DataFrame([totals]), "causes": causes},
        ["/".join(path) for path in tree.paths],
        settings["min_frequency"],
        waived=LEAK_RULES if settings["as_published"] else (),
    )
    if failed := [f"“{check.rule}”" for check in checks if not check.success]:
        raise UserError(f"The dataset fails validation on {', '.join(failed)}; build it again from its sources.")
    return checks
