"""Seeded draws that depend on a document alone, and not on its place in the input."""

import polars as pl
import xxhash

LOTS = 1 << 64


def lot(key: str, seed: int) -> int:
    """A seeded random number below LOTS, the same in every version of every library."""
    return xxhash.xxh3_64_intdigest(key.encode(), seed)


def lots(keys: pl.Series, seed: int) -> pl.Series:
    return pl.Series("lot", [lot(key, seed) for key in keys], pl.UInt64)
