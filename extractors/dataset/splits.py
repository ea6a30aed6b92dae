"""Give each case a split. No group straddles two, and no choice depends on the order of the input."""

from itertools import accumulate

import polars as pl

from extractors.corpus.lots import LOTS, lots
from extractors.corpus.spool import RunningTotal, Spool
from schemas.errors import UserError

HELD_OUT = 0.1  # each of validation and test
# As cases are added, a cause's splits end at other lots, but nearly always between these, unless it is small.
MARGIN = (0.06, 0.26)
SMALL_QUOTA = 40
FEW_CASES = 100_000  # whose files are soon written again, so that the margin need not be kept apart


def _groups(cases: pl.DataFrame) -> pl.DataFrame:
    """In seeded order, each with its commonest cause."""
    counts = cases.group_by("lot", "path").len().sort("lot", "len", "path", descending=[False, True, True])
    return counts.group_by("lot", maintain_order=True).agg(pl.col("path").first(), size=pl.col("len").sum())


def _quotas(groups: Spool) -> dict[str, int]:
    sizes = groups.collect(lambda piece: piece.group_by("path").sum(), "path", "size").group_by("path").sum()
    return dict(sizes.select("path", (pl.col("size") * HELD_OUT).round().clip(lower_bound=1).cast(pl.Int64)).rows())


def _with_every_cause_trained(cases: Spool, unit: str) -> Spool:
    def by_cause(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by("path").agg((pl.col("split") == "train").any(), pl.col(unit).min())

    causes = cases.collect(by_cause, "path", "split", unit).group_by("path").agg(pl.any("split"), pl.min(unit))
    rescued = causes.filter(~pl.col("split"))[unit]
    if rescued.is_empty():
        return cases
    split = pl.when(pl.col(unit).is_in(rescued.implode())).then(pl.lit("train")).otherwise("split")
    return cases.map(lambda piece: piece.with_columns(split=split))


def stratified(cases: Spool, seed: int, unit: str) -> Spool:
    """Within a cause, groups fill test and then validation. The column `unit` says which cases are a group.

    `is_marginal` marks the cases that a larger corpus may move. With files of their own, they leave the rest unchanged.
    """
    cases = cases.map(lambda piece: piece.with_columns(lots(piece[unit], seed))).ordered("lot")
    groups = cases.map(_groups, "lot", "path")
    quota = pl.col("path").replace_strict(_quotas(groups))
    # A mass suit that would swamp its cause's test cases is for training.
    fits = pl.col("size") <= (quota / 4).ceil()
    held_out = RunningTotal(pl.when(fits).then("size").otherwise(0), pl.col("path"))
    may_move = (pl.col("lot") / float(LOTS)).is_between(*MARGIN) | (quota < SMALL_QUOTA)
    is_marginal = may_move & (len(cases) > FEW_CASES)

    def with_splits(piece: pl.DataFrame, own_groups: pl.DataFrame) -> pl.DataFrame:
        before = pl.lit(held_out.through(own_groups)) - pl.col("size")
        split = (
            pl.when(fits & (before < quota))
            .then(pl.lit("test"))
            .when(fits & (before < 2 * quota))
            .then(pl.lit("validation"))
            .otherwise(pl.lit("train"))
        )
        return piece.join(own_groups.select("lot", split=split, is_marginal=is_marginal), on="lot").drop("lot")

    return _with_every_cause_trained(Spool(cases.folder, map(with_splits, cases.pieces(), groups.pieces())), unit)


def _split_after(share: float) -> str:
    if share >= 1 - HELD_OUT:
        return "test"
    return "validation" if share >= 1 - 2 * HELD_OUT else "train"


def by_date(cases: Spool) -> Spool:
    """The latest tenth is test and the tenth before it validation. One day is never divided."""
    counts = cases.counts("date")
    days = sorted(counts)
    earlier = accumulate((counts[day] for day in days), initial=0)
    splits = {day: _split_after(count / len(cases)) for day, count in zip(days, earlier, strict=False)}
    return cases.map(lambda piece: piece.with_columns(split=pl.col("date").replace_strict(splits)))


def from_source(cases: Spool) -> Spool:
    if cases and "train" not in cases.counts("own_split"):
        raise UserError("No source is marked as train; name the files train, valid and test, or drop --split source.")
    return cases.map(lambda piece: piece.with_columns(split="own_split"))


def clashing() -> pl.Expr:
    """The split that a case must yield to because its group reaches into it, or null. Test yields to none."""
    order = pl.col("split").replace_strict({"train": 0, "validation": 1, "test": 2})
    latest = order.max().over("group")
    return pl.when(order < latest).then(latest.replace_strict({0: "train", 1: "validation", 2: "test"}))
