"""Charges, articles and term on LawBench's tasks 3-3, 3-1 and 3-4, from facts alone.

    python -m benchmarks.lawbench DATASET MODEL

DATASET is built from criminal/ and cail2018/ with `--multi-cause --multi-defendant --min-frequency 3`. Unless MODEL
exists, it is trained here, without the rows that overlap LawBench.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import causeway
from benchmarks.corpus import CORPUS
from extractors.preparation import preparer
from models.neural.training import Run
from models.predictor.fitting import fit_model
from models.predictor.ragged import spread
from models.predictor.targets.labels import offence_number
from schemas.causes import cause_tree
from schemas.options import TrainOptions
from schemas.storage.dataset import SPLITS, Dataset
from schemas.storage.manifests import ModelManifest
from schemas.storage.publishing import publishing

TASKS = ("charges", "articles", "term")
SHINGLE = 8  # Chinese characters, so that punctuation and masked numbers do not hide a copy
LIKE = 0.4  # of the shorter text's shingles
LEAST_SHARED = 20


def key(task):
    lines = (CORPUS / f"keys/lawbench-{task}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def shingles(text):
    characters = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    characters = characters[(characters >= 0x4E00) & (characters <= 0x9FFF)]
    hashed = np.zeros(max(len(characters) - SHINGLE + 1, 0), np.uint64)
    for place in range(SHINGLE):
        hashed = hashed * np.uint64(1_000_003) + characters[place : place + len(hashed)]
    return np.unique(hashed)


def overlapping(dataset, facts):
    """The ids of the rows that tell the same story as one of `facts`."""
    preparing = preparer(dataset.manifest.text)
    own = [shingles(preparing.prepare(preparing.understand_text(fact)).fact) for fact in set(facts)]
    sizes = np.array([len(hashed) for hashed in own])
    known, owners = np.concatenate(own), np.repeat(np.arange(len(own)), sizes)
    order = np.argsort(known)
    known, owners = known[order], owners[order]
    found = set()
    for split in SPLITS:
        for row in dataset.read(split, ["id", "fact"]).to_pylist():
            hashed = shingles(row["fact"])
            starts, ends = np.searchsorted(known, hashed), np.searchsorted(known, hashed, "right")
            shared = np.bincount(owners[spread(starts, ends - starts)], minlength=len(own))
            if (shared >= np.maximum(LIKE * np.minimum(sizes, len(hashed)), LEAST_SHARED)).any():
                found.add(row["id"])
    return found


class Without(Dataset):
    def __init__(self, folder, ids):
        super().__init__(folder)
        self.ids = pa.array(sorted(ids), pa.string())

    def batches(self, split, columns):
        for batch in super().batches(split, list(dict.fromkeys(["id", *columns]))):
            yield batch.filter(pc.invert(pc.is_in(batch["id"], self.ids))).select(list(columns))


def train(folder, out):
    ids = overlapping(Dataset(folder), [row["fact"] for task in TASKS for row in key(task)])
    print(f"left out as overlapping: {len(ids)}")
    with tempfile.TemporaryDirectory() as work, publishing(out, ModelManifest) as generation:
        model = fit_model(Without(folder, ids), TrainOptions(), Run(Path(work), 0, None, print))
        model.save(generation.folder)
        generation.publish(model.manifest)


def f1(said, true):
    return 2 * len(said & true) / (len(said) + len(true))


def charges(answer, row):
    """A charge that the tree lacks keeps its name, and so is missed."""
    paths = {name: cause_tree("criminal").resolve(name) for name in row["charges"]}
    return f1(set(answer.causes), {path[-1] if path else name for name, path in paths.items()})


def articles(answer, row):
    return f1(set(filter(None, map(offence_number, answer.articles))), set(row["articles"]))


def term(answer, row):
    """None for life and death, which LawBench leaves out. No answer scores nothing."""
    months = re.fullmatch(r"(\d+)个月", row["term"])
    if not months:
        return None
    if answer.months is None:
        return 0.0
    return 1 - abs(np.log1p(answer.months) - np.log1p(int(months[1]))) / np.log(216)


def main(folder, out):
    if not out.exists():
        train(folder, out)
    model = causeway.load_model(out)
    for task, measure in zip(TASKS, (charges, articles, term), strict=True):
        rows = key(task)
        answers = model.predict([row["fact"] for row in rows])
        scores = np.array([score for score in map(measure, answers, rows) if score is not None])
        margin = 1.96 * scores.std() / len(scores) ** 0.5
        declined = sum(answer.cause is None for answer in answers)
        print(f"{task}: {scores.mean():.3f} ± {margin:.3f} on {len(scores)} facts, {declined} declined")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
