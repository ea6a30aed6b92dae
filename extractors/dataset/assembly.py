"""Put finished bundles together as a dataset folder, and describe it in a manifest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.funnel import cause_of
from extractors.corpus.rejections import write_rejected
from extractors.corpus.spool import Spool
from extractors.dataset.withholding import STAND_IN, Shown
from extractors.dataset.writing import HASH_MODULUS, content_hash, profile_name
from schemas.causes import PATH_JOINER
from schemas.storage.dataset import CASES, SPLITS, data_name
from schemas.storage.files import link_or_copy, read_json

# What the corpus-wide stages decided about each kept case.
PLANNED = (
    "id",
    "source",
    "group",
    "split",
    cause_of(pl.col("path")).alias("cause"),
    pl.col("path").str.split(PATH_JOINER).alias("cause_path"),
    pl.col("cause_paths").list.eval(cause_of(pl.element())).alias("causes"),
    pl.col("cause_paths").list.eval(pl.element().str.split(PATH_JOINER)),
)


def _counted(values: pl.Series) -> dict[str, int]:
    return dict(values.value_counts().rows())


class _RejectedTally:
    """Counts and hashes the rejected documents as they pass, since there may be too many to hold."""

    def __init__(self) -> None:
        self.reasons, self.unknown_causes, self.hash = Counter[str](), Counter[str](), 0

    def passing(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        for table in tables:
            rejected = pl.DataFrame(table)
            self.reasons.update(_counted(rejected["reason"]))
            self.unknown_causes.update(_counted(rejected.filter(reason="unknown_cause")["detail"]))
            same_anywhere = pl.col("id").str.replace(STAND_IN, "")  # a stand-in depends on its folder's key
            self.hash += content_hash(rejected.select(same_anywhere, "reason").to_arrow())
            yield table


def _commonest(counts: Mapping[str, int], most: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most])


def profiles_of(store: Cache, bundles: Iterable[str]) -> list[Path]:
    """Where the profile of each of their files should lie."""
    files = ((store.path("bundles", name), store.sealed("bundles", name)) for name in bundles)
    return [folder / profile_name(split) for folder, names in files for split in SPLITS if split in names]


def assemble(folder: Path, store: Cache, bundles: Sequence[str], shown: Shown, read: int) -> dict[str, Any]:
    """Write the Parquet files and return the manifest's counts, hashes and statistics."""
    (folder / "data").mkdir()
    hashes, files = dict.fromkeys(SPLITS, 0), Counter[str]()
    lengths, templates = Counter[int](), Counter[str]()
    blanked = 0
    for name in bundles:
        summary = read_json(store.path("bundles", name) / "summary.json")
        lengths.update(dict(summary["lengths"]))
        templates.update(dict(summary["templates"]))
        blanked += summary["blanked"]
        for split, content in summary["hashes"].items():
            link_or_copy(store.path("bundles", name) / split, folder / data_name(split, files[split]))
            hashes[split] += content
            files[split] += 1
    rejected = _RejectedTally()
    write_rejected(rejected.passing(shown.all_rejected()), folder / "rejected.parquet")
    hashes["rejected"] = rejected.hash

    cases, reasons = shown.cases, _commonest(rejected.reasons)
    splits, paths, sums = cases.counts("split"), cases.counts("path"), _sums(cases)
    return {
        "columns": CASES.names,
        "counts": {
            "read": read,
            "kept": len(cases),
            **{split: splits.get(split, 0) for split in SPLITS},
            "rejected": sum(reasons.values()),
            "causes": len(paths),
        },
        "content_hashes": {name: f"{value % HASH_MODULUS:032x}" for name, value in hashes.items()},
        "rejected_by_reason": reasons,
        "unknown_causes": _commonest(rejected.unknown_causes, 20),
        "cause_paths": _commonest(paths),
        "cause_sources": _commonest(cases.counts("cause_source")),
        "templates": dict(sorted(templates.items())),
        "lengths": _lengths(lengths),
        "personal_data": {
            "cases_with_pseudonyms": sums["with_pseudonyms"],
            "people_replaced": sums["people_replaced"],
            "numbers_starred": blanked,
            "cases_that_lost_particulars": sums["lost_particulars"],
            "ids_withheld": sums["other_id"],
            "sources_withheld": sums["other_source"],
        },
        "leakage": {
            "copies_removed": reasons.get("duplicate", 0),
            **_relations(cases),
            "named_own_cause": sums["names_own_cause"],
            "masked": sums["was_masked"],
        },
    }


def _sums(cases: Spool) -> dict[str, int]:
    def summed(piece: pl.DataFrame) -> pl.DataFrame:
        return piece.select(
            "people_replaced",
            "lost_particulars",
            "names_own_cause",
            "was_masked",
            with_pseudonyms=pl.col("people_replaced") > 0,
            other_id=pl.col("id") != pl.col("real_id"),
            other_source=pl.col("source") != pl.col("real_source"),
        ).sum()

    return cases.collect(summed).sum().row(0, named=True)


def _relations(cases: Spool) -> dict[str, int]:
    """How far kept cases are copies of one another, or share a group."""

    def measured(piece: pl.DataFrame) -> pl.DataFrame:
        groups = piece.group_by("group").agg(
            size=pl.len(), train=(pl.col("split") == "train").sum(), test=(pl.col("split") == "test").sum()
        )
        return groups.select(
            copies_kept=len(piece) - piece.select(pl.coalesce("original", "real_id")).n_unique(),
            cases_in_groups=pl.col("size").filter(pl.col("size") > 1).sum(),
            largest_group=pl.max("size"),
            test_cases_grouped_with_train=pl.col("test").filter(pl.col("train") > 0).sum(),
        )

    columns = ("group", "split", "original", "real_id")
    pieces = cases.grouped("group", *columns).collect(measured, *columns)
    return pieces.sum().with_columns(largest_group=pieces["largest_group"].max()).row(0, named=True)


def _lengths(words: Counter[int], step: int = 50, most: int = 1000) -> dict[str, Any]:
    histogram = [0] * (most // step + 1)
    for length, cases in words.items():
        histogram[min(length, most) // step] += cases
    mean = sum(length * cases for length, cases in words.items()) / words.total()
    return {"mean_words": round(mean, 1), "step": step, "histogram": histogram}
