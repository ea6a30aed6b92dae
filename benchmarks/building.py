"""`build --only dataset` beside a plain script, and at ten times the size.

    python -m benchmarks.building [DOCUMENTS ...]

Each build starts with nothing cached and no server. The plain script is timed on a sample, after its models load.
"""

import multiprocessing
import shutil
import sys
import time
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measuring import CAUSEWAY, WORK, measure
from benchmarks.synthetic import rows, zipped_csv

PLAIN_SAMPLE = 1600


def plain(texts, number, ready, seconds):
    import thulac

    segmenter = thulac.thulac(seg_only=True)
    ready.wait()
    start = time.perf_counter()
    facts = [text[text.find("审理终结") + 4 : text.find("本院认为")] for text in texts]
    tokens = [segmenter.cut(fact, text=True).split() for fact in facts]
    pq.write_table(pa.table({"fact": facts, "tokens": tokens}), WORK / f"plain-{number}.parquet")
    seconds.put(time.perf_counter() - start)


def plain_rate():
    texts, context = [row[-1] for row in rows(PLAIN_SAMPLE)], multiprocessing.get_context("spawn")
    ready, seconds = context.Barrier(2), context.Queue()
    for number in range(2):
        context.Process(target=plain, args=(texts[number::2], number, ready, seconds)).start()
    return PLAIN_SAMPLE / max(seconds.get(), seconds.get())


def main(sizes):
    sources = [zipped_csv(WORK / f"{size}.zip", size) for size in sizes]
    baseline = plain_rate()
    print(f"plain script: {baseline:.0f} documents a second")
    for (size, source), share in product(zip(sizes, sources, strict=True), (1, 0.01)):
        out = WORK / "build"
        shutil.rmtree(out, ignore_errors=True)
        built = measure(
            CAUSEWAY, "build", "civil", source, "--only", "dataset", "--out", out, "--workers", 2, "--share", share
        )
        rate = size / built.seconds
        speed = f"{rate:.0f} a second, {rate / baseline:.1f} times plain" if share == 1 else f"--share {share}"
        print(f"{size:,}: {built.seconds:.0f} s, {speed}, {built.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [60_000, 100_000, 600_000])
