"""The `ipf` flow: sources to a case base."""

from contextvars import ContextVar
from functools import partial
from pathlib import Path

import polars as pl

from extractors.corpus.bundles import plan_bundles
from extractors.corpus.funnel import Funnel
from extractors.corpus.rejections import count_reasons, write_rejected
from extractors.readers.sources import find_files
from extractors.rulebook import read_scheme
from flows.runtime.running import as_flow, run, say, show_bars, step
from flows.runtime.workers import Job, Workers, workers
from flows.stages.extraction import Corpus, extract_corpus, extraction_for
from models.ipf.editing import rebuilding
from models.ipf.store.indexing import index_bundle
from schemas.elements import Scheme
from schemas.errors import UserError
from schemas.options import BuildOptions, CasebaseOptions
from schemas.storage.folders import FORMAT_VERSIONS, check_replaceable, locked, read_manifest

# A build hands its extraction to the subflow here, since a flow's parameters are stored and must stay small.
_EXTRACTED: ContextVar[Corpus | None] = ContextVar("extracted", default=None)


def _chosen(corpus: Corpus, options: CasebaseOptions) -> Funnel:
    """Every readable case, once."""
    funnel = Funnel(corpus.keys, corpus.store, corpus.shards)
    funnel.select(corpus.extraction.selector)
    funnel.reject(pl.int_range(pl.len()).over("id", order_by="source") > 0, "duplicate", pl.col("id"))
    funnel.sample(options)
    funnel.check_some_left()
    return funnel


def _index(out: Path, corpus: Corpus, options: CasebaseOptions, pool: Workers) -> None:
    store, text = corpus.store, corpus.extraction.text
    funnel = step("choose cases", _chosen, corpus, options)
    is_all_by_hand = funnel.cases["is_hand_coded"].all()
    given = Scheme() if is_all_by_hand and not options.scheme else read_scheme(options.scheme)
    scheme = rebuilding.previous_overlay(out).applied_to(given)
    settings = f"{FORMAT_VERSIONS['casebase']} {text.model_dump_json()} {scheme.model_dump_json()}"
    bundles = plan_bundles(
        store, "casebase", corpus.shards, corpus.keys, funnel.cases.select("shard", "row", "id"), settings
    )
    jobs = (
        Job(None if store.path("volumes", name).exists() else partial(index_bundle, store.folder, name, scheme, text))
        for name in bundles
    )
    pool.run("code and index bundle", jobs, len(bundles), "bundle")
    store.keep_only("volumes", bundles)
    store.keep_only("spool", ())

    reasons = count_reasons(funnel.all_rejected())
    manifest = {
        "fictional": not options.sources,
        "text": text.model_dump(),
        "has_causes": not is_all_by_hand,
        "shards_reused": corpus.reused,
        "left_out": reasons,
    }
    volumes, model = [store.path("volumes", name) for name in bundles], Path(options.model) if options.model else None
    cases = step(
        "publish",
        rebuilding.rebuild,
        out,
        volumes,
        manifest,
        scheme,
        model,
        partial(write_rejected, funnel.all_rejected()),
    )
    show_bars("casebase", "From read to indexed, by reason", {"read": corpus.read, **reasons, "indexed": cases})
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    say(
        f"The case base has {cases:,} cases."
        + (f" Left out, and listed in its rejected.parquet: {left_out}." if reasons else "")
    )


@as_flow(CasebaseOptions, "ipf")
def casebase(options: CasebaseOptions) -> dict[str, str]:
    """Code judgments by issues, factors and contextual features, and index them for search."""
    corpus = _EXTRACTED.get()
    if not options.out or not (options.sources or corpus):
        raise UserError("A case base needs sources and a folder: `causeway casebase SOURCE... --out CASEBASE`.")
    out = Path(options.out).expanduser().resolve()
    check_replaceable(out, "casebase")
    read_scheme(options.scheme)
    if options.model:
        read_manifest(Path(options.model), "model")
    files, extraction = find_files(options.sources if corpus is None else []), extraction_for(options)
    say(f"Building the case base {out}")
    with locked(out), workers(options.workers, options.dask) as pool:
        _index(
            out, corpus or extract_corpus(files, out.with_name(f".{out.name}.cache"), extraction, pool), options, pool
        )
    return {"casebase": str(out)}


def casebase_of_build(corpus: Corpus, out: Path, options: BuildOptions) -> dict[str, str]:
    """Run the flow on what a build has already extracted."""
    shared = options.model_dump(include=set(CasebaseOptions.model_fields) - {"out"})
    token = _EXTRACTED.set(corpus)
    try:
        return run(casebase, **shared, out=str(out / "casebase"), model=str(out / "model"))
    finally:
        _EXTRACTED.reset(token)


if __name__ == "__main__":
    from flows.cli import main_for

    main_for("casebase")
