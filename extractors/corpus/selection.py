"""Choose cases by date, cause, court and instance."""

import re
from functools import cache

import polars as pl

from extractors.judgment.cause_names import stands, without_headings
from extractors.judgment.causes import CauseReader
from extractors.judgment.heading import stated_case_type, stated_instance
from extractors.text.characters import Literals
from extractors.text.cleaning import compact, fold
from extractors.text.numerals import parse_date
from schemas.causes import PATH_JOINER, TREES, CausePath, CauseTree, cause_tree, dump_path, is_within, nearest_names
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


@cache
def _names_within(branches: tuple[CausePath, ...], trees: tuple[CauseTree, ...]) -> Literals:
    """Without the endings, which a name in a list or a title may lack."""
    forms = [(name, path) for tree in trees for name, path in tree.readable.items()]
    chosen = [name for name, path in forms if any(is_within(path, top) for top in branches)]
    return Literals({name.removesuffix("纠纷").removesuffix("罪") for name in chosen}, longest=True)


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
        if self.branches and record.cause and self._is_surely_elsewhere(record, causes):
            return Rejection("not_selected", "cause")
        return None

    def _is_surely_elsewhere(self, record: Record, causes: dict[str, CauseReader]) -> bool:
        """The court's words can narrow a source's label or overrule it, so the text must name no chosen cause."""
        findings = [without_headings(reader.listed(record.cause, "metadata")) for reader in causes.values()]
        paths = [path for finding in findings if stands(finding) for path in finding.paths]
        if not paths or any(is_within(p, b) or is_within(b, p) for p in paths for b in self.branches):
            return False
        names = _names_within(self.branches, tuple(reader.tree for reader in causes.values()))
        return not names.find(compact(fold(record.title + (record.text or record.fact))))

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
