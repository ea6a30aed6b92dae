"""What each value of --model and --preset trains."""

import numpy as np

from models.baselines.training import statutes_hash, trained_baseline
from models.lay.fitting import fit_lay_term
from models.neural.network import MOST_EPOCHS, NeuralSettings
from models.neural.scorer import NetworkScorer
from models.neural.training import Run
from models.ngrams.scorer import NgramScorer
from models.predictor.examples import TEXT, TOKENS, Examples
from models.predictor.mixture import fit_mixture
from models.predictor.model import Model
from models.predictor.scorers import Scorer
from models.predictor.targets.fitting import fit_targets
from schemas.errors import UserError
from schemas.options import TrainOptions
from schemas.storage.dataset import Dataset
from schemas.storage.manifests import ModelManifest

CLAIM_WORDS = 150
ENOUGH_EPOCHS, ENOUGH_STEPS = 5, 1500  # past both, the network still gains a little but the blend does not


def model_name(options: TrainOptions) -> str:
    if options.model != "hlcp" and (options.preset or options.without):
        raise UserError(f"--preset and --without are for HLCP; leave them out with --model {options.model}.")
    if options.fact_only:
        return f"{options.model}-fact-only"
    return f"paper-without-{options.without}" if options.without else options.preset or options.model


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


def _scorers(examples: Examples, options: TrainOptions, run: Run) -> tuple[list[Scorer], list[dict[str, float]]]:
    if options.model != "hlcp":
        baseline, history = trained_baseline(examples, options, run, CLAIM_WORDS)
        return [baseline], history
    is_default = model_name(options) == "hlcp"
    settings = default_settings(len(examples.order)) if is_default else NeuralSettings(without=options.without)
    network, history = NetworkScorer.trained(options.model, settings, examples, run, options.embeddings)
    if not is_default:
        return [network], history
    run.say("Fitting the character n-gram term.")
    return [network, NgramScorer.trained(examples, run)], history


def fit_model(dataset: Dataset, options: TrainOptions, run: Run) -> Model:
    examples = Examples(dataset)
    scorers, history = _scorers(examples, options, run)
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
    lay = fit_lay_term(examples, run.seed) if manifest.name == "hlcp" else None
    model = Model(examples.labels, scorers, mixture, examples.seen(), manifest, lay=lay)
    model.targets = fit_targets(model, examples, run)
    return model
