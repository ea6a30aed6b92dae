"""Read anyone's predictions for a dataset's test split, from any table or JSON that the readers know."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from extractors.readers.containers import scan
from extractors.readers.items import Unreadable
from extractors.readers.layouts import Layouts, Mapping
from extractors.readers.parsing import cell_list, cell_text, json_value
from extractors.readers.sources import SourceFile
from extractors.text.traditional import simplified
from models.predictor.answers import FURTHER, TRUTH, Answer, Answers, cases_in
from models.predictor.targets.labels import causes_in, label_columns
from schemas.causes import CausePath, cause_tree, dump_path, is_within, load_path
from schemas.errors import Quoted, UserError
from schemas.records import Rejection
from schemas.storage.dataset import Dataset

COLUMNS = ("id", "cause", "cause_path", "causes", "probability", "alternatives", "left_out", *FURTHER)
_BETWEEN_LEVELS = re.compile("[/>›→]")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")

Row = dict[str, Any]


def _column(name: str) -> str:
    return name.strip("\ufeff ").lower()


class _Columns(Layouts):
    """To the readers, a header is a row that names an id and a cause."""

    def is_column(self, name: str) -> bool:
        return _column(name) in COLUMNS

    def _mapping(self, columns: tuple[str, ...]) -> Mapping:
        present = {_column(name): name for name in columns if self.is_column(name)}
        if "id" not in present or not present.keys() & {"cause", "causes"}:
            return {}
        return {"id": [present.pop("id")], "cause": list(present.values())}


class _CauseNames:
    """The dataset's own causes, and then whatever its tree resolves."""

    def __init__(self, dataset: Dataset) -> None:
        manifest = dataset.manifest
        self._tree = cause_tree(manifest.settings.case_type, manifest.text.rules.cause)
        own = sorted(map(load_path, manifest.cause_paths))
        self._own = {path[-1]: path for path in own}
        self._paths = {*own, *self._tree.paths}
        self._written = cache(self._resolve)

    def path(self, value: Any) -> CausePath | None:
        """Of a name, of a path as a string or a list, or of one of `predict`'s alternatives."""
        if isinstance(value, dict):
            value = value.get("cause_path") or value.get("cause")
        return self._written(dump_path(tuple(cell_list(value))))

    def _named(self, name: str) -> CausePath | None:
        path = self._own.get(name) or self._tree.resolve(name)
        if not path and self._tree.case_type == "criminal":
            return self._tree.resolve_reordered(name)
        return path

    def _resolve(self, written: str) -> CausePath | None:
        names = tuple(name.strip() for name in _BETWEEN_LEVELS.split(simplified(written)) if name.strip())
        if len(names) > 1 and names in self._paths:
            return names
        paths = [path for name in names if (path := self._named(name))]
        # Two causes side by side are a hedge, and not a path.
        is_path = len(paths) == len(names) and all(is_within(lower, upper) for upper, lower in pairwise(paths))
        return paths[-1] if paths and is_path else None


def _rows(file: Path) -> Iterator[tuple[str, Row]]:
    """Each row with its place."""
    if not file.is_file():
        raise UserError(f"{file} is not a file of predictions; check the path.")
    columns = _Columns()
    for item, _ in scan(SourceFile(file, file.name), columns):
        try:
            row = json_value(item.content) if isinstance(item.content, str) else item.content
        except (Unreadable, UnicodeError):
            raise UserError(f"{item.source} is not valid JSON; mend or remove that line.") from None
        if isinstance(row, Rejection) and row.reason != "unknown_layout":
            raise UserError(f"Cannot read {item.source}: {row.detail or row.reason}.")
        if isinstance(row, Rejection) and item.source.startswith(f"{file.name}/"):
            continue  # a workbook's other sheets
        if not isinstance(row, dict) or not columns.mapping(tuple(row)):
            raise UserError(f"{item.source} has no `id` and `cause`; give JSON lines or a table with both.")
        yield item.source, {_column(name): value for name, value in row.items()}


def _rows_by_id(file: Path) -> dict[str, tuple[str, Row]]:
    rows: dict[str, tuple[str, Row]] = {}
    for place, row in _rows(file):
        name = cell_text(row["id"])
        if not name:
            raise UserError(f"{place} has an empty id; give each prediction the id of its case.")
        if name in rows:
            raise UserError(
                "The id {} is at both {} and {}; give each case one prediction.", Quoted(name), rows[name][0], place
            )
        rows[name] = place, row
    return rows


def _probability(value: Any, place: str) -> float | None:
    if not (written := cell_text(value)):
        return None
    refusal = UserError(f"The probability at {place} is not a number from 0 to 1; mend it, or leave that column out.")
    try:
        probability = float(written[:-1]) / 100 if written.endswith("%") else float(written)
    except ValueError:
        raise refusal from None
    if not 0 <= probability <= 1:
        raise refusal
    return probability


def _members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else cell_list(value)


def _first_cause(row: Row) -> Any:
    """`cause_path` only tells a parent from its child of the same name: it may be the truth, left in the table."""
    cause, path = cell_text(row.get("cause")), cell_list(row.get("cause_path"))
    if not cause:
        return next(iter(_members(row.get("causes"))), None) if "cause" not in row else None
    return path if path[-1:] == [cause] else row["cause"]


def _further(row: Row, place: str) -> dict[str, Any]:
    """Articles, and a term if it comes with its range."""
    articles = cell_list(row.get("articles"))
    further: dict[str, Any] = {"articles": articles} if articles else {}
    if cell_text(row.get("months")) and (span := cell_text(row.get("months_range"))):
        try:
            months, low, high = map(float, [row["months"], *_NUMBER.findall(span)])
            gravest = float(cell_text(row.get("life_or_death")) or 0)
        except (ValueError, TypeError):
            raise UserError(f"The term at {place} is not `months` and a `months_range` of two numbers.") from None
        if not 0 <= months < math.inf:
            raise UserError(f"The term at {place} is not a number of months; give life or death as `life_or_death`.")
        further |= {"months": months, "months_range": [low, high], "life_or_death": gravest}
    return further


def _answer(row: Row, place: str, names: _CauseNames) -> Answer:
    def listed(column: str) -> tuple[CausePath, ...]:
        """A name that is no cause keeps its place, as a wrong one."""
        return tuple(dict.fromkeys(names.path(value) or (cell_text(value),) for value in _members(row.get(column))))

    probability = _probability(row.get("probability"), place)
    return Answer(
        names.path(_first_cause(row)), probability, listed("alternatives"), listed("causes"), _further(row, place)
    )


def _train_counts(dataset: Dataset) -> Counter[CausePath]:
    batches = dataset.batches("train", label_columns(dataset))
    return Counter(path for batch in batches for paths in causes_in(batch, dataset) for path in paths)


def _tally_targets(answers: Answers, dataset: Dataset) -> None:
    """Where a file gives articles at all, a case without them has missed its own."""
    rows = dataset.read("test", ["id", *label_columns(dataset)])
    left_out = set(answers.left_out)
    rows = rows.filter([name not in left_out for name in rows["id"].to_pylist()])
    unstated: dict[str, Any] = {"articles": []} if any("articles" in own.further for own in answers.given) else {}
    said = [
        {**unstated, **own.further, "causes": own.causes or ([own.cause] if own.cause else [])} for own in answers.given
    ]
    answers.targets.add(rows, causes_in(rows, dataset), said)


def read_answers(file: Path, dataset: Dataset) -> Answers:
    cases = cases_in(dataset.read("test", TRUTH))
    if not cases:
        raise UserError(f"{dataset.folder} has no test split to score predictions on; build it with one.")
    rows, names = _rows_by_id(file), _CauseNames(dataset)
    if not rows:
        raise UserError(f"{file} holds no predictions; give JSON lines or a table with `id` and `cause`.")
    answers, total = Answers(file.name, _train_counts(dataset), dataset.manifest.fictional), len(rows)
    for case in cases:
        place, row = rows.pop(case.id, ("", {}))
        if cell_text(row.get("left_out")).lower() in ("true", "1"):
            answers.left_out.append(case.id)
            continue
        answer = _answer(row, place, names)
        if not answer.cause and (written := cell_text(_first_cause(row))):
            answers.unknown[written] += 1
        answers.cases.append(case)
        answers.given.append(answer)
    answers.strangers = list(rows)
    matched = total - len(rows)
    if matched < len(cases) and len(rows) >= matched:  # made for another split, or another build
        raise UserError(
            "{} of the {} ids in {}, such as {}, are not in the test split of {}; predict for that split.",
            *(f"{len(rows):,}", f"{total:,}", file.name, Quoted(answers.strangers[0]), str(dataset.folder)),
        )
    if not answers.cases:
        raise UserError(f"{file} marks every test case as left out; give predictions for some.")
    _tally_targets(answers, dataset)
    return answers
