"""`causeway extract`."""

import sys
from contextlib import closing

from causeway.calls import some_sources
from causeway.extracting import extracted
from schemas.options import ExtractOptions


def extract(options: ExtractOptions) -> None:
    some_sources(options.sources)
    with closing(extracted(options, as_lines=True)) as batches:
        for lines in batches:
            sys.stdout.buffer.write(lines)
