"""The `dataset` flow: sources to dataset, then a model and a case base as subflows."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import flows.runtime  # noqa: F401 (first, since it names a file of the user's that hides a package)
from extractors.corpus.bundles import plan_bundles
from extractors.corpus.cache import BUILD_CACHE
from extractors.corpus.cutting import size_of
from extractors.corpus.funnel import Funnel
from extractors.corpus.stages import DATASET_FILES
from extractors.dataset.assembly import PLANNED, assemble, profiles_of
from extractors.dataset.filters import deduplicate_and_split, filter_cases
from extractors.dataset.settings import publishable
from extractors.dataset.withholding import PRIVATE, Shown, Withholder
from extractors.dataset.writing import write_bundle
from extractors.readers.sources import find_files
from extractors.rulebook import read_scheme
from flows.casebase import casebase_of_build
from flows.evaluate import show_evaluation
from flows.reports.dataset import write_card_and_report
from flows.reports.drops import explained_drops
from flows.runtime.cancelling import stop_if_cancelled
from flows.runtime.form import in_parameters
from flows.runtime.running import as_flow, run, say, show_bars, show_table, step
from flows.runtime.workers import Job, Workers, workers
from flows.stages.extraction import Corpus, extract_corpus, extraction_for, restore_erased
from flows.stages.validation import pass_gate
from flows.train import train
from models.ipf.editing.caches import erasing_afterwards
from schemas.causes import load_path
from schemas.errors import UserError
from schemas.options import BuildOptions
from schemas.paths import expanded
from schemas.storage.folders import Stored, manifest_if_ours
from schemas.storage.manifests import CasebaseManifest, DatasetManifest, DatasetSettings, ModelManifest
from schemas.storage.publishing import check_replaceable, locked, publishing

_MADE: tuple[type[DatasetManifest | ModelManifest | CasebaseManifest], ...] = (
    DatasetManifest,
    ModelManifest,
    CasebaseManifest,
)
SOURCES_SHOWN = 10
SAMPLE = Path(__file__).parent / "sample"
# Where a run happens, and what it goes on to do, change nothing in the dataset.
_NOT_SETTINGS = {
    "sources",
    "out",
    "only",
    "settings",
    "workers",
    "dask",
    "epochs",
    "device",
    "scheme",
    "rules",
    "column",
    "user_dict",
}


def _holds_real_data(out: Path) -> bool:
    manifests = (manifest_if_ours(out / shape.KIND, shape) for shape in _MADE)
    return any(manifest and not manifest.fictional for manifest in manifests)


def _destination(options: BuildOptions) -> Path:
    out = Path(options.out or f"data/{options.case_type}").absolute()
    if not options.sources:
        say("No source was given, so this builds the bundled fictional sample. Its scores are not accuracy.")
        if not options.out and _holds_real_data(out):
            out = out.with_name(f"{out.name}-sample")
        if _holds_real_data(out):
            raise UserError(f"{out} holds a build of real data, which the sample never replaces; choose another --out.")
    if out.is_file():
        raise UserError(f"{out} is a file; give a folder to --out.")
    for shape in _MADE[:1] if options.only else _MADE:
        check_replaceable(out / shape.KIND, shape)
    return out


def _decide(corpus: Corpus, options: BuildOptions, pool: Workers) -> Funnel:
    """The corpus-wide steps."""
    funnel = Funnel(corpus.keys, corpus.store, corpus.shards)
    finder = step("filter", filter_cases, funnel, corpus.extraction.selector, options)
    pool.run("compare sketches", map(Job, finder.comparisons), len(finder.comparisons), "task")
    step("deduplicate and split", deduplicate_and_split, funnel, finder, options)
    return funnel


def _make_dataset(folder: Path, corpus: Corpus, options: BuildOptions, pool: Workers) -> DatasetManifest:
    store, text = corpus.store, corpus.extraction.text
    withholder = Withholder(folder.with_name(PRIVATE), options.keep_names)
    shown = step("withhold ids and file names", Shown, _decide(corpus, options, pool), withholder)
    bundles = plan_bundles(store, DATASET_FILES, corpus.shards, shown.cases, PLANNED, text.model_dump_json())
    jobs = [
        Job(None if store.is_intact("bundles", name) else partial(write_bundle, store.folder, name, text))
        for name in bundles
    ]
    if any(job.call for job in jobs):
        restore_erased(corpus, shown.cases, pool)
    pool.run("segment and write bundle", jobs, len(bundles), "bundle")
    pool.rest()
    store.keep_only("bundles", bundles)
    with publishing(folder, DatasetManifest) as generation:
        made = generation.folder
        measured = step("assemble", assemble, made, store, list(bundles), shown, corpus.read)
        data = sorted((made / "data").iterdir())
        manifest = DatasetManifest(
            fictional=not options.sources,
            inputs=[{"name": withholder.source(file.name), "bytes": size_of(file)} for file in corpus.files],
            settings=DatasetSettings(**options.model_dump(exclude=_NOT_SETTINGS)),
            text=publishable(text, data),
            shards=len(corpus.shards),
            shards_reused=corpus.reused,
            **measured,
        )
        manifest.validation = pass_gate(profiles_of(store, bundles), made / "rejected.parquet", manifest, store.folder)
        step("write card and report", write_card_and_report, made, manifest, corpus, shown.cases)
        stop_if_cancelled()
        generation.publish(manifest)
    shown.write_look_up()
    store.keep_only("spool", ())
    return manifest


def _show_funnel(folder: Path, manifest: DatasetManifest, options: BuildOptions) -> None:
    rejected = Stored(folder, DatasetManifest).path("rejected.parquet")
    rows = [
        {
            "documents": drop.documents,
            "dropped": drop.meaning,
            "reason": drop.reason,
            "remedy": in_parameters(drop.remedy.replace("`", "")),
        }
        for drop in explained_drops(manifest.rejected_by_reason, rejected, options.documents)
    ]
    show_table("funnel", f"Kept {manifest.counts.kept:,} of {manifest.counts.read:,} documents", rows)


@as_flow(BuildOptions, "dataset")
def build(options: BuildOptions) -> dict[str, Any]:
    """Turn judgments into a dataset, then train HLCP on it and build a case base."""
    out = _destination(options)
    files = find_files(options.sources or [str(SAMPLE / f"{options.case_type}.jsonl")])
    extraction = extraction_for(options, out / "casebase")
    read_scheme(options.scheme)  # a mistake in it should not wait for the training to end
    for source in options.sources[:SOURCES_SHOWN]:  # a file's name may name a party, so not to the run's log
        print(f"Reading {expanded(source).absolute()}", file=sys.stderr)
    say(f"Building in {out} from {len(files):,} files.")
    with locked(out / "dataset"), erasing_afterwards(out / "casebase"):
        with workers(options.workers, options.dask, sum(map(size_of, files))) as pool:
            corpus = extract_corpus(files, out / BUILD_CACHE, extraction, pool)
            manifest = _make_dataset(out / "dataset", corpus, options, pool)
        counts, reasons = manifest.counts, manifest.rejected_by_reason
        _show_funnel(out / "dataset", manifest, options)
        show_bars("causes", "Cases by cause", {load_path(path)[-1]: n for path, n in manifest.cause_paths.items()})
        say(
            f"Kept {counts.kept:,} of {counts.read:,} in {counts.causes} causes: {counts.train:,} train, "
            f"{counts.validation:,} validation, {counts.test:,} test."
        )
        if reasons:
            say("Rejected " + ", ".join(f"{count:,} {reason}" for reason, count in reasons.items()) + ".")
        made = {"dataset": str(out / "dataset")}
        if not options.only:
            training = options.model_dump(include={"epochs", "seed", "device"})
            made |= run(train, dataset=made["dataset"], out=str(out / "model"), **training)
            if counts.test:
                show_evaluation(Stored(out / "model", ModelManifest).json("evaluation.json"))
            made |= casebase_of_build(corpus, out, options)
    return made


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("build")
