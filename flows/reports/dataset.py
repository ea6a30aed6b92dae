"""The dataset card and report."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from extractors.corpus.shards import read_shard
from flows.reports import marked, render
from flows.stages.extraction import Corpus
from schemas.causes import CausePath, load_path
from schemas.records import SECTIONS, load_sections
from schemas.storage.manifests import DatasetManifest

SHOWN_EXTRACTIONS = 12
LONGEST_PIECE = 700
PAPER_TABLE_2 = {  # Liu et al., CCL 2019: cases, mean words, leaf causes, parent causes, minimum frequency
    "CAIL": (147_992, 225, 171, 26, 30),
    "PKU": (170_143, 344, 80, 22, 30),
    "FSC": (383_697, 297, 149, 23, 10),
    "CIVIL": (599_400, 390, 328, 95, 10),
}


def _tree(cause_paths: Mapping[str, int]) -> list[tuple[CausePath, int]]:
    """Every node with the cases at or under it, parents first and larger branches first."""
    totals = Counter[CausePath]()
    for joined, cases in cause_paths.items():
        path = load_path(joined)
        totals.update({path[: i + 1]: cases for i in range(len(path))})
    return sorted(
        totals.items(), key=lambda node: [(-totals[node[0][: i + 1]], name) for i, name in enumerate(node[0])]
    )


def _extractions(corpus: Corpus, cases: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """From the narrative to the verdict: the party paragraphs stay out of the dataset's folder."""
    for case in cases.bottom_k(SHOWN_EXTRACTIONS, by="content_hash").iter_rows(named=True):
        shard = read_shard(corpus.store, corpus.shards[case["shard"]], ["content_hash", "text", "sections"])
        row = shard.slice(shard["content_hash"].index(case["content_hash"]).as_py(), 1).to_pylist()[0]
        sections = load_sections(row["sections"])
        spans = [(span.start, span.end, name) for name in SECTIONS for span in sections.get(name, ())]
        pieces = [
            (piece if len(piece) <= LONGEST_PIECE else f"{piece[:400]} […] {piece[-200:]}", names[-1])
            for piece, names in marked(row["text"], spans)
            if names and piece.strip()
        ]
        yield case | {"pieces": pieces}


def write_card_and_report(folder: Path, manifest: DatasetManifest, corpus: Corpus, cases: pl.DataFrame) -> None:
    tree, counts = _tree(manifest.cause_paths), manifest.counts
    parents = len({path[:-1] for path, _ in tree if len(path) > 1})
    ours = (
        counts.kept,
        round(manifest.lengths["mean_words"]),
        counts.causes,
        parents,
        manifest.settings.min_frequency,
    )
    values = {
        **manifest.model_dump(),
        "tree": tree,
        "table_2": {"This dataset": ours, **PAPER_TABLE_2},
        "sections": SECTIONS,
    }
    (folder / "README.md").write_text(render("card.md", **values), encoding="utf-8")
    report = render("dataset.html", **values, extractions=list(_extractions(corpus, cases)))
    (folder / "report.html").write_text(report, encoding="utf-8")
