"""An evaluation's files: its figures, its report and its predictions."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from flows.reports import render
from schemas.storage.dataset import Dataset
from schemas.storage.files import write_json

if TYPE_CHECKING:
    from models.predictor.answers import Answers
    from models.predictor.model import Model

PREDICTIONS = "predictions.jsonl"
HEADLINE = (
    "accuracy",
    "macro_precision",
    "macro_recall",
    "macro_f1",
    "hierarchical_f1",
    "top_3_accuracy",
    "calibration_error",
)


def headline(figures: dict[str, Any]) -> dict[str, float]:
    """A file with no probabilities has no calibration, and one with no alternatives no top three."""
    return {name: figures[name] for name in HEADLINE if figures[name] is not None}


def write_evaluation(
    folder: Path, answers: "Answers", model: "Model | None", dataset: Dataset, other: "Answers | None" = None
) -> dict[str, Any]:
    """Write evaluation.json, report.html and predictions.jsonl, and return the figures."""
    from models.predictor import evaluation

    figures = evaluation.evaluate(answers)
    if other:
        figures["against"] = evaluation.compare(answers, other)
    write_json(folder / "evaluation.json", figures)
    with (folder / PREDICTIONS).open("wb") as file:
        file.writelines(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in answers.lines())
    history = model.manifest.history if model else []
    curves = {name: [(epoch["epoch"], epoch[name]) for epoch in history] for name in ("loss", "macro_f1")}
    curves["reliability"] = [(said, right) for said, right, _ in figures["reliability"]]
    shown = evaluation.illustrations(model, dataset) if model else []
    report = render(
        "evaluation.html", **figures, headline=headline(figures), history=history, curves=curves, illustrations=shown
    )
    (folder / "report.html").write_text(report, encoding="utf-8")
    return figures
