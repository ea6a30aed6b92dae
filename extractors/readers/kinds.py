"""Tell what a file is by its content, since exports and downloads often bear the wrong suffix."""

import re
import zipfile
from typing import BinaryIO

from extractors.readers import tables
from extractors.readers.items import Unreadable
from extractors.readers.jsonstream import looks_like_json
from extractors.readers.layouts import Layouts
from extractors.readers.splitting import has_heading

WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".xlsm", ".et", ".ods")
SHEET_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
ARCHIVE_SUFFIXES = (".zip", ".gz", ".tgz", ".bz2", ".xz", ".tar")
_PROSE_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".html", ".htm", ".xhtml", ".xml", ".doc", ".js", ".xhr")
_BINARY_SUFFIXES = (*ARCHIVE_SUFFIXES, ".parquet", ".pdf", ".docx", ".xlsx", ".odt", ".ods")

_SIGNATURES = {
    "zip": rb"PK\x03\x04|PK\x05\x06|PK\x07\x08",
    "ole": rb"\xd0\xcf\x11\xe0",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "tar": rb".{257}ustar(?:\x00|  \x00)",
    "parquet": rb"PAR1",
    "pdf": rb"(?:\xef\xbb\xbf)?\s{0,99}%PDF",
    "rtf": rb"\s{0,99}\{\\rtf",
    # Mail headers, of which one is MIME's own.
    "mht": rb"(?:\xef\xbb\xbf)?(?:[\w\t -][ -~]{0,999}\r?\n){0,20}?(?i:MIME-Version):",
    "archive": rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd",
    "database": rb"SQLite format 3|.{4}Standard (?:Jet|ACE) DB",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|BM.{4}\x00{4}",
    "pickle": rb"\x80[\x02-\x05]",
    "arrow": rb"ARROW1",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (kind.encode(), pattern) for kind, pattern in _SIGNATURES.items()), re.DOTALL
)
_ADVICE = {
    "archive": "rar, 7z and zstd archives are not read; unpack it and give the folder",
    "database": "databases and SQL dumps are not read; export the table of judgments as CSV or JSON lines",
    "image": "images are not read; run OCR and give the text",
    "pickle": "pickles are not read, since opening one runs its code; save the table with to_parquet or to_csv",
    "arrow": "Arrow and Feather files are not read; save the table as Parquet",
    "ofd": "OFD files are not read; export it as PDF or text",
    "other": "this kind of file is not read; save judgments as text, Word or PDF, and tables as CSV",
}
# A statement at the start of a line, where a judgment that quotes one has prose before it.
_SQL = re.compile(r"^(?:INSERT INTO|CREATE TABLE|DROP TABLE|COPY \S+ \()", re.MULTILINE | re.IGNORECASE)
_SQL_OPENING = re.compile(r"--|/\*|#|[A-Za-z]+ ")
_MARKUP_OPENING = re.compile(r"<[?!a-zA-Z]|<\w+>\s*<")
_JSON_STRINGS = re.compile(r'\[\s*"')
_COLUMN_NAME = re.compile(r"[^\s：:。，]{0,20}")


def _refusal(kind: str) -> Unreadable:
    return Unreadable("unsupported_format", _ADVICE[kind])


def signed_kind(head: bytes) -> str:
    """The kind that a file's first bytes announce, if they do."""
    signature = _SIGNATURE.match(head)
    kind = str(signature.lastgroup) if signature else ""
    if kind in _ADVICE:
        raise _refusal(kind)
    return kind


def zip_kind(stream: BinaryIO) -> str:
    """Office files are zips too."""
    with zipfile.ZipFile(stream) as archive:
        names = set(archive.namelist())
        if "[Content_Types].xml" in names:
            folders = {name.partition("/")[0] for name in names}
            if not folders & {"word", "xl"}:
                raise _refusal("other")
            return "docx" if "word" in folders else "workbook"
        if {"mimetype", "content.xml"} <= names:
            with archive.open("mimetype") as mimetype:
                return "workbook" if b"spreadsheet" in mimetype.read(100) else "odt"
    if "OFD.xml" in names:
        raise _refusal("ofd")
    return "zip"


def ole_kind(stream: BinaryIO) -> str:
    """Word, Excel and WPS share this container."""
    import olefile

    container = olefile.OleFileIO(stream)
    if container.exists("EncryptedPackage"):
        raise Unreadable("broken_file", "has a password; save it without one")
    if container.exists("Workbook") or container.exists("Book"):
        return "workbook"
    if container.exists("WordDocument"):
        return "doc"
    raise Unreadable("broken_file", "holds neither a Word document nor a workbook")


def text_kind(opening: str, suffix: str, layouts: Layouts) -> str:
    """`json`, `csv`, `markup` or `text`. The suffix decides only what the content leaves open."""
    start = opening.lstrip("\ufeff \t\r\n")
    if looks_like_json(opening) or _JSON_STRINGS.match(start):
        return "json"
    if _MARKUP_OPENING.match(start):
        return "markup"
    if suffix in JSON_SUFFIXES and start.startswith(("{", "[")):
        return "json"
    if suffix == ".sql" or (_SQL_OPENING.match(start) and _SQL.search(start)):
        raise _refusal("database")
    lines = start.splitlines()[: tables.HEADER_SEARCH_ROWS]
    if _has_header(lines, layouts):
        return "csv"
    if suffix in _PROSE_SUFFIXES:
        return "text"
    opens_as_row = bool(lines) and any(mark in lines[0] for mark in tables.DELIMITERS + '"{[')
    if suffix in SHEET_SUFFIXES and layouts.mapping(tuple(lines[:1])):  # a table of one column
        return "csv"
    if not opens_as_row and has_heading(start[:500]):
        return "text"
    if suffix in _BINARY_SUFFIXES:
        raise Unreadable("broken_file", "damaged, or not what its name says")
    if suffix in JSON_SUFFIXES:
        return "json"
    if suffix in SHEET_SUFFIXES:
        return "csv"
    if "本院" in start:
        return "text"
    raise _refusal("other")


def _has_header(lines: list[str], layouts: Layouts) -> bool:
    """Of a known layout, or of an unknown one above what is plainly a row with a judgment in it."""
    if lines and layouts.mapping((lines[0].strip('"'),)) and lines[1:2] and lines[1].startswith('"'):
        return True
    for delimiter in tables.DELIMITERS:
        delimited = [line for line in lines if delimiter in line]
        rows = tables.split_lines(delimited, delimiter)
        index = tables.header_index(rows, layouts)
        if index is not None:
            # Under a court's heading, a cell that says 事实 belongs to a judgment in table form.
            return not has_heading("\n".join(lines[: lines.index(delimited[index]) + 1]))
        if len(rows) > 1 and delimiter in lines[0] and delimiter in lines[1]:
            is_terse = all(_COLUMN_NAME.fullmatch(cell) for cell in rows[0])
            if is_terse and "法院" not in lines[0] and "法院" in lines[1]:
                return True
    return False
