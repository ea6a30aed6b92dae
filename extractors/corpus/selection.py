"""Choose cases by date, cause, court and instance."""

import re

import polars as pl

from extractors.judgment.causes import CauseReader
from extractors.judgment.heading import stated_case_type, stated_instance
from extractors.text.numerals import parse_date
from schemas.causes import PATH_JOINER, TREES, CausePath, cause_tree, dump_path, is_within, nearest_names
from schemas.errors import UserError
from schemas.options import Selection
from schemas.records import Record, Rejection
from schemas.rules import Rule, Rules


def _day(written: str | None, month_and_day: str) -> str:
    """A year or a month stands for its first or its last day."""
    if not written:
        return ""
    if partial := re.fullmatch(r"(\d{4})(?:[-/.年](\d{1,2})月?|年)?", written):
        month, day = month_and_day.split("-")
        if 1 <= int(partial[2] or month) <= 12:
            return f"{partial[1]}-{int(partial[2] or month):02}-{day}"
    if day := parse_date(written):
        return day
    raise UserError("{} is not a clear date; write it as 2019, 2019-07 or 2019-07-01.", written)


def branch(name: str, case_type: str, rules: Rules) -> CausePath:
    """The top of the subtree that a name means: where a parent and child share the name, the parent."""
    trees = [cause_tree(tree, rules.cause) for tree in ([case_type] if case_type else TREES)]
    for tree in trees:
        if path := tree.resolve(name):
            return path[: path.index(path[-1]) + 1]
    near = nearest_names(name, [official for tree in trees for official in tree.official])
    raise UserError("{} is not a {} cause{}.", name, case_type or "known", near)


class Selector(Rule):
    case_type: str = ""
    first_day: str = ""
    last_day: str = ""
    branches: tuple[CausePath, ...] = ()
    courts: tuple[str, ...] = ()
    instances: tuple[str, ...] = ()

    @classmethod
    def of(cls, selection: Selection, rules: Rules, case_type: str = "") -> "Selector":
        return cls(
            case_type=case_type,
            first_day=_day(selection.from_date, "01-01"),
            last_day=_day(selection.to_date, "12-31"),
            branches=tuple(branch(name, case_type, rules) for name in selection.cause),
            courts=tuple(selection.court),
            instances=tuple(selection.instance),
        )

    def by_metadata(self, record: Record, causes: dict[str, CauseReader]) -> Rejection | None:
        """Rule a record out before its text is looked at, if its source's metadata allows."""
        if self.case_type and (stated := stated_case_type(record)) and stated != self.case_type:
            return Rejection("other_case_type", stated)
        if (self.first_day or self.last_day) and (day := parse_date(record.date)):  # noqa: SIM102
            if not self.first_day <= day <= (self.last_day or day):
                return Rejection("not_selected", "date")
        if self.courts and record.court and not any(court in record.court for court in self.courts):
            return Rejection("not_selected", "court")
        if self.instances and stated_instance(record) not in ("", *self.instances):
            return Rejection("not_selected", "instance")
        if self.branches and record.cause:
            paths = [path for reader in causes.values() for path in reader.listed(record.cause, "metadata").paths]
            # A cause above the branch may yet be narrowed into it by the court.
            if paths and not any(is_within(p, b) or is_within(b, p) for p in paths for b in self.branches):
                return Rejection("not_selected", "cause")
        return None

    def tests(self) -> dict[str, pl.Expr]:
        """What a case must satisfy, on the columns of an extracted shard or a case base."""
        day, tests = pl.col("date"), {}
        if self.first_day or self.last_day:
            tests["date"] = (day != "") & (day >= self.first_day) & (day <= (self.last_day or "9"))
        if self.courts:
            tests["court"] = pl.col("court").str.contains_any(list(self.courts))
        if self.instances:
            tests["instance"] = pl.col("instance").is_in(self.instances)
        if self.branches:
            marked = "|" + pl.col("cause_paths").list.join(f"{PATH_JOINER}|") + PATH_JOINER
            tests["cause"] = marked.str.contains_any([f"|{dump_path(path)}{PATH_JOINER}" for path in self.branches])
        return tests
