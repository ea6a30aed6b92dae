"""The `hlcp` evaluation flow."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import flows.runtime  # noqa: F401 (first, since it names a file of the user's that hides a package)
from flows.reports.evaluation import PREDICTIONS, headline, write_evaluation
from flows.runtime.cancelling import stop_if_cancelled
from flows.runtime.running import as_flow, say, show_table, step
from schemas.options import EvaluateOptions
from schemas.storage.dataset import Dataset
from schemas.storage.folders import kind_of
from schemas.storage.manifests import EvaluationManifest
from schemas.storage.publishing import check_replaceable, publishing

if TYPE_CHECKING:
    import torch

    from models.predictor.answers import Answers
    from models.predictor.model import Model

NAMES_KEPT = "This dataset has no pseudonyms, so {} will name people. To publish, build it again without --keep-names."


def show_evaluation(figures: dict[str, Any]) -> str:
    """Put the headline figures in the run's artifacts, and return them as a sentence."""
    caveat = " They are fictional, so this is not accuracy." if figures["fictional"] else ""
    if left_out := figures["left_out_as_trained_on"]:
        caveat += f" {left_out:,} that it trained on were left out."
    rows = [{"measure": name, "per cent": round(100 * value, 1)} for name, value in headline(figures).items()]
    show_table("evaluation", f"{figures['model']} on {figures['cases']:,} test cases.{caveat}", rows)
    scores = f"accuracy {figures['accuracy']:.3f}, macro-F1 {figures['macro_f1']:.3f}"
    return f"On {figures['cases']:,} test cases: {scores}.{caveat}"


def _say_comparison(against: dict[str, Any]) -> None:
    for measure, label in (("accuracy", "Accuracy"), ("macro_f1", "Macro-F1")):
        test = against[measure]
        low, high = test["interval"]
        say(
            f"{label} against {against['model']} on {against['cases']:,} cases: {test['difference']:+.3f} "
            f"(95%: {low:+.3f} to {high:+.3f}), p = {test['p_value']:.4f}."
        )


def _predicted(model: "Model", dataset: Dataset, device_name: str) -> "Answers":
    from models.predictor import evaluation

    predict = partial(step, "predict the test split", evaluation.answers, model, dataset)
    network = model.network
    if network is None:
        return predict()

    from models.neural.devices import on_device

    def predict_on(device: "torch.device") -> "Answers":
        network.to(device)
        return predict()

    return on_device(device_name, say, predict_on)


def _submitted(file: Path, dataset: Dataset) -> "Answers":
    from models.predictor.submissions import read_answers

    answers = step("read predictions", read_answers, file, dataset)
    unknown = answers.unknown.total()
    if missing := sum(not answer.cause for answer in answers.given) - unknown:
        say(f"{file.name} has no prediction for {missing:,} of the test cases; they count as wrong.")
    if unknown:
        say(f"{file.name} gives {unknown:,} of the test cases a cause that is not in the tree; they count as wrong.")
    if answers.strangers:
        say(f"{len(answers.strangers):,} of the ids in {file.name} are not in the test split, and are not scored.")
    return answers


def _rival(path: Path, dataset: Dataset, device_name: str) -> "Answers":
    """The answers of a model, of an earlier evaluation or of a file."""
    from models.predictor.model import Model

    if not path.is_dir():
        return _submitted(path, dataset)
    if kind_of(path) == EvaluationManifest.KIND:
        answers = _submitted(path / PREDICTIONS, dataset)
    else:
        answers = _predicted(Model.load(path), dataset, device_name)
    answers.name = path.name
    return answers


def _beside(scored: Path) -> Path:
    if not scored.is_file():
        return scored.with_name(f"{scored.name}-evaluation")
    if kind_of(scored.parent):  # that folder is replaced whole when it is made again
        return scored.parent.with_name(f"{scored.parent.name}-{scored.stem}-evaluation")
    return scored.with_name(f"{scored.stem}-evaluation")


@as_flow(EvaluateOptions, "hlcp")
def evaluate(options: EvaluateOptions) -> dict[str, str]:
    """Score a model, or a file of predictions, on a dataset's test split."""
    from models.predictor.model import Model

    scored = Path(options.predictions or options.model).resolve()
    out = Path(options.out).absolute() if options.out else _beside(scored)
    say(f"Evaluating {scored} on {Path(options.dataset).absolute()}")
    model = None if options.predictions else Model.load(options.model)
    dataset = Dataset(options.dataset)
    if model and not dataset.manifest.text.pseudonyms:
        say(NAMES_KEPT.format("the report"))
    check_replaceable(out, EvaluationManifest)
    answers = _predicted(model, dataset, options.device) if model else _submitted(scored, dataset)
    other = _rival(Path(options.against).resolve(), dataset, options.device) if options.against else None
    with publishing(out, EvaluationManifest) as generation:
        figures = step("score", write_evaluation, generation.folder, answers, model, dataset, other)
        say(show_evaluation(figures))
        if other:
            _say_comparison(figures["against"])
        stop_if_cancelled()
        generation.publish(EvaluationManifest())
    return {"evaluation": str(out)}


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("evaluate")
