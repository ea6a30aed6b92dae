"""The flow that trains every model of the paper's comparison and makes its tables."""

from pathlib import Path
from typing import Any

from flows.runtime.running import as_flow, run, say, show_table
from flows.train import train
from models.predictor.experiments import ABLATED, COMPARED, as_markdown, paper_tables, train_arguments
from schemas.errors import UserError
from schemas.options import ExperimentOptions
from schemas.storage.dataset import Dataset
from schemas.storage.files import write_json
from schemas.storage.folders import Stored, manifest_if_ours
from schemas.storage.manifests import ExperimentsManifest, ModelManifest
from schemas.storage.publishing import check_replaceable, publishing


def _evaluation(name: str, seed: int, dataset: Dataset, out: Path, epochs: int | None) -> dict[str, Any]:
    """A model that an earlier run finished is not trained again."""
    folder = out / f"{name}-seed-{seed}"
    made = manifest_if_ours(folder, ModelManifest)
    if not made or (made.dataset_hashes, made.most_epochs) != (dataset.manifest.content_hashes, epochs):
        run(train, dataset=str(dataset.folder), out=str(folder), seed=seed, epochs=epochs, **train_arguments(name))
    return Stored(folder, ModelManifest).json("evaluation.json")


@as_flow(ExperimentOptions, "hlcp")
def experiments(options: ExperimentOptions) -> dict[str, str]:
    """Produce the paper's Tables 3 to 6 for a dataset."""
    dataset = Dataset(options.dataset)
    if not dataset.manifest.counts.test:
        raise UserError(f"{dataset.folder} has no test split to compare models on; build it with one.")
    out = Path(options.out).absolute() if options.out else dataset.folder.resolve().with_name("experiments")
    check_replaceable(out / "tables", ExperimentsManifest)
    runs = {
        name: [_evaluation(name, seed, dataset, out, options.epochs) for seed in range(options.seeds)]
        for name in (*COMPARED, *ABLATED)
    }
    tables = paper_tables(runs)
    caveat = "Fictional cases: these figures are not accuracy.\n\n" if dataset.manifest.fictional else ""
    with publishing(out / "tables", ExperimentsManifest) as generation:
        (generation.folder / "tables.md").write_text(caveat + as_markdown(tables), encoding="utf-8")
        write_json(generation.folder / "tables.json", tables)
        generation.publish(ExperimentsManifest(seeds=options.seeds, dataset_hashes=dataset.manifest.content_hashes))
    for number, (title, rows) in enumerate(tables.items(), 3):
        show_table(f"table-{number}", title, rows)
    say(caveat + as_markdown(tables))
    return {"tables": str(out / "tables" / "tables.md")}
