"""The part of the cause tree that a model was trained on."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from schemas.causes import CausePath


class LabelTree:
    """`classes` are the paths that label some case. `nodes` are those and their ancestors, with the root as node 0."""

    def __init__(self, paths: Iterable[Sequence[str]]) -> None:
        self.classes: list[CausePath] = sorted({tuple(path) for path in paths})
        self.nodes: list[CausePath] = sorted({path[:i] for path in self.classes for i in range(len(path) + 1)})
        self.class_index = {path: i for i, path in enumerate(self.classes)}
        self.node_index = {path: i for i, path in enumerate(self.nodes)}
        self.class_nodes = np.array([self.node_index[path] for path in self.classes])
        self.under = np.zeros((len(self.nodes), len(self.classes)), bool)
        """Whether a class lies at or under a node."""
        for i, path in enumerate(self.classes):
            self.under[[self.node_index[path[:depth]] for depth in range(len(path) + 1)], i] = True
        self.children = np.zeros((len(self.nodes), len(self.nodes)), bool)
        for i, path in enumerate(self.nodes[1:], 1):
            self.children[self.node_index[path[:-1]], i] = True
        self.is_inner = np.asarray(self.children.any(axis=1))

    def choices(self) -> np.ndarray:
        """Where each node may go next: to a child or, if cases are labelled with it, to itself, which means stop."""
        choices = self.children.copy()
        choices[self.class_nodes, self.class_nodes] = True
        return choices

    def steps(self, path: CausePath) -> list[tuple[int, int]]:
        """The decisions, as (from, to), that lead to a class. A leaf needs no stop."""
        nodes = [self.node_index[path[:depth]] for depth in range(len(path) + 1)]
        steps = list(pairwise(nodes))
        if self.is_inner[nodes[-1]]:  # a path that stops above the leaves ends by choosing its own node
            steps.append((nodes[-1], nodes[-1]))
        return steps

    def encode(self, paths: Iterable[Sequence[str]]) -> np.ndarray:
        """Class numbers, with -1 for a cause that the model never saw."""
        return np.array([self.class_index.get(tuple(path), -1) for path in paths], np.int64)
