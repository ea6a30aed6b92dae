"""The paragraphs of a PDF, which itself has only lines on pages."""

import re
from collections import Counter
from itertools import pairwise
from typing import Any

from extractors.readers.items import Unreadable
from extractors.readers.splitting import has_heading, is_signed

_PAGE_NUMBER = re.compile(r"(?:[-—–\s\d/第页共，]|page|of)*", re.IGNORECASE)
_MARGIN_LINES = 2
_HEADING_LINES = 8
_STAMP_LETTERS = 30  # a watermark or a scanner's stamp has fewer
_PAGE_LETTERS = 100  # a page of text has more
_FULL_LINE = 0.7  # of the usual width
_SHORTEST_WRAPPED = 6
# A heading's and a signature's lines end in these, with no punctuation.
_STANDS_ALONE = re.compile(r"[^，。]*(?:法院|共和国|书|令|号|日|案)")
_SIGNS = re.compile(r"审\s*判\s*[长员]|书\s*记\s*员|^\S{4}年\S{1,3}月\S{1,3}日$")
# The rest of a title or of the sentence that names the cause.
_GOES_ON = re.compile(r"[^，。：]*(?:纷|议|罪|[一二再]审|案|[判裁][决定]书)")


def pdf_text(data: bytes) -> str:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Unreadable("broken_file", "has a password; save it without one") from None
        raise
    with pdf:
        pages = [_lines(page) for page in pdf]
        is_scanned = [
            _letters(lines) < _PAGE_LETTERS and _is_picture(page) for page, lines in zip(pdf, pages, strict=True)
        ]
    _check_text_layer(pages, is_scanned)
    return _paragraphs(_without_margins(pages))


def _lines(page: Any) -> list[str]:
    lines = map(str.strip, page.get_textpage().get_text_bounded().splitlines())
    return [line for line in lines if not _PAGE_NUMBER.fullmatch(line)]


def _letters(lines: list[str]) -> int:
    """A watermark counts once, however often it is repeated and whatever page number it bears."""
    phrases = {"".join(filter(str.isalpha, phrase)) for line in lines for phrase in line.split()}
    return sum(map(len, phrases))


def _is_picture(page: Any) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    bounds = [image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return covered > page.get_width() * page.get_height() / 2


def _check_text_layer(pages: list[list[str]], is_scanned: list[bool]) -> None:
    lines = [line for page in pages for line in page]
    has_sentences = any("。" in line for line in lines)
    if all(is_scanned) or _letters(lines) < (_STAMP_LETTERS if has_sentences else _PAGE_LETTERS):
        raise Unreadable("no_text_layer", "a scanned PDF needs OCR first")
    # A scanned cover or attachment costs no text, but a scanned page in the middle does.
    typed = [number for number, scanned in enumerate(is_scanned) if not scanned]
    for number, following in pairwise(typed):
        if following > number + 1:
            raise Unreadable("no_text_layer", f"page {number + 2} is a scan, and needs OCR first")


def _without_margins(pages: list[list[str]]) -> list[str]:
    """Running headers and footers go. Judgments of one court repeat their headings and signatures too, which stay."""
    margins = Counter(line for page in pages for line in {*page[:_MARGIN_LINES], *page[-_MARGIN_LINES:]})
    running = {line for line, count in margins.items() if count > max(1, len(pages) / 2) and "。" not in line}
    kept: list[str] = []
    for page in pages:
        start, end = 0, len(page)
        opens_judgment = not kept or has_heading("\n".join(page[:_HEADING_LINES]))
        while start < end and page[start] in running and not (opens_judgment and _STANDS_ALONE.fullmatch(page[start])):
            start += 1
        while start < end and page[end - 1] in running and not _SIGNS.search(page[end - 1]):
            end -= 1
        kept += page[start:end]
    return kept


def _width(line: str) -> int:
    """Latin letters and digits are half as wide as Chinese characters."""
    return 2 * len(line) - len(line.encode("ascii", "ignore"))


def _paragraphs(lines: list[str]) -> str:
    # Not the widest line, which may be a link or a note in small print.
    widths = sorted(map(_width, lines))
    full = _FULL_LINE * widths[len(widths) * 4 // 5]
    return "".join(line if _runs_on(line, after, full) else line + "\n" for line, after in pairwise([*lines, ""]))


def _runs_on(line: str, after: str, full: float) -> bool:
    if line.endswith(("。", "：")) or has_heading(f"{line}\n{after}"):
        return False
    if _STANDS_ALONE.fullmatch(line):
        return _width(line) >= full and not line.endswith(("法院", "书"))
    is_wrapped_title = len(line) >= _SHORTEST_WRAPPED and _GOES_ON.match(after) and not is_signed(line)
    return _width(line) >= full or bool(is_wrapped_title)
