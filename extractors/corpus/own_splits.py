"""The split that a source itself gives a document."""

import re
from functools import lru_cache

_NAMES = {"train": "train", "valid": "validation", "dev": "validation", "val": "validation", "test": "test"}
_NAMED = re.compile(r"(?<![a-z])(train|valid|dev|val|test)(?:ing|ation)?(?![a-z])")


def split_named_by(place: str) -> str | None:
    """The split that a source's column, file name or nearest folder gives."""
    return _split_of(place.rpartition(":")[0] or place)


@lru_cache(1024)
def _split_of(name: str) -> str | None:
    named = _NAMED.findall(name.lower())
    return _NAMES[named[-1]] if named else None
