"""The paper's Tables 3 to 6, from the evaluations of several models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from schemas.options import ABLATIONS

Evaluations = Sequence[Mapping[str, Any]]
"""One model's, a seed each."""
MEASURES = {"AC": "accuracy", "MP": "macro_precision", "MR": "macro_recall", "F1": "macro_f1"}
BASELINES = ("svm", "char-svm", "top-down-svm", "cssa", "cnn", "lstm")
ABLATED = tuple(f"paper-without-{part}" for part in ABLATIONS)
CONFUSING_PAIRS = 5


def train_arguments(case_type: str, statutes: str | None) -> dict[str, dict[str, Any]]:
    """For each model that applies, in the order of the tables. As in the paper, every baseline reads the fact alone."""
    models: dict[str, dict[str, Any]] = {name: {"model": name, "fact_only": True} for name in BASELINES}
    if statutes:
        models["fact-law"] = {"model": "fact-law", "statutes": statutes}
    if case_type == "criminal":
        models["attribute"] = {"model": "attribute"}
    models |= {"paper": {"preset": "paper"}, "hlcp": {}}
    return models | {name: {"without": part} for name, part in zip(ABLATED, ABLATIONS, strict=True)}


def _cell(runs: Evaluations, read: Callable[[Mapping[str, Any]], float]) -> str:
    values = 100 * np.array([read(run) for run in runs])
    return f"{values.mean():.1f}" + (f" ± {values.std(ddof=1):.1f}" if len(values) > 1 else "")


def _row(runs: Evaluations, measures: Sequence[str] = tuple(MEASURES), level: int | None = None) -> dict[str, str]:
    def read(measure: str, run: Mapping[str, Any]) -> float:
        return (run if level is None else run["by_level"][level])[MEASURES[measure]]

    return {measure: _cell(runs, partial(read, measure)) for measure in measures}


def _recall(cause: str, run: Mapping[str, Any]) -> float:
    return next(row["recall"] for row in run["by_cause"] if row["cause"] == cause)


def paper_tables(runs: Mapping[str, Evaluations]) -> dict[str, list[dict[str, Any]]]:
    compared = [name for name in runs if name not in ABLATED]
    levels = range(len(runs["paper"][0]["by_level"]))
    across_branches = [
        pair for pair in runs["lstm"][0]["most_confused"] if not pair["same_line"] and not pair["same_parent"]
    ]
    return {
        "Table 3. Results": [
            {"model": name, "reads": "claim and fact" if name == "hlcp" else "fact", **_row(runs[name])}
            for name in compared
        ],
        "Table 4. Results by level": [
            {"level": level + 1, "model": name, **_row(runs[name], level=level)}
            for level in levels
            for name in compared
        ],
        "Table 5. Ablations": [{"model": name, **_row(runs[name], ("AC", "F1"))} for name in (*ABLATED, "paper")],
        "Table 6. Recall of causes that the LSTM confuses across branches": [
            {"target cause": pair["cause"], "confusing cause": pair["taken_for"]}
            | {name: _cell(runs[name], partial(_recall, pair["cause"])) for name in ("paper", "lstm", "hlcp")}
            for pair in across_branches[:CONFUSING_PAIRS]
        ],
    }


def as_markdown(tables: Mapping[str, Sequence[Mapping[str, Any]]]) -> str:
    lines = []
    for title, rows in tables.items():
        cells = [list(rows[0]), ["---"] * len(rows[0]), *(map(str, row.values()) for row in rows)] if rows else []
        lines += [f"## {title}", "", *([f"| {' | '.join(row)} |" for row in cells] or ["None."]), ""]
    return "\n".join(lines)
