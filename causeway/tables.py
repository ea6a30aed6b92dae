"""Judgments as a flat table."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal

import polars as pl

from causeway.calls import Place, Remark, Sources, public_call, some_sources, warn
from causeway.cores import start_worker
from extractors.corpus.cutting import Extraction
from extractors.corpus.parallel import Cores
from extractors.corpus.selection import Selector
from extractors.readers.sources import SourceFile, find_files
from extractors.rulebook import read_scheme, user_rules
from extractors.table.gathering import Gathered, gathered
from extractors.table.tabulating import Plan
from extractors.table.writing import Outputs, codebook_of, outputs_for, write_table
from schemas.errors import UserError
from schemas.options import TableOptions
from schemas.rules import TextSettings

Per = Literal["case", "defendant"]


def _plan(options: TableOptions) -> Plan:
    rules = user_rules(options.rules, options.column)
    extraction = Extraction(
        text=TextSettings(rules=rules, pseudonyms=not options.keep_names),
        selector=Selector.of(options, rules),
        share=options.share,
        seed=options.seed,
    )
    scheme = read_scheme(options.scheme) if options.elements or options.scheme else None
    return Plan(extraction, options.documents, options.per, scheme)


def _gathered(options: TableOptions, files: list[SourceFile], folder: Path | None) -> AbstractContextManager[Gathered]:
    return gathered(files, _plan(options), options, Cores(options.workers, start_worker), folder)


def save_table(options: TableOptions, remark: Remark) -> Outputs:
    """Write the table without holding it, and say what became of the documents."""
    files = find_files(some_sources(options.sources))
    if not options.out:
        raise UserError("Give --out, the table to write, such as cases.xlsx.")
    outputs = outputs_for(Path(options.out), files)
    outputs.table.parent.mkdir(parents=True, exist_ok=True)
    with _gathered(options, files, outputs.table.parent) as rows:
        write_table(rows, outputs)
        remark(f"Rows: {len(rows):,}. Documents not selected: {rows.unselected:,}. Exact repeats: {rows.repeats:,}.")
        if rows.reasons:
            remark(f"{rows.unread_summary()}; see {outputs.unread}.")
    return outputs


@public_call()
def table(sources: Sources, per: Per = "case", **flags: Any) -> pl.DataFrame:
    """A row for each case, or for each defendant. It takes the flags of `causeway table`; see docs/tables.md.

    Records that cannot be read are logged as a warning. With `out`, the table is also written there.
    """
    options = TableOptions.given(sources=some_sources(sources), per=per, **flags)
    files = find_files(options.sources)
    outputs = outputs_for(Path(options.out), files) if options.out else None
    with _gathered(options, files, None) as rows:
        if outputs:
            outputs.table.parent.mkdir(parents=True, exist_ok=True)
            write_table(rows, outputs)
        if rows.reasons:
            warn(f"{rows.unread_summary()}.")
        return pl.concat(rows.frames(), rechunk=True)


@public_call()
def codebook(per: Per = "case", *, elements: bool = False, scheme: Place | None = None) -> pl.DataFrame:
    """The name, type and meaning of each column that `table` gives with the same arguments."""
    return codebook_of(_plan(TableOptions.given(per=per, elements=elements, scheme=scheme)).columns())
