"""Repack THULAC's model files, once, into tables that cost one or two cache misses a character.

THULAC keeps each feature in a double-array trie under the key "<one or two characters> <template digit>". Here all
the templates of a character, or of a pair, lie side by side in one row.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from extractors.segmentation import hashing
from extractors.segmentation.decoder import OPENINGS, TAGS, Dictionary, Model, opening
from schemas.storage.files import whole_file

CACHE_NAME = "thulac-0.2.2-tables-2"
DICTIONARIES = ("ns", "idiom", "singlepun")  # place names, idioms, punctuation: the order in which THULAC merges


def _model_file(name: str) -> np.ndarray:
    package = find_spec("thulac")
    assert package and package.origin
    return np.fromfile(Path(package.origin).parent / "models" / name, "<i4").astype(np.int64)


class _DoubleArray:
    """A trie in which the child of node n by character c is row base[n] + c, if that row's parent is n."""

    def __init__(self, name: str) -> None:
        self.base, self.parent = _model_file(name).reshape(-1, 2).T

    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Parent, character and child of every edge."""
        children = np.flatnonzero((self.parent >= 0) & (self.parent < len(self.parent)))
        parents = self.parent[children]
        characters = children - self.base[parents]
        real = (characters >= 0) & (characters < 1 << hashing.CHARACTER_BITS)
        return parents[real], characters[real], children[real]

    def feature_rows(self, nodes: np.ndarray, templates: int, weights: np.ndarray) -> np.ndarray:
        last = len(self.base) - 1
        spaces = (self.base[nodes] + ord(" ")).clip(0, last)[:, None]
        leaves = (self.base[spaces] + ord("1") + np.arange(templates)).clip(0, last)
        features = weights[self.base[leaves].clip(0, len(weights) - 1)]
        return np.where((self.parent[leaves] == spaces)[..., None], features, 0).reshape(len(nodes), -1)


def _dictionary(parents: np.ndarray, characters: np.ndarray, children: np.ndarray) -> Dictionary:
    nodes = max(parents.max(), children.max()) + 1
    parent, character = np.full(nodes + 1, -1), np.zeros(nodes + 1, np.int64)  # the last row stands for no node
    parent[children], character[children] = parents, characters
    parent[0] = -1
    seconds = children[parent[parents] == 0]
    thirds = children[parent[parent[parents]] == 0]
    openings = np.zeros(OPENINGS, bool)
    openings[opening.py_func(character[parent[seconds]], character[seconds], 0)] = True
    openings[opening.py_func(character[parent[parent[thirds]]], character[parent[thirds]], character[thirds])] = True
    return Dictionary(hashing.build(parents, characters, children, 0.8), np.packbits(openings, bitorder="little"))


def _repack() -> dict[str, np.ndarray]:
    numbers, trie = _model_file("cws_model.bin"), _DoubleArray("cws_dat.bin")
    transitions, weights = np.split(numbers[2:].reshape(-1, TAGS), [TAGS])
    known = np.flatnonzero(trie.parent == 0)
    character_rows = np.zeros(known.max() + 2, np.int16)
    character_rows[known] = np.arange(1, len(known) + 1)
    firsts, seconds, nodes = trie.edges()
    is_pair = np.isin(firsts, known)
    pairs = np.pad(trie.feature_rows(nodes[is_pair], 4, weights), ((1, 0), (0, 0)))
    # Most rare pairs share their weights with others. As bytes, the row of zeros for an unknown pair sorts first.
    _, kept, shared = np.unique(pairs.view(f"V{pairs[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    pairs = pairs[kept]
    # A handful of weights need 17 bits. Their rows come last, each followed by a row with the remainder.
    clipped = pairs.clip(-32767, 32767)
    is_wide = (clipped != pairs).any(axis=1)
    rows = np.arange(len(pairs))
    rows[is_wide] = len(pairs) + 2 * np.arange(is_wide.sum())
    wide = np.stack([clipped[is_wide], (pairs - clipped)[is_wide]], axis=1).reshape(-1, pairs.shape[1])
    return {
        "transitions": transitions,
        "character_rows": character_rows,
        "character_weights": np.pad(trie.feature_rows(known, 3, weights), ((1, 0), (0, 0))).astype(np.int32),
        "pair_rows": hashing.build(firsts[is_pair], seconds[is_pair], rows[shared[1:]], 0.6),
        "pair_weights": np.concatenate([clipped, wide]).astype(np.int16),
        "first_wide_row": np.array([len(pairs)]),
        **{
            f"{name}.{field}": table
            for name in DICTIONARIES
            for field, table in _dictionary(*_DoubleArray(f"{name}.dat").edges())._asdict().items()
        },
    }


def _write_missing(folder: Path, paths: dict[str, Path]) -> None:
    """A table that is there stays: another process may have it mapped, and Windows then refuses to replace it."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "writing.lock"):
        missing = [name for name, path in paths.items() if not path.exists()]
        tables = _repack() if missing else {}
        for name in missing:
            with whole_file(paths[name]) as partial, partial.open("wb") as file:
                np.save(file, np.ascontiguousarray(tables[name]))


def load() -> tuple[Model, tuple[Dictionary, ...]]:
    """The memory-mapped model and dictionaries."""
    folder = user_cache_path("causeway") / CACHE_NAME
    names = (*Model._fields, *(f"{name}.{field}" for name in DICTIONARIES for field in Dictionary._fields))
    paths = {name: folder / f"{name}.npy" for name in names}
    if not all(path.exists() for path in paths.values()):
        _write_missing(folder, paths)
    tables = {name: np.asarray(np.load(path, mmap_mode="r")) for name, path in paths.items()}
    dictionaries = (Dictionary(*(tables[f"{name}.{field}"] for field in Dictionary._fields)) for name in DICTIONARIES)
    return Model(*(tables[name] for name in Model._fields)), tuple(dictionaries)


def user_dictionary(words: Sequence[str]) -> Dictionary:
    """A user's dictionary in the form of the built-in ones, where character 0 ends a word."""
    edges: dict[tuple[int, int], int] = {}
    for word in words:
        node = 0
        for character in (*map(ord, word), 0):
            node = edges.setdefault((node, character), len(edges) + 1)
    dictionary = _dictionary(*np.array([(*edge, child) for edge, child in edges.items()], np.int64).T.copy())
    for table in dictionary:
        table.flags.writeable = False  # as the mapped ones are, since Numba wants one type
    return dictionary
