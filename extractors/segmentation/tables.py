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
from extractors.segmentation.decoder import TAGS, Model
from extractors.segmentation.dictionaries import Dictionaries, Edges, openings_of
from extractors.segmentation.hashing import Table
from schemas.storage.files import whole_file

CACHE_NAME = "thulac-0.2.2-tables-3"
DICTIONARIES = ("ns", "idiom", "singlepun")  # place names, idioms, punctuation: the order in which THULAC merges


def _model_file(name: str) -> np.ndarray:
    package = find_spec("thulac")
    assert package and package.origin
    return np.fromfile(Path(package.origin).parent / "models" / name, "<i4").astype(np.int64)


class _DoubleArray:
    """A trie in which the child of node n by character c is row base[n] + c, if that row's parent is n."""

    def __init__(self, name: str) -> None:
        self.base, self.parent = _model_file(name).reshape(-1, 2).T

    def edges(self) -> Edges:
        children = np.flatnonzero((self.parent >= 0) & (self.parent < len(self.parent)))
        parents = self.parent[children]
        characters = children - self.base[parents]
        real = (characters >= 0) & (characters < 1 << hashing.CHARACTER_BITS)
        return Edges(parents[real], characters[real], children[real])

    def feature_rows(self, nodes: np.ndarray, templates: int, weights: np.ndarray) -> np.ndarray:
        last = len(self.base) - 1
        spaces = (self.base[nodes] + ord(" ")).clip(0, last)[:, None]
        leaves = (self.base[spaces] + ord("1") + np.arange(templates)).clip(0, last)
        features = weights[self.base[leaves].clip(0, len(weights) - 1)]
        return np.where((self.parent[leaves] == spaces)[..., None], features, 0).reshape(len(nodes), -1)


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
    entries = {name: _DoubleArray(f"{name}.dat").edges() for name in DICTIONARIES}
    hashed = {name: hashing.build(*edges) for name, edges in entries.items()}
    hashed["pair_rows"] = hashing.build(firsts[is_pair], seconds[is_pair], rows[shared[1:]])
    return {
        "transitions": transitions,
        "character_rows": character_rows,
        "character_weights": np.pad(trie.feature_rows(known, 3, weights), ((1, 0), (0, 0))).astype(np.int32).ravel(),
        "pair_weights": np.concatenate([clipped, wide]).astype(np.int16).ravel(),
        "first_wide_row": np.array([len(pairs)]),
        "openings": np.bitwise_or.reduce([openings_of(edges) for edges in entries.values()]),
        **{f"{name}.{field}": own for name, table in hashed.items() for field, own in table._asdict().items()},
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


def _mapped() -> dict[str, np.ndarray]:
    folder = user_cache_path("causeway") / CACHE_NAME
    plain = ("transitions", "character_rows", "character_weights", "pair_weights", "first_wide_row", "openings")
    hashed = (f"{name}.{field}" for name in ("pair_rows", *DICTIONARIES) for field in Table._fields)
    paths = {name: folder / f"{name}.npy" for name in (*plain, *hashed)}
    if not all(path.exists() for path in paths.values()):
        _write_missing(folder, paths)
    return {name: np.asarray(np.load(path, mmap_mode="r")) for name, path in paths.items()}


def _edges_of(words: Sequence[str]) -> Edges:
    """A user's dictionary in the form of the built-in ones, where character 0 ends a word."""
    edges: dict[tuple[int, int], int] = {}
    for word in words:
        node = 0
        for character in (*map(ord, word), 0):
            node = edges.setdefault((node, character), len(edges) + 1)
    return Edges(*np.array([(*edge, child) for edge, child in edges.items()], np.int64).T.copy())


def load(user_words: Sequence[str] = ()) -> tuple[Model, Dictionaries]:
    """The memory-mapped model and dictionaries. The user's words are merged first."""
    tables = _mapped()
    pair_rows, *tries = (
        Table(tables[f"{name}.pilots"], tables[f"{name}.slots"]) for name in ("pair_rows", *DICTIONARIES)
    )
    openings = tables["openings"]
    if user_words:
        edges = _edges_of(user_words)
        tries, openings = [hashing.build(*edges), *tries], openings | openings_of(edges)
        for table in (*tries[0], openings):
            table.flags.writeable = False  # as the mapped ones are, since Numba wants one type
    model = Model(
        tables["transitions"],
        tables["character_rows"],
        tables["character_weights"],
        pair_rows,
        tables["pair_weights"],
        int(tables["first_wide_row"][0]),
    )
    return model, Dictionaries(tuple(tries), openings)
