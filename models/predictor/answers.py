"""What a model, or anyone's file, says of each case of a test split."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from models.predictor.targets.metrics import TargetScores
from schemas.causes import CausePath, dump_path

TRUTH = ("id", "group", "cause_path")
FURTHER = ("articles", "months", "months_range", "life_or_death")


class Case(NamedTuple):
    id: str
    group: str
    """Shared by cases that are not independent, such as near copies."""
    cause: CausePath


class Answer(NamedTuple):
    cause: CausePath | None = None
    """None, for no answer or an unknown cause, is always wrong."""
    probability: float | None = None
    alternatives: tuple[CausePath, ...] = ()
    causes: tuple[CausePath, ...] = ()
    """All that apply."""
    further: Mapping[str, Any] = {}
    """Those of FURTHER that were predicted."""


@dataclass
class Answers:
    name: str
    trained: Mapping[CausePath, int]
    """The training cases of each cause."""
    fictional: bool
    cases: list[Case] = field(default_factory=list)
    given: list[Answer] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """The ids of test cases that the model was trained or tuned on."""
    unknown: Counter[str] = field(default_factory=Counter)
    """Names that are no cause, with the cases that were given each."""
    strangers: list[str] = field(default_factory=list)
    """Ids that were answered but are not in the test split."""
    targets: TargetScores = field(default_factory=TargetScores)

    def lines(self) -> Iterator[dict[str, Any]]:
        """The rows of predictions.jsonl, which hold no text of a case."""
        for case, answer in zip(self.cases, self.given, strict=True):
            yield {
                "id": case.id,
                "cause": answer.cause[-1] if answer.cause else None,
                "cause_path": answer.cause,
                "probability": answer.probability,
                "alternatives": [dump_path(path) for path in answer.alternatives],
                "causes": [dump_path(path) for path in answer.causes],
                **answer.further,
            }
        for name in self.left_out:
            yield {"id": name, "cause": None, "left_out": True}


def cases_in(rows: pa.Table) -> list[Case]:
    return [
        Case(row["id"], row["group"] or row["id"], tuple(row["cause_path"])) for row in rows.select(TRUTH).to_pylist()
    ]
