"""Every document's keys, and which of the documents still stand. No text is read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.lots import lots
from extractors.corpus.rejections import count_reasons
from extractors.corpus.selection import Selector
from extractors.corpus.shards import read_shard, unread_in
from extractors.corpus.spool import RunningTotal, Spool, joined
from extractors.readers.sources import NO_DOCUMENTS
from schemas.causes import PATH_JOINER
from schemas.errors import Quoted, UserError
from schemas.options import Sampling
from schemas.records import Kept, distinct_id, fields_kept
from schemas.storage.dataset import REJECTED

KEYS = (
    *fields_kept(Kept.KEYS), "reason", "detail", "related_numbers", "own_split", "defendant_count", "input_hash",
    "names_own_cause", "was_masked", "is_hand_coded", "is_erased", "people_replaced", "lost_particulars",
)  # fmt: skip


def cause_of(path: pl.Expr) -> pl.Expr:
    return path.str.split(PATH_JOINER).list.last()


def _placed(store: Cache, shards: Sequence[str], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """These columns of each shard, with a document's `shard`, its `place` there and its `row` among all."""
    rows = 0
    for number, name in enumerate(shards):
        frame = pl.DataFrame(read_shard(store, name, columns)).with_row_index("place")
        yield frame.with_columns(shard=pl.lit(number, pl.UInt32), row=pl.col("place") + rows)
        rows += len(frame)


def read_keys(store: Cache, shards: Sequence[str]) -> Spool:
    """One row an extracted document."""
    if not shards:
        raise UserError(NO_DOCUMENTS)
    return with_distinct_ids(Spool(store.folder, joined(_placed(store, shards, KEYS))))


def with_distinct_ids(keys: Spool) -> Spool:
    """Ids then differ wherever the documents do."""
    is_shared = (pl.col("content_hash") != pl.col("content_hash").first()).any().over("id")
    distinct = pl.when(is_shared).then(pl.format(distinct_id("{}", "{}"), "id", "content_hash")).otherwise("id")

    def renamed(piece: pl.DataFrame) -> pl.DataFrame:
        return piece if piece["id"].n_unique() == len(piece) else piece.with_columns(id=distinct)

    return keys.grouped("id").map(renamed)


class Ground(NamedTuple):
    """A reason to reject. Its expressions see one piece of the cases."""

    applies: pl.Expr
    reason: str | pl.Expr
    detail: str | pl.Expr = ""


def _first_that_applies(grounds: Sequence[Ground], values: Sequence[str | pl.Expr]) -> pl.Expr:
    chosen = pl.lit(None, pl.String)
    for ground, value in zip(grounds[::-1], values[::-1], strict=True):
        own = pl.lit(value) if isinstance(value, str) else value.cast(pl.String)
        chosen = pl.when(ground.applies).then(own).otherwise(chosen)
    return chosen


def selection_grounds(selector: Selector) -> list[Ground]:
    grounds = [Ground(~passes, "not_selected", name) for name, passes in selector.tests().items()]
    if selector.case_type:
        grounds.insert(0, Ground(pl.col("case_type") != selector.case_type, "other_case_type", pl.col("case_type")))
    return grounds


class Sieve:
    """The cases still standing, and those rejected so far."""

    def __init__(self, keys: Spool) -> None:
        self.keys, self.cases = keys, keys
        self.rejected = Spool(keys.folder, [pl.DataFrame(REJECTED.empty_table()).with_row_index("row")])
        """Of the extracted documents."""

    def sift(self, piece: pl.DataFrame, *grounds: Ground) -> pl.DataFrame:
        """The rows that pass. Each of the others is rejected on the first ground that applies."""
        reason = _first_that_applies(grounds, [ground.reason for ground in grounds])
        detail = _first_that_applies(grounds, [ground.detail for ground in grounds])
        marked = piece.select("row", "id", "source", reason=reason, detail=detail)
        fails = marked["reason"].is_not_null()
        self.rejected.add(marked.filter(fails))
        return piece.filter(~fails)

    def reject(self, *grounds: Ground) -> None:
        self.cases = self.cases.map(lambda piece: self.sift(piece, *grounds))

    def sample(self, options: Sampling) -> None:
        if not options.max_per_cause and not options.sample:
            return
        of_cause = RunningTotal(pl.lit(1), pl.col("cause_paths").list.first())
        of_all = RunningTotal(pl.lit(1), pl.lit(""))

        def drawn(piece: pl.DataFrame) -> pl.DataFrame:
            piece = piece.sort("lot", "id")
            if options.max_per_cause:
                is_late = pl.lit(of_cause.through(piece) > options.max_per_cause)
                piece = self.sift(piece, Ground(is_late, "not_sampled", "cause"))
            if options.sample:
                piece = self.sift(
                    piece, Ground(pl.lit(of_all.through(piece) > options.sample), "not_sampled", "sample")
                )
            return piece.drop("lot")

        with_lots = self.cases.map(lambda piece: piece.with_columns(lots(piece["content_hash"], options.seed + 1)))
        self.cases = with_lots.ordered("lot").map(drawn)


def in_order(rows: Spool) -> Iterator[pl.DataFrame]:
    """As the sources have them."""
    return (piece.sort("row") for piece in rows.ordered("row").pieces())


class Funnel(Sieve):
    """A sieve over extracted shards, which also knows the documents that they left unread."""

    def __init__(self, keys: Spool, store: Cache, shards: Sequence[str]) -> None:
        super().__init__(keys)
        self.store, self.shards = store, shards

    def unread(self) -> Iterator[pa.Table]:
        return unread_in(self.store, self.shards)

    def all_rejected(self) -> Iterator[pa.Table]:
        yield from self.unread()
        for piece in in_order(self.rejected):
            yield piece.drop("row").to_arrow().cast(REJECTED)

    def where(self, condition: pl.Expr, names: Sequence[str]) -> pl.DataFrame:
        """The ids of the few standing cases that meet a condition on these columns of their shards, with those."""
        met = (frame.filter(condition).select("row", *names) for frame in _placed(self.store, self.shards, names))
        found = pl.concat(Spool(self.store.folder, met).pieces())
        return self.cases.collect(lambda piece: piece.join(found, on="row"), "id", "row").sort("row").drop("row")

    def check_some_left(self) -> None:
        """Name the reason that took most, and what to do about it."""
        if not self.cases:
            counts = count_reasons(self.all_rejected())
            reason = next(iter(counts))
            tables = (pl.DataFrame(table).filter(reason=reason) for table in self.all_rejected())
            first = next(row for table in tables for row in table.iter_rows(named=True))
            detail = f": {first['detail']}" if first["detail"] else ""
            advice = _ADVICE.get(reason, "run `causeway extract` on the sources to see how each is read")
            sentence = "None of the {:,} documents can be kept, mostly for {} (first at {}); {}."
            raise UserError(sentence, sum(counts.values()), reason, Quoted(first["source"] + detail), advice)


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
