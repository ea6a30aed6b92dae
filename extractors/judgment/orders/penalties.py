"""Terms and fines as a sentence words them, and their total for one defendant."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from extractors.text.sums import numeral, yuan

KINDS = {
    "死刑": "death",
    "无期徒刑": "life",
    "有期徒刑": "imprisonment",
    "拘役": "detention",
    "管制": "surveillance",
}
_LIGHTEST_FIRST = ("exempt", "surveillance", "detention", "imprisonment", "life", "suspended death", "death")
DAYS_A_MONTH = 30

_DIGIT = r"\d〇零一二三四五六七八九十两壹贰叁肆伍陆柒捌玖拾"
_COUNT = rf"[零〇]?[{_DIGIT}]{{1,3}}(?:\.\d)?"
_PART = rf"(?:{_COUNT}|半)(?:个?年半?|个半月|个*月|[日天])"
# A clerk may leave 月 off 六个.
TERM = rf"{_PART}(?:[又另]?{_PART}|{_COUNT}个){{0,2}}|{_COUNT}个"
_PARTS = re.compile(rf"({_COUNT}|半)(个?年半?|个半月|[个月]+|[日天])")
_MONTHS_IN = {"年": 12, "日": 1 / DAYS_A_MONTH, "天": 1 / DAYS_A_MONTH}
# A masked, rough or foreign sum is not read as the digits that it begins with.
SUM = rf"[{_DIGIT}](?:[{_DIGIT}百千万亿佰仟萬.．]|[，,](?=\d{{3}})){{0,20}}+(?![×xX*＊余多]|[美港欧日]元)"
_SUMS = re.compile(SUM)


@lru_cache(4096)
def months_in(term: str) -> float | None:
    """Of 一年零六个月, 1年6个月 or 一年半."""
    months = 0.0
    for count, unit in _PARTS.findall(term):
        number = 0.5 if count == "半" else numeral(count.lstrip("零〇") or "0")
        if number is None:
            return None
        if "半" in unit:
            number += 0.5
        months += number * _MONTHS_IN.get(unit.strip("个半"), 1)
    return round(months, 2) or None


@lru_cache(4096)
def fines_in(written: str) -> tuple[int | None, ...]:
    figures = _SUMS.findall(written) or [""]
    return tuple(round(yuan(figure.replace("，", "")) or 0) or None for figure in figures)


class Penalty(NamedTuple):
    kind: str | None = None
    months: float | None = None
    probation_months: float | None = None
    fine: int | None = None


@dataclass(slots=True)
class Tally:
    """One defendant's penalties: one for each charge, any left from an earlier case, and the total (决定执行)."""

    counts: list[Penalty] = field(default_factory=list)
    earlier_fines: list[int] = field(default_factory=list)
    total: Penalty | None = None

    def impose(self, kind: str, months: float | None) -> None:
        if self.total is None:
            self.counts.append(Penalty(kind, months))
        elif not (self.total.kind == "imprisonment" and kind == "surveillance"):  # which is served afterwards
            self.total = Penalty(kind, months, fine=self.total.fine)

    def suspend(self, months: float | None) -> None:
        if self.total and self.total.kind:
            self.total = _suspended(self.total, months)
        elif self.counts:
            self.counts[-1] = _suspended(self.counts[-1], months)

    def add_fine(self, fine: int | None, is_new_count: bool) -> None:
        """A second sum within one count only says what has been paid, or when to pay."""
        if self.total is not None:
            self.total = self.total._replace(fine=self.total.fine or fine)
        elif is_new_count or not self.counts:
            self.counts.append(Penalty("fine", fine=fine))
        else:
            self.counts[-1] = self.counts[-1]._replace(fine=self.counts[-1].fine or fine)

    def served(self) -> Penalty:
        if self.total is None and len(self.counts) == 1 and self.counts[0].kind != "exempt":
            return self.counts[0]
        fines = [count.fine for count in self.counts if count.fine]
        if self.total is not None:
            fines = [self.total.fine] if self.total.fine else fines + self.earlier_fines
        principal = [count for count in self.counts if count.kind != "fine"]
        heaviest = max(principal, key=_weight, default=Penalty())
        penalty = self.total if self.total and self.total.kind else heaviest
        if penalty.kind in (None, "exempt") and (fines or len(principal) < len(self.counts)):
            penalty = Penalty("fine")
        return penalty._replace(fine=sum(fines) or None)


def _weight(penalty: Penalty) -> tuple[int, float]:
    return _LIGHTEST_FIRST.index(penalty.kind or "exempt"), penalty.months or 0


def _suspended(penalty: Penalty, months: float | None) -> Penalty:
    if penalty.kind in ("death", "suspended death"):
        return penalty._replace(kind="suspended death")
    return penalty._replace(probation_months=penalty.probation_months or months)
