"""Put finished bundles together as a dataset folder, and describe it in a manifest."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from extractors.corpus.cache import Cache
from extractors.corpus.funnel import Funnel, cause_of
from extractors.corpus.rejections import count_reasons, write_rejected
from extractors.dataset.writing import HASH_MODULUS, content_hash
from schemas.causes import PATH_JOINER
from schemas.storage.dataset import CASES, SPLITS, data_name
from schemas.storage.files import link_or_copy, read_json


def planned_columns(cases: pl.DataFrame) -> pl.DataFrame:
    """What the corpus-wide stages decided about each kept case."""
    causes = pl.col("cause_paths").list.eval(cause_of(pl.element()))
    return cases.select(
        "shard", "row", "id", "cause", "group", "split", cause_path=pl.col("path").str.split(PATH_JOINER), causes=causes
    )


def _counted(values: pl.Series, most: int | None = None) -> dict[str, int]:
    counts = values.rename("value").value_counts().sort("count", "value", descending=[True, False])
    return dict(counts.rows()[:most])


def assemble(folder: Path, store: Cache, bundles: Sequence[str], funnel: Funnel, read: int) -> dict[str, Any]:
    """Write the Parquet files and return the manifest's counts, hashes and statistics."""
    (folder / "data").mkdir()
    hashes, files = dict.fromkeys(SPLITS, 0), Counter[str]()
    lengths, templates = Counter[int](), Counter[str]()
    for name in bundles:
        summary = read_json(store.path("bundles", name) / "summary.json")
        lengths.update(dict(summary["lengths"]))
        templates.update(dict(summary["templates"]))
        for split, content in summary["hashes"].items():
            link_or_copy(store.path("bundles", name) / split, folder / data_name(split, files[split]))
            hashes[split] += content
            files[split] += 1
    write_rejected(funnel.all_rejected(), folder / "rejected.parquet")
    hashes["rejected"] = sum(content_hash(table.select(["id", "reason"])) for table in funnel.all_rejected() if table)

    cases, reasons = funnel.cases, count_reasons(funnel.all_rejected())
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
        "unknown_causes": _counted(funnel.rejected.filter(reason="unknown_cause")["detail"], 20),
        "cause_paths": _counted(cases["path"]),
        "cause_sources": _counted(cases["cause_source"]),
        "templates": dict(sorted(templates.items())),
        "lengths": _lengths(lengths),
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
