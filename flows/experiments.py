"""The flow that trains every model of the paper's comparison and makes its tables."""

from pathlib import Path
from typing import Any

from flows.runtime.cancelling import stop_if_cancelled
from flows.runtime.running import as_flow, run, say, show_table
from flows.train import train
from models.baselines.statutes import statutes_hash
from models.predictor.choices import check_trainable, model_name
from models.predictor.experiments import as_markdown, paper_tables, train_arguments
from schemas.errors import UserError
from schemas.options import ExperimentOptions, TrainOptions
from schemas.storage.dataset import Dataset
from schemas.storage.files import write_json
from schemas.storage.folders import Stored, manifest_if_ours
from schemas.storage.manifests import ExperimentsManifest, ModelManifest
from schemas.storage.publishing import check_replaceable, publishing


def _evaluation(name: str, dataset: Dataset, out: Path, **arguments: Any) -> dict[str, Any]:
    """A model that an earlier run finished, from the same inputs, is not trained again."""
    options = TrainOptions.given(**arguments)
    folder = out / f"{name}-seed-{options.seed}"
    made = manifest_if_ours(folder, ModelManifest)
    wanted = (model_name(options), dataset.manifest.content_hashes, options.epochs, statutes_hash(options.statutes))
    if not made or (made.name, made.dataset_hashes, made.most_epochs, made.statutes_hash) != wanted:
        run(train, dataset=str(dataset.folder), out=str(folder), **arguments)
    return Stored(folder, ModelManifest).json("evaluation.json")


@as_flow(ExperimentOptions, "hlcp")
def experiments(options: ExperimentOptions) -> dict[str, str]:
    """Produce the paper's Tables 3 to 6 for a dataset."""
    dataset = Dataset(options.dataset)
    if not dataset.manifest.counts.test:
        raise UserError(f"{dataset.folder} has no test split to compare models on; build it with one.")
    out = Path(options.out).absolute() if options.out else dataset.folder.resolve().with_name("experiments")
    check_replaceable(out / "tables", ExperimentsManifest)
    models = train_arguments(dataset.manifest.settings.case_type, options.statutes)
    for arguments in models.values():  # a wrong statute file should not wait for the other models
        check_trainable(dataset, TrainOptions.given(**arguments))
    runs = {
        name: [
            _evaluation(name, dataset, out, seed=seed, epochs=options.epochs, device=options.device, **arguments)
            for seed in range(options.seeds)
        ]
        for name, arguments in models.items()
    }
    tables = paper_tables(runs)
    caveat = "Fictional cases: these figures are not accuracy.\n\n" if dataset.manifest.fictional else ""
    with publishing(out / "tables", ExperimentsManifest) as generation:
        (generation.folder / "tables.md").write_text(caveat + as_markdown(tables), encoding="utf-8")
        write_json(generation.folder / "tables.json", tables)
        stop_if_cancelled()
        generation.publish(ExperimentsManifest(seeds=options.seeds, dataset_hashes=dataset.manifest.content_hashes))
    for number, (title, rows) in enumerate(tables.items(), 3):
        show_table(f"table-{number}", title, rows)
    say(caveat + as_markdown(tables))
    return {"tables": str(out / "tables" / "tables.md")}
