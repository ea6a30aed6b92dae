"""Decide the fate of every document from its keys: a split, or a reason for its rejection."""

import polars as pl

from extractors.corpus.funnel import Funnel, Ground, cause_of, selection_grounds
from extractors.corpus.selection import Selector
from extractors.corpus.shards import sketches_of
from extractors.dataset import splits
from extractors.dataset.copies import CopyFinder
from schemas.errors import UserError
from schemas.options import BuildOptions

_ONLY_FOR_GROUNDS = ("case_type", "document_type", "court", "instance", "reason", "detail", "defendant_count")
_CAUSE = cause_of(pl.col("path"))


def _grounds(options: BuildOptions) -> list[Ground]:
    grounds = [
        Ground(~pl.col("document_type").is_in(options.documents), "document_type", pl.col("document_type")),
        Ground(pl.col("reason").is_not_null(), pl.col("reason"), pl.col("detail")),
    ]
    if not options.multi_defendant:
        grounds.append(Ground(pl.col("defendant_count") > 1, "multi_defendant", pl.col("defendant_count")))
    if not options.multi_cause:
        grounds.append(Ground(pl.col("cause_paths").list.len() > 1, "multi_cause", pl.col("cause_paths").list.len()))
    if options.split == "date":
        grounds.append(Ground(pl.col("date") == "", "no_date"))
    if options.split == "source":
        grounds.append(Ground(pl.col("own_split").is_null(), "no_split"))
    return grounds


def filter_cases(funnel: Funnel, selector: Selector, options: BuildOptions) -> CopyFinder:
    """Reject what a document's own keys rule out, and make the rest ready to be compared."""
    grounds = [*selection_grounds(selector), *_grounds(options)]

    def eligible(piece: pl.DataFrame) -> pl.DataFrame:
        return (
            funnel.sift(piece, *grounds).drop(_ONLY_FOR_GROUNDS).with_columns(path=pl.col("cause_paths").list.first())
        )

    funnel.cases = funnel.cases.map(eligible)
    funnel.check_some_left()
    return CopyFinder(funnel.cases, sketches_of(funnel.store, funnel.shards), funnel.store.path("spool", ""))


def _drop_rare(funnel: Funnel, minimum: int) -> None:
    funnel.check_some_left()
    counts = funnel.cases.counts("path")
    if (most := max(counts.values())) < minimum:
        raise UserError(
            f"No cause reaches the minimum frequency of {minimum}, since the commonest has {most} distinct cases; "
            "lower --min-frequency or add sources."
        )
    if rare := [path for path, count in counts.items() if count < minimum]:
        funnel.reject(Ground(pl.col("path").is_in(rare), "rare_cause", _CAUSE))


def _drop_untrained(funnel: Funnel) -> None:
    paths = funnel.cases.collect(lambda piece: piece.filter(split="train").unique(), "path", "split")["path"]
    funnel.reject(Ground(~pl.col("path").is_in(paths.unique().implode()), "cause_not_in_train", _CAUSE))


def _number_repeated_ids(funnel: Funnel) -> None:
    """For the copies that are kept."""
    repeat = pl.int_range(pl.len()).over("id", order_by=("own_split", "source"))
    renamed = pl.when(repeat > 0).then(pl.col("id") + "~" + repeat.cast(pl.String)).otherwise("id")
    funnel.cases = funnel.cases.grouped("id").map(lambda piece: piece.with_columns(id=renamed))


def _drop_copies(funnel: Funnel, options: BuildOptions) -> None:
    if options.as_published:
        _number_repeated_ids(funnel)
    elif options.split == "source":
        # Test stays whole, and a copy in another split is a clash, not a duplicate.
        family = (pl.coalesce("original", "id"), "own_split")
        order = (pl.col("original").is_not_null(), "content_hash", "id", "source")
        is_repeat = pl.int_range(pl.len()).over(*family, order_by=order) > 0
        funnel.reject(Ground(is_repeat & (pl.col("own_split") != "test"), "duplicate", pl.coalesce("original", "id")))
        _number_repeated_ids(funnel)
    else:
        funnel.reject(Ground(pl.col("original").is_not_null(), "duplicate", pl.col("original")))


def _split(funnel: Funnel, options: BuildOptions) -> None:
    if options.split == "stratified":
        _drop_rare(funnel, options.min_frequency)
        funnel.cases = splits.stratified(funnel.cases, options.seed, "id" if options.as_published else "group")
        return
    funnel.cases = splits.by_date(funnel.cases) if options.split == "date" else splits.from_source(funnel.cases)
    if not options.as_published:
        funnel.cases = funnel.cases.grouped("group")
        funnel.reject(Ground(splits.clashing().is_not_null(), "clashes_with_" + splits.clashing(), pl.col("group")))
    _drop_untrained(funnel)
    _drop_rare(funnel, options.min_frequency)


def deduplicate_and_split(funnel: Funnel, finder: CopyFinder, options: BuildOptions) -> None:
    """Leave the kept cases with `path`, `original`, `group` and `split`."""
    funnel.cases = finder.result()
    _drop_copies(funnel, options)
    funnel.sample(options)
    _split(funnel, options)
