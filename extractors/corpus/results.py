"""A civil case's outcome and sums are read when a case base takes it, since a dataset holds neither.

Until then its shard keeps, in the column `UNREAD_RESULT`, what that reading needs and no other column has.
"""

from typing import Any

import orjson
import pyarrow as pa

from extractors.judgment.understanding import read_civil_result
from extractors.text.cleaning import fold
from schemas.decisions import Party
from schemas.records import Judgment, Record, load_sections

UNREAD_RESULT = "unread_result"
_RESULT = ("outcome", "claimed", "awarded")
_STORED = ("text", "case_type", "instance", *_RESULT)
_PUT_BY = ("claim", "document_type", "is_laid_out", "parties")  # the column `claim` is masked


def unread_result(judgment: Judgment) -> bytes | None:
    if judgment.case_type == "criminal" or not judgment.is_readable:
        return None
    return orjson.dumps({name: getattr(judgment, name) for name in _PUT_BY}, default=tuple)


def _result(case: dict[str, Any]) -> dict[str, Any]:
    if not case[UNREAD_RESULT]:
        return case
    known = orjson.loads(case[UNREAD_RESULT]) | {name: case[name] for name in _STORED}
    known["parties"] = [Party(*party) for party in known["parties"]]
    judgment = Judgment(
        record=Record(""), text_hash="", folded=fold(case["text"]), sections=load_sections(case["sections"]), **known
    )
    read_civil_result(judgment)
    return {name: getattr(judgment, name) for name in _RESULT}


def with_results(cases: pa.Table) -> pa.Table:
    """Rows of a shard, with all outcomes and sums and without `UNREAD_RESULT`."""
    results = list(map(_result, cases.select([UNREAD_RESULT, "sections", *_STORED]).to_pylist()))
    for name in _RESULT:
        column = pa.array([result[name] for result in results], cases[name].type)
        cases = cases.set_column(cases.column_names.index(name), name, column)
    return cases.drop_columns(UNREAD_RESULT)
