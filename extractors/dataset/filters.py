"""Decide the fate of every document from its keys: a split, or a reason for its rejection."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from extractors.corpus.cache import Cache
from extractors.corpus.funnel import Funnel, cause_of
from extractors.corpus.selection import Selector
from extractors.corpus.shards import sketches_of
from extractors.corpus.sketches import SKETCH_BYTES
from extractors.dataset import splits
from extractors.dataset.copies import find_likeness
from schemas.errors import UserError
from schemas.options import BuildOptions


def _with_likeness(cases: pl.DataFrame, store: Cache, shards: Sequence[str], total: int) -> pl.DataFrame:
    path = store.path("spool", "sketches")
    with path.open("wb") as file:
        for block in sketches_of(store, shards):
            file.write(block.data)
    cases = find_likeness(cases, np.asarray(np.memmap(path, np.uint8, "r", shape=(total, SKETCH_BYTES))))
    path.unlink()
    return cases


def _drop_rare(funnel: Funnel, minimum: int) -> None:
    funnel.check_some_left()
    most = funnel.cases["path"].value_counts()["count"].max()
    funnel.reject(pl.len().over("path") < minimum, "rare_cause", pl.col("cause"))
    if funnel.cases.is_empty():
        raise UserError(
            f"No cause reaches the minimum frequency of {minimum}, since the commonest has {most!s} distinct cases; "
            "lower --min-frequency or add sources."
        )


def _number_repeated_ids(funnel: Funnel) -> None:
    """For the copies that are kept."""
    repeat = pl.int_range(pl.len()).over("id", order_by=("own_split", "source"))
    renamed = pl.when(repeat > 0).then(pl.col("id") + "~" + repeat.cast(pl.String)).otherwise("id")
    funnel.cases = funnel.cases.with_columns(id=renamed)


def _drop_copies(funnel: Funnel, options: BuildOptions) -> None:
    if options.as_published:
        _number_repeated_ids(funnel)
    elif options.split == "source":
        # Test stays whole, and a copy in another split is a clash, not a duplicate.
        family = (pl.coalesce("original", "id"), "own_split")
        order = (pl.col("original").is_not_null(), "content_hash", "id", "source")
        is_repeat = pl.int_range(pl.len()).over(*family, order_by=order) > 0
        funnel.reject(is_repeat & (pl.col("own_split") != "test"), "duplicate", pl.coalesce("original", "id"))
        _number_repeated_ids(funnel)
    else:
        funnel.reject(pl.col("original").is_not_null(), "duplicate", pl.col("original"))


def _split(funnel: Funnel, options: BuildOptions) -> None:
    if options.split == "stratified":
        alone = funnel.cases.with_columns(group="id", likeness="group") if options.as_published else funnel.cases
        funnel.cases = splits.stratified(alone, options.seed).with_columns(group=pl.coalesce("^likeness$", "group"))
        return
    funnel.cases = splits.by_date(funnel.cases) if options.split == "date" else splits.from_source(funnel.cases)
    if not options.as_published:
        funnel.reject(splits.clashing().is_not_null(), "clashes_with_" + splits.clashing(), pl.col("group"))
    funnel.reject(~(pl.col("split") == "train").any().over("path"), "cause_not_in_train", pl.col("cause"))
    _drop_rare(funnel, options.min_frequency)


def assign(
    keys: pl.DataFrame, store: Cache, shards: Sequence[str], selector: Selector, options: BuildOptions
) -> Funnel:
    """Leave the kept cases with `path`, `group` and `split`."""
    funnel = Funnel(keys, store, shards)
    funnel.select(selector)
    funnel.reject(~pl.col("document_type").is_in(options.documents), "document_type", pl.col("document_type"))
    funnel.reject(pl.col("reason").is_not_null(), pl.col("reason"), pl.col("detail"))
    if not options.multi_defendant:
        funnel.reject(pl.col("defendant_count") > 1, "multi_defendant", pl.col("defendant_count"))
    if not options.multi_cause:
        funnel.reject(pl.col("cause_paths").list.len() > 1, "multi_cause", pl.col("cause_paths").list.len())
    if options.split == "date":
        funnel.reject(pl.col("date") == "", "no_date")
    if options.split == "source":
        funnel.reject(pl.col("own_split").is_null(), "no_split")
    funnel.check_some_left()

    path = pl.col("cause_paths").list.first()
    cases = funnel.cases.with_columns(path=path, cause=cause_of(path))
    funnel.cases = _with_likeness(cases, store, shards, len(keys))
    _drop_copies(funnel, options)
    funnel.sample(options)
    if options.split == "stratified":
        _drop_rare(funnel, options.min_frequency)
    _split(funnel, options)
    return funnel
