"""A judgment's declared fields as Arrow columns."""

from typing import Any, get_args, get_origin, get_type_hints

import pyarrow as pa

from schemas.causes import CausePath, dump_path
from schemas.records import Judgment, Kept, Particulars, Text, fields_kept

STRINGS = pa.list_(pa.string())
_SCALARS = {
    str: pa.string(),
    Text: pa.string(),
    CausePath: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
}
_STORED = fields_kept()


def _arrow_type(kind: Any) -> pa.DataType:
    if kind in _SCALARS:
        return _SCALARS[kind]
    if get_origin(kind) is list:
        return pa.list_(_arrow_type(get_args(kind)[0]))
    if get_args(kind):  # `X | None`, and any column may hold nulls
        return _arrow_type(get_args(kind)[0])
    return pa.struct({name: _arrow_type(member) for name, member in get_type_hints(kind).items()})


def columns_kept(where: Kept = ~Kept.NOWHERE) -> dict[str, pa.DataType]:
    kinds = get_type_hints(Particulars)
    return {name: _arrow_type(kinds[name]) for name in fields_kept(where)}


def stored_fields(judgment: Judgment) -> dict[str, Any]:
    """A row of `columns_kept()`."""
    row = {name: getattr(judgment, name) for name in _STORED}
    row["cause_paths"] = [dump_path(path) for path in judgment.cause_paths]
    return row
