"""Sources to records, in two steps: `scan` streams a file into raw items cheaply, and `parse` does the costly part."""

from collections.abc import Iterator, Sequence

from extractors.readers.containers import scan
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from extractors.readers.sources import find_files
from schemas.records import Record
from schemas.rules import Rules


def read_records(sources: Sequence[str], rules: Rules) -> Iterator[Record]:
    layouts = Layouts(rules.layout)
    for file in find_files(sources):
        for item, _ in scan(file, layouts):
            yield from parse(item, layouts)
