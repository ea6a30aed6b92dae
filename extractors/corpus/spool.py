"""A table too large for memory, worked on a piece at a time.

A corpus-wide step first brings the rows that it must see together into one piece, with `grouped` or `ordered`, and is
then plain polars on each piece.
"""

import io
import os
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

PIECE_ROWS = 50_000
MOST_PIECES = 400  # past which they grow instead, since dealing writes a part of every piece for every piece
SAMPLED_A_PIECE = 64  # rows, from which the bounds of ordered pieces are chosen


def piece_count(rows: int) -> int:
    return min(max(-(-rows // PIECE_ROWS), 1), MOST_PIECES)


def joined(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small frames, put together into pieces."""
    held: list[pl.DataFrame] = []
    rows = 0
    for frame in frames:
        if rows >= PIECE_ROWS:
            yield pl.concat(held, rechunk=True)
            held, rows = [], 0
        held.append(frame)
        rows += len(frame)
    if held:
        yield pl.concat(held, rechunk=True)


class Spool:
    """Its file has no name, so the system removes it however the process ends."""

    def __init__(self, folder: Path | None, frames: Iterable[pl.DataFrame] = ()) -> None:
        """Each frame is a piece. The first gives the columns, even if it has no rows."""
        self.folder, self._rows = folder, 0
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._blank = pl.DataFrame()
        self._parts: dict[int, list[tuple[int, int]]] = {}
        """Of each piece, where they start in the file and their sizes."""
        for frame in frames:
            self.add(frame)

    @classmethod
    def dealt(cls, folder: Path | None, frames: Iterable[pl.DataFrame], piece: pl.Expr) -> "Spool":
        """`piece` numbers the piece of each row. Within one, rows keep their order."""
        spool = cls(folder)
        for frame in frames:
            spool.add(frame.clear())
            parts = frame.with_columns(_piece=piece).partition_by("_piece", include_key=False, as_dict=True)
            for (number,), part in parts.items():
                spool._write(number, part)
        return spool

    def __len__(self) -> int:
        return self._rows

    def add(self, frame: pl.DataFrame) -> None:
        if not self._blank.width:
            self._blank = frame.clear()
        if len(frame):
            self._write(len(self._parts), frame)

    def _write(self, piece: int, part: pl.DataFrame) -> None:
        written = io.BytesIO()  # since polars reports a full disk in words of its own
        part.write_ipc(written)
        start = self._file.seek(0, os.SEEK_END)
        self._parts.setdefault(piece, []).append((start, self._file.write(written.getbuffer())))
        self._rows += len(part)

    def _read(self, start: int, size: int, columns: Sequence[str]) -> pl.DataFrame:
        self._file.seek(start)
        return pl.read_ipc(self._file.read(size), columns=list(columns) or None)

    def _piece(self, number: int, columns: Sequence[str] = ()) -> pl.DataFrame:
        return pl.concat([self._read(*part, columns) for part in self._parts[number]])

    def pieces(self, *columns: str) -> Iterator[pl.DataFrame]:
        """At least one, with these columns or with all."""
        if not self._parts:
            yield self._blank.select(columns or pl.all())
        for number in sorted(self._parts):
            yield self._piece(number, columns)

    def map(self, change: Callable[[pl.DataFrame], pl.DataFrame], *columns: str) -> "Spool":
        """Pieces are changed once each, in order."""
        return Spool(self.folder, map(change, self.pieces(*columns)))

    def collect(self, reduce: Callable[[pl.DataFrame], pl.DataFrame], *columns: str) -> pl.DataFrame:
        """For results that are small. They go by the disk, or each would hold on to all its piece's strings."""
        return pl.concat(self.map(reduce, *columns).pieces())

    def grouped(self, key: str, *columns: str, count: int = 0) -> "Spool":
        """Rows with equal keys share a piece. Spools grouped into the same `count` of pieces can be joined."""
        count = count or piece_count(len(self))
        if count == 1 and set(self._parts) <= {0}:
            return self
        return Spool.dealt(self.folder, self.pieces(*columns), pl.col(key).hash() % count)

    def ordered(self, key: str) -> "Spool":
        """Every key of a piece is less than those of the next. A piece itself is not sorted."""
        count = piece_count(len(self))
        if count == 1:
            return self.grouped(key)
        stride = max(PIECE_ROWS // SAMPLED_A_PIECE, 1)
        sample = self.collect(lambda piece: piece.gather_every(stride), key).to_series().sort()
        bounds = sample.gather([len(sample) * number // count for number in range(1, count)])
        return Spool.dealt(self.folder, self.pieces(), pl.lit(bounds).search_sorted(pl.col(key), side="right"))

    def replaced(self, column: str, changes: "Spool") -> "Spool":
        """With each value of a column that `changes` has as `old` replaced by its `new`. Rows change places."""
        if not changes:
            return self
        count = piece_count(len(self) + len(changes))
        own, changes = self.grouped(column, count=count), changes.grouped("old", count=count)
        replaced = Spool(self.folder, [self._blank])
        for number, piece in zip(sorted(own._parts), own.pieces(), strict=False):
            if number in changes._parts:
                pairs = changes._piece(number)
                piece = piece.with_columns(pl.col(column).replace(pairs["old"], pairs["new"]))
            replaced.add(piece)
        return replaced

    def counts(self, column: str) -> dict[str, int]:
        """Of a column that has few values."""
        counts = Counter[str]()
        for piece in self.pieces(column):
            counts.update(dict(piece[column].value_counts().rows()))
        return dict(counts)


class RunningTotal:
    """A cumulative sum for each of a few keys, which goes on from one piece to the next."""

    def __init__(self, amount: pl.Expr, key: pl.Expr) -> None:
        self._amount, self._key = amount.cast(pl.Int64), key
        self._totals = Counter[str]()

    def through(self, piece: pl.DataFrame) -> pl.Series:
        """Up to and with each row."""
        rows = piece.with_columns(amount=self._amount, key=self._key).select("amount", "key")
        earlier = pl.col("key").replace_strict(dict(self._totals), default=0, return_dtype=pl.Int64)
        totals = rows.select(pl.col("amount").cum_sum().over("key") + earlier).to_series()
        self._totals.update(dict(rows.group_by("key").sum().rows()))
        return totals
