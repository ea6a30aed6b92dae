"""Word vectors to start from: trained on the train split, or loaded from a word2vec file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from models.neural.vocabulary import PAD
from models.predictor.ragged import Ragged
from schemas.errors import UserError

PASSES = 2
MOST_WORDS_READ = 25_000_000
NOISE = 0.3
SPREAD = 0.25  # the standard deviation of a starting vector's elements


class _Sentences:
    def __init__(self, cases: Ragged, order: np.ndarray) -> None:
        self._cases, self._order = cases, order

    def __iter__(self) -> Iterator[list[int]]:
        return (self._cases.row(row).tolist() for row in self._order)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)


def _random(rows: int, size: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=(rows, size)).astype(np.float32)


def _table(vectors: KeyedVectors, keys: Sequence[str | int], seed: int) -> np.ndarray:
    """The vectors as they are. A word that has none starts from a random one of the same spread."""
    known = [row for row, key in enumerate(keys) if key in vectors.key_to_index]
    found = vectors.vectors[[vectors.key_to_index[keys[row]] for row in known]]
    table = _random(len(keys), vectors.vector_size, seed) * found.std()
    table[known] = found
    table[PAD] = 0
    return table


def evened(table: np.ndarray, seed: int) -> np.ndarray:
    """Word2vec gives common words long vectors and all words a few shared directions; both drown the rare words that
    tell causes apart. So the directions are evened out and every vector gets one length, with a little noise."""
    rows, size = table.shape
    centred = _unit(table) - _unit(table).mean(0)
    strengths, directions = np.linalg.eigh(centred.T @ centred)
    whitened = _unit(centred @ directions * (strengths.clip(min=0) + 1e-6) ** -0.25)
    table = (whitened + NOISE * _unit(_random(rows, size, seed))) * SPREAD * size**0.5
    table[PAD] = 0
    return table


def trained_vectors(cases: Ragged, order: np.ndarray, words: int, size: int, seed: int) -> np.ndarray:
    """One thread, because gensim's threads race and a seeded run must repeat."""
    order = order[: max(1, int(len(order) * MOST_WORDS_READ / cases.offsets[-1]))]
    passes = int(np.clip(MOST_WORDS_READ // cases.offsets[-1], 1, PASSES))
    skip_gram = {"sg": 1, "sample": 1e-4, "min_count": 1, "workers": 1}
    model = Word2Vec(_Sentences(cases, order), vector_size=size, epochs=passes, seed=seed, **skip_gram)
    return _table(model.wv, range(words), seed)


def loaded_vectors(path: str, words: Sequence[str], seed: int) -> np.ndarray:
    try:
        # An absolute path, because gensim would fetch a URL.
        vectors = KeyedVectors.load_word2vec_format(Path(path).absolute(), binary=".bin" in Path(path).suffixes)
    except (OSError, ValueError, EOFError):
        raise UserError(f"Cannot read {path} as word2vec vectors; give UTF-8 text, or binary named .bin.") from None
    if not any(word in vectors.key_to_index for word in words):
        raise UserError(f"{path} has none of the dataset's words; give vectors of Chinese words.")
    return _table(vectors, words, seed)
