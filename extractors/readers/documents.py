"""Files that hold one judgment: text, HTML, XML, Word, PDF, and the court site's script response."""

import io
import json
import re
from pathlib import PurePosixPath
from typing import Any, Literal

from extractors.readers.items import MAX_DOCUMENT_BYTES, MAX_ROW_CHARACTERS, Document, Unreadable
from extractors.readers.tables import check_unpacked_size
from schemas.textfiles import decode

SUFFIXES = ("", ".txt", ".text", ".html", ".htm", ".xhtml", ".xml", ".doc", ".docx", ".pdf", ".js", ".xhr")
MAX_TAGS = 100_000  # HTML parsing is quadratic in the depth of nesting

_MARKUP = re.compile(r"<(?:!doctype|html|body|div|p|br|span|table|a)\b", re.IGNORECASE)
_BLOCKS = "div,p,br,tr,li,h1,h2,h3,h4,h5,h6,section,article"
_SCRIPT_RECORD = re.compile(r'jsonHtmlData\s*=\s*(?=")')
_SCRIPT_METADATA = re.compile(r"JSON\.stringify\((?=\{)")


def is_html(text: str) -> bool:
    return "<" in text and bool(_MARKUP.search(text))


def html_text(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if html.count("<") > MAX_TAGS:
        raise Unreadable("too_large", f"a page may have {MAX_TAGS:,} tags")
    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style", "head", "nav", "footer", "noscript"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    lines = (page.body.text() if page.body else "").split("\n")
    return "\n".join([line for line in map(str.strip, lines) if line])


def _pdf_text(data: bytes) -> str:
    import pypdfium2

    with pypdfium2.PdfDocument(data) as pdf:
        text = "\n".join(page.get_textpage().get_text_bounded() for page in pdf)
    if not text.strip():
        raise Unreadable("no_text_layer", "a scanned PDF needs OCR first")
    # A PDF has lines, not paragraphs: a long line that ends no sentence runs on, past any page number.
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if not re.fullmatch(r"[-—–\s\d/第页共，]*", line)]
    full = 0.7 * max(map(len, lines), default=0)
    return "".join(line if len(line) >= full and line[-1] not in "。：" else line + "\n" for line in lines)


def _word_text(data: bytes, kind: Literal["doc", "docx"]) -> str:
    import office_oxide

    check_unpacked_size(io.BytesIO(data), MAX_DOCUMENT_BYTES)
    return office_oxide.Document.from_bytes(data, kind).plain_text()


def _ole_text(data: bytes) -> str:
    """The court site's .doc downloads are HTML in Word's container."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        body = container.openstream("WordDocument").read()
    return decode(body.rstrip(b"\0")) if body.lstrip().startswith(b"<") else _word_text(data, "doc")


def _xml_row(text: str) -> dict[str, Any]:
    from defusedxml import ElementTree

    root = ElementTree.fromstring(text.lstrip())
    whole = next(root.iter("QW"), None)
    return {"text": whole.get("value", "") if whole is not None else "\n".join(root.itertext())}


def _script_row(script: str, start: int) -> dict[str, Any]:
    decoder = json.JSONDecoder(strict=False)
    metadata = _SCRIPT_METADATA.search(script)
    row = decoder.raw_decode(script, metadata.end())[0] if metadata else {}
    return row | decoder.decode(decoder.raw_decode(script, start)[0])


def document_row(document: Document) -> dict[str, Any]:
    """The document as a row. Its bytes say what it is, since downloads often bear the wrong suffix."""
    data, path = document.data, PurePosixPath(document.name)
    if data.startswith(b"%PDF"):
        text = _pdf_text(data)
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        text = _ole_text(data)
    elif data.startswith(b"PK\x03\x04"):
        text = _word_text(data, "docx")
    else:
        text = decode(data)
        if len(text) > MAX_ROW_CHARACTERS:
            raise Unreadable("too_large", f"a file of one document may have {MAX_ROW_CHARACTERS:,} characters")
        if script := _SCRIPT_RECORD.search(text):
            return _script_row(text, script.end())
        if path.suffix.lower() == ".xml":
            return _xml_row(text)
        if path.suffix.lower() == ".pdf" or text.startswith("{\\rtf"):
            raise Unreadable("broken_file", "not what its name says")
    is_title = re.search("纠纷|争议|罪|判决书|裁定书|调解书|案$", path.stem)
    return {"text": text, "title": re.sub(r"\([A-Z\d.-]+\)$", "", path.stem) if is_title else ""}
