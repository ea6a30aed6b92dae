"""Pseudonyms in the courts' own style: 张某, or 张某甲 and 张某乙 where a surname is shared."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product

from extractors.people.finding import lists, names_in

ORDINALS = "甲乙丙丁戊己庚辛壬癸"


def _surname(name: str) -> str:
    return name[:2] if len(name) > 2 and name[:2] in lists()["double_surnames"].split() else name[0]


def _lettered(stem: str) -> Iterator[str]:
    for size in count(1):
        yield from (stem + "".join(letters) for letters in product(ORDINALS, repeat=size))


class Pseudonyms:
    """One for each person of a document, and none that the court has already given to someone in it."""

    def __init__(self, names: Iterable[str] = (), text: str = "") -> None:
        """Letters go by who comes first in `text`. Someone who is not in it makes nobody who is take a letter."""
        places = {name: text.find(name) for name in names}
        told_of = sorted((name for name in places if places[name] >= 0), key=lambda name: (places[name], name))
        stems = {name: _surname(name) + "某" for name in told_of}
        sharing = Counter(stems.values())
        stems |= {name: _surname(name) + "某" for name in places if name not in stems}
        self.of: dict[str, str] = {}
        series: dict[str, Iterator[str]] = {}
        for name, stem in stems.items():
            if stem not in series:
                series[stem] = (own for own in _lettered(stem) if own not in text)
                if sharing[stem] < 2 and stem not in text:
                    self.of[name] = stem
                    continue
            self.of[name] = next(series[stem])
        self._longest_first = sorted(self.of, key=len, reverse=True)

    def applied_to(self, text: str) -> str:
        for name in self._longest_first:
            text = text.replace(name, self.of[name])
        return text


def pseudonymised(texts: Sequence[str], known: Iterable[str] = ()) -> tuple[list[str], Pseudonyms]:
    """Normalised texts of one document, without the names that are `known` and any others that they hold.

    They are searched again until nothing is found, so the gate, which searches them the same way, finds nothing.
    """
    names, whole = list(known), "。".join(texts)
    while True:
        pseudonyms = Pseudonyms(names, whole)
        replaced = [pseudonyms.applied_to(text) for text in texts]
        more = [name for name in names_in("。".join(replaced)) if name not in pseudonyms.of]
        if not more:
            return replaced, pseudonyms
        names += more
