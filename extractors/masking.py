"""Keep labels out of the text that a model sees. The mask is the same for every row, so it tells nothing itself."""

import re
from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, MatchKind

from extractors.articles import NUMERAL, STATUTE_ENDINGS
from schemas.causes import TREES, CausePath, cause_tree
from schemas.rules import CauseRule

MASK = "××"  # what CAIL2018 put in place of charges, so its facts and ours look alike

_PROVISION = rf"(?:第?（?(?:{NUMERAL}、?){{1,6}}）?[条款项](?:之[一二三四五六七八九十])?[、，和及]?)"
_ARTICLES = re.compile(
    rf"(?:(?:{STATUTE_ENDINGS})[》〉）]{{1,2}}|刑法(?=第|\d))的?(?=第?{NUMERAL}(?:、{NUMERAL})*条){_PROVISION}{{1,30}}+"
)
_UNOFFICIAL_CHARGE = re.compile(r"(构成了?|涉嫌犯?|应当?以)(?!犯罪)[^，。；：×]{2,25}?罪(?![方所分嫌犯])")
# The prosecution's conclusion recites the statute's own words for the offence, which name it as well as its name does.
_CONCLUSION = re.compile(r"(?:公诉机关|检察院|检察机关|该院)(?:据此)?认为[^。]{0,400}?(?:构成|触犯|追究)[^。]*")


def written_names(additions: tuple[CauseRule, ...]) -> dict[str, CausePath]:
    return {name: path for tree in TREES for name, path in cause_tree(tree, additions).forms.items()}


class Masker:
    def __init__(self, additions: tuple[CauseRule, ...] = ()) -> None:
        names = written_names(additions)
        self._paths = list(names.values())
        self._names = AhoCorasick(list(names), matchkind=MatchKind.LeftmostLongest)

    def mask(self, text: str) -> tuple[str, Iterable[CausePath]]:
        """The masked text, and the causes that it named."""
        found = self._names.find_matches_as_indexes(text)
        if found:
            pieces, position = [], 0
            for _, start, end in found:
                pieces.append(text[position:start])
                position = end
            text = MASK.join([*pieces, text[position:]])
        if "条" in text and ("》" in text or "刑法" in text):
            text = _ARTICLES.sub(_keep_statute, text)
        if "罪" in text:
            text = _UNOFFICIAL_CHARGE.sub(rf"\1{MASK}", text)
        if "认为" in text:
            text = _CONCLUSION.sub(MASK, text)
        return text, [self._paths[index] for index, _, _ in found]


def _keep_statute(match: re.Match[str]) -> str:
    cited = match[0]
    statute = cited[: max(cited.find("》"), cited.find("〉")) + 1] or cited[:2]
    return statute + MASK + ("，" if cited.endswith("，") else "")
