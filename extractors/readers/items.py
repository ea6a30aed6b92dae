"""What a scan yields, and the limits past which it refuses."""

from typing import Any, NamedTuple

from schemas.records import Rejection

MAX_CHARACTERS = 2_000_000  # one document's text; long real judgments have a few hundred thousand
MAX_ROW_CHARACTERS = 20_000_000  # one row or JSON line, with its markup and escapes
MAX_DOCUMENT_BYTES = 100 << 20  # one Word, PDF, HTML, XML or text file, unpacked
MAX_WORKBOOK_BYTES = 4 << 30  # a workbook unpacked; it cannot be streamed
MAX_NESTING = 4  # archives within archives, and records within records
MAX_JSON_DEPTH = 100  # deeper values cannot be handed to a worker
MAX_EXPANSION = 500  # unpacked to packed size, once past MAX_DOCUMENT_BYTES; judgments pack about 5 to 1


class Unreadable(Exception):
    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason)
        self.rejection = Rejection(reason, detail)


class Refusal(Rejection):
    """The system's, as when a file is locked or a drive has dropped out. The same file may yet be read."""


class Document(NamedTuple):
    """A file that is read whole, not yet opened."""

    name: str
    data: bytes
    kind: str
    encoding: str = ""
    """If it is text, and telling its kind has shown that already."""


class Item(NamedTuple):
    source: str
    content: dict[str, Any] | str | Document | Rejection
    """A table's row, a line of JSON, a document, or why there is none."""
    size: int = 0


def rejection_for(error: Exception, reason: str) -> Rejection:
    """Parsers quote the text that they trip on, so only the kind of a foreign error is kept."""
    if isinstance(error, Unreadable):
        return error.rejection
    if isinstance(error, UnicodeError):
        return Rejection("bad_encoding", "holds bytes that are not UTF-8, UTF-16, GB18030 or Big5 text")
    if isinstance(error, OSError) and error.strerror:
        return Refusal(reason, error.strerror)
    return Rejection(reason, f"damaged, cut short or not what its name says ({type(error).__name__})")
