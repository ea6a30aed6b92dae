"""Files that are read whole: text, web pages, XML, Word, PDF, and the court site's script response."""

import io
import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from extractors.readers import pages, tables, wordfiles, xmlfiles
from extractors.readers.dates import with_dates_settled
from extractors.readers.items import Document, Item
from extractors.readers.kinds import SHEET_SUFFIXES
from extractors.readers.layouts import Layouts, unknown_layout
from extractors.readers.pdfs import pdf_text
from extractors.readers.splitting import judgments_in
from extractors.text.traditional import simplified
from schemas.textfiles import text_stream

Rows = list[dict[str, Any]]
Sheet = list[list[str]]

_SCRIPT_RECORD = re.compile(r'jsonHtmlData\s*=\s*(?=")')
_SCRIPT_METADATA = re.compile(r"JSON\.stringify\((?=\{)")
_ROOT = re.compile(r"<([^\s<>/?!]+)")
_PAGE_ROOTS = ("html", "head", "meta", "body", "div", "p", "span", "table", "style", "script", "a", "h1", "title")
_MARKDOWN_HEADING = re.compile(r"\s*#{1,6} ")
_TITLE = re.compile("纠纷|争议|罪|判决书|裁定书|调解书|案$")
_DOWNLOAD_CODE = re.compile(r"\([A-Z\d.-]+\)$")
_LONGEST_COLUMN_NAME = 40


def document_items(document: Document, source: str, layouts: Layouts) -> list[Item]:
    """A row for each judgment. Where there are several, their places are numbered."""
    rows = READERS[document.kind](document, layouts)
    if len(rows) > 1:
        items = (Item(f"{source}:{number}", row) for number, row in enumerate(rows, 1))
        return list(with_dates_settled(items, layouts))
    row, stem = rows[0] if rows else {"text": ""}, simplified(PurePosixPath(document.name).stem)
    if row.keys() == {"text"} and _TITLE.search(stem):
        row["title"] = _DOWNLOAD_CODE.sub("", stem)
    return [Item(source, row)]


def _judgments(text: str) -> Rows:
    return [{"text": piece} for piece in judgments_in(simplified(text))]


def _suffix(document: Document) -> str:
    return PurePosixPath(document.name).suffix.lower()


def _decoded(document: Document) -> str:
    """A bad byte costs only the judgment that it is in."""
    return text_stream(io.BytesIO(document.data), document.encoding).read().removeprefix("\ufeff")


def _text_rows(document: Document, layouts: Layouts) -> Rows:
    text = _decoded(document)
    if script := _SCRIPT_RECORD.search(text):
        return [_script_row(text, script.end())]
    if _suffix(document) in (".md", ".markdown") or _MARKDOWN_HEADING.match(text):
        return _judgments(pages.html_text(pages.markdown_page(text)))
    if _is_xml(document, text):
        return _xml_rows(text, layouts)
    return _page_rows(text, document, layouts) if pages.is_html(text) else _judgments(text)


def _script_row(script: str, start: int) -> dict[str, Any]:
    decoder = json.JSONDecoder(strict=False)
    metadata = _SCRIPT_METADATA.search(script)
    row = decoder.raw_decode(script, metadata.end())[0] if metadata else {}
    return row | decoder.decode(decoder.raw_decode(script, start)[0])


def _is_xml(document: Document, text: str) -> bool:
    root = _ROOT.search(text) if document.kind == "markup" else None
    if not root or root[1].lower() in _PAGE_ROOTS:
        return False
    return _suffix(document) == ".xml" or text.lstrip().startswith("<?xml") or text.rstrip().endswith(f"</{root[1]}>")


def _xml_rows(text: str, layouts: Layouts) -> Rows:
    root = xmlfiles.parse_xml(text)
    if sheets := xmlfiles.sheets_of(root):
        return _sheet_rows(sheets, layouts, must_be_table=True)
    body = xmlfiles.office_body(root)
    if body is not None:
        return _judgments(xmlfiles.office_text(body))
    return xmlfiles.rows_of(root, layouts) or _judgments(xmlfiles.plain_text(root))


def _page_rows(html: str, document: Document, layouts: Layouts) -> Rows:
    body = pages.parse_page(html)
    text = pages.text_of(body)
    # A table beside the text is a menu, or the particulars of the one judgment on the page.
    sheets = pages.tables_of(body)
    if 2 * sum(len(cell) for sheet in sheets for row in sheet for cell in row) < len(text):
        return _judgments(text)
    return _sheet_rows(sheets, layouts, must_be_table=_suffix(document) in SHEET_SUFFIXES) or _judgments(text)


def _mht_rows(document: Document, layouts: Layouts) -> Rows:
    return [row for page in pages.mht_pages(document.data) for row in _page_rows(page, document, layouts)]


def _sheet_rows(sheets: list[Sheet], layouts: Layouts, must_be_table: bool) -> Rows:
    rows: Rows = []
    for sheet in sheets:
        index = tables.header_index(sheet[: tables.HEADER_SEARCH_ROWS], layouts)
        if index is None:
            continue
        header = sheet[index]
        below = [cells for cells in sheet[index + 1 :] if any(cells) and cells != header]
        if must_be_table or _is_table(header, below):
            names = tables.distinct(header)
            rows += [dict(zip(names, cells + [""] * len(header), strict=False)) for cells in below]
    if must_be_table and sheets and not rows:
        raise unknown_layout(tables.likeliest_header(max(sheets, key=len)[: tables.HEADER_SEARCH_ROWS]))
    return rows


def _is_table(header: list[str], below: Sheet) -> bool:
    """Not a judgment in table form, whose row 事实 holds the facts beside that label."""
    is_terse = all(len(name) <= _LONGEST_COLUMN_NAME and "。" not in name for name in header)
    return is_terse and 2 * sum(len(cells) == len(header) for cells in below) > len(below)


def _prose(read: Callable[[bytes], str]) -> Callable[[Document, Layouts], Rows]:
    return lambda document, _: _judgments(read(document.data))


READERS: dict[str, Callable[[Document, Layouts], Rows]] = {
    "text": _text_rows,
    "markup": _text_rows,
    "mht": _mht_rows,
    "pdf": _prose(pdf_text),
    "doc": _prose(wordfiles.doc_text),
    "docx": _prose(wordfiles.docx_text),
    "odt": _prose(wordfiles.odt_text),
    "rtf": _prose(wordfiles.rtf_text),
}
