"""The members of zip and tar archives, and the contents of compressed files, as streams that go forward only."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, BinaryIO, NamedTuple, cast

from isal import isal_zlib

from extractors.readers.items import MAX_DOCUMENT_BYTES, MAX_EXPANSION, Unreadable
from schemas.textfiles import SAMPLE_BYTES, encoding_of

COMPRESSIONS: dict[str, Callable[..., Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}

_CHUNK = 1 << 18
_DEFLATE64_CHUNK = 1 << 11  # its inflater takes no limit, and a byte can unpack to 30,000
# From the zip specification: two flags, a method, and the header that stands before a member's name and data.
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
_DEFLATE64 = 9
_LOCAL_HEADER = struct.Struct("<4s22xHH")

Member = tuple[str, Iterator[bytes]]
"""A path and its contents, which are unpacked, or found damaged, only as they are read."""


class Listed(NamedTuple):
    """A zip's member, with all that it takes to read it."""

    path: str
    info: zipfile.ZipInfo


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest, self._position = chunks, memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        """Fills the buffer, so that one peek sees a whole sample."""
        filled = 0
        while filled < len(buffer):
            if not self._rest:
                chunk = next(self._chunks, None)
                if chunk is None:
                    break
                self._rest = memoryview(chunk)
            size = min(len(buffer) - filled, len(self._rest))
            buffer[filled : filled + size] = self._rest[:size]
            self._rest, filled = self._rest[size:], filled + size
        self._position += filled
        return filled


def stream_of(chunks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Chunks(chunks), SAMPLE_BYTES)


def _chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _CHUNK), b"")


def _check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > max(MAX_DOCUMENT_BYTES, MAX_EXPANSION * packed):
        raise Unreadable("too_large", f"unpacks to more than {MAX_EXPANSION} times its size")


def decompressed(stream: BinaryIO, compression: str) -> Iterator[bytes]:
    with COMPRESSIONS[compression](stream) as opened:
        for chunk in _chunks_of(opened):
            _check_expansion(opened.tell(), stream.tell())
            yield chunk


def tar_members(stream: BinaryIO) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8", bufsize=SAMPLE_BYTES) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it would keep every header
            if member.isfile():
                name = member.name.removeprefix("./").encode(errors="surrogateescape")
                yield name.decode(encoding_of(name), "replace"), _tar_contents(archive, member)
    for _ in _chunks_of(stream):  # the checksum of a compressed tar comes last
        pass


def _tar_contents(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    if member.issparse():
        _check_expansion(member.size, 0)
    yield from _chunks_of(cast(IO[bytes], archive.extractfile(member)))


def zip_listing(stream: BinaryIO) -> list[Listed]:
    size = stream.seek(0, io.SEEK_END)
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        # Members that overlap can each be modest, and together unpack without end.
        if sum(member.compress_size for member in members) > size:
            raise zipfile.BadZipFile
        # Windows and macOS write names in their own encoding without saying so; zipfile then assumes code page 437.
        unflagged = {
            member: member.orig_filename.encode("cp437") for member in members if not member.flag_bits & _UTF8_NAMES
        }
        encoding = encoding_of(b"\n".join(unflagged.values()))
    return [
        Listed(unflagged[member].decode(encoding, "replace") if member in unflagged else member.filename, member)
        for member in members
    ]


def zip_members(stream: BinaryIO) -> Iterator[Member]:
    return ((path, zip_contents(stream, member)) for path, member in zip_listing(stream))


def zip_contents(stream: BinaryIO, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """zipfile lacks Deflate64, which Windows uses for large files, and inflates at half of isal's speed."""
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable("broken_file", "has a password; unzip it first")
    _check_expansion(member.file_size, member.compress_size)
    if member.compress_type == zipfile.ZIP_DEFLATED:
        yield from _verified(_inflated(_packed(stream, member, _CHUNK // 4)), member)
    elif member.compress_type == _DEFLATE64:
        from inflate64 import Inflater

        yield from _verified(map(Inflater().inflate, _packed(stream, member, _DEFLATE64_CHUNK)), member)
    elif member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        _seek_contents(stream, member)
        with zipfile.ZipExtFile(stream, "r", member) as opened:  # a ZipFile would first read the whole listing
            yield from _chunks_of(cast(IO[bytes], opened))
    else:
        raise Unreadable("unsupported_format", "is packed by a rare method; unzip it first")


def _seek_contents(stream: BinaryIO, member: zipfile.ZipInfo) -> None:
    stream.seek(member.header_offset)
    signature, name_length, extra_length = _LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))
    if signature != b"PK\x03\x04":
        raise zipfile.BadZipFile
    stream.seek(name_length + extra_length, io.SEEK_CUR)


def _packed(stream: BinaryIO, member: zipfile.ZipInfo, step: int) -> Iterator[bytes]:
    _seek_contents(stream, member)
    for done in range(0, member.compress_size, step):
        yield stream.read(min(step, member.compress_size - done))


def _inflated(packed: Iterator[bytes]) -> Iterator[bytes]:
    inflater = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS)
    for chunk in packed:
        yield inflater.decompress(chunk)
        if inflater.eof:
            return
    yield inflater.flush()


def _verified(chunks: Iterator[bytes], member: zipfile.ZipInfo) -> Iterator[bytes]:
    size = checksum = 0
    for chunk in chunks:
        size, checksum = size + len(chunk), isal_zlib.crc32(chunk, checksum)
        if size > member.file_size:
            raise zipfile.BadZipFile
        yield chunk
    if (size, checksum) != (member.file_size, member.CRC):
        raise zipfile.BadZipFile
