"""Fit a model, evaluate it and write its files. This may have a process of its own, so it knows nothing of Prefect."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from flows.reports.evaluation import write_evaluation
from flows.runtime.isolation import Say, ShowProgress
from models.predictor.choices import has_network
from schemas.options import TrainOptions
from schemas.storage.dataset import Dataset
from schemas.storage.manifests import ModelManifest

if TYPE_CHECKING:
    import torch


class Trained(NamedTuple):
    files: list[Path]
    manifest: ModelManifest
    figures: dict[str, Any] | None
    """None for a dataset with no test split."""


def train_in(work: Path, dataset: Dataset, options: TrainOptions, say: Say, progress: ShowProgress) -> Trained:
    from models.neural.devices import on_device
    from models.neural.training import Run
    from models.predictor.evaluation import answers
    from models.predictor.fitting import fit_model

    folder = work / "model"
    folder.mkdir(exist_ok=True)

    def train_on(device: "torch.device") -> tuple[ModelManifest, dict[str, Any] | None]:
        model = fit_model(dataset, options, Run(work, options.seed, options.epochs, say, progress, device))
        model.save(folder)
        if not dataset.manifest.counts.test:
            return model.manifest, None
        return model.manifest, write_evaluation(folder, answers(model, dataset), model, dataset)

    manifest, figures = on_device(options.device if has_network(options) else "cpu", say, train_on)
    return Trained(sorted(folder.glob("[!.]*")), manifest, figures)
