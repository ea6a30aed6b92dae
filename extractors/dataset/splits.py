"""Give each case a split. No group straddles two, and no choice depends on the order of the input."""

import polars as pl

from extractors.corpus.lots import lots
from schemas.errors import UserError

HELD_OUT = 0.1  # each of validation and test


def stratified(cases: pl.DataFrame, seed: int) -> pl.DataFrame:
    """A group goes with its commonest cause. Within a cause, groups fill test and then validation in seeded order."""
    counts = cases.group_by("group", "path").len().sort("len", "path", descending=True)
    groups = counts.group_by("group", maintain_order=True).agg(pl.col("path").first(), size=pl.col("len").sum())
    share = pl.col("size").sum().over("path") * HELD_OUT
    groups = groups.with_columns(lots(groups["group"], seed), quota=share.round().clip(lower_bound=1)).sort(
        "lot", "group"
    )
    # A mass suit that would swamp its cause's test cases is for training.
    fits = pl.col("size") <= (pl.col("quota") / 4).ceil()
    before = (pl.col("size") * fits).cum_sum().over("path") - pl.col("size")
    groups = groups.select(
        "group",
        split=pl.when(fits & (before < pl.col("quota")))
        .then(pl.lit("test"))
        .when(fits & (before < 2 * pl.col("quota")))
        .then(pl.lit("validation"))
        .otherwise(pl.lit("train")),
    )
    cases = cases.join(groups, on="group")
    untrained = ~(pl.col("split") == "train").any().over("path")
    rescued = (untrained & (pl.col("group") == pl.col("group").min().over("path"))).alias("rescued")
    return (
        cases.with_columns(rescued)
        .with_columns(split=pl.when(pl.col("rescued").any().over("group")).then(pl.lit("train")).otherwise("split"))
        .drop("rescued")
    )


def by_date(cases: pl.DataFrame) -> pl.DataFrame:
    """The latest tenth is test and the tenth before it validation. One day is never divided."""
    share_before = (pl.col("date").rank("min") - 1) / pl.len()
    return cases.with_columns(
        split=pl.when(share_before >= 1 - HELD_OUT)
        .then(pl.lit("test"))
        .when(share_before >= 1 - 2 * HELD_OUT)
        .then(pl.lit("validation"))
        .otherwise(pl.lit("train"))
    )


def from_source(cases: pl.DataFrame) -> pl.DataFrame:
    if not cases.is_empty() and not (cases["own_split"] == "train").any():
        raise UserError("No source is marked as train; name the files train, valid and test, or drop --split source.")
    return cases.with_columns(split="own_split")


def clashing() -> pl.Expr:
    """The split that a case must yield to because its group reaches into it, or null. Test yields to none."""
    order = pl.col("split").replace_strict({"train": 0, "validation": 1, "test": 2})
    latest = order.max().over("group")
    return pl.when(order < latest).then(latest.replace_strict({0: "train", 1: "validation", 2: "test"}))
