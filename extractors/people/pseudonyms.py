"""Pseudonyms in the courts' own style: 张某, or 张某甲 and 张某乙 where a surname is shared."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, product

from extractors.people.finding import lists, names_in

SURE_ODDS = 2.0
ORDINALS = "甲乙丙丁戊己庚辛壬癸"


@cache
def _double_surnames() -> frozenset[str]:
    return frozenset(lists()["double_surnames"].split())


def _stem(name: str) -> str:
    return name[:2] + "某" if len(name) > 2 and name[:2] in _double_surnames() else name[0] + "某"


def _lettered(stem: str) -> Iterator[str]:
    for size in count(1):
        yield from (stem + "".join(letters) for letters in product(ORDINALS, repeat=size))


class Pseudonyms:
    """One for each person of a document, and none that the court has already given to someone in it."""

    def __init__(self, names: Iterable[str] = (), text: str = "") -> None:
        """Letters go by who comes first in `text`. Someone who is not in it makes nobody who is take a letter."""
        places = sorted([(text.find(name), name) for name in set(names)])
        told_of = [name for place, name in places if place >= 0]
        stems = [_stem(name) for name in told_of]
        once = {stem for stem, people in Counter(stems).items() if people == 1}
        self.of: dict[str, str] = {}
        self._text = text
        self._series: dict[str, Iterator[str]] = {}
        for name, stem in zip(told_of, stems, strict=True):
            self.of[name] = self._next(stem, may_be_bare=stem in once)
        for place, name in places:
            if place < 0:
                self.of[name] = self._next(_stem(name), may_be_bare=True)
        self._longest_first = sorted(self.of, key=len, reverse=True)

    def _next(self, stem: str, may_be_bare: bool) -> str:
        is_first = stem not in self._series
        series = self._series.setdefault(stem, _lettered(stem))
        if is_first and may_be_bare and stem not in self._text:
            return stem
        return next(own for own in series if own not in self._text)

    def applied_to(self, text: str) -> str:
        for name in self._longest_first:
            text = text.replace(name, self.of[name])
        return text


def pseudonymised(texts: Sequence[str], known: Sequence[str] = (), context: str = "") -> tuple[list[str], Pseudonyms]:
    """Normalised texts of one document, without the `known` names or any that they or their `context` hold.

    They are searched again until no sure name is left, so the gate, which searches them the same way, finds none.
    """
    whole = "。".join(texts)
    # A known name settles where one that was found begins and ends.
    found = [name for name in names_in(f"{context}。{whole}") if name not in known]
    names = [*known, *(name for name in found if not _is_misbounded(name, known))]
    while True:
        pseudonyms = Pseudonyms(names, whole)
        replaced = [pseudonyms.applied_to(text) for text in texts]
        more = [name for name in names_in("。".join(replaced), SURE_ODDS) if name not in pseudonyms.of]
        if not more:
            return replaced, pseudonyms
        names += more


def _is_misbounded(name: str, known: Sequence[str]) -> bool:
    """张伟 may have a son 张伟民, whom no column lists, so a name that only adds to a known one's end stands."""
    return any(name in other or name.endswith(other) for other in known)
