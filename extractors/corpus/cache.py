"""Finished work, kept under the fingerprint of what made it."""

import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import xxhash


@cache
def code_fingerprint() -> str:
    """Any change to the code or to its built-in rules makes cached work stale."""
    root, digest = Path(__file__).parents[2], xxhash.xxh3_64()
    for package in ("extractors", "schemas"):
        for path in sorted((root / package).rglob("*")):
            if path.suffix in (".py", ".toml", ".tsv"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def fingerprint(*parts: str | bytes) -> str:
    digest = xxhash.xxh3_128(code_fingerprint().encode())
    for part in parts:
        digest.update(part if isinstance(part, bytes) else part.encode())
        digest.update(b"\0")
    return digest.hexdigest()


class Cache:
    """Finished work, each piece named by the fingerprint of what made it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    def path(self, kind: str, name: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name

    def keep_only(self, kind: str, names: Iterable[str]) -> None:
        wanted = set(names)
        for path in (self.folder / kind).glob("*"):
            if path.name not in wanted:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
