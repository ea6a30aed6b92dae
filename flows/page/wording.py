"""The page's words, messages and element names in the reader's language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache, cached_property
from pathlib import Path

from causeway.results import Citation, ElementCount
from schemas.errors import Message
from schemas.textfiles import read_toml

_LATIN = re.compile("[A-Za-z]")
_CHINESE = re.compile("[\u4e00-\u9fff]")


@cache
def _phrases(lang: str) -> dict[str, str]:
    return read_toml(Path(__file__).with_name("chinese.toml" if lang == "zh" else "english.toml"))


class Wording:
    def __init__(self, lang: str, elements: Iterable[ElementCount] = ()) -> None:
        self.lang, self._elements = lang, list(elements)
        self._is_criminal = False
        self._glosses = {
            element.name: element.gloss
            for element in self._elements
            if lang == "zh" and not _CHINESE.search(element.name) and _CHINESE.search(element.gloss or "")
        }

    def __call__(self, text: str, *values: object) -> str:
        """A message is looked up by its template. Its values stay as they are, unless they are messages too."""
        if isinstance(text, Message):
            return self(text.template, *text.values)
        phrase = _phrases(self.lang).get(text, text)
        if self._is_criminal:
            phrase = _phrases(self.lang).get(f"criminal {text}", phrase)
        if not values:
            return phrase
        return phrase.format(*(self(value) if isinstance(value, Message) else value for value in values))

    def about(self, cases: Sequence[Citation]) -> "Wording":
        """Where most of the cases are criminal, the sides are the prosecution and the defence."""
        charged = [case for case in cases if any(cause.endswith("罪") for cause in case.causes)]
        wording = copy(self)
        wording._is_criminal = 2 * len(charged) > len(cases)
        return wording

    def message(self, text: str) -> str:
        is_listed = self.lang == "en" or getattr(text, "template", text) in _phrases(self.lang)
        return self(text) if is_listed else self("unlisted {}", str(text))

    def code(self, code: str) -> str:
        """For a table, where English keeps the names and values of the JSON lines."""
        return self(code) if self.lang == "zh" else code

    def bar(self, label: str) -> str:
        return self(f"point for {label}" if label in ("claimant", "respondent") else label)

    def element(self, name: str) -> str:
        """One that its scheme names in English goes by its Chinese gloss."""
        if not _LATIN.search(name):
            return name
        if name not in self._glosses:
            return _phrases(self.lang).get(f"element {name}", name)
        parent = name.rpartition("/")[0]
        gloss = str(self._glosses[name])
        return f"{self._glosses.get(parent, parent)}/{gloss}" if parent else gloss

    @cached_property
    def choices(self) -> dict[str, ElementCount]:
        """The elements that can be added, commonest first, each under a name that no other has."""
        scoring = sorted((own for own in self._elements if not own.retired), key=lambda own: -own.cases)
        names = [self.element(own.name) for own in scoring]
        uses = Counter(names)
        return {
            name if uses[name] == 1 else f"{name}（{self(own.kind)}）": own
            for name, own in zip(names, scoring, strict=True)
        }

    def element_called(self, typed: str) -> str:
        """What the case base knows it by."""
        chosen = self.choices.get(typed)
        return f"{chosen.kind}:{chosen.name}" if chosen else typed

    def yuan(self, amount: float) -> str:
        return self("{} yuan", f"{amount:,.2f}".removesuffix(".00"))


def by_statute(articles: Iterable[str]) -> str:
    """As a court lists them, naming each statute once."""
    numbers = defaultdict[str, list[str]](list)
    for article in articles:
        title, bracket, number = article.rpartition("》")
        numbers[title + bracket].append(number)
    return "；".join(statute + "、".join(own) for statute, own in numbers.items())
