"""The `hlcp` evaluation flow."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from flows.reports import render
from flows.runtime.running import as_flow, say, show_table, step
from schemas.options import EvaluateOptions
from schemas.storage.dataset import Dataset
from schemas.storage.files import write_json
from schemas.storage.manifests import EvaluationManifest
from schemas.storage.publishing import check_replaceable, publishing

if TYPE_CHECKING:
    from models.predictor.model import Model

NAMES_KEPT = "This dataset has no pseudonyms, so {} will name people. To publish, build it again without --keep-names."
HEADLINE = (
    "accuracy",
    "macro_precision",
    "macro_recall",
    "macro_f1",
    "hierarchical_f1",
    "top_3_accuracy",
    "calibration_error",
)


def show_evaluation(figures: dict[str, Any]) -> str:
    """Put the headline figures in the run's artifacts, and return them as a sentence."""
    caveat = " They are fictional, so this is not accuracy." if figures["fictional"] else ""
    if left_out := figures["left_out_as_trained_on"]:
        caveat += f" {left_out:,} that it trained on were left out."
    rows = [{"measure": name, "per cent": round(100 * figures[name], 1)} for name in HEADLINE]
    show_table("evaluation", f"{figures['model']} on {figures['cases']:,} test cases.{caveat}", rows)
    scores = f"accuracy {figures['accuracy']:.3f}, macro-F1 {figures['macro_f1']:.3f}"
    return f"On {figures['cases']:,} test cases: {scores}.{caveat}"


def evaluate_into(folder: Path, model: "Model", dataset: Dataset) -> None:
    """Write evaluation.json and report.html."""
    from models.predictor import evaluation

    figures = evaluation.evaluate(model, step("predict the test split", evaluation.answers, model, dataset))
    figures["fictional"] |= dataset.manifest.fictional
    write_json(folder / "evaluation.json", figures)
    history, headline = model.manifest.history, {name: figures[name] for name in HEADLINE}
    curves = {name: [(epoch["epoch"], epoch[name]) for epoch in history] for name in ("loss", "macro_f1")}
    curves["reliability"] = [(said, right) for said, right, _ in figures["reliability"]]
    shown = step("draw attention", evaluation.illustrations, model, dataset)
    report = render(
        "evaluation.html", **figures, headline=headline, history=history, curves=curves, illustrations=shown
    )
    (folder / "report.html").write_text(report, encoding="utf-8")

    say(show_evaluation(figures))


@as_flow(EvaluateOptions, "hlcp")
def evaluate(options: EvaluateOptions) -> dict[str, str]:
    """Score a model on a dataset's test split."""
    from models.predictor.model import Model

    folder = Path(options.model).resolve()
    out = Path(options.out).absolute() if options.out else folder.with_name(f"{folder.name}-evaluation")
    say(f"Evaluating {folder} on {Path(options.dataset).absolute()}")
    model, dataset = Model.load(options.model), Dataset(options.dataset)
    if not dataset.manifest.text.pseudonyms:
        say(NAMES_KEPT.format("the report"))
    check_replaceable(out, EvaluationManifest)
    with publishing(out, EvaluationManifest) as generation:
        evaluate_into(generation.folder, model, dataset)
        generation.publish(EvaluationManifest())
    return {"evaluation": str(out)}


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("evaluate")
