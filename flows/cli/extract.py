"""`causeway extract`."""

import causeway
from flows.cli.output import print_json
from schemas.options import ExtractOptions


def extract(options: ExtractOptions) -> None:
    for judgment in causeway.extract(**options.model_dump()):
        print_json(judgment)
