"""The `hlcp` training flow."""

import json
import shutil
from pathlib import Path

from extractors.corpus.cache import Cache, fingerprint
from flows.evaluate import evaluate_into
from flows.runtime.progress import Progress
from flows.runtime.running import as_flow, say, step
from flows.runtime.workers import workers
from flows.stages.validation import validate
from schemas.errors import UserError
from schemas.options import TrainOptions
from schemas.storage.dataset import Dataset
from schemas.storage.folders import check_replaceable, locked, manifest_if_ours, publishing, write_manifest

DEFAULT_DATASETS = (Path("data/civil/dataset"), Path("data/criminal/dataset"))


def _work_folder(out: Path, dataset: Dataset, options: TrainOptions) -> Path:
    """Where a run keeps its checkpoint. Only a run on the same rows, with the same settings, finds it."""
    store = Cache(out.with_name(f".{out.name}.training"))
    files = [Path(options.embeddings)] if options.embeddings and Path(options.embeddings).exists() else []
    stamps = [
        str(path.stat().st_mtime_ns) for path in (*files, *sorted((Path(__file__).parents[1] / "models").rglob("*.py")))
    ]
    name = fingerprint(
        json.dumps(dataset.manifest["content_hashes"]), options.model_dump_json(exclude={"dataset", "out"}), *stamps
    )
    store.keep_only("runs", [name])
    store.path("runs", name).mkdir(exist_ok=True)
    return store.path("runs", name)


@as_flow(TrainOptions, "hlcp")
def train(options: TrainOptions) -> dict[str, str]:
    """Train a cause predictor on a dataset, and evaluate it on the test split."""
    from models.neural.training import Run
    from models.predictor.fitting import fit_model, model_name

    default = next((folder for folder in DEFAULT_DATASETS if folder.exists()), DEFAULT_DATASETS[0])
    dataset, name = Dataset(options.dataset or default), model_name(options)
    beside = dataset.folder.resolve().with_name("model" if name == "hlcp" else f"model-{name}")
    out = Path(options.out).resolve() if options.out else beside
    check_replaceable(out, "model")
    if dataset.manifest["fictional"] and not (manifest_if_ours(out, "model") or {"fictional": True})["fictional"]:
        raise UserError(f"{out} was trained on real data, which the sample never replaces; choose another --out.")
    say(f"Training {name} on {dataset.folder.absolute()} into {out}")
    with workers(None, None) as pool:
        validate(dataset.folder, dataset.manifest, pool)
    with locked(out):
        work = _work_folder(out, dataset, options)
        model = step(f"fit {name}", fit_model, dataset, options, Run(work, options.seed, options.epochs, say, Progress))
        with publishing(out, "model") as staging:
            if dataset.manifest["counts"]["test"]:
                evaluate_into(staging, model, dataset)
            else:
                say("The dataset has no test split, so the model is not evaluated.")
            write_manifest(staging, "model", model.save(staging))
        shutil.rmtree(work.parents[1], ignore_errors=True)
    return {"model": str(out)}


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("train")
