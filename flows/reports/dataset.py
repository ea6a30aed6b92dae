"""The dataset card and report."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from extractors.corpus.funnel import cause_of
from extractors.corpus.shards import read_shard
from extractors.corpus.spool import Spool
from flows.reports import render
from flows.reports.drops import explained_drops
from flows.stages.extraction import Corpus
from schemas.causes import CausePath, load_path
from schemas.records import SECTIONS, load_sections
from schemas.storage.manifests import DatasetManifest

SHOWN_EXTRACTIONS = 12
SHOWN_RAREST = 12
LONGEST_PIECE = 700
_LICENCE_ID = re.compile(
    r"mit|unlicense|unknown|other|cc|odbl|odc-by|pddl|c-uda|gfdl|[al]?gpl|openrail|bsd(?:-[23]-clause)?"
    r"|(?:cc0|cc-by(?:-nc)?(?:-sa|-nd)?|apache|[al]?gpl|mpl|afl|cdla-(?:sharing|permissive))-\d\.\d"
)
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


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_PIECE else f"{text[:400]} […] {text[-200:]}"


def _extractions(corpus: Corpus, cases: Spool) -> Iterator[dict[str, Any]]:
    """Only the text that the dataset publishes, and that the gate has seen. Of the other sections, their size."""

    def drawn(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(~pl.col("is_erased")).bottom_k(SHOWN_EXTRACTIONS, by="content_hash")

    for case in drawn(cases.collect(drawn)).with_columns(cause=cause_of(pl.col("path"))).iter_rows(named=True):
        shard = read_shard(corpus.store, corpus.shards[case["shard"]], ["claim", "fact", "sections"])
        row = shard.slice(case["place"], 1).to_pylist()[0]
        sections = load_sections(row["sections"] or "{}")
        found = [(name, sum(span.end - span.start for span in sections[name])) for name in SECTIONS if name in sections]
        yield case | {"claim": _shortened(row["claim"]), "fact": _shortened(row["fact"]), "found": found}


def _licence(given: str) -> dict[str, str]:
    """The card's front matter. Hugging Face knows a licence by a lower-case id, and any other as `other`."""
    name = "-".join(re.findall(r"[a-z0-9.]+", given.lower()))
    if not given:
        return {}
    if given.isascii() and _LICENCE_ID.fullmatch(name):
        return {"license": name}
    return {"license": "other", "license_name": name or "custom"}


def _described(manifest: DatasetManifest, rejected: Path) -> dict[str, Any]:
    tree, counts, settings = _tree(manifest.cause_paths), manifest.counts, manifest.settings.model_dump()
    own = {load_path(joined): cases for joined, cases in manifest.cause_paths.items()}
    causes = sorted(((path[-1], cases) for path, cases in own.items()), key=lambda cause: (-cause[1], cause[0]))
    parents = len({path[:-1] for path, _ in tree if len(path) > 1})
    ours = (counts.kept, round(manifest.lengths["mean_words"]), counts.causes, parents, settings["min_frequency"])
    licence = settings.get("license") or ""
    return {
        **manifest.model_dump(),
        "drops": explained_drops(manifest.rejected_by_reason, rejected, settings["documents"]),
        "tree": [(path, own.get(path, 0), total) for path, total in tree],
        "causes": causes,
        "rarest": causes[::-1][:SHOWN_RAREST],
        "table_2": {"This dataset": ours, **PAPER_TABLE_2},
        "sections": SECTIONS,
        "licence": _licence(licence),
        "licence_in_words": " ".join(licence.replace("`", "'").split()),
    }


def write_card_and_report(folder: Path, manifest: DatasetManifest, corpus: Corpus, cases: Spool) -> None:
    values = _described(manifest, folder / "rejected.parquet")
    (folder / "README.md").write_text(render("card.md", **values), encoding="utf-8")
    report = render("dataset.html", **values, extractions=list(_extractions(corpus, cases)))
    (folder / "report.html").write_text(report, encoding="utf-8")
