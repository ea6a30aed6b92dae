"""Decide the fate of every document from its keys: a split, or a reason for its rejection."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from extractors.dataset import splits
from extractors.dataset.cutting import Cache
from extractors.dataset.likeness import find_likeness
from extractors.dataset.rejections import count_reasons
from extractors.dataset.shards import read_shard, sketches_of, unread_in
from extractors.dataset.sketches import SKETCH_BYTES
from extractors.readers.sources import NO_DOCUMENTS
from extractors.selection import Selector
from schemas.causes import PATH_JOINER
from schemas.dataset import REJECTED
from schemas.errors import UserError
from schemas.options import BuildOptions, CorpusOptions
from schemas.records import distinct_id

KEYS = (
    "id", "content_hash", "source", "reason", "detail", "court", "case_number", "date", "case_type", "document_type",
    "instance", "cause_source", "cause_paths", "related_numbers", "own_split", "defendants", "input_hash",
    "names_own_cause", "was_masked", "is_hand_coded",
)  # fmt: skip


def cause_of(path: pl.Expr) -> pl.Expr:
    return path.str.split(PATH_JOINER).list.last()


def read_keys(store: Cache, shards: Sequence[str]) -> pl.DataFrame:
    """One row an extracted document, in shard order, with ids that differ wherever the documents do."""
    frames = [
        pl.DataFrame(read_shard(store, name, KEYS)).with_columns(shard=pl.lit(i, pl.UInt32))
        for i, name in enumerate(shards)
    ]
    if not frames:
        raise UserError(NO_DOCUMENTS)
    is_shared = pl.col("content_hash").n_unique().over("id") > 1
    distinct = pl.when(is_shared).then(pl.format(distinct_id("{}", "{}"), "id", "content_hash")).otherwise("id")
    return pl.concat(frames, rechunk=True).with_row_index("row").with_columns(id=distinct)


class Funnel:
    """The cases still standing, and those rejected so far."""

    def __init__(self, keys: pl.DataFrame, store: Cache, shards: Sequence[str]) -> None:
        self.cases, self._store, self._shards = keys, store, shards
        self._rejected = [keys.clear().select("row", *REJECTED.names)]

    def reject(self, condition: pl.Expr, reason: str | pl.Expr, detail: str | pl.Expr = "") -> None:
        reason, detail = (pl.lit(value) if isinstance(value, str) else value for value in (reason, detail))
        marked = self.cases.with_columns(fails=condition.fill_null(False), why=reason, how=detail.cast(pl.String))
        self._rejected.append(marked.filter("fails").select("row", "id", "source", reason="why", detail="how"))
        self.cases = marked.filter(~pl.col("fails")).drop("fails", "why", "how")

    @property
    def rejected(self) -> pl.DataFrame:
        """Of the extracted documents."""
        return pl.concat(self._rejected)

    def all_rejected(self) -> Iterator[pa.Table]:
        yield from unread_in(self._store, self._shards)
        yield self.rejected.sort("row").drop("row").to_arrow().cast(REJECTED)

    def select(self, selector: Selector) -> None:
        if selector.case_type:
            self.reject(pl.col("case_type") != selector.case_type, "other_case_type", pl.col("case_type"))
        for name, test in selector.tests().items():
            self.reject(~test, "not_selected", name)

    def sample(self, options: CorpusOptions) -> None:
        if options.max_per_cause or options.sample:
            lots = splits.lots(self.cases["content_hash"], options.seed + 1)
            self.cases = self.cases.with_columns(lots).sort("lot", "id").drop("lot")
        place = pl.int_range(pl.len())
        if options.max_per_cause:
            self.reject(place.over(pl.col("cause_paths").list.first()) >= options.max_per_cause, "not_sampled", "cause")
        if options.sample:
            self.reject(place >= options.sample, "not_sampled", "sample")

    def check_some_left(self) -> None:
        """Name the reason that took most, and what to do about it."""
        if self.cases.is_empty():
            counts = count_reasons(self.all_rejected())
            reason = next(iter(counts))
            tables = (pl.DataFrame(table).filter(reason=reason) for table in self.all_rejected())
            first = next(row for table in tables for row in table.iter_rows(named=True))
            detail = f": {first['detail']}" if first["detail"] else ""
            advice = _ADVICE.get(reason, "run `causeway extract` on the sources to see how each is read")
            raise UserError(
                f"None of the {sum(counts.values()):,} documents can be kept, mostly for {reason} "
                f"(first at {first['source']}{detail}); {advice}."
            )


_ADVICE = {
    "other_case_type": "build the other type of case",
    "document_type": "keep them with --documents",
    "multi_defendant": "keep them with --multi-defendant",
    "multi_cause": "keep them with --multi-cause",
    "not_selected": "widen the selection",
    "not_sampled": "raise --share",
    "no_date": "drop --split date",
    "no_split": "name the files train, valid and test, or drop --split source",
}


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
        funnel.reject(pl.col("defendants") > 1, "multi_defendant", pl.col("defendants"))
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
