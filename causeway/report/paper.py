"""A Word document set as Chinese court papers are. It knows nothing of cases."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import IO, Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import Table, _Cell, _Row

SONG, FANGSONG, HEI, LATIN = "宋体", "仿宋", "黑体", "Times New Roman"
WIDTH = 160  # millimetres between the margins
LONGEST_PROPERTY = 255  # characters
_UNSPLIT_ROW = 200  # characters. A longer row may run over the page, or it would leave half of one empty.
_OPENING_ROWS = 3  # stay together, so that no table starts with one row at the foot of a page
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LEFT, _CENTRE, _RIGHT = WD_ALIGN_PARAGRAPH.LEFT, WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.RIGHT
# Font, size in points, alignment, and points before and after.
_STYLES = {
    "Normal": (SONG, 12, _LEFT, 0, 0),
    "Title": (HEI, 22, _CENTRE, 0, 16),
    "Heading 1": (HEI, 15, _LEFT, 16, 8),
    "Heading 2": (HEI, 13, _LEFT, 12, 6),
    "Heading 3": (HEI, 12, _LEFT, 12, 6),
    "Body Text": (SONG, 12, _LEFT, 2, 4),
    "Table Lead": (SONG, 12, _LEFT, 2, 6),
    "Quote": (FANGSONG, 12, _LEFT, 0, 4),
    "Caption": (HEI, 10.5, _LEFT, 8, 4),
    "Footer": (SONG, 9, _CENTRE, 0, 0),
    "Header": (HEI, 9, _CENTRE, 0, 0),
    "Table Text": (SONG, 10.5, _LEFT, 2, 2),
    "Table Figure": (SONG, 10.5, _CENTRE, 2, 2),
    "Table Label": (HEI, 10.5, _CENTRE, 2, 2),
    "Note": (SONG, 9, _LEFT, 4, 4),
    "Signature": (SONG, 12, _RIGHT, 18, 0),
}


def _writable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _lines(text: str) -> list[str]:
    return [_writable(line).strip() for line in text.splitlines() if line.strip()] or [""]


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


class Paper:
    def __init__(self, title: str, author: str) -> None:
        self._document = docx.Document()
        self._set_styles()
        self._set_page()
        self._set_properties(title, author)
        self._document.add_paragraph(title, "Title")

    def _set_styles(self) -> None:
        styles = self._document.styles
        for name, (font, size, alignment, before, after) in _STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            # The template's theme fonts, colours and rules would outrank what is set here.
            style.element._remove_rPr()
            for border in style.element.xpath("w:pPr/w:pBdr"):
                border.getparent().remove(border)
            style.font.name, style.font.size, style.font.color.rgb = LATIN, Pt(size), RGBColor(0, 0, 0)
            style.element.rPr.rFonts.set(qn("w:eastAsia"), font)
            style.element.rPr.append(_element("lang", eastAsia="zh-CN"))
            layout = style.paragraph_format
            layout.alignment, layout.space_before, layout.space_after = alignment, Pt(before), Pt(after)
            layout.line_spacing = Pt(size * (1.6 if size >= 12 else 1.4))
        for name in ("Body Text", "Table Lead", "Quote"):
            styles[name].paragraph_format.first_line_indent = Pt(24)  # two characters
        for name in ("Caption", "Table Lead", "Signature"):
            styles[name].paragraph_format.keep_with_next = True

    def _set_page(self) -> None:
        page = self._document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm((210 - WIDTH) / 2)
        footer = page.footer.paragraphs[0]
        for before, field, after in (("第 ", "PAGE", " 页"), ("　共 ", "NUMPAGES", " 页")):
            footer.add_run(before)
            number = _element("fldSimple", instr=field)
            number.append(footer.add_run("1")._r)  # stands until the pages are laid out
            footer._p.append(number)
            footer.add_run(after)
        settings = self._document.settings.element
        for language in settings.xpath("w:themeFontLang"):  # the template's is Japanese
            language.set(qn("w:eastAsia"), "zh-CN")
        for mode in settings.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
            mode.set(qn("w:val"), "15")  # or Word opens it in compatibility mode

    def _set_properties(self, title: str, author: str) -> None:
        properties = self._document.core_properties
        properties.author = properties.last_modified_by = _writable(author)[:LONGEST_PROPERTY]
        properties.title, properties.comments, properties.language = title, "", "zh-CN"
        properties.created = properties.modified = datetime.now(UTC)
        relations = self._document.part.package.rels
        for key, relation in list(relations.items()):
            if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL:  # a picture of the template
                del relations[key]

    def mark_every_page(self, text: str) -> None:
        self._document.sections[0].header.paragraphs[0].text = text

    def heading(self, text: str, level: int = 1) -> None:
        self._document.add_heading(" ".join(_lines(text)), level)

    def write(self, text: str, style: str = "Body Text") -> None:
        for line in _lines(text):
            self._document.add_paragraph(line, style)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], widths: Sequence[int]) -> None:
        """Its header repeats on every page. `widths` are proportions, and all but the widest column are centred."""
        table = self._table(widths)
        top = self._row(table, header, ["Table Label"] * len(header), keep_with_next=True)
        top._tr.get_or_add_trPr().append(_element("tblHeader"))
        self._body(table, rows, ["Table Text" if width == max(widths) else "Table Figure" for width in widths])

    def particulars(self, rows: Iterable[tuple[str, str]]) -> None:
        """A label and its value on each row."""
        self._body(self._table((1, 5)), list(rows), ("Table Label", "Table Text"))

    def blank(self, prompt: str, height: int, keep_with_next: bool = False) -> None:
        """A box to write in, `height` millimetres at least."""
        row = self._table([1]).add_row()  # free to run over the page as it is filled
        _fill(row.cells[0], prompt, "Table Text", keep_with_next)
        row.height, row.cells[0].vertical_alignment = Mm(height), WD_CELL_VERTICAL_ALIGNMENT.TOP

    def _table(self, widths: Sequence[int]) -> Table:
        table = self._document.add_table(0, len(widths), "Table Grid")
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Mm(WIDTH * width / sum(widths))
        return table

    def _body(self, table: Table, rows: Sequence[Sequence[str]], styles: Sequence[str]) -> None:
        for number, row in enumerate(rows, 1):
            self._row(table, row, styles, keep_with_next=number < min(len(rows), _OPENING_ROWS))

    def _row(self, table: Table, texts: Sequence[str], styles: Sequence[str], keep_with_next: bool = False) -> _Row:
        row: _Row = table.add_row()
        if max(map(len, texts)) <= _UNSPLIT_ROW:
            row._tr.get_or_add_trPr().append(_element("cantSplit"))
        for cell, text, style in zip(row.cells, texts, styles, strict=True):
            _fill(cell, text, style, keep_with_next)
        return row

    def save(self, stream: IO[bytes]) -> None:
        self._document.save(stream)


def _fill(cell: _Cell, text: str, style: str, keep_with_next: bool) -> None:
    cell._tc.clear_content()
    for line in _lines(text):
        paragraph = cell.add_paragraph(line)
        paragraph._p.style = style.replace(" ", "")  # by its id, since a look-up by name reads every style
        if keep_with_next:
            paragraph.paragraph_format.keep_with_next = True
    if style == "Table Label":
        cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", color="auto", fill="F2F2F2"))
    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
