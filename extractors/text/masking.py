"""Keep labels out of the text that a model sees. The mask is the same for every row, so it tells nothing itself."""

import re
from collections.abc import Iterable
from functools import partial

from extractors.text.characters import Literals
from extractors.text.citations import NUMERAL, STATUTE_ENDINGS
from schemas.causes import TREES, CausePath, cause_tree
from schemas.rules import CauseRule

MASK = "××"  # what CAIL2018 put in place of charges, so its facts and ours look alike

_PROVISION = rf"(?:第?（?(?:{NUMERAL}+、?){{1,6}}+）?[条款项](?:之[一二三四五六七八九十])?[、，和及]?)"
_PROVISIONS = rf"的?(?=第?{NUMERAL}+(?:、{NUMERAL}+){{0,20}}条){_PROVISION}{{1,30}}+"
# Each starts with a literal, which the engine finds far faster than a choice of words.
_IS_STATUTE = "|".join(f"(?<={end}.)|(?<={end}[〉）].)" for end in STATUTE_ENDINGS.split("|"))
_AFTER_TITLE = re.compile(f"》(?:{_IS_STATUTE}){_PROVISIONS}")
_CRIMINAL_LAW = re.compile(f"刑法{_PROVISIONS}")
_UNOFFICIAL_CHARGE = re.compile(r"(构成了?|涉嫌犯?|应当?以)(?!犯罪)[^，。；：×]{2,25}?罪(?![方所分嫌犯])")
# The prosecution's conclusion recites the statute's own words for the offence, which name it as well as its name does.
_CONCLUSION = re.compile(r"(?:公诉机关|检察院|检察机关|该院)(?:据此)?认为[^。]{0,400}?(?:构成|触犯|追究)[^。]*")


def written_names(additions: tuple[CauseRule, ...]) -> dict[str, CausePath]:
    return {name: path for tree in TREES for name, path in cause_tree(tree, additions).forms.items()}


class Masker:
    def __init__(self, additions: tuple[CauseRule, ...] = ()) -> None:
        names = written_names(additions)
        self._paths = list(names.values())
        self._names, self._longest = Literals(names, longest=True), max(map(len, names))
        self._endings = Literals(sorted({name[-2:] if name.endswith(("纠纷", "罪")) else name[-4:] for name in names}))

    def named(self, text: str) -> list[tuple[int, int, int]]:
        """Every cause name in a text. Names end in few ways, so the long list is tried only around those endings."""
        ends = [end for _, _, end in self._endings.find(text)]
        if not ends:
            return []
        first = max(ends[0] - self._longest, 0)
        return [(index, first + start, first + end) for index, start, end in self._names.find(text[first : ends[-1]])]

    def mask(self, text: str) -> tuple[str, Iterable[CausePath]]:
        """The masked text, and the causes that it named."""
        found = self.named(text)
        if found:
            pieces, position = [], 0
            for _, start, end in found:
                pieces.append(text[position:start])
                position = end
            text = MASK.join([*pieces, text[position:]])
        if "》" in text:
            text = _AFTER_TITLE.sub(partial(_masked_provisions, "》"), text)
        if "刑" in text:
            text = _CRIMINAL_LAW.sub(partial(_masked_provisions, "刑法"), text)
        if "罪" in text:
            text = _UNOFFICIAL_CHARGE.sub(rf"\1{MASK}", text)
        if "认为" in text and ("构成" in text or "触犯" in text or "追究" in text):
            text = _CONCLUSION.sub(MASK, text)
        return text, [self._paths[index] for index, _, _ in found]


def _masked_provisions(statute: str, cited: re.Match[str]) -> str:
    comma = "，" if cited[0].endswith("，") else ""
    return statute + MASK + comma
