"""What each value of --model and --preset trains."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from models.baselines.statutes import statutes_hash
from models.baselines.training import trained_baseline
from models.lay.fitting import fit_lay_term
from models.lay.term import LayTerm
from models.neural.network import MOST_EPOCHS, NeuralSettings
from models.neural.scorer import NetworkScorer
from models.neural.training import Run
from models.ngrams.scorer import NgramScorer
from models.predictor.choices import model_name
from models.predictor.examples import TEXT, TOKENS, Examples
from models.predictor.mixture import fit_mixture
from models.predictor.model import Model
from models.predictor.scorers import Scorer
from models.predictor.targets.fitting import calibrate_targets, fit_targets
from models.predictor.targets.predicting import Targets
from schemas.options import TrainOptions
from schemas.storage.dataset import Dataset
from schemas.storage.manifests import ModelManifest

CLAIM_WORDS = 150
ENOUGH_EPOCHS, ENOUGH_STEPS = 5, 1500  # past both, the network still gains a little but the blend does not


def default_settings(cases: int) -> NeuralSettings:
    """Small data gets small batches, so that an epoch is still many steps."""
    batch = int(np.clip(cases // 200, 16, 128))
    return NeuralSettings(
        claim_words=CLAIM_WORDS,
        word_size=128,
        size=128,
        key_size=32,
        dropout=0.3,
        skipping=0.1,
        repeats_rare=True,
        sums_steps=True,
        shortcuts=True,
        article_weight=0.3,
        evens_vectors=True,
        prunes=True,
        averaging=0.5,
        learning_rate=0.003,
        batch=batch,
        most_epochs=int(np.clip(ENOUGH_STEPS * batch // max(cases, 1), ENOUGH_EPOCHS, MOST_EPOCHS)),
    )


class _Parts(NamedTuple):
    scorers: list[Scorer]
    history: list[dict[str, float]]
    lay: LayTerm | None = None
    targets: Targets | None = None


def _linear_parts(examples: Examples, run: Run) -> tuple[LayTerm, NgramScorer, Targets]:
    lay = fit_lay_term(examples, run.seed)
    grams, rows = NgramScorer.trained(examples, run)
    return lay, grams, fit_targets(examples, rows, grams.size, run)


def _default_parts(examples: Examples, options: TrainOptions, run: Run) -> _Parts:
    """The linear parts need nothing of the network, so they take the core that its word vectors leave idle."""
    settings = default_settings(len(examples.order))
    with ThreadPoolExecutor(1) as beside:
        linear = beside.submit(_linear_parts, examples, run)
        network, history = NetworkScorer.trained("hlcp", settings, examples, run, options.embeddings)
        if not linear.done():
            run.say("Fitting the character n-gram term.")
        lay, grams, targets = linear.result()
    return _Parts([network, grams], history, lay, targets)


def _parts(examples: Examples, options: TrainOptions, run: Run) -> _Parts:
    if model_name(options) == "hlcp":
        return _default_parts(examples, options, run)
    scorer: Scorer
    if options.model == "hlcp":
        settings = NeuralSettings(without=options.without)
        scorer, history = NetworkScorer.trained("hlcp", settings, examples, run, options.embeddings)
    else:
        scorer, history = trained_baseline(examples, options, run, CLAIM_WORDS)
    return _Parts([scorer], history)


def fit_model(dataset: Dataset, options: TrainOptions, run: Run) -> Model:
    examples = Examples(dataset)
    scorers, history, lay, targets = _parts(examples, options, run)
    order = examples.order_of("validation")
    scores = [
        np.concatenate([s.scores(batch) for batch in examples.batches("validation", (*TEXT, *TOKENS))])[order]
        for s in scorers
    ]
    mixture = fit_mixture(scores, examples.classes["validation"][order], examples.counts)
    manifest = ModelManifest(
        name=model_name(options),
        case_type=dataset.manifest.settings.case_type,
        fictional=dataset.manifest.fictional,
        seed=run.seed,
        most_epochs=run.epochs,
        dataset_hashes=dataset.manifest.content_hashes,
        text=dataset.manifest.text,
        train_counts=examples.counts.tolist(),
        statutes_hash=statutes_hash(options.statutes),
        history=history,
    )
    model = Model(examples.labels, scorers, mixture, examples.seen(), manifest, lay=lay)
    if targets:
        model.targets = calibrate_targets(targets, model, examples, run.seed)
    return model
