"""What a dataset says of its sources: stand-ins for ids, file names and details that may name someone."""

import hmac
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, starmap
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from extractors.corpus.cache import make_private
from extractors.corpus.funnel import Funnel, in_order
from extractors.corpus.spool import Spool
from extractors.dataset.plainness import ORDINARY_ID, holds_personal_number, is_plain, is_plain_cause
from extractors.text.redaction import without_particulars
from schemas.storage.dataset import REJECTED
from schemas.storage.files import whole_file

PRIVATE = ".causeway-private"
LOOK_UP = pa.schema(dict.fromkeys(("id", "source", "real_id", "real_source", "real_detail"), pa.string()))
NOT_SHOWN = "(not shown)"
STAND_IN = "^hidden-[0-9a-f]{12}$"

_COMPONENT = re.compile(r"[^/:!#]+")  # a folder, file, member, sheet or row
_SUFFIX = re.compile(
    r"\.(?:[ct]sv|jsonl?|parquet|xlsx?|docx?|pdf|txt|md|rtf|[xm]?html?|xml|zip|tar|gz)$", re.IGNORECASE
)
_ROW = r"^(?s)(.*?)((?::[0-9]{1,9})?)$"
_CAUSE_REASONS = ("rare_cause", "cause_not_in_train")


def _changed(values: pl.Series, change: Callable[[str], str]) -> dict[str, str]:
    return {value: new for value in values.drop_nulls().unique() if (new := change(value)) != value}


def _mapped(values: pl.Series, change: Callable[[str], str]) -> pl.Series:
    return values.replace(_changed(values, change))


def _key_in(folder: Path) -> bytes:
    """Without a secret, anyone could test a guess at a name or a telephone number against its stand-in."""
    make_private(folder)
    if not (folder / "key").exists():
        with whole_file(folder / "key") as partial:
            partial.write_text(os.urandom(16).hex(), encoding="ascii")
    return (folder / "key").read_bytes()


class Screen:
    """Shows only what plainly names no one. Where names are kept, only personal numbers are withheld."""

    def __init__(self, stand_in: Callable[[str], str], keeps_names: bool) -> None:
        self._stand_in, self._keeps_names = stand_in, keeps_names
        self._component = lru_cache(4096)(self._component_of)

    def _may_show(self, scrap: str) -> bool:
        return not holds_personal_number(scrap) if self._keeps_names else is_plain(scrap)

    def _component_of(self, name: str) -> str:
        if self._may_show(name):
            return name
        suffix = _SUFFIX.search(name)
        return self._stand_in(name) + (suffix[0] if suffix else "")

    def source(self, source: str) -> str:
        return _COMPONENT.sub(lambda component: self._component(component[0]), source)

    def sources(self, sources: pl.Series) -> pl.Series:
        files, rows = sources.str.extract_groups(_ROW).struct.unnest()
        return _mapped(files, self.source) + rows

    def _unfit(self, ids: pl.Series) -> list[str]:
        return [name for name in ids.filter(~ids.str.contains(ORDINARY_ID)).unique() if not self._may_show(name)]

    def ids(self, keys: Spool) -> Spool:
        """Each `old` id that cannot be shown, and its `new` one: its content's hash, as if it had no id."""

        def proposed(piece: pl.DataFrame) -> pl.DataFrame:
            is_unfit = pl.col("id").is_in(pl.Series(self._unfit(piece["id"]), dtype=pl.String).implode())
            return piece.select(old="id", new=pl.when(is_unfit).then("content_hash").otherwise("id"))

        def settled(piece: pl.DataFrame) -> pl.DataFrame:
            is_changed = pl.col("old") != pl.col("new")
            piece = piece.unique().with_columns(is_shared=pl.len().over("new") > 1).filter(is_changed).sort("old")
            numbered = pl.format("{}~c{}", "new", pl.int_range(1, pl.len() + 1).over("new"))
            return piece.select("old", new=pl.when("is_shared").then(numbered).otherwise("new"))

        proposals = keys.map(proposed, "id", "content_hash")
        if not any((piece["old"] != piece["new"]).any() for piece in proposals.pieces()):
            return Spool(keys.folder)
        return proposals.grouped("new").map(settled)

    def detail(self, reason: str, detail: str) -> str:
        if reason in _CAUSE_REASONS or reason.startswith("clashes_with"):
            return detail
        if self._keeps_names:
            return without_particulars(detail)
        if reason == "unknown_layout":  # the columns found are a row of data, where a table has no header
            return detail.partition("; found")[0]
        if reason == "unknown_cause":
            return detail if is_plain_cause(detail) else NOT_SHOWN
        is_ours = reason != "withheld" and detail.isascii()
        return detail if is_ours or is_plain(detail) else NOT_SHOWN


class Withholder(Screen):
    """`folder` is private, and lies beside the dataset."""

    def __init__(self, folder: Path, keeps_names: bool) -> None:
        super().__init__(self._keyed, keeps_names)
        self._folder, self._key = folder, _key_in(folder)

    def _keyed(self, scrap: str) -> str:
        return f"hidden-{hmac.digest(self._key, scrap.encode(), 'sha256').hex()[:12]}"

    def unread(self, unread: pl.DataFrame) -> pl.DataFrame:
        """A document that was never extracted has no hash of its content, so its id gets a stand-in."""
        shown = {name: self._stand_in(name) for name in self._unfit(unread["id"])}
        return self.rejected(_with_real(unread, "id", "detail").with_columns(pl.col("id").replace(shown)))

    def rejected(self, rejected: pl.DataFrame) -> pl.DataFrame:
        """Ids, and so the details of copies, are already as they are shown."""
        pairs = rejected.select("reason", "detail").filter(pl.col("reason") != "duplicate").drop_nulls().unique()
        details = pairs.with_columns(shown=pl.Series(starmap(self.detail, pairs.rows()), dtype=pl.String))
        return (
            _with_real(rejected, "source")
            .join(details, on=("reason", "detail"), how="left", maintain_order="left")
            .with_columns(source=self.sources(rejected["source"]), detail=pl.coalesce("shown", "detail"))
        )

    def write_look_up(self, cases: Iterable[pl.DataFrame], rejected: Iterable[pl.DataFrame]) -> None:
        """Every kept case, and each rejected document of which something is withheld."""
        differs = pl.any_horizontal(pl.col(name) != pl.col(f"real_{name}") for name in ("id", "source", "detail"))
        with whole_file(self._folder / "sources.parquet") as partial, pq.ParquetWriter(partial, LOOK_UP) as writer:
            for frame in cases:
                writer.write_table(_as(frame.with_columns(real_detail=pl.lit("")), LOOK_UP))
            for frame in rejected:
                writer.write_table(_as(frame.filter(differs), LOOK_UP))


def _with_real(frame: pl.DataFrame, *names: str) -> pl.DataFrame:
    return frame.with_columns(pl.col(*names).name.prefix("real_"))


def _as(frame: pl.DataFrame, schema: pa.Schema) -> pa.Table:
    return frame.select(schema.names).to_arrow().cast(schema)


class Shown:
    """A funnel's outcome as the dataset gives it."""

    def __init__(self, funnel: Funnel, withholder: Withholder) -> None:
        self._funnel, self._withholder = funnel, withholder
        named = ("id", "content_hash")
        ids = withholder.ids(Spool(funnel.keys.folder, chain(funnel.keys.pieces(*named), funnel.cases.pieces(*named))))

        def with_shown_source(cases: pl.DataFrame) -> pl.DataFrame:
            return _with_real(cases, "id", "source").with_columns(source=withholder.sources(cases["source"]))

        self.cases = funnel.cases.map(with_shown_source).replaced("id", ids)
        # A row's own id stands in for a missing original, since a piece would otherwise gather all such rows.
        original = pl.when(reason="duplicate").then("detail").otherwise("id")
        rejected = funnel.rejected.map(lambda piece: _with_real(piece, "id", "detail").with_columns(original=original))
        self._extracted = rejected.replaced("id", ids).replaced("original", ids)

    def _rejected(self) -> Iterator[pl.DataFrame]:
        for table in self._funnel.unread():
            if table:
                yield self._withholder.unread(pl.DataFrame(table))
        detail = pl.when(reason="duplicate").then("original").otherwise("detail")
        for piece in in_order(self._extracted):
            yield self._withholder.rejected(piece.with_columns(detail=detail))

    def all_rejected(self) -> Iterator[pa.Table]:
        return (_as(frame, REJECTED) for frame in self._rejected())

    def write_look_up(self) -> None:
        self._withholder.write_look_up(self.cases.pieces("id", "source", "real_id", "real_source"), self._rejected())
