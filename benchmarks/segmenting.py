"""The segmenter beside stock THULAC and rjieba, on one core.

python -m benchmarks.segmenting [CHARACTERS_TO_COMPARE]
"""

import os
import random
import subprocess
import sys

import polars as pl
import pyarrow as pa
import rjieba
import thulac

from benchmarks.corpus import CORPUS
from benchmarks.measuring import CAUSEWAY, WORK, measure, timed
from extractors.segmentation import Segmenter


def main(compared):
    os.sched_setaffinity(0, {0})
    texts = pl.read_parquet(CORPUS / "criminal/*.parquet")["qw"].to_list()
    texts += pl.read_parquet(CORPUS / "civil/*.parquet")["JudgeAccusation"].to_list()
    lines = [line for text in texts for line in text.splitlines()]
    random.Random(0).shuffle(lines)
    characters = sum(map(len, lines))
    sample = lines[: len(lines) * compared // characters]
    WORK.mkdir(parents=True, exist_ok=True)
    (WORK / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
    (WORK / "line.txt").write_text(lines[0], encoding="utf-8")

    ours, stock, expected, array = Segmenter(), thulac.thulac(seg_only=True), [], pa.array(lines, pa.large_string())
    baseline = sum(map(len, sample)) / timed(lambda: expected.extend(stock.cut(line, text=True) for line in sample))
    different = sum(
        " ".join(ours.cut(line)).split() != words.split() for line, words in zip(sample, expected, strict=True)
    )
    print(f"{different} of {len(sample):,} lines ({sum(map(len, sample)):,} characters) differ from stock THULAC")
    # Not through `measure`, whose frequent looks at a young process would share its one core.
    started = timed(
        lambda: subprocess.run([CAUSEWAY, "segment", WORK / "line.txt"], capture_output=True, check=True), 5
    )
    whole = measure(CAUSEWAY, "segment", WORK / "lines.txt")
    rates = {
        "stock THULAC": baseline,
        "rjieba (other words)": sum(map(len, sample)) / timed(lambda: [rjieba.cut(line) for line in sample], 3),
        "Arrow to Arrow": characters / timed(lambda: ours.cut_array(array)),
        "causeway segment, with start-up": characters / whole.seconds,
    }
    for name, rate in rates.items():
        print(f"{name:34}{rate:14,.0f} characters a second {rate / baseline:7.1f} times")
    print(f"one line from a cold process: {started:.2f} s; {characters:,} characters: {whole.megabytes:.0f} MB at most")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000_000)
