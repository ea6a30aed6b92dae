"""Put finished bundles together as a dataset folder, and describe it in a manifest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.funnel import cause_of
from extractors.corpus.rejections import write_rejected
from extractors.dataset.withholding import STAND_IN, Shown
from extractors.dataset.writing import HASH_MODULUS, content_hash
from schemas.causes import PATH_JOINER
from schemas.storage.dataset import CASES, SPLITS, data_name
from schemas.storage.files import link_or_copy, read_json


def planned_columns(cases: pl.DataFrame) -> pl.DataFrame:
    """What the corpus-wide stages decided about each kept case."""
    causes = pl.col("cause_paths").list.eval(cause_of(pl.element()))
    return cases.select(
        "shard",
        "row",
        "id",
        "source",
        "cause",
        "group",
        "split",
        cause_path=pl.col("path").str.split(PATH_JOINER),
        causes=causes,
        cause_paths=pl.col("cause_paths").list.eval(pl.element().str.split(PATH_JOINER)),
    )


def _counted(values: pl.Series) -> dict[str, int]:
    counts = values.rename("value").value_counts().sort("count", "value", descending=[True, False])
    return dict(counts.rows())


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


def _commonest(counts: Counter[str], most: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most])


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
    in_train = pl.col("group").is_in(cases.filter(split="train")["group"].implode())
    return {
        "columns": CASES.names,
        "counts": {
            "read": read,
            "kept": len(cases),
            **{split: int((cases["split"] == split).sum()) for split in SPLITS},
            "rejected": sum(reasons.values()),
            "causes": cases["path"].n_unique(),
        },
        "content_hashes": {name: f"{value % HASH_MODULUS:032x}" for name, value in hashes.items()},
        "rejected_by_reason": reasons,
        "unknown_causes": _commonest(rejected.unknown_causes, 20),
        "cause_paths": _counted(cases["path"]),
        "cause_sources": _counted(cases["cause_source"]),
        "templates": dict(sorted(templates.items())),
        "lengths": _lengths(lengths),
        "personal_data": {
            "cases_with_pseudonyms": int((cases["people_replaced"] > 0).sum()),
            "people_replaced": int(cases["people_replaced"].sum()),
            "numbers_starred": blanked,
            "cases_that_lost_particulars": int(cases["lost_particulars"].sum()),
            "ids_withheld": int((cases["id"] != cases["real_id"]).sum()),
            "sources_withheld": int((cases["source"] != cases["real_source"]).sum()),
        },
        "leakage": {
            "copies_removed": reasons.get("duplicate", 0),
            "copies_kept": len(cases) - cases.select(pl.coalesce("original", "id")).n_unique(),
            "cases_in_groups": len(cases.filter(pl.len().over("group") > 1)),
            "largest_group": cases["group"].value_counts()["count"].max(),
            "test_cases_grouped_with_train": len(cases.filter(in_train, split="test")),
            "named_own_cause": int(cases["names_own_cause"].sum()),
            "masked": int(cases["was_masked"].sum()),
        },
    }


def _lengths(words: Counter[int], step: int = 50, most: int = 1000) -> dict[str, Any]:
    histogram = [0] * (most // step + 1)
    for length, cases in words.items():
        histogram[min(length, most) // step] += cases
    mean = sum(length * cases for length, cases in words.items()) / words.total()
    return {"mean_words": round(mean, 1), "step": step, "histogram": histogram}
