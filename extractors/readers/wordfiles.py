"""The body of a word processor's file, without its headers, footers, comments, notes and deleted text."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any, Literal

from extractors.readers.items import MAX_DOCUMENT_BYTES, Unreadable
from extractors.readers.pages import html_text
from extractors.readers.tables import check_unpacked_size
from extractors.readers.xmlfiles import office_text, parse_xml
from schemas.textfiles import decode

_NOTES = ("footnote", "endnote")  # the library files comments as endnotes
# What follows each kind of node in the text.
_ENDINGS = {"paragraph": "\n", "heading": "\n", "line_break": "\n"}

_RTF_TOKEN = re.compile(r"\\deleted0?(?![a-z])|\\plain(?![a-z])|\\[\\{}]|[{}]")


def docx_text(data: bytes) -> str:
    check_unpacked_size(io.BytesIO(data), MAX_DOCUMENT_BYTES)
    return _body_text(data, "docx")


def doc_text(data: bytes) -> str:
    """The court site's .doc downloads are HTML in Word's container."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        body = container.openstream("WordDocument").read()
    return html_text(decode(body.rstrip(b"\0"))) if body.lstrip().startswith(b"<") else _body_text(data, "doc")


def _body_text(data: bytes, kind: Literal["doc", "docx"]) -> str:
    import office_oxide

    sections = office_oxide.Document.from_bytes(data, kind).to_ir()["sections"]
    return "".join(_pieces([section["elements"] for section in sections]))


def _pieces(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _pieces(child)
    elif isinstance(node, dict) and node.get("type") not in _NOTES:
        if node.get("type") == "text":
            yield node["text"]
        elif "cells" in node:
            yield "\t".join("".join(_pieces(cell)).strip() for cell in node["cells"]) + "\n"
        else:
            yield from _pieces(list(node.values()))
            yield _ENDINGS.get(node.get("type", ""), "")


def odt_text(data: bytes) -> str:
    check_unpacked_size(io.BytesIO(data), MAX_DOCUMENT_BYTES)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return office_text(parse_xml(archive.read("content.xml").decode()))


def rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    rtf = decode(data)
    text = rtf_to_text(_without_deletions(rtf), encoding="gb18030")
    # RTF writes a rare character as two halves. The library marks the end of a table's cell with a bar.
    return text.encode("utf-16", "surrogatepass").decode("utf-16").replace("|", "\t")


def _without_deletions(rtf: str) -> str:
    """The library keeps tracked deletions, each of which runs to the end of its group, and misses a file cut short."""
    kept: list[str] = []
    depth = position = 0
    deleted_at: int | None = None
    for token in _RTF_TOKEN.finditer(rtf):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if deleted_at is None:
            if token[0] == r"\deleted":
                kept.append(rtf[position : token.start()])
                deleted_at = depth
        elif depth < deleted_at or (depth == deleted_at and token[0] in (r"\deleted0", r"\plain")):
            position, deleted_at = token.start(), None
    if depth > 0:
        raise Unreadable("broken_file", "the RTF is cut short")
    return "".join(kept) + rtf[position:]
