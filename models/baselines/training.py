"""Train a baseline."""

from functools import partial

import numpy as np

from extractors.preparation import preparer
from models.baselines.fact_law import ARTICLE_WORDS, NO_ARTICLE, FactLaw
from models.baselines.statutes import cited_articles
from models.neural.lessons import Split
from models.neural.network import Network, NeuralSettings
from models.neural.scorer import NetworkScorer
from models.neural.training import Run
from models.predictor.examples import Examples
from models.predictor.scorers import Scorer
from schemas.options import TrainOptions

MOST_EXTRACTOR_CASES = 50_000
_SIZES = {"fact-law": 150, "attribute": 100}  # as in their own papers

History = list[dict[str, float]]


def _citations(examples: Examples, articles: list[str]) -> np.ndarray:
    """A row of article numbers for each training case."""
    numbers = {name: number for number, name in enumerate(articles)}
    cited = [
        [numbers[name] for name in names or () if name in numbers]
        for batch in examples.batches("train", ["articles"])
        for names in batch["articles"].to_pylist()
    ]
    rows = np.full((len(cited), max(map(len, cited))), NO_ARTICLE)
    for row, own in zip(rows, cited, strict=True):
        row[: len(own)] = own
    return rows


def _with_articles(examples: Examples, articles: list[str], seed: int, network: Network, train: Split) -> Split:
    """Fit the network's extractor, an SVM for each article, and add the cited articles to what it learns from."""
    from scipy import sparse

    from models.baselines.svm import one_against_rest

    assert isinstance(network, FactLaw)
    cited, rows = _citations(examples, articles), examples.order[:MOST_EXTRACTOR_CASES]
    cases = train.cases.take(rows)
    for batch in network.batches(cases):
        network.rarity += (network.word_counts(batch) > 0).sum(0)
    network.rarity.copy_(((1 + len(rows)) / (1 + network.rarity)).log() + 1)
    features = sparse.vstack(
        [sparse.csr_matrix(network.tf_idf(batch).cpu().numpy()) for batch in network.batches(cases)]
    )
    for article in range(len(articles)):
        is_cited = (cited[rows] == article).any(1).astype(int)
        weights = one_against_rest(features, is_cited, 2, seed)[:, 1]
        network.extractor[:, article] = network.extractor.new_tensor(weights)
    return train._replace(classes=np.column_stack([examples.classes["train"], cited]))


def _charge_model(examples: Examples, options: TrainOptions, run: Run) -> tuple[NetworkScorer, History]:
    """Small data gets small batches, so that an epoch is still many steps."""
    batch = int(np.clip(len(examples.order) // 50, 16, 128))
    settings = NeuralSettings(
        word_size=100, size=_SIZES[options.model], batch=batch, learning_rate=0.003, evens_vectors=True
    )
    if options.model == "attribute":
        return NetworkScorer.trained(options.model, settings, examples, run, options.embeddings)
    articles = cited_articles(examples.dataset, options.statutes)
    run.say(f"Reading the {len(articles):,} articles of the statute file that the training cases cite.")
    cut = preparer(examples.dataset.manifest.text).segmenter.cut
    return NetworkScorer.trained(
        options.model,
        settings,
        examples,
        run,
        options.embeddings,
        names=[cut(text)[:ARTICLE_WORDS] for text in articles.values()],
        supervise=partial(_with_articles, examples, list(articles), run.seed),
    )


def trained_baseline(examples: Examples, options: TrainOptions, run: Run, claim_words: int) -> tuple[Scorer, History]:
    if options.model in _SIZES:
        return _charge_model(examples, options, run)
    if options.model in ("cnn", "lstm"):
        settings = NeuralSettings(claim_words=0 if options.fact_only else claim_words)
        return NetworkScorer.trained(options.model, settings, examples, run, options.embeddings)
    from models.baselines.svm import SvmScorer

    return SvmScorer.trained(options.model, examples, run.seed, options.fact_only), []
