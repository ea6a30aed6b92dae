"""Sources to records, in two steps: `scan` streams a file into raw items cheaply, and `parse` does the costly part."""

from collections.abc import Iterator, Sequence

from extractors.readers.containers import scan
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from extractors.readers.sources import NO_DOCUMENTS, find_files
from schemas.errors import UserError
from schemas.records import Record
from schemas.rules import Rules


def read_records(sources: Sequence[str], rules: Rules) -> Iterator[Record]:
    layouts, is_empty = Layouts(rules.layout), True
    for file in find_files(sources):
        for item, _ in scan(file, layouts):
            is_empty = False
            yield from parse(item, layouts)
    if is_empty:
        raise UserError(NO_DOCUMENTS)
