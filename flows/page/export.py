"""Results as a CSV file that a spreadsheet opens as text."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import causeway
from schemas.spreadsheets import FORMULA_OPENINGS

COLUMNS = (
    "id",
    "title",
    "court",
    "case_number",
    "date",
    "outcome",
    "I",
    "P",
    "F",
    "shared",
    "distinguishing",
    "passage",
)


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(element.name for element in value)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple(FORMULA_OPENINGS)) else value


def as_csv(results: Sequence[causeway.Precedent]) -> bytes:
    """Every cell is quoted, in case the spreadsheet splits at semicolons. The BOM tells Excel that this is UTF-8."""
    out = io.StringIO()
    rows = [COLUMNS, *([_cell(getattr(result, column)) for column in COLUMNS] for result in results)]
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue().encode("utf-8-sig")
