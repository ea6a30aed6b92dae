"""A source's `court` and `case_number` columns can hold anything, so a dataset takes only the court and the number."""

import re

import pyarrow as pa

from extractors.dataset.plainness import is_plain

_COURT = re.compile("[\u4e00-\u9fff（）()]{2,40}(?:法院|法庭|分院|[中高]院)")
_YEAR = r"(?:[（(〔\[【﹝]\s?\d{2,4}年?\s?[）)〕\]】﹞]|(?<!\d)(?:19|20)\d\d(?!\d))"
_NUMBER = re.compile(rf"{_YEAR}[^，。；,;：:号]{{1,30}}?\d\s?号(?:之[一二三四五六七八九十]+)?")


def _only(pattern: re.Pattern[str], written: str | None) -> str | None:
    if not written or is_plain(written):
        return written
    found = pattern.search(written)
    return found[0] if found else ""


def with_bare_citations(cases: pa.Table) -> pa.Table:
    for name, pattern in (("court", _COURT), ("case_number", _NUMBER)):
        written = cases[name].to_pylist()
        bare = {value: value if pattern.fullmatch(value or "") else _only(pattern, value) for value in set(written)}
        cases = cases.set_column(cases.column_names.index(name), name, pa.array(map(bare.get, written), pa.string()))
    return cases
