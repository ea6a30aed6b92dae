"""Open a file by what it is, through any archives, and stream its items."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO, cast

from isal import isal_zlib

from extractors.readers import tables
from extractors.readers.delimited import csv_rows
from extractors.readers.documents import SUFFIXES
from extractors.readers.items import (
    MAX_DOCUMENT_BYTES,
    MAX_EXPANSION,
    MAX_NESTING,
    Document,
    Item,
    Unreadable,
    rejection_for,
)
from extractors.readers.jsonstream import json_items, looks_like_json
from extractors.readers.layouts import Layouts
from extractors.readers.sources import SourceFile, is_clutter
from schemas.textfiles import SAMPLE_BYTES, encoding_of, text_stream

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
UTF8_NAMES = 0x800  # a zip member's flag


def scan(file: SourceFile, layouts: Layouts) -> Iterator[tuple[Item, int]]:
    """Each item, with how many bytes of the file have been read."""
    try:
        with file.path.open("rb") as stream:
            for item in scan_stream(stream, file.name, layouts):
                yield item, 0 if stream.closed else stream.tell()
    except OSError as error:
        yield Item(file.name, rejection_for(error, "broken_file")), 0


def scan_stream(stream: BinaryIO, name: str, layouts: Layouts, depth: int = 0, inner: str = "") -> Iterator[Item]:
    """A failure ends this file with one rejected item; what came before it is kept."""
    try:
        yield from _items(stream, name, PurePosixPath(inner or name), layouts, depth)
    except Exception as error:
        yield Item(name, rejection_for(error, "broken_file"))


def _items(stream: BinaryIO, name: str, path: PurePosixPath, layouts: Layouts, depth: int) -> Iterator[Item]:
    suffix = path.suffix.lower()
    if suffix in (".zip", ".gz") and depth >= MAX_NESTING:
        raise Unreadable("too_deep", f"archives are nested more than {MAX_NESTING} deep")
    if suffix == ".zip":
        yield from _members(stream, name, layouts, depth + 1)
    elif suffix == ".gz":
        yield from scan_stream(cast(BinaryIO, _BoundedGzip(fileobj=stream)), name, layouts, depth + 1, path.stem)
    elif suffix == ".parquet":
        yield from tables.parquet_rows(stream, name, layouts)
    elif suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        yield from tables.workbook_rows(stream, name, layouts)
    elif suffix in (".csv", ".tsv"):
        yield from csv_rows(text_stream(stream), name, layouts)
    elif suffix in (*JSON_SUFFIXES, *SUFFIXES):
        head = stream.read(SAMPLE_BYTES)
        stream.seek(0)
        opening = head.decode(encoding_of(head), "ignore") if suffix in (*JSON_SUFFIXES, ".txt", "") else ""
        if suffix in JSON_SUFFIXES or looks_like_json(opening):
            yield from json_items(text_stream(stream), name, opening, layouts)
        elif tables.has_header(opening, layouts):  # Excel saves "Unicode text" as tab-separated .txt
            yield from csv_rows(text_stream(stream), name, layouts)
        else:
            data = stream.read(MAX_DOCUMENT_BYTES + 1)
            if len(data) > MAX_DOCUMENT_BYTES:
                raise Unreadable("too_large", f"a document may have {MAX_DOCUMENT_BYTES >> 20} MB")
            yield Item(name, Document(path.name, data), len(data) // 3)
    else:
        raise Unreadable("unsupported_format", f"{suffix} files are not read")


def _check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > max(MAX_DOCUMENT_BYTES, MAX_EXPANSION * packed):
        raise Unreadable("too_large", f"unpacks to more than {MAX_EXPANSION} times its size")


class _BoundedGzip(gzip.GzipFile):
    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer)
        _check_expansion(self.tell(), cast(BinaryIO, self.fileobj).tell())
        return size


def _members(stream: BinaryIO, name: str, layouts: Layouts, depth: int) -> Iterator[Item]:
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        # Windows and macOS write names in their own encoding without saying so; zipfile then assumes code page 437.
        unflagged = {
            member: member.orig_filename.encode("cp437") for member in members if ~member.flag_bits & UTF8_NAMES
        }
        encoding = encoding_of(b"\n".join(unflagged.values()))
        for member in members:
            path = unflagged[member].decode(encoding, "replace") if member in unflagged else member.filename
            if any(is_clutter(part) for part in PurePosixPath(path).parts if part != ".."):
                continue
            try:
                if member.flag_bits & 1:
                    raise Unreadable("broken_file", "has a password; unzip it first")
                _check_expansion(member.file_size, member.compress_size)
                with archive.open(member) as opened:
                    # Inflating is a third of all reading, which one core does, and zipfile has no setting for it.
                    if member.compress_type == zipfile.ZIP_DEFLATED:
                        opened._decompressor = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS)  # type: ignore[attr-defined]
                    yield from scan_stream(cast(io.BufferedReader, opened), f"{name}/{path}", layouts, depth)
            except Exception as error:
                yield Item(f"{name}/{path}", rejection_for(error, "broken_file"))
