"""`causeway table`."""

from causeway.tables import save_table
from flows.cli.output import tell
from schemas.options import TableOptions


def table(options: TableOptions) -> None:
    outputs = save_table(options, tell)
    print(f"table: {outputs.table}")
    print(f"codebook: {outputs.codebook}")
