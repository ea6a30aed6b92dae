"""XML: records, Word's and LibreOffice's documents, and Excel's sheets."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from extractors.readers.items import Unreadable
from extractors.readers.layouts import Layouts

MAX_DEPTH = 200
MAX_COLUMNS = 1000

_PARAGRAPHS = ("p", "h")
_SPACING = {"tab": "\t", "s": " ", "br": "\n", "cr": "\n", "line-break": "\n"}
# Headers, footers, comments, notes, deleted text, field codes, pictures and settings, in Word or OpenDocument.
_NOT_BODY = frozenset((
    "hdr", "ftr", "annotation", "note", "footnote", "endnote", "del", "moveFrom", "delText", "tracked-changes",
    "instrText", "binData", "binary-data", "fldData", "pPr", "rPr", "sectPr", "Fallback",
))  # fmt: skip


# What scripts that write XML by hand leave unescaped. Within CDATA an ampersand is in order.
_BARE_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def parse_xml(text: str) -> Element:
    """Names lose their namespaces. A stray ampersand or control character does not cost every record."""
    try:
        return _parsed(text)
    except ParseError:
        return _parsed(_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", _CONTROL.sub(" ", text)))


def _parsed(text: str) -> Element:
    from defusedxml.ElementTree import iterparse

    depth = 0
    for event, element in iterparse(io.StringIO(text.lstrip()), ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_DEPTH:
            raise Unreadable("too_deep", f"its elements are nested more than {MAX_DEPTH} deep")
        if event == "end":
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    return element


def office_body(root: Element) -> Element | None:
    """The body of a document saved by Word, WPS or LibreOffice."""
    is_office = root.tag in ("wordDocument", "package", "document-content") or "mimetype" in root.attrib
    return next(root.iter("body"), None) if is_office else None


def office_text(element: Element) -> str:
    return "".join(_office_pieces(element, is_in_paragraph=False)).strip()


def _office_pieces(element: Element, is_in_paragraph: bool) -> Iterator[str]:
    is_insertion = element.get("type") == "Word.Insertion"
    if element.tag in _NOT_BODY and not is_insertion:
        return
    is_in_paragraph = is_in_paragraph or element.tag in _PARAGRAPHS
    yield _SPACING.get(element.tag, "")
    if is_in_paragraph:
        yield _without_layout(element.text)
    for child in element:
        yield from _office_pieces(child, is_in_paragraph)
        if is_in_paragraph:
            yield _without_layout(child.tail)
    if element.tag in _PARAGRAPHS:
        yield "\n"


def _without_layout(text: str | None) -> str:
    """Line breaks and indents between tags lay out the XML, not the document."""
    return "" if not text or (text.isspace() and "\n" in text) else text


def sheets_of(root: Element) -> list[list[list[str]]]:
    """The cells of each sheet, if this is Excel 2003 XML or a flat OpenDocument spreadsheet."""
    if root.tag == "Workbook":
        return [[_excel_cells(row) for row in sheet.iter("Row")] for sheet in root.iter("Worksheet")]
    sheets = root.findall("body/spreadsheet/table")
    return [[_open_document_cells(row) for row in sheet.iter("table-row")] for sheet in sheets]


def _excel_cells(row: Element) -> list[str]:
    cells: list[str] = []
    for cell in row.findall("Cell"):
        # Empty cells are left out, and the next one says where it stands.
        column = min(int(cell.get("Index", 0)), MAX_COLUMNS)
        cells += [""] * (column - 1 - len(cells))
        cells.append("".join(text for data in cell.findall("Data") for text in data.itertext()))
        cells += [""] * min(int(cell.get("MergeAcross", 0)), MAX_COLUMNS - len(cells))
    return cells


def _open_document_cells(row: Element) -> list[str]:
    cells: list[str] = []
    for cell in row:
        cells += [office_text(cell)] * min(int(cell.get("number-columns-repeated", 1)), MAX_COLUMNS - len(cells))
    return cells


def plain_text(element: Element) -> str:
    """An element a line, except those that stand within a sentence."""
    if any(text and not text.isspace() for text in (element.text, *(child.tail for child in element))):
        pieces = [element.text or ""]
        for child in element:
            pieces += [plain_text(child), "\n" if child.tag in ("br", "p") else "", child.tail or ""]
        return "".join(pieces)
    return "\n".join(filter(None, map(plain_text, element)))


def rows_of(root: Element, layouts: Layouts) -> list[dict[str, Any]]:
    """The records in the XML, or none if it is one running text."""
    if wholes := list(root.iter("QW")):
        return [{"text": whole.get("value") or plain_text(whole)} for whole in wholes]
    level = [root]
    while level:
        name = Counter(element.tag for element in level).most_common(1)[0][0]
        rows = [_row(element) for element in level if element.tag == name]
        if any(_is_record(row, layouts, is_alone=len(rows) == 1) for row in rows):
            return rows
        texts = [plain_text(element) for element in level if element.tag == name]
        if sum(map(_is_whole_judgment, texts)) > max(1, len(texts) / 2):
            return [{"text": text} for text in texts]
        level = [child for element in level for child in element]
    return []


def _row(element: Element) -> dict[str, Any]:
    """A repeated child is a list. A database's dump names each field in an attribute."""
    fields: dict[str, list[str]] = {name: [value] for name, value in element.attrib.items()}
    for child in element:
        name = child.get("name", child.tag) if child.tag in ("field", "column") else child.tag
        fields.setdefault(name, []).append(plain_text(child))
    if not len(element) and element.text:
        fields["text"] = [element.text]
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def _is_record(row: dict[str, Any], layouts: Layouts, is_alone: bool) -> bool:
    """Not a paragraph that happens to be called `text`, nor one judgment whose sections have elements of their own."""
    mapping = layouts.mapping(tuple(row))
    if "text" not in mapping:
        return bool(mapping) and not is_alone
    text = row[mapping["text"][0]]
    if not isinstance(text, str):
        return False
    if is_alone:
        return len(mapping) > 1 and 2 * len(text) > sum(len(str(value)) for value in row.values())
    return bool(mapping.keys() - {"text", "id"}) or _is_whole_judgment(text)


def _is_whole_judgment(text: str) -> bool:
    return "一案" in text and "本院" in text and "如下" in text
