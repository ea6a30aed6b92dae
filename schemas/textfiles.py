"""Bytes to text, for every file that a user hands in."""

import codecs
import io
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from schemas.errors import UserError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp950"]
SAMPLE_BYTES = 1 << 16
MARGIN = 1 << 12  # kept before the first telling byte, where a page declares its charset, and wanted after it

_TELLING = re.compile(rb"[^\x01-\x7f]")
_PASSAGE = re.compile(rb"[\x80-\xff][\x30-\xff]+")  # no byte below 0x30 is part of a longer character


def _samples(data: bytes) -> Iterator[bytes]:
    """The text from where it stops being ASCII; then its longest passages, since one bad byte spoils a sample."""
    telling = _TELLING.search(data)
    start = max(0, telling.start() - MARGIN) // 2 * 2 if telling else 0
    sample = data[start : start + SAMPLE_BYTES]
    yield sample
    if b"\0" in sample[:64]:  # passages would cut UTF-16 within its characters
        yield sample[:64]
    yield from sorted(_PASSAGE.findall(sample), key=len, reverse=True)[:8]


def encoding_of(data: bytes) -> str:
    import chardet

    answers = (chardet.detect(sample, include_encodings=ENCODINGS, no_match_encoding=None) for sample in _samples(data))
    return next((answer["encoding"] for answer in answers if answer["encoding"]), "utf-8")


class _Decoder(codecs.BufferedIncrementalDecoder):
    """Passes ASCII through, so that a stream's encoding is asked for only once there is something to tell it by."""

    _chosen: codecs.IncrementalDecoder | None = None

    def _buffer_decode(self, data: Any, errors: str, final: bool) -> tuple[str, int]:
        if not self._chosen:
            if data.isascii() and b"\0" not in data:
                return data.decode(), len(data)
            if len(data) >= SAMPLE_BYTES and not final and not _TELLING.search(data[:-MARGIN]):
                return "", 0
            self._chosen = codecs.getincrementaldecoder(encoding_of(data))(errors)
        return self._chosen.decode(data, final), len(data)


_CODEC = codecs.CodecInfo(codecs.utf_8_encode, codecs.utf_8_decode, incrementaldecoder=_Decoder)
_DETECTED = "causeway_detected"
codecs.register({_DETECTED: _CODEC}.get)
# surrogateescape itself gives up on bytes below 0x80, which damaged UTF-16 has.
codecs.register_error("causeway_surrogate", lambda error: ("\udcff", error.end))


def text_stream(stream: BinaryIO, encoding: str = "") -> TextIO:
    """Decode lazily. Bad bytes become lone surrogates, so that one row can be rejected and the rest read."""
    text = io.TextIOWrapper(io.BufferedReader(stream), encoding or _DETECTED, "causeway_surrogate")  # type: ignore[type-var]
    text._CHUNK_SIZE = SAMPLE_BYTES  # type: ignore[attr-defined]
    return text


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def read_text(path: str | Path) -> str:
    try:
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}; check the path.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8, UTF-16, GB18030 or Big5 text; save it again as UTF-8.") from None


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def read_user_words(path: str | None) -> tuple[str, ...]:
    """A user dictionary in THULAC's format: the first word of each line."""
    lines = read_text(path).splitlines() if path else []
    return tuple(sorted({line.split()[0] for line in lines if line.strip()}))
