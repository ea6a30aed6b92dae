"""Results as a CSV file that a spreadsheet opens as text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import causeway
from flows.page.wording import Wording
from schemas.spreadsheets import FORMULA_OPENINGS


def _row(result: causeway.Precedent, t: Wording) -> dict[str, Any]:
    def names(elements: Iterable[Any]) -> str:
        return t("; ").join(t.element(element.name) for element in elements)

    def worded(code: str | None) -> str:
        return t.code(code) if code else ""

    def only_in(place: str) -> str:
        return names(own for own in result.distinguishing if own.only_in == place)

    return {
        "id": result.id,
        "title": result.title,
        "court": result.court,
        "court_level": worded(result.court_level),
        "authority": worded(result.authority),
        "case_number": result.case_number,
        "date": result.date,
        "outcome": worded(result.outcome),
        "favours": worded(result.favours),
        "stance": worded(result.stance),
        "most_on_point": t("yes" if result.most_on_point else "no"),
        "has_keywords": "" if result.has_keywords is None else t("yes" if result.has_keywords else "no"),
        "folded": len(result.folded or ()),
        "I": result.I,
        "P": result.P,
        "F": result.F,
        "holding": result.holding,
        "order": result.order,
        "claimed": result.claimed,
        "awarded": result.awarded,
        "articles": t("; ").join(result.articles),
        "shared": names(result.shared),
        "only_there": only_in("precedent"),
        "only_here": only_in("query"),
        "passage": result.passage,
        "passage_by": worded(result.passage_by),
    }


def _cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple(FORMULA_OPENINGS)) else value


def as_csv(results: Sequence[causeway.Precedent], t: Wording) -> bytes:
    """Every cell is quoted, in case the spreadsheet splits at semicolons. The BOM tells Excel that this is UTF-8."""
    rows, out = [_row(result, t.about([result])) for result in results], io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(t.code, rows[0]))
    writer.writerows(map(_cell, row.values()) for row in rows)
    return out.getvalue().encode("utf-8-sig")
