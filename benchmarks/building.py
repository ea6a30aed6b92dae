"""`build --only dataset`, on synthetic judgments in one zipped CSV.

    python -m benchmarks.building speed [DOCUMENTS ...]     beside a plain script
    python -m benchmarks.building memory [DOCUMENTS ...]    on short documents, at ten times the size
    python -m benchmarks.building dask [DOCUMENTS ...]      one Dask worker against two
    python -m benchmarks.building month [DOCUMENTS ...]     adding a hundredth more to a finished build

Each build starts with nothing cached and no server. The plain script is timed on a sample, after its models load.
"""

import json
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
SHORT = 500  # characters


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


def built(*words):
    return measure(CAUSEWAY, "build", "civil", *words, "--only", "dataset", "--out", WORK / "build")


def built_afresh(*words):
    shutil.rmtree(WORK / "build", ignore_errors=True)
    return built(*words)


def speed(sizes=(60_000, 600_000)):
    sources = [zipped_csv(WORK / f"{size}.zip", size) for size in sizes]
    baseline = plain_rate()
    print(f"plain script: {baseline:.0f} documents a second")
    for (size, source), share in product(zip(sizes, sources, strict=True), (1, 0.01)):
        run = built_afresh(source, "--workers", 2, "--share", share)
        rate = size / run.seconds
        pace = f"{rate:.0f} a second, {rate / baseline:.1f} times plain" if share == 1 else f"--share {share}"
        print(f"{size:,}: {run.seconds:.0f} s, {pace}, {run.megabytes:.0f} MB", flush=True)


def on_dask(source, count):
    """The seconds and content hashes of a build on a new cluster, which is up before the clock starts."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        seconds = built_afresh(source, "--dask", cluster.scheduler_address).seconds
    return seconds, json.loads((WORK / "build/dataset/manifest.json").read_bytes())["content_hashes"]


def memory(sizes=(500_000, 5_000_000)):
    peaks = []
    for size in sizes:
        run = built_afresh(zipped_csv(WORK / f"short-{size}.zip", size, characters=SHORT), "--workers", 2)
        peaks.append(run.megabytes)
        print(f"{size:,}: {run.seconds:.0f} s, {peaks[-1]:.0f} MB, {peaks[-1] / peaks[0]:.2f} times", flush=True)


def month(sizes=(600_000,)):
    for size in sizes:
        source, more = zipped_csv(WORK / f"{size}.zip", size), zipped_csv(WORK / f"more-{size}.zip", size // 100, 1)
        whole, added, alone = built_afresh(source), built(source, more), built_afresh(more)
        print(f"{size:,}: {whole.seconds:.0f} s; adding {added.seconds:.0f} s; those alone {alone.seconds:.0f} s")


def dask(sizes=(600_000,)):
    for size in sizes:
        source = zipped_csv(WORK / f"{size}.zip", size)
        (one, expected), (two, hashes) = on_dask(source, 1), on_dask(source, 2)
        print(f"{size:,}: one worker {one:.0f} s, two {two:.0f} s, {one / two:.2f} times as fast", flush=True)
        if hashes != expected:
            raise SystemExit("The two datasets differ.")


if __name__ == "__main__":
    benchmark = {"speed": speed, "memory": memory, "dask": dask, "month": month}[sys.argv[1]]
    if sizes := [int(word) for word in sys.argv[2:]]:
        benchmark(sizes)
    else:
        benchmark()
