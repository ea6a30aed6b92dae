"""Each column of the table, declared once: its name, type, meaning and where its value comes from."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa

from extractors.table.rows import Row
from schemas import records

TYPES = {
    "text": pa.string(),
    "list": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "date": pa.date32(),
    "boolean": pa.bool_(),
}
CAUSE_LEVELS = 4


class Column(NamedTuple):
    name: str
    type: str
    """One of TYPES."""
    description: str
    value: Callable[[Row], Any]


_FLAT_FIELDS: dict[Any, str] = {str: "text", records.Text: "text", list[str]: "list", float | None: "number"}
_MEANINGS = {
    "id": "The source's id for the document, or else a hash of its text",
    "content_hash": "A hash of the text and of the source's labels for it",
    "source": "The file that it was read from, and the place in it",
    "title": "案件名称",
    "court": "法院",
    "province": "The court's province, autonomous region or municipality",
    "court_level": "The court's level",
    "case_number": "案号",
    "date": "裁判日期, the date of the decision",
    "case_type": "civil, criminal, administrative, enforcement or other",
    "document_type": "Such as judgment (判决书), ruling (裁定书) or mediation (调解书)",
    "instance": "first (一审), appeal (二审) or retrial (再审)",
    "outcome": "The result. That of a civil case at first instance is seen from the claimant",
    "authority": "guiding (指导性案例), library (入库案例) or ordinary",
    "cause_source": "Where the cause was read from",
    "defendants": "被告, or 被告人",
    "judges": "The judges, the presiding one first",
    "claimed": "Yuan claimed in the whole case, without costs or interest still to run",
    "awarded": "Yuan awarded in the whole case, without costs or interest still to run",
    "articles": "The articles that the court applies, each with its statute",
    "procedural_articles": "程序法, those of the articles that govern the lawsuit and not the dispute",
}


def _day(row: Row) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(row.judgment.date)
    except ValueError:
        return None


_REWORKED: dict[str, Callable[[Row], Any]] = {
    "title": lambda row: row.names.within(row.judgment.title),
    "defendants": lambda row: [row.names.of(name) for name in row.defendants],
    "date": _day,
}


def _declared() -> Iterator[Column]:
    """Every field of a judgment that fits in a cell."""
    for field in fields(records.Particulars):
        if field.type in _FLAT_FIELDS:
            kind = "date" if field.name == "date" else _FLAT_FIELDS[field.type]
            value = _REWORKED.get(field.name) or attrgetter(f"judgment.{field.name}")
            yield Column(field.name, kind, _MEANINGS.get(field.name, "As `causeway extract` gives it"), value)


def _first(values: Any) -> Any:
    return values[0] if values else None


def _cause_level(level: int) -> Column:
    description = f"Level {level} of the first cause's path, counted from the top of the official tree"
    return Column(f"cause_{level}", "text", description, lambda row: _first(row.cause_path[level - 1 :]))


def _side(side: str, who: str) -> Iterator[Column]:
    def kind(row: Row) -> str | None:
        kinds = {party.kind for party in row.sides[side]}
        return "mixed" if len(kinds) > 1 else _first(list(kinds))

    yield Column(f"{side}_count", "integer", f"How many {who} are listed", lambda row: len(row.sides[side]) or None)
    yield Column(f"{side}_kind", "text", f"Whether the {who} are each a person, an organisation, or mixed", kind)
    description = f"Whether any of the {who} has an agent or defender (诉讼代理人, 辩护人), who need not be a lawyer"
    yield Column(f"{side}_has_counsel", "boolean", description, lambda row: row.has_counsel[side])


def _sentence(whose: str) -> Iterator[Column]:
    for name, kind, meaning in (
        ("charges", "list", "罪名, the crimes of conviction"),
        ("penalty", "text", "The kind of principal penalty"),
        ("months", "number", "刑期, the months to serve in total"),
        ("probation_months", "number", "缓刑, the months of probation"),
        ("fine", "integer", "罚金, the fine in yuan"),
    ):
        yield Column(name, kind, f"{meaning}, {whose}", _of_sentence(name))


def _of_sentence(name: str) -> Callable[[Row], Any]:
    return lambda row: getattr(row.sentence, name) if row.sentence else None


_CAUSES = (
    Column("cause", "text", "案由 or 罪名, the first if there are several", lambda row: _first(row.cause_path[-1:])),
    *map(_cause_level, range(1, CAUSE_LEVELS + 1)),
    Column("causes", "list", "Every cause", lambda row: [path[-1] for path in row.judgment.cause_paths]),
    Column("year", "integer", "The year of the decision", lambda row: getattr(_day(row), "year", None)),
)
_DEFENDANT = (
    Column("defendant", "text", "This row's defendant", lambda row: row.defendant and row.names.of(row.defendant)),
    Column("defendant_kind", "text", "person or organisation", attrgetter("defendant_kind")),
    Column("acquitted", "boolean", "无罪, whether this row's defendant is wholly cleared", attrgetter("is_acquitted")),
)
_PEOPLE_AND_LAW = (
    Column("defendant_count", "integer", "How many defendants the case has", lambda row: len(row.defendants) or None),
    *_side("claimant", "plaintiffs and applicants"),
    *_side("respondent", "defendants and respondents"),
    Column(
        "parties",
        "list",
        "Every party, as NAME (ROLE). On appeal the role is that at first instance, where it is stated",
        lambda row: [f"{row.names.of(party.name)} ({party.role})" for party in row.parties],
    ),
    Column("presiding_judge", "text", "审判长, or the sole judge", lambda row: _first(row.judgment.judges)),
    Column("counsel", "list", "Agents and defenders", lambda row: [row.names.of_counsel(c.name) for c in row.counsel]),
    Column("firms", "list", "Where counsel practise", lambda row: list(dict.fromkeys(c.firm for c in row.counsel))),
    Column(
        "substantive_articles",
        "list",
        "实体法, the articles applied to the merits",
        lambda row: [article for article in row.judgment.articles if article not in row.judgment.procedural_articles],
    ),
    Column(
        "rejected",
        "text",
        "Why a dataset could not use the document, such as no_cause or cut_short",
        lambda row: row.judgment.rejected and row.judgment.rejected.reason,
    ),
)


def columns(per: str) -> list[Column]:
    """A column that is worked out here takes the place of a judgment's field of the same name."""
    if per == "defendant":
        derived = [*_CAUSES, *_DEFENDANT, *_sentence("of this row's defendant"), *_PEOPLE_AND_LAW]
    else:
        derived = [*_CAUSES, *_sentence("where the case has one defendant"), *_PEOPLE_AND_LAW]
    return list({column.name: column for column in (*_declared(), *derived)}.values())
