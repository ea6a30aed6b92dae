"""Open a file by what it is, through any archives, and stream its items."""

import errno
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import BinaryIO, cast

from extractors.readers import archives, kinds, tables
from extractors.readers.delimited import csv_rows
from extractors.readers.documents import READERS
from extractors.readers.items import MAX_DOCUMENT_BYTES, MAX_NESTING, Document, Item, Unreadable, rejection_for
from extractors.readers.jsonstream import json_items
from extractors.readers.layouts import Layouts
from extractors.readers.sources import SourceFile, is_clutter
from schemas.errors import Quoted, UserError
from schemas.textfiles import SAMPLE_BYTES, encoding_of, text_stream

_READ_OUT_OF_ORDER = ("zip", "ole", "parquet")
_COPIED_IN_MEMORY = 32 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # which only writing can meet, so the source is not at fault


def scan(file: SourceFile, layouts: Layouts, member: archives.Listed | None = None) -> Iterator[tuple[Item, int]]:
    """Each item of the file, or of one of its `members_of`, with how many bytes of that have been read."""
    name, start = (f"{file.name}/{member.path}", member.info.header_offset) if member else (file.name, 0)
    try:
        with file.path.open("rb") as stream:
            contents = archives.stream_of(archives.zip_contents(stream, member.info)) if member else stream
            for item in scan_stream(contents, name, layouts, depth=1 if member else 0):
                yield item, 0 if stream.closed else stream.tell() - start
    except OSError as error:
        yield Item(name, rejection_for(error, "broken_file")), 0


def members_of(file: SourceFile) -> list[archives.Listed]:
    """Those of a zip, which can be scanned one by one. Any other file has none."""
    with suppress(Exception), file.path.open("rb") as stream:  # scanning the whole file says what is wrong with it
        if kinds.signed_kind(_head(stream)) == "zip" and kinds.zip_kind(stream) == "zip":
            return [member for member in archives.zip_listing(stream) if not _is_in_clutter(member.path)]
    return []


def _is_in_clutter(member: str) -> bool:
    return any(is_clutter(part) for part in PurePosixPath(member).parts if part != "..")


def scan_stream(stream: BinaryIO, name: str, layouts: Layouts, depth: int = 0, inner: str = "") -> Iterator[Item]:
    """A failure ends this file with one rejected item; what came before it is kept."""
    try:
        yield from _items(stream, name, PurePosixPath(inner or name), layouts, depth)
    except UserError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            sentence = "There is no room in {} to unpack {}; free some, or set TMPDIR to a folder on another disk."
            raise UserError(sentence, tempfile.gettempdir(), Quoted(name)) from None
        yield Item(name, rejection_for(error, "broken_file"))


def _head(stream: BinaryIO) -> bytes:
    if not stream.seekable():
        return cast(io.BufferedReader, stream).peek(SAMPLE_BYTES)
    head = stream.read(SAMPLE_BYTES)
    stream.seek(0)
    return head


def _items(stream: BinaryIO, name: str, path: PurePosixPath, layouts: Layouts, depth: int) -> Iterator[Item]:
    head = _head(stream)
    kind, opening, encoding = kinds.signed_kind(head), "", ""
    if kind in _READ_OUT_OF_ORDER and not stream.seekable():
        # Each step back in a packed stream would unpack it again from the start.
        with tempfile.SpooledTemporaryFile(_COPIED_IN_MEMORY) as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield from _items(cast(BinaryIO, copy), name, path, layouts, depth)
        return
    if kind in ("zip", "ole"):
        kind = kinds.zip_kind(stream) if kind == "zip" else kinds.ole_kind(stream)
        stream.seek(0)
    elif not kind:
        encoding = encoding_of(head)
        opening = head.decode(encoding, "ignore")
        kind = kinds.text_kind(opening, path.suffix.lower(), layouts)
        if len(head) == SAMPLE_BYTES:  # the rest may tell more
            encoding = ""

    if kind in READERS:
        yield _document(stream, name, path, kind, encoding)
    elif kind == "csv":
        yield from csv_rows(text_stream(stream, encoding), name, layouts)
    elif kind == "json":
        yield from json_items(text_stream(stream, encoding), name, opening, layouts)
    elif kind == "parquet":
        yield from tables.parquet_rows(stream, name, layouts)
    elif kind == "workbook":
        yield from tables.workbook_rows(stream, name, layouts)
    else:
        yield from _unpacked(stream, name, path, kind, layouts, depth + 1)


def _document(stream: BinaryIO, name: str, path: PurePosixPath, kind: str, encoding: str) -> Item:
    data = bytearray()
    while chunk := stream.read(SAMPLE_BYTES):
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            raise Unreadable("too_large", f"a document may have {MAX_DOCUMENT_BYTES >> 20} MB")
    return Item(name, Document(path.name, bytes(data), kind, encoding), len(data) // 3)


def _unpacked(
    stream: BinaryIO, name: str, path: PurePosixPath, kind: str, layouts: Layouts, depth: int
) -> Iterator[Item]:
    if depth > MAX_NESTING:
        raise Unreadable("too_deep", f"archives are nested more than {MAX_NESTING} deep")
    if kind in archives.COMPRESSIONS:
        inner = path.stem if path.suffix.lower() in (".gz", ".bz2", ".xz") else path.name
        yield from scan_stream(archives.stream_of(archives.decompressed(stream, kind)), name, layouts, depth, inner)
        return
    for member, contents in archives.zip_members(stream) if kind == "zip" else archives.tar_members(stream):
        if not _is_in_clutter(member):
            yield from scan_stream(archives.stream_of(contents), f"{name}/{member}", layouts, depth)
