"""Bytes to text, for every file that a user hands in."""

import io
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from schemas.errors import UserError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]
SAMPLE_BYTES = 1 << 16


def encoding_of(head: bytes) -> str:
    import chardet

    return chardet.detect(head, include_encodings=ENCODINGS, no_match_encoding="utf-8")["encoding"] or "utf-8"


def text_stream(stream: BinaryIO, detect: Callable[[bytes], str] = encoding_of) -> TextIO:
    """Decode lazily. Bad bytes become lone surrogates, so that one row can be rejected and the rest read."""
    buffered = io.BufferedReader(stream, 1 << 20)  # type: ignore[type-var]
    encoding = detect(buffered.peek(SAMPLE_BYTES)[:SAMPLE_BYTES])
    return io.TextIOWrapper(buffered, encoding, errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data[:SAMPLE_BYTES])).removeprefix("\ufeff")


def read_text(path: str | Path) -> str:
    try:
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}; check the path.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8, UTF-16 or GB18030 text; save it again as UTF-8.") from None


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def read_user_words(path: str | None) -> tuple[str, ...]:
    """A user dictionary in THULAC's format: the first word of each line."""
    lines = read_text(path).splitlines() if path else []
    return tuple(sorted({line.split()[0] for line in lines if line.strip()}))
