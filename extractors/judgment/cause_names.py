"""Find the names of causes in a title, a sentence or a source's list."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from typing import NamedTuple

from extractors.text.characters import Literals
from extractors.text.cleaning import compact, fold
from schemas.causes import CausePath, CauseTree, most_specific
from schemas.records import Rejection

_JOINS = ("以及", "、", "及", "和", "与", "，", "暨", "并")
_DISPUTE = "纠纷"
# Of a name that shares its 纠纷 with the next. Two characters, such as 合同, are too few to tell.
_SHARING_LENGTHS = range(18, 2, -1)
_CASE_TYPES = ("", "民事", "刑事", "民事案由", "刑事案由")


class Finding(NamedTuple):
    paths: list[CausePath]
    source: str
    unknown: str = ""
    written: str = ""

    @property
    def rejection(self) -> Rejection | None:
        if self.unknown:
            return Rejection("unknown_cause", self.unknown[:60])
        return None if self.paths else Rejection("no_cause")


NOTHING = Finding([], "")


class CauseNames:
    def __init__(self, tree: CauseTree) -> None:
        self.tree = tree
        self._paths_named = lru_cache(maxsize=4096)(self._read_name)

    @cached_property
    def _names(self) -> tuple[Literals, list[CausePath]]:
        forms = dict(self.tree.readable)
        if self.tree.case_type == "criminal":  # titles drop the final 罪, but 走私 is only the start of a charge
            charges = {name: path for name, path in forms.items() if path not in self.tree.branching}
            forms = {name.removesuffix("罪"): path for name, path in charges.items()} | forms
        return Literals(forms, longest=True), list(forms.values())

    @cached_property
    def _tails(self) -> set[str]:
        """Each name that ends a longer one, with the character before it: 房买卖合同纠纷."""
        names = self.tree.readable
        return {name[start:] for name in names for start in range(len(name) - 4) if name[start + 1 :] in names}

    def ends(self, text: str, written: str) -> bool:
        """A quick way to be sure that a text ends in this name, and in no longer one."""
        return bool(written) and text.endswith(written) and text[-len(written) - 1 :] not in self._tails

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.tree.readable)

    def begins_a_name(self, words: str) -> bool:
        place = bisect_left(self._in_order, words)
        return any(name.startswith(words) for name in self._in_order[place : place + 1])

    def last_run(self, text: str, source: str) -> Finding:
        """The last names in a row: a party's own name, which comes first, can hold a cause's words."""
        automaton, paths = self._names
        found = automaton.find(text)
        if not found:
            return Finding([], source)
        index, start, end = found.pop()
        run = [paths[index]]
        while True:
            if found and text[found[-1][2] : start] in ("", *_JOINS):
                index, start, end = found.pop()
                run.insert(0, paths[index])
            elif text.endswith(_JOINS, 0, start) and (shared := self._sharing_ending(text, start)):
                start, end = shared
                run.insert(0, self.tree.readable[text[start:end] + _DISPUTE])
            else:
                return Finding(most_specific(run) if run[1:] else run, source, written=text[start:end])

    def _sharing_ending(self, text: str, before: int) -> tuple[int, int] | None:
        """Where 侵害商标权 is in 侵害商标权及不正当竞争纠纷."""
        join = next(join for join in _JOINS if text.endswith(join, 0, before))
        end = before - len(join)
        for length in _SHARING_LENGTHS:
            if length <= end and text[end - length : end] + _DISPUTE in self.tree.readable:
                return end - length, end
        return None

    def listed(self, names: list[str], source: str) -> Finding:
        """Names that should each be a cause, or several run together, or a path from the top."""
        paths: list[CausePath] = []
        for name in names:
            found = self._paths_named(name)
            if found is None:
                return Finding(most_specific(paths), source, unknown=name)
            paths += found
        return Finding(most_specific(paths), source)

    def _read_name(self, name: str) -> list[CausePath] | None:
        return self._divided(re.split("[、，>/]", compact(fold(name))))

    def _divided(self, pieces: list[str]) -> list[CausePath] | None:
        """Longest first, since 、 occurs inside names."""
        paths = []
        pieces = [piece for piece in pieces[:40] if piece not in _CASE_TYPES]
        while pieces:
            sizes = range(len(pieces), 0, -1)
            size, path = next(((n, p) for n in sizes if (p := self.tree.resolve("、".join(pieces[:n])))), (0, None))
            if not path:
                return None
            paths.append(path)
            pieces = pieces[size:]
        return paths


def without_headings(finding: Finding) -> Finding:
    """The top level of a tree only groups causes. A site files a case there when it knows no better."""
    causes = [path for path in finding.paths if len(path) > 1]
    return finding if causes == finding.paths else finding._replace(paths=causes)


def stands(finding: Finding) -> bool:
    return bool(finding.paths) and not finding.unknown
