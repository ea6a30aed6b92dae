"""Training and prediction speed beside plain PyTorch.

    python -m benchmarks.training DATASET MODEL...

The yardstick for training is baselines/hlcp_plain.py beside the corpus. For prediction it is that same network run
forward in float32 on cases padded to 500 words, with five paths kept at each level. Memory and a busy
machine are in benchmarks.footprint.
"""

import runpy
import subprocess
import sys

import flows.runtime  # noqa: F401 (before torch, which reads the settings that a flow trains with as it loads)

# isort: split
import numpy as np
import pyarrow as pa
import torch

from benchmarks.corpus import CORPUS
from benchmarks.measuring import timed
from models.neural.embeddings import SPREAD
from models.neural.lessons import Split
from models.neural.network import NeuralSettings
from models.neural.scorer import NetworkScorer
from models.neural.training import Trainer, fast_products
from models.neural.vocabulary import Vocabulary
from models.predictor.examples import TEXT, TOKENS
from models.predictor.model import Model
from schemas.storage.dataset import Dataset

PLAIN = CORPUS.parent / "baselines/hlcp_plain.py"
BATCH, BEAM, STEPS = 128, 5, 40


@torch.no_grad()
def plain_beam(network, words, depth):
    values = network.conv(network.embed(words).transpose(1, 2)).relu().transpose(1, 2)
    keys, pooled = network.key(values), values.max(1).values
    beams = [(torch.zeros(len(words), dtype=torch.long), torch.zeros(len(words)), (pooled, pooled))]
    for _ in range(depth):
        totals, states = [], []
        for parents, so_far, state in beams:
            name = network.name_lstm(network.embed(network.names[parents]))[1][0][0]
            scores = network.score(torch.tanh(keys + network.query(name)[:, None])).squeeze(-1)
            context = (scores.masked_fill(words == 0, -1e4).softmax(1)[:, None] @ values).squeeze(1)
            states.append(network.cell(torch.cat([name, context], 1), state))
            totals.append(
                so_far[:, None]
                + network.project(states[-1][0]).masked_fill(~network.children_of[parents], -1e4).log_softmax(1)
            )
        best, causes = torch.cat(totals, 1).topk(BEAM), totals[0].shape[1]
        both, cases = [torch.stack(part, 1) for part in zip(*states, strict=True)], torch.arange(len(words))
        beams = [
            (at % causes, total, tuple(part[cases, at // causes] for part in both))
            for total, at in zip(best.values.T, best.indices.T, strict=True)
        ]


def training(dataset, model):
    plain = float(
        subprocess.run(
            [sys.executable, PLAIN, dataset.folder], capture_output=True, text=True, check=True
        ).stdout.split()[0]
    )
    print(f"training, plain: {plain:.0f} cases a second")
    cases, saved, settings = dataset.read("train", [*TOKENS, "cause_path"]), model.scorers[0].saved(), NeuralSettings()
    scorer = NetworkScorer("hlcp", settings, Vocabulary(saved.vocabulary), model.labels, saved.settings["names"])
    scorer.network.embedding.weight.data.normal_(std=SPREAD)
    split = Split(
        scorer.vocabulary.encode(settings.reading.of(cases)), model.labels.encode(cases["cause_path"].to_pylist())
    )
    trainer, chance = Trainer(scorer.network), np.random.default_rng(0)
    for name, is_fast in (("bfloat16 products", True), ("float32", False)):
        with fast_products(is_fast):
            trainer.step(split, np.arange(BATCH))
            rate = (
                STEPS
                * BATCH
                / timed(lambda: [trainer.step(split, chance.choice(len(cases), BATCH)) for _ in range(STEPS)])
            )
        print(f"training, paper preset, {name}: {rate:.0f} cases a second, {rate / plain:.1f} times")


def prediction(dataset, models):
    labels = models[0].labels
    words = len(models[0].scorers[0].vocabulary.words)
    network, padded = (
        runpy.run_path(str(PLAIN))["PlainHlcp"](words, len(labels.nodes)),
        torch.randint(1, words, (BATCH, 500)),
    )
    plain = BATCH / timed(lambda: plain_beam(network, padded, max(map(len, labels.classes))), 3)
    print(f"prediction, plain: {plain:.0f} cases a second")
    batches = [pa.table(batch) for batch in dataset.batches("test", [*TEXT, *TOKENS])]
    for model in models:
        model.probabilities(batches[0][:BATCH])
        rate = sum(map(len, batches)) / timed(lambda: [model.probabilities(batch) for batch in batches])  # noqa: B023
        print(f"prediction, {model.manifest.name}: {rate:.0f} cases a second, {rate / plain:.1f} times")


if __name__ == "__main__":
    dataset, models = Dataset(sys.argv[1]), [Model.load(folder) for folder in sys.argv[2:]]
    training(dataset, Model.load(sys.argv[2]))
    prediction(dataset, models)
