"""Web pages: their text and their tables, and the pages inside MHT and Markdown files."""

import email
import re
from typing import Any

from extractors.readers.items import Unreadable
from schemas.textfiles import decode

MAX_TAGS = 1_000_000
# For each tag the parser may look through all that are open, so nesting costs its square. This is a depth of 10,000.
MAX_OPEN_TAGS_SUMMED = 50_000_000

# A whole tag, so that 利率<a 且 in plain text is none.
_MARKUP = re.compile(
    r"<!doctype\s|</?(?:html|body|div|p|br|span|table|a)(?:\s*/?>|\s+[a-z:-]+\s*=[^<>]{0,2000}>|\s+[a-z]+>)",
    re.IGNORECASE,
)
_LESS_THAN = re.compile(r"<(?=[a-zA-Z][a-zA-Z0-9]{0,9} ?[\u4e00-\u9fff，。；、）])")
_TAG = re.compile(r"""<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][^\s/>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+""", re.DOTALL)
_VOID = frozenset(("br", "hr", "img", "meta", "link", "input", "col", "area", "base", "wbr", "embed", "source"))
_CLOSED_BY_NEXT = frozenset(("p", "li", "td", "th", "tr", "dd", "dt", "option"))
_ENCLOSING = frozenset(("table", "ul", "ol", "dl", "object", "template", "button"))
_BLOCKS = ("div", "p", "br", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "pre", "center")
_CLOSES_INNER = frozenset((*_BLOCKS, *_CLOSED_BY_NEXT, *_ENCLOSING))
_LOOK_BACK = 32
# The parser copies each of these that was left open into every later paragraph, until a table's cell ends.
_FORMATTING = frozenset(("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"))
_COST_OF_COPY = 100  # in open tags
_FEW_TAGS = 1000  # too few to do harm
_UNSEEN = ["script", "style", "head", "title", "nav", "footer", "noscript", "del"]
# How Word and LibreOffice mark headers, footers, comments and notes when they save a page.
_MARGINS = (
    "div[title=header],div[title=footer],div[id^=sdfootnote],a.sdfootnoteanc,.msoDel,.MsoCommentReference,"
    "div[style*='mso-element:header'],div[style*='mso-element:footer'],div[style*='mso-element:comment']"
)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -] .*\n)+---\n")
_BULLET = re.compile(r"^ {0,8}[-*+] (?![-*] )", re.MULTILINE)
# 张**与李** masks two names, so within a clause bold may hold no linking word.
_EMPHASIS = re.compile(
    r"(?:(?<![\w*])|(?<![*\d])(?=\*\*[^*\n与和诉及于向、，]{2,40}\*\*(?!\*)))(\*{1,3}|__)(?=[^\s*])([^*\n]{1,2000}?)\1(?!\*)"
)


def is_html(text: str) -> bool:
    return "<" in text and bool(_MARKUP.search(text))


def _check_nesting(html: str) -> None:
    """Follows the open tags roughly, since the parser has no limit of its own and cannot be stopped."""
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise Unreadable("too_large", f"a page may have {MAX_TAGS:,} tags; save a table this large as CSV")
    if tags <= _FEW_TAGS:
        return
    opened: list[tuple[str, str]] = []
    left_open: set[str] = set()
    summed = 0
    for tag in _TAG.finditer(html):
        name, is_end = (tag[2] or "").lower(), bool(tag[1])
        if is_end or name in _CLOSED_BY_NEXT:
            within = _close(opened, name)
            if name not in ("td", "th", "tr", "table"):
                left_open.update(written for inner, written in within if inner in _FORMATTING)
        if name and not is_end and name not in _VOID:
            opened.append((name, tag[0]))
            if name in _CLOSES_INNER:
                summed += _COST_OF_COPY * len(left_open)
        summed += len(opened)
        if summed > MAX_OPEN_TAGS_SUMMED:
            raise Unreadable("too_deep", "its tags are nested thousands deep, or never closed")


def _close(opened: list[tuple[str, str]], name: str) -> list[tuple[str, str]]:
    """Closes the nearest open tag of this name, and returns those that were still open within it."""
    barriers = _ENCLOSING if name in _CLOSES_INNER else _CLOSES_INNER
    for back, (other, _) in enumerate(reversed(opened[-_LOOK_BACK:]), 1):
        if other == name:
            closed = opened[-back:]
            del opened[-back:]
            return closed[1:]
        if other in barriers:
            break
    return []


def parse_page(html: str) -> Any:
    """The body of the page, with only what a reader sees and with a line break around each block."""
    from selectolax.lexbor import LexborHTMLParser

    html.encode()  # the parser would drop bytes that did not decode, without a word
    html = _LESS_THAN.sub("&lt;", html)
    _check_nesting(html)
    page = LexborHTMLParser(html)
    page.strip_tags(_UNSEEN)
    if "mso-" in html or "LibreOffice" in html:
        for margin in reversed(page.css(_MARGINS)):
            margin.decompose()
    for block in page.css(",".join(_BLOCKS)):
        block.insert_before("\n")
        block.insert_after("\n")
    return page.body


def text_of(node: Any) -> str:
    lines = (node.text() if node else "").split("\n")
    return "\n".join([line for line in map(str.strip, lines) if line])


def html_text(html: str) -> str:
    return text_of(parse_page(html))


def tables_of(body: Any) -> list[list[list[str]]]:
    """The cells of each table. One that holds other tables only lays the page out."""
    innermost = [table for table in body.css("table") if not table.css_first("td table")] if body else []
    return [
        [[text_of(cell) for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]
        for table in innermost
    ]


def mht_pages(data: bytes) -> list[str]:
    """The page that a web archive is of. Excel's is a frame around one page a sheet."""
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"))
    if message.defects:
        raise Unreadable("broken_file", "the web archive is damaged or cut short")
    pages = []
    for part in message.walk():
        payload, charset = part.get_payload(decode=True), part.get_content_charset("")
        if part.get_content_type() == "text/html" and isinstance(payload, bytes):
            # Word says us-ascii or unicode, and pages that say gb2312 use all of GBK.
            pages.append(payload.decode(charset) if charset == "utf-8" else decode(payload))
    if not pages:
        raise Unreadable("unsupported_format", "holds no web page; save the judgment as text, Word or PDF")
    return [page for page in pages[1:] if "<table" in page] if "<frameset" in pages[0] else pages[:1]


def markdown_page(text: str) -> str:
    from markdown_it import MarkdownIt

    # Numbers of claims and orders are part of the text, an indent is no code, and stars mask names and numbers.
    renderer = MarkdownIt("commonmark").enable("table").disable(["list", "code", "emphasis"])
    text = _BULLET.sub("", _FRONT_MATTER.sub("", text))
    return renderer.render(_EMPHASIS.sub(r"\2", text))
