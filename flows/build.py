"""The `dataset` flow: sources to dataset, then a model and a case base as subflows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from extractors.corpus.bundles import plan_bundles
from extractors.corpus.cutting import size_of
from extractors.dataset.assembly import assemble, planned_columns
from extractors.dataset.filters import assign
from extractors.dataset.writing import bundle_summary, write_bundle
from extractors.readers.sources import SourceFile, find_files
from extractors.rulebook import read_scheme
from flows.casebase import casebase_of_build
from flows.evaluate import show_evaluation
from flows.reports.dataset import write_card_and_report
from flows.runtime.running import as_flow, run, say, show_bars, step
from flows.runtime.workers import Job, Workers, workers
from flows.stages.extraction import Corpus, extract_corpus, extraction_for
from flows.stages.validation import validate
from flows.train import train
from schemas.causes import load_path
from schemas.errors import UserError
from schemas.options import BuildOptions
from schemas.storage.folders import check_replaceable, locked, manifest_if_ours, publishing, read_json, write_manifest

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
    "scheme",
    "rules",
    "column",
    "user_dict",
}


def _holds_real_data(out: Path) -> bool:
    manifests = (manifest_if_ours(out / kind, kind) for kind in ("dataset", "model", "casebase"))
    return any(manifest and not manifest["fictional"] for manifest in manifests)


def _destination(options: BuildOptions) -> Path:
    out = Path(options.out or f"data/{options.case_type}").expanduser().absolute()
    if not options.sources:
        say("No source was given, so this builds the bundled fictional sample. Its scores are not accuracy.")
        if not options.out and _holds_real_data(out):
            out = out.with_name(f"{out.name}-sample")
        if _holds_real_data(out):
            raise UserError(f"{out} holds a build of real data, which the sample never replaces; choose another --out.")
    if out.is_file():
        raise UserError(f"{out} is a file; give a folder to --out.")
    for kind in ("dataset",) if options.only else ("dataset", "model", "casebase"):
        check_replaceable(out / kind, kind)
    return out


def _make_dataset(
    folder: Path, files: Sequence[SourceFile], corpus: Corpus, options: BuildOptions, pool: Workers
) -> dict[str, Any]:
    store, text = corpus.store, corpus.extraction.text
    funnel = step(
        "filter, deduplicate and split", assign, corpus.keys, store, corpus.shards, corpus.extraction.selector, options
    )
    bundles = plan_bundles(
        store, "dataset", corpus.shards, corpus.keys, planned_columns(funnel.cases), text.model_dump_json()
    )
    jobs = (
        Job(None if bundle_summary(store, name) else partial(write_bundle, store.folder, name, text))
        for name in bundles
    )
    pool.run("segment and write bundle", jobs, len(bundles), "bundle")
    store.keep_only("bundles", bundles)
    with publishing(folder, "dataset") as staging:
        manifest = {
            "fictional": not options.sources,
            "inputs": [{"name": file.name, "bytes": size_of(file)} for file in files],
            "settings": options.model_dump(exclude=_NOT_SETTINGS),
            "text": text.model_dump(),
            "shards": len(corpus.shards),
            "shards_reused": corpus.reused,
            **step("assemble", assemble, staging, store, bundles, funnel, corpus.read),
        }
        checks = validate(staging, manifest, pool, store.path("spool", ""))
        manifest["validation"] = [check._asdict() for check in checks]
        step("write card and report", write_card_and_report, staging, manifest, corpus, funnel.cases)
        write_manifest(staging, "dataset", manifest)
    store.keep_only("spool", ())
    return manifest


@as_flow(BuildOptions, "dataset")
def build(options: BuildOptions) -> dict[str, Any]:
    """Turn judgments into a dataset, then train HLCP on it and build a case base."""
    out = _destination(options)
    files = find_files(options.sources or [str(SAMPLE / f"{options.case_type}.jsonl")])
    extraction = extraction_for(options, options.case_type, mask=not options.as_published)
    read_scheme(options.scheme)  # a mistake in it should not wait for the training to end
    for source in options.sources:
        say(f"Reading {Path(source).expanduser().absolute()}")
    say(f"Building in {out}")
    with locked(out / "dataset"):
        with workers(options.workers, options.dask) as pool:
            corpus = extract_corpus(files, out / ".causeway-cache", extraction, pool)
            manifest = _make_dataset(out / "dataset", files, corpus, options, pool)
        counts, reasons = manifest["counts"], manifest["rejected_by_reason"]
        show_bars("funnel", "From read to kept, by reason", {"read": counts["read"], **reasons, "kept": counts["kept"]})
        show_bars("causes", "Cases by cause", {load_path(path)[-1]: n for path, n in manifest["cause_paths"].items()})
        say(
            f"Kept {counts['kept']:,} of {counts['read']:,} in {counts['causes']} causes: {counts['train']:,} train, "
            f"{counts['validation']:,} validation, {counts['test']:,} test."
        )
        if reasons:
            say("Rejected " + ", ".join(f"{count:,} {reason}" for reason, count in reasons.items()) + ".")
        made = {"dataset": str(out / "dataset")}
        if not options.only:
            made |= run(
                train, dataset=made["dataset"], out=str(out / "model"), epochs=options.epochs, seed=options.seed
            )
            if counts["test"]:
                show_evaluation(read_json(out / "model" / "evaluation.json"))
            made |= casebase_of_build(corpus, out, options)
    return made


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("build")
