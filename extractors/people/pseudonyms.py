"""Pseudonyms in the courts' own style: 张某, or 张某甲 and 张某乙 where a surname is shared."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from extractors.people.cues import cued_names
from extractors.people.finding import DOT, lists, names_in
from extractors.text.characters import first_places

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


def _lettered(stem: str, number: int, text: str) -> tuple[str, int]:
    """The first pseudonym from `number` on that `text` does not hold, and the number after it."""
    while (pseudonym := stem + _letters(number)) in text:
        number += 1
    return pseudonym, number + 1


class Pseudonyms:
    """One for each person of a document, and none that the court has already given to someone in it."""

    def __init__(self, names: Iterable[str] = (), text: str = "") -> None:
        """Letters go by who comes first in `text`. Someone who is not in it makes nobody who is take a letter."""
        stem_of = {name: _stem(name) for name in names}
        sought = [*stem_of, *set(stem_of.values())]
        place_of = dict(zip(sought, first_places(sought, text), strict=True))
        in_order = sorted(sorted(stem_of), key=place_of.__getitem__)
        told_of = [name for name in in_order if place_of[name] >= 0]
        people: dict[str, int] = {}
        for name in told_of:
            people[stem_of[name]] = people.get(stem_of[name], 0) + 1
        self.of: dict[str, str] = {}
        lettered: dict[str, int] = {}  # how many letters have been tried for each stem
        for name in told_of + in_order[: len(in_order) - len(told_of)]:
            stem = stem_of[name]
            is_the_courts = place_of[stem] >= 0
            if stem in lettered or is_the_courts or people.get(stem, 0) > 1:
                self.of[name], lettered[stem] = _lettered(stem, lettered.get(stem, 0), text if is_the_courts else "")
            else:
                self.of[name], lettered[stem] = stem, 0
        self._longest_first = sorted(self.of, key=len, reverse=True)
        self._owners = _owners_of_parts(told_of)

    def applied_to(self, text: str) -> str:
        # One character is looked for many times faster than two.
        for name in self._longest_first:
            if name[-1] in text:
                text = text.replace(name, self.of[name])
        for part, owner in self._owners.items():
            if owner and part[-1] in text and part[0] in text and part in text:
                text = _replaced_where_alone(text, part, self.of[owner])
        return text


def _owners_of_parts(names: Iterable[str]) -> dict[str, str | None]:
    """What someone may be called for short: a given name, or a part of a dotted name. None where two share it."""
    owners: dict[str, str | None] = {}
    doubles = _double_surnames()
    for name in names:
        if not name.isalpha():
            parts = [part for part in re.split(DOT, name) if len(part) > 1 and part != name]
        elif len(name) == (4 if name[:2] in doubles else 3):
            parts = [name[-2:]]
        else:
            continue
        for part in parts:
            owners[part] = None if part in owners else name
    return owners


def _replaced_where_alone(text: str, part: str, pseudonym: str) -> str:
    pieces = text.split(part)
    joined = pieces[:1]
    for before, after in pairwise(pieces):
        is_alone = before[-1:] in _BEFORE_PERSON and after.startswith(_AFTER_PERSON)
        joined += [pseudonym if is_alone else part, after]
    return "".join(joined)


def _not_within(names: list[str], others: Sequence[str]) -> list[str]:
    together = "\0".join(others)
    return [name for name in names if name not in together]


class Document(NamedTuple):
    texts: Sequence[str]
    """Normalised."""
    known: Sequence[str] = ()
    context: str = ""
    finish: Callable[[str], str] = str
    """Makes any last changes to each text."""


class Pseudonymised(NamedTuple):
    texts: list[str]
    pseudonyms: Pseudonyms


def _names_of(document: Document) -> list[str]:
    """A known name settles where a found one begins and ends, and a cued one where the weights' guess does."""
    searched, known = "。".join([document.context, *document.texts]), tuple(document.known)
    guessed = names_in(searched)
    if cued := _not_within(cued_names(searched), [*known, *guessed]):
        guessed = _not_within(guessed, cued) + cued
    # 张伟 may have a son 张伟民, whom no column lists, so a name that only adds to a known one's end stands.
    return [*known, *(name for name in _not_within(guessed, known) if not name.endswith(known))]


def pseudonymised(documents: Sequence[Document]) -> list[Pseudonymised]:
    """Each document's texts, without its `known` names or any that they or its `context` hold.

    Finishing a text can lay a name bare, so the finished texts are searched again until no sure name is left, and the
    gate, which searches them the same way, finds none.
    """
    return _without(documents, list(map(_names_of, documents)))


def _without(documents: Sequence[Document], names: list[list[str]]) -> list[Pseudonymised]:
    """A step takes every document before the next begins, which keeps its tables in the processor's cache."""
    given = list(map(Pseudonyms, names, ["。".join(document.texts) for document in documents]))
    done = [
        Pseudonymised([document.finish(pseudonyms.applied_to(text)) for text in document.texts], pseudonyms)
        for document, pseudonyms in zip(documents, given, strict=True)
    ]
    for place, (texts, pseudonyms) in enumerate(done):
        if sure := names_in("。".join(texts), SURE_ODDS):
            done[place] = _again(documents[place], texts, pseudonyms, sure)
    return done


def _again(document: Document, texts: list[str], pseudonyms: Pseudonyms, sure: list[str]) -> Pseudonymised:
    """`sure` are the names that the finished `texts` still hold."""
    whole = "。".join(document.texts)
    if more := [name for name in sure if name not in pseudonyms.of and name in whole]:
        return _without([document], [[*pseudonyms.of, *more]])[0]
    if texts != list(document.texts):  # the changes themselves put a name together
        texts = pseudonymised([Document(texts, sure, finish=document.finish)])[0].texts
    return Pseudonymised(texts, pseudonyms)
