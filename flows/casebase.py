"""The `ipf` flow: sources to a case base."""

import sys
from collections.abc import Mapping
from contextvars import ContextVar
from functools import partial
from pathlib import Path

import polars as pl

import flows.runtime  # noqa: F401 (first, since it names a file of the user's that hides a package)
from extractors.corpus.bundles import plan_bundles
from extractors.corpus.cache import Cache
from extractors.corpus.cutting import size_of
from extractors.corpus.funnel import Funnel, Ground, selection_grounds
from extractors.corpus.rejections import count_reasons
from extractors.corpus.stages import VOLUMES
from extractors.readers.sources import find_files
from extractors.rulebook import read_scheme
from flows.runtime.cancelling import stop_if_cancelled
from flows.runtime.running import as_flow, run, say, show_bars, step
from flows.runtime.workers import Job, Workers, workers
from flows.stages.extraction import Corpus, extract_corpus, extraction_for, restore_erased
from models.ipf.editing.caches import erasing_afterwards, own_cache
from models.ipf.editing.carrying import HandWork, carry_over
from models.ipf.editing.rebuilding import rebuild
from models.ipf.store.indexing import index_bundle, most_in_a_volume
from models.ipf.store.overlay import OVERLAY
from schemas.elements import Scheme
from schemas.errors import UserError
from schemas.options import BuildOptions, CasebaseOptions
from schemas.rules import TextSettings
from schemas.storage.folders import read_manifest
from schemas.storage.manifests import CasebaseManifest, ModelManifest
from schemas.storage.migrations import current_version
from schemas.storage.publishing import check_replaceable, locked

EDITS_SHOWN = 20
# A build hands its extraction to the subflow here, since a flow's parameters are stored and must stay small.
_EXTRACTED: ContextVar[Corpus | None] = ContextVar("extracted", default=None)


def _chosen(corpus: Corpus, options: CasebaseOptions) -> Funnel:
    """Every readable case, once."""
    funnel = Funnel(corpus.keys, corpus.store, corpus.shards)
    if grounds := selection_grounds(corpus.extraction.selector):
        funnel.reject(*grounds)
    funnel.cases = funnel.cases.grouped("id")
    funnel.reject(Ground(pl.int_range(pl.len()).over("id", order_by="source") > 0, "duplicate", pl.col("id")))
    funnel.sample(options)
    funnel.check_some_left()
    return funnel


def _index(bundles: Mapping[str, int], store: Cache, scheme: Scheme, text: TextSettings, pool: Workers) -> None:
    index = partial(index_bundle, store.folder, scheme=scheme, settings=text)
    largest_first = sorted(bundles, key=bundles.__getitem__, reverse=True)  # so that the workers end together
    jobs = (
        Job(None if store.is_intact("volumes", name) else partial(index, name), bundles[name]) for name in largest_first
    )
    pool.run("code and index bundle", jobs, sum(bundles.values()), "case")
    store.keep_only("volumes", bundles)
    store.keep_only("spool", ())


def _report(out: Path, manifest: CasebaseManifest, read: int, work: HandWork) -> None:
    counts = {"read": read, **manifest.left_out, "indexed": manifest.cases}
    show_bars("casebase", "From read to indexed, by reason", counts)
    say(f"The case base has {manifest.cases:,} cases.")
    if manifest.left_out:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in manifest.left_out.items())
        say(f"Left out, and listed in its rejected.parquet: {reasons}.")
    if work.without_a_case:
        say(
            f"{len(work.without_a_case):,} hand edits have no case in these sources. They wait in {out / OVERLAY}, and "
            "apply again if their cases return."
        )
        # An id may name a party, so these go to the terminal and not to the run's log.
        for edit in work.without_a_case[:EDITS_SHOWN]:
            kind = "removal" if edit.state == "removed" else "coding"
            print(f"  the {kind} of the case whose id was {edit.case.id}", file=sys.stderr)


def _make(out: Path, corpus: Corpus, options: CasebaseOptions, pool: Workers) -> None:
    store, text = corpus.store, corpus.extraction.text
    funnel = step("choose cases", _chosen, corpus, options)
    is_all_by_hand = all(piece.to_series().all() for piece in funnel.cases.pieces("is_hand_coded"))
    work = step("carry hand work over", carry_over, out, funnel, text)
    given = Scheme() if is_all_by_hand and not options.scheme else read_scheme(options.scheme)
    if work.is_from_format_1:
        work.overlay.rename(given.former_keys())
    scheme = work.overlay.applied_to(given)
    settings = f"{current_version('volume')} {text.model_dump_json()} {scheme.model_dump_json()}"
    most_cases = most_in_a_volume(len(funnel.cases))
    bundles = plan_bundles(store, VOLUMES, corpus.shards, funnel.cases, ["id"], settings, most_cases)
    restore_erased(corpus, funnel.cases, pool)
    _index(bundles, store, scheme, text, pool)
    manifest = CasebaseManifest(
        fictional=not options.sources,
        text=text,
        has_causes=not is_all_by_hand,
        shards_reused=corpus.reused,
        left_out=count_reasons(funnel.all_rejected()),
    )
    stop_if_cancelled()
    step("publish", rebuild, out, manifest, scheme, work, funnel, bundles, options.model)
    _report(out, manifest, corpus.read, work)


@as_flow(CasebaseOptions, "ipf", required=("sources", "out"))
def casebase(options: CasebaseOptions) -> dict[str, str]:
    """Code judgments by issues, factors and contextual features, and index them for search."""
    corpus = _EXTRACTED.get()
    if not options.out or not (options.sources or corpus):
        raise UserError("A case base needs sources and a folder; give the sources, and the folder as --out.")
    out = Path(options.out).resolve()
    check_replaceable(out, CasebaseManifest)
    read_scheme(options.scheme)
    if options.model:
        read_manifest(Path(options.model), ModelManifest)
    files, extraction = (
        find_files(options.sources if corpus is None else []),
        extraction_for(options, out),
    )
    say(f"Building the case base {out}")
    input_bytes = sum(map(size_of, corpus.files if corpus else files))
    with locked(out), erasing_afterwards(out), workers(options.workers, options.dask, input_bytes) as pool:
        _make(out, corpus or extract_corpus(files, own_cache(out), extraction, pool), options, pool)
    return {"casebase": str(out)}


def casebase_of_build(corpus: Corpus, out: Path, options: BuildOptions) -> dict[str, str]:
    """Run the flow on what a build has already extracted."""
    shared = options.model_dump(include=set(CasebaseOptions.model_fields) - {"out"})
    if not (out / ".gitignore").exists():
        (out / ".gitignore").write_text("# It holds people's names as published.\n/casebase/\n", encoding="utf-8")
    token = _EXTRACTED.set(corpus)
    try:
        return run(casebase, **shared, out=str(out / "casebase"), model=str(out / "model"))
    finally:
        _EXTRACTED.reset(token)


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("casebase")
