"""Pseudonyms in the courts' own style: 张某, or 张某甲 and 张某乙 where a surname is shared."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise

from extractors.people.cues import cued_names
from extractors.people.finding import DOT, lists, names_in
from extractors.text.characters import place_of

SURE_ODDS = 2.0
ORDINALS = "甲乙丙丁戊己庚辛壬癸"
# A given name may be a word too, as 建设 (to build) is, so alone it counts only between these.
_BEFORE_PERSON = "，。；：、“叫与和给向由让找"
_AFTER_PERSON = (*"随说称在将把向与又也就便则”", "望风", "分得", "一起", "负责", "驾驶", "告诉", "表示", "出生", "现随")


@cache
def _double_surnames() -> frozenset[str]:
    return frozenset(lists()["double_surnames"].split())


def _stem(name: str) -> str:
    return name[:2] + "某" if len(name) > 2 and name[:2] in _double_surnames() else name[0] + "某"


def _letters(number: int) -> str:
    """甲 for 0, 癸 for 9, and then 甲甲."""
    rounds, place = divmod(number, len(ORDINALS))
    return _letters(rounds - 1) + ORDINALS[place] if rounds else ORDINALS[place]


class Pseudonyms:
    """One for each person of a document, and none that the court has already given to someone in it."""

    def __init__(self, names: Iterable[str] = (), text: str = "") -> None:
        """Letters go by who comes first in `text`. Someone who is not in it makes nobody who is take a letter."""
        places = sorted([(place_of(name, text), name) for name in set(names)])
        told_of = [name for place, name in places if place >= 0]
        stems = [_stem(name) for name in told_of]
        once = {stem for stem, people in Counter(stems).items() if people == 1}
        self.of: dict[str, str] = {}
        self._text = text
        self._lettered: dict[str, int] = {}
        """How many letters have been tried for each stem."""
        for name, stem in zip(told_of, stems, strict=True):
            self.of[name] = self._next(stem, may_be_bare=stem in once)
        for place, name in places:
            if place < 0:
                self.of[name] = self._next(_stem(name), may_be_bare=True)
        self._longest_first = sorted(self.of, key=len, reverse=True)
        self._owners = _owners_of_parts(told_of)

    def _next(self, stem: str, may_be_bare: bool) -> str:
        is_the_courts = place_of(stem, self._text) >= 0
        if stem not in self._lettered:
            self._lettered[stem] = 0
            if may_be_bare and not is_the_courts:
                return stem
        while True:
            pseudonym = stem + _letters(self._lettered[stem])
            self._lettered[stem] += 1
            if not is_the_courts or pseudonym not in self._text:
                return pseudonym

    def applied_to(self, text: str) -> str:
        for name in self._longest_first:
            if (first := place_of(name, text)) >= 0:
                text = text[:first] + self.of[name].join(text[first:].split(name))
        for part, owner in self._owners.items():
            if owner and place_of(part, text) >= 0:
                text = _replaced_where_alone(text, part, self.of[owner])
        return text


def _parts(name: str) -> list[str]:
    """What someone may be called for short: a given name, or a part of a dotted name."""
    if not name.isalpha():
        return [part for part in re.split(DOT, name) if len(part) > 1 and part != name]
    given = name[2:] if name[:2] in _double_surnames() else name[1:]
    return [given] if len(given) == 2 else []


def _owners_of_parts(names: Iterable[str]) -> dict[str, str | None]:
    """None where two people share the part."""
    owners: dict[str, str | None] = {}
    for name in names:
        for part in _parts(name):
            owners[part] = None if part in owners else name
    return owners


def _replaced_where_alone(text: str, part: str, pseudonym: str) -> str:
    pieces = text.split(part)
    joined = pieces[:1]
    for before, after in pairwise(pieces):
        is_alone = before[-1:] in _BEFORE_PERSON and after.startswith(_AFTER_PERSON)
        joined += [pseudonym if is_alone else part, after]
    return "".join(joined)


def _names_of(whole: str, known: Sequence[str], context: str) -> list[str]:
    """A known name settles where a found one begins and ends, and a cued one where the weights' guess does."""
    searched = f"{context}。{whole}"
    guessed = names_in(searched)
    settled = [*known, *guessed]
    if cued := [name for name in cued_names(searched) if not any(name in other for other in settled)]:
        guessed = [name for name in guessed if not any(name in other for other in cued)] + cued
    return [*known, *(name for name in guessed if not _is_misbounded(name, known))]


def pseudonymised(
    texts: Sequence[str], known: Sequence[str] = (), context: str = "", finish: Callable[[str], str] = str
) -> tuple[list[str], Pseudonyms]:
    """Normalised texts of one document, without the `known` names or any that they or their `context` hold.

    `finish` makes any last changes to each. Those can lay a name bare, so the finished texts are searched again until
    no sure name is left, and the gate, which searches them the same way, finds none.
    """
    whole = "。".join(texts)
    names = _names_of(whole, known, context)
    while True:
        pseudonyms = Pseudonyms(names, whole)
        replaced = [finish(pseudonyms.applied_to(text)) for text in texts]
        sure = names_in("。".join(replaced), SURE_ODDS)
        if not sure:
            return replaced, pseudonyms
        if more := [name for name in sure if name not in pseudonyms.of and name in whole]:
            names += more
        elif replaced == list(texts):
            return replaced, pseudonyms
        else:  # the changes themselves put a name together
            return pseudonymised(replaced, sure, finish=finish)[0], pseudonyms


def _is_misbounded(name: str, known: Sequence[str]) -> bool:
    """张伟 may have a son 张伟民, whom no column lists, so a name that only adds to a known one's end stands."""
    return any(name in other or name.endswith(other) for other in known)
