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
# Standing bodies, their statutes and their papers are named after a whole field of disputes. A narrower cause before
# the same words, as in 因买卖合同纠纷仲裁委员会裁决, is no part of a name, and neither is a bare 申请劳动争议仲裁.
_FIELD = (
    "劳动争议|人事争议|劳动纠纷|医疗纠纷|医患纠纷|交通事故纠纷|物业纠纷"
    "|婚姻家庭纠纷|土地承包纠纷|承包经营纠纷|知识产权纠纷|保险纠纷|消费纠纷"
)
_BODY = "(?:人民|联合|多元)?(?:调解|仲裁|调处){1,2}(?:委员会|委|院|中心|办公室|工作室|庭|机构|部门)"
_PAPER = "调解仲裁法|仲裁办案规则|处理条例|预防[和与]处[理置](?:条例|办法)|仲裁(?:裁决|调解|申请|决定)书"
_IN_PROPER_NAME = re.compile(f"(?:{'|'.join(f'(?<={field})' for field in _FIELD.split('|'))})(?:{_BODY}|{_PAPER})")


def written_names(additions: tuple[CauseRule, ...]) -> dict[str, CausePath]:
    return {name: path for tree in TREES for name, path in cause_tree(tree, additions).forms.items()}


class Masker:
    def __init__(self, additions: tuple[CauseRule, ...] = ()) -> None:
        names = written_names(additions)
        self._paths = list(names.values())
        self._names, self._longest = Literals(names, longest=True), max(map(len, names))
        self._endings = Literals(sorted({name[-2:] if name.endswith(("纠纷", "罪")) else name[-4:] for name in names}))

    def named(self, text: str) -> list[tuple[int, int, int]]:
        """Every cause name in a text, outside the names of institutions and documents.

        Names end in few ways, so the long list is tried only around those endings.
        """
        ends = [end for _, _, end in self._endings.find(text)]
        if not ends:
            return []
        first = max(ends[0] - self._longest, 0)
        return [
            (index, first + start, first + end)
            for index, start, end in self._names.find(text[first : ends[-1]])
            if not _IN_PROPER_NAME.match(text, first + end)
        ]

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
