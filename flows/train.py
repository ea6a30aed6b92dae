"""The `hlcp` training flow."""

import json
import shutil
from functools import partial
from pathlib import Path

import flows.runtime  # noqa: F401 (first, since it names a file of the user's that hides a package)
from extractors.corpus.cache import Cache
from extractors.corpus.stages import TRAINING
from flows.evaluate import NAMES_KEPT, show_evaluation
from flows.runtime.cancelling import stop_if_cancelled
from flows.runtime.isolation import isolated
from flows.runtime.progress import Progress
from flows.runtime.running import as_flow, say, step
from flows.runtime.standby import SMALL_INPUT
from flows.runtime.workers import workers
from flows.stages.training import Trained, train_in
from models.predictor.choices import check_trainable, model_name
from schemas.errors import UserError
from schemas.options import TrainOptions
from schemas.storage.dataset import SPLITS, Dataset
from schemas.storage.folders import manifest_if_ours
from schemas.storage.manifests import ModelManifest
from schemas.storage.publishing import check_replaceable, locked, publishing

DEFAULT_DATASETS = (Path("data/civil/dataset"), Path("data/criminal/dataset"))
# With the large batches of a large dataset, the default network is a sixth faster if oneDNN keeps two steps' kernels.
# That costs it under 100 MB, where the baselines' convolutions would take hundreds and gain nothing.
MANY_CASES = 15_000
_KEEPING_KERNELS = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128"}


def _work_folder(out: Path, dataset: Dataset, options: TrainOptions) -> Path:
    """Where a run keeps its checkpoint. Only a run on the same rows, with the same settings, finds it."""
    store = Cache(out.with_name(f".{out.name}.training"))
    files = [Path(name) for name in (options.embeddings, options.statutes) if name and Path(name).exists()]
    stamps = [str(path.stat().st_mtime_ns) for path in files]
    settings = options.model_dump_json(exclude={"dataset", "out", "device"})
    name = TRAINING.key(json.dumps(dataset.manifest.content_hashes), settings, *stamps)
    store.keep_only("runs", [name])
    store.path("runs", name).mkdir(exist_ok=True)
    return store.path("runs", name)


def _check(dataset: Dataset, files: list[Path], size: int) -> None:
    """Run the gate, unless these very files have passed it."""
    if dataset.is_as_validated():
        return
    from flows.stages.validation import validate  # Great Expectations takes seconds to load

    with workers(None, None, size) as pool:
        validate(files, dataset.stored.path("rejected.parquet"), dataset.manifest, pool)


def _trained(work: Path, dataset: Dataset, options: TrainOptions, size: int) -> Trained:
    """In a process of its own, since a build goes on afterwards and torch cannot be unloaded."""
    job = partial(train_in, work, dataset, options)
    if size < SMALL_INPUT:
        return job(say, Progress)
    has_large_products = model_name(options) == "hlcp" and dataset.manifest.counts.train >= MANY_CASES
    return isolated(job, say, Progress, **(_KEEPING_KERNELS if has_large_products else {}))


@as_flow(TrainOptions, "hlcp")
def train(options: TrainOptions) -> dict[str, str]:
    """Train a cause predictor on a dataset, and evaluate it on the test split."""
    default = next((folder for folder in DEFAULT_DATASETS if folder.exists()), DEFAULT_DATASETS[0])
    dataset, name = Dataset(options.dataset or default), model_name(options)
    check_trainable(dataset, options)
    beside = dataset.folder.resolve().with_name("model" if name == "hlcp" else f"model-{name}")
    out = Path(options.out).resolve() if options.out else beside
    check_replaceable(out, ModelManifest)
    previous = manifest_if_ours(out, ModelManifest)
    if dataset.manifest.fictional and previous and not previous.fictional:
        raise UserError(f"{out} was trained on real data, which the sample never replaces; choose another --out.")
    say(f"Training {name} on {dataset.folder.absolute()} into {out}")
    if not dataset.manifest.text.pseudonyms:
        say(NAMES_KEPT.format("the model's vocabulary and report"))
    files = [file for split in SPLITS for file in dataset.files(split)]
    size = sum(file.stat().st_size for file in files)
    _check(dataset, files, size)
    with locked(out):
        work = _work_folder(out, dataset, options)
        trained = step(f"fit {name}", _trained, work, dataset, options, size)
        if trained.figures:
            say(show_evaluation(trained.figures))
        else:
            say("The dataset has no test split, so the model is not evaluated.")
        with publishing(out, ModelManifest) as generation:
            for file in trained.files:
                shutil.move(file, generation.folder)
            stop_if_cancelled()
            generation.publish(trained.manifest)
        shutil.rmtree(work.parents[1], ignore_errors=True)
    return {"model": str(out)}


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("train")
