"""What a court decides, and who takes part."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Party(NamedTuple):
    name: str
    role: str
    kind: str = "person"
    """Or `organisation`."""
    firm: str | None = None
    """Where counsel practises."""


@dataclass(slots=True)
class Order:
    """One operative item of a verdict (判项): who must do what for whom."""

    start: int
    end: int
    text: str
    """Folded, and without spacing."""
    act: str = "other"
    obligors: list[str] = field(default_factory=list)
    beneficiaries: list[str] = field(default_factory=list)
    amount: float | None = None
    """Yuan that it fixes, without interest still to run."""


@dataclass(slots=True)
class Sentence:
    """What one convicted defendant is to serve in total."""

    defendant: str
    charges: list[str]
    penalty: str | None
    months: float | None
    probation_months: float | None
    fine: int | None
    start: int
    end: int
