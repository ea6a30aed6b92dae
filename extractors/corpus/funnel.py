"""Every document's keys, and which of the documents still stand. No text is read."""

from collections.abc import Iterator, Sequence

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.lots import lots
from extractors.corpus.rejections import count_reasons
from extractors.corpus.selection import Selector
from extractors.corpus.shards import read_shard, unread_in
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


def read_keys(store: Cache, shards: Sequence[str]) -> pl.DataFrame:
    """One row an extracted document, in shard order, with ids that differ wherever the documents do."""
    frames = [
        pl.DataFrame(read_shard(store, name, KEYS)).with_columns(shard=pl.lit(i, pl.UInt32))
        for i, name in enumerate(shards)
    ]
    if not frames:
        raise UserError(NO_DOCUMENTS)
    return with_distinct_ids(pl.concat(frames, rechunk=True).with_row_index("row"))


def with_distinct_ids(keys: pl.DataFrame) -> pl.DataFrame:
    is_shared = pl.col("content_hash").n_unique().over("id") > 1
    distinct = pl.when(is_shared).then(pl.format(distinct_id("{}", "{}"), "id", "content_hash")).otherwise("id")
    return keys.with_columns(id=distinct)


class Sieve:
    """The cases still standing, and those rejected so far."""

    def __init__(self, keys: pl.DataFrame) -> None:
        self.keys, self.cases = keys, keys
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

    def select(self, selector: Selector) -> None:
        if selector.case_type:
            self.reject(pl.col("case_type") != selector.case_type, "other_case_type", pl.col("case_type"))
        for name, test in selector.tests().items():
            self.reject(~test, "not_selected", name)

    def sample(self, options: Sampling) -> None:
        if options.max_per_cause or options.sample:
            drawn = lots(self.cases["content_hash"], options.seed + 1)
            self.cases = self.cases.with_columns(drawn).sort("lot", "id").drop("lot")
        place = pl.int_range(pl.len())
        if options.max_per_cause:
            self.reject(place.over(pl.col("cause_paths").list.first()) >= options.max_per_cause, "not_sampled", "cause")
        if options.sample:
            self.reject(place >= options.sample, "not_sampled", "sample")


class Funnel(Sieve):
    """A sieve over extracted shards, which also knows the documents that they left unread."""

    def __init__(self, keys: pl.DataFrame, store: Cache, shards: Sequence[str]) -> None:
        super().__init__(keys)
        self.store, self._shards = store, shards

    def all_rejected(self) -> Iterator[pa.Table]:
        yield from unread_in(self.store, self._shards)
        yield self.rejected.sort("row").drop("row").to_arrow().cast(REJECTED)

    def with_columns(self, names: Sequence[str]) -> pl.DataFrame:
        """The standing cases' ids, with more of their shards' columns."""
        more = pl.concat([pl.DataFrame(read_shard(self.store, shard, names)) for shard in self._shards])
        return self.cases.select("id").hstack(more[self.cases["row"]])

    def check_some_left(self) -> None:
        """Name the reason that took most, and what to do about it."""
        if self.cases.is_empty():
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
