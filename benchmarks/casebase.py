"""A large case base: building it, searching it beside polars and tantivy, and changing it.

python -m benchmarks.casebase [CASES [CHARACTERS]]
"""

import os
import shutil
import sys
from itertools import product

import numpy as np
import polars as pl
import tantivy

from benchmarks.measuring import CAUSEWAY, WORK, measure, timed
from benchmarks.synthetic import rows, zipped_csv
from extractors.preparation import preparer
from extractors.text.spelling import normalise
from models.ipf.queries import told_in
from models.ipf.research import Researcher
from models.ipf.search import rank_cases
from schemas.elements import FACTORS, FEATURE, ISSUE
from schemas.options import SearchOptions

QUERIES = 20


def element_frame(base):
    """One row a case with a list of each kind, as someone would hold a coded collection in polars."""
    frames = [
        pl.DataFrame(volume.all_elements()).select("key", case=pl.col("row").cast(pl.UInt32) + int(start))
        for volume, start in zip(base.volumes, base.starts, strict=False)
    ]
    long = pl.concat(frames).with_columns(pl.col("key").cast(pl.Categorical))
    kind = pl.col("key").cast(pl.String).str.split(":").list.first()
    groups = {"issues": [ISSUE], "factors": FACTORS, "features": [FEATURE]}
    long = long.with_columns(kind=kind.cast(pl.Categorical))
    return long.group_by("case").agg(
        pl.col("key").filter(pl.col("kind").is_in(kinds)).alias(name) for name, kinds in groups.items()
    )


def polars_query(frame, query, divided):
    def has(column, element):
        return pl.col(column).list.contains(element.key).cast(pl.Int8)

    elements = query.elements
    issues = [
        pl.max_horizontal(has("issues", issue) * (0.5 if issue in divided else 1), pl.sum_horizontal(0, *subs))
        for issue in elements
        if issue.kind == ISSUE and not issue.parent
        for subs in [[has("issues", other) for other in elements if other.parent == issue]]
    ]
    counts = {
        name: pl.sum_horizontal(0, *(has(column, e) for e in elements if e.kind in kinds))
        for name, column, kinds in (("P", "factors", FACTORS), ("F", "features", [FEATURE]))
    }
    return (
        frame.lazy()
        .with_columns(I=pl.sum_horizontal(issues))
        .filter(pl.col("I") > 0)
        .with_columns(**counts)
        .top_k(10, by=["I", "P", "F"])
        .collect()
    )


def element_queries(researcher, ids):
    base, frame, ours, theirs = researcher.base, element_frame(researcher.base), [], []
    for name in ids:
        query = researcher.maker.from_case(name)
        if not any(element.kind == ISSUE for element in query.elements):
            continue  # IPF ranks only cases that share an issue
        query.similarity = query.own_number = None
        ours.append(timed(lambda: rank_cases(base, query, "ipf"), 3))  # noqa: B023
        theirs.append(timed(lambda: polars_query(frame, query, base.divided_issues), 3))  # noqa: B023
        expected = polars_query(frame, query, base.divided_issues).select(
            pl.col("I") * 1e6 + pl.col("P").cast(float) * 1e3 + pl.col("F")
        )
        assert sorted(expected.to_series()) == sorted(rank_cases(base, query, "ipf").scores)
    print(
        f"element query: {np.median(ours) * 1e3:.1f} ms, polars {np.median(theirs) * 1e3:.1f} ms, {np.median(np.divide(ours, theirs)):.3f} of its time",
        flush=True,
    )


def text_queries(researcher, texts):
    """tantivy indexes the same words, in memory, and gives its best ten."""
    base, cut = researcher.base, preparer(researcher.base.settings).segmenter.cut_lines
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    index = tantivy.Index(schema := builder.build())
    writer = index.writer(1_000_000_000, 1)
    blocks = (block for volume in base.volumes for _, block in volume.blocks)
    for case in (case for block in blocks for case in block.read().to_pylist()):
        told = normalise("".join(case["text"][start:end] for start, end in told_in(case)))
        writer.add_document(tantivy.Document(words=cut(f"{told}\n".encode()).decode()))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, ours, theirs = index.searcher(), [], []
    for text in texts:
        query = researcher.maker.from_judgment(researcher.understand(text))
        words = [word for word in set(query.words) if word.isalpha()]
        union = tantivy.Query.boolean_query(
            [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "words", word, "freq")) for word in words]
        )
        ours.append(timed(lambda: (researcher.maker.compare_text(query, text), rank_cases(base, query)), 3))  # noqa: B023
        theirs.append(timed(lambda: searcher.search(union, 10, count=False), 3))  # noqa: B023
    print(
        f"text query: {np.median(ours) * 1e3:.0f} ms, tantivy on {searcher.num_docs:,} cases {np.median(theirs) * 1e3:.0f} ms, {np.median(np.divide(ours, theirs)):.2f} of its time"
    )


def same_as_rebuilt(researcher, sources, texts):
    """The other base starts from this one's cache, which spares the time and changes no result."""
    out = researcher.base.folder
    shutil.copytree(out.with_name(".casebase.cache"), out.with_name(".rebuilt.cache"), copy_function=os.link)
    measure(CAUSEWAY, "casebase", *sources, "--out", out.with_name("rebuilt"), "--workers", 2)
    both = (researcher, Researcher(out.with_name("rebuilt")))
    same = 0
    for text, rank in product(texts, ("blend", "ipf")):
        options = SearchOptions(rank=rank, top=100, trec=True)
        added, rebuilt = (own.search(options, own.understand(text)).results for own in both)
        same += added == rebuilt != []
    print(f"{same} of {2 * len(texts)} rankings have the same hundred ids and scores as on a rebuilt base")


def main(cases=1_000_000, characters=1000):
    source, extra = (
        zipped_csv(WORK / f"{cases}-{characters}.zip", cases, 2, characters),
        zipped_csv(WORK / "100.zip", 100, 3, characters),
    )
    out = WORK / "large" / "casebase"
    shutil.rmtree(out.parent, ignore_errors=True)
    built = measure(CAUSEWAY, "casebase", source, "--out", out, "--workers", 2)
    print(f"building {cases:,} cases: {built.seconds:.0f} s, {built.megabytes:.0f} MB", flush=True)
    added = measure(CAUSEWAY, "cases", "add", out, extra)
    print(f"adding 100: {added.seconds:.1f} s, {added.seconds / built.seconds:.2%} of a rebuild")
    opened = measure(CAUSEWAY, "search", out, "--issue", "民间借贷纠纷", "--factor", "有借贷证明")
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file()) / 1e6
    print(
        f"a cold element search: {opened.seconds:.1f} s, {opened.megabytes:.0f} MB of memory, with {size:.0f} MB on disk",
        flush=True,
    )
    opened = measure(CAUSEWAY, "search", out, "--issue", "民间借贷纠纷", "--keyword", "连带保证")
    print(f"the same with a keyword: {opened.seconds:.1f} s, {opened.megabytes:.0f} MB", flush=True)
    researcher = Researcher(out)
    element_queries(researcher, [f"2-{number}" for number in range(QUERIES)])
    text_queries(researcher, [researcher.understand(row[-1]).fact[:400] for row in rows(QUERIES, 4, characters)])
    same_as_rebuilt(researcher, (source, extra), [row[-1] for row in rows(QUERIES, 3, characters)])
    print(f"removing one: {measure(CAUSEWAY, 'cases', 'remove', out, '2-0').seconds:.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
