"""The training loop: seeded by epoch, stopped early on validation, and resumable after any epoch."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from models.neural.devices import CPU
from models.neural.lessons import Split
from models.neural.network import Network
from models.predictor.metrics import summary
from schemas.storage.files import whole_file

PATIENCE = 2  # epochs without a better validation score
LEAST_PATIENCE_STEPS = 100  # on small data an epoch is too few steps to judge by
AVERAGE_EVERY = 4


class Run(NamedTuple):
    """What every trainer is given."""

    work: Path
    seed: int = 0
    epochs: int | None = None
    say: Callable[[str], None] = lambda _: None
    progress: Callable[[str, float, str], AbstractContextManager[Any]] = lambda *_: nullcontext()
    """Gives something with `advance`, or None."""
    device: torch.device = CPU


@contextmanager
def fast_products(enabled: bool = True) -> Iterator[None]:
    """Let float32 matrix products round their inputs to bfloat16, on processors that have it."""
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = matmul.fp32_precision
    matmul.fp32_precision = "bf16" if enabled and torch.cpu._is_avx512_bf16_supported() else before
    try:
        yield
    finally:
        matmul.fp32_precision = before


class Trainer:
    def __init__(self, network: Network) -> None:
        self.network, rate = network, network.settings.learning_rate
        dense = [parameter for parameter in network.parameters() if parameter is not network.embedding.weight]
        # Only the words of a batch are updated; Adam would otherwise sweep the whole table each step.
        self.optimizers = (
            torch.optim.Adam(dense, rate, fused=True),
            torch.optim.SparseAdam([network.embedding.weight], rate),
        )
        # A copy's LSTM weights lie apart, and moving it puts them together again, as cuDNN wants.
        device = network.embedding.weight.device
        self.average = copy.deepcopy(network).to(device) if network.settings.averaging else network
        self.steps = 0

    def step(self, split: Split, rows: np.ndarray) -> float:
        network, device = self.network.train(), self.network.embedding.weight.device
        batch, classes = split.batch(rows, network.settings.articles, device)
        if network.settings.skipping:
            batch = batch.thinned(network.settings.skipping)
        loss = network.loss(batch, classes)
        loss.backward()
        for optimizer in self.optimizers:
            optimizer.step()
        network.zero_grad()
        self.steps += 1
        if self.average is not network and self.steps % AVERAGE_EVERY == 0:
            span = min(network.settings.averaging * split.cases.rows / len(rows), self.steps / 4)
            with torch.no_grad():
                for mean, value in zip(self.average.parameters(), network.parameters(), strict=True):
                    mean.lerp_(value, min(AVERAGE_EVERY / span, 1.0))
        return loss.item()

    def _parts(self) -> list[Any]:
        return [self.network, self.average, *self.optimizers]

    def state(self) -> dict[str, Any]:
        return {"steps": self.steps, "parts": [part.state_dict() for part in self._parts()]}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)


def _best_epoch(history: list[dict[str, float]]) -> int:
    return max(
        range(len(history)),
        key=lambda i: (history[i]["accuracy"] + history[i]["macro_f1"], -history[i]["validation_loss"]),
    )


def fit(network: Network, train: Split, order: np.ndarray, validation: Split, run: Run) -> list[dict[str, float]]:
    """Leave the best epoch's weights in the network, and return each epoch's figures."""
    trainer, checkpoint, size = Trainer(network), run.work / "checkpoint", network.settings.batch
    history: list[dict[str, float]] = []
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True, map_location="cpu")
        trainer.restore(saved["trainer"])
        history, best = saved["history"], saved["best"]
        run.say(f"Resuming after epoch {len(history)}.")
    steps = math.ceil(len(order) / size)
    patience = max(PATIENCE, math.ceil(LEAST_PATIENCE_STEPS / steps))
    while len(history) < (run.epochs or network.settings.most_epochs) and not (
        history and len(history) - _best_epoch(history) > patience
    ):
        epoch, losses = len(history) + 1, []
        random = np.random.default_rng([run.seed, epoch])
        torch.manual_seed(random.integers(1 << 62))
        with network.training_threads():
            with run.progress(f"epoch {epoch}", len(order), "case") as progress, fast_products():
                for rows in np.array_split(random.permutation(order), steps):
                    losses.append(trainer.step(train, rows))
                    if progress:
                        progress.advance(len(rows))
            scores = trainer.average.score_all(validation.cases)
        figures = summary(validation.classes, scores.argmax(1))
        loss = -math.fsum(scores[np.arange(len(scores)), validation.classes]) / len(scores)
        history.append({"epoch": epoch, "loss": float(np.mean(losses)), "validation_loss": loss, **figures})
        run.say(f"Epoch {epoch}: validation accuracy {figures['accuracy']:.3f}, macro-F1 {figures['macro_f1']:.3f}.")
        if _best_epoch(history) == epoch - 1:
            best = copy.deepcopy(trainer.average.state_dict())
        with whole_file(checkpoint) as partial, partial.open("wb") as file:
            torch.save({"trainer": trainer.state(), "history": history, "best": best}, file)
    network.load_state_dict(best)
    return history
