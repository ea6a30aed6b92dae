"""Which cases are relevant to which query, from TREC qrels or from lists of citations."""

import json
from collections.abc import Iterator

from schemas.errors import UserError
from schemas.textfiles import read_text


def _lines(path: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip())


def read_qrels(path: str) -> dict[str, dict[str, int]]:
    grades: dict[str, dict[str, int]] = {}
    for number, line in _lines(path):
        try:
            query, _, case, grade = line.split()
            grades.setdefault(query, {})[case] = max(int(grade), 0)
        except ValueError:
            raise UserError(f"Line {number} of {path} is not a qrels line; write QUERY 0 CASE GRADE.") from None
    return grades


def read_citations(path: str) -> dict[str, dict[str, int]]:
    cited: dict[str, dict[str, int]] = {}
    for number, line in _lines(path):
        try:
            row = json.loads(line)
            cited.setdefault(str(row["id"]), {}).update(dict.fromkeys(map(str, [] + row["cites"]), 1))
        except (ValueError, KeyError, TypeError):
            raise UserError(
                f'Line {number} of {path} is not a citation list; write {{"id": "A", "cites": ["B"]}}.'
            ) from None
    return {case: own for case, own in cited.items() if own}
