"""The phrases that detect elements. They are written for lawyers, and cannot be made to hang.

    (甲|乙) either    (甲|乙)? optional    … up to 12 characters    …… up to 60    # a number    甲 & 乙 both

No gap crosses the end of a sentence. Everything else stands for itself.
"""

import re
from functools import lru_cache
from typing import NamedTuple

MOST_GAPS = 3
_PIECE = re.compile(r"\(([^()]*)\)(\?)?|(…+)|(#)|([^()…#]+)")
_AND = re.compile(r" & |(?<![A-Za-z])&|&(?![A-Za-z])")  # AT&T is a name
_DIGITS = r"\d零〇一二两三四五六七八九十百千万壹贰叁肆伍陆柒捌玖拾佰仟"
_NUMBER = f"[{_DIGITS}][{_DIGITS}.．，]{{0,14}}+"
_FULL_WIDTH = str.maketrans(",:;!", "，：；！")  # as in folded text

_EVERYWHERE = frozenset({
    "原告", "被告", "被告人", "被害人", "双方", "本院", "合同", "协议", "约定", "支付", "给付", "承担",
    "责任", "公司", "证据", "证明", "借款", "利息", "没有", "应当", "要求", "请求", "主张", "履行",
    "判决", "审理", "提供", "提交", "生活", "偿还", "抚养", "全部", "主要",
})  # fmt: skip

_Words = tuple[str, ...]


def _rarity(words: _Words) -> float:
    """Long words are rare ones, except those that every judgment repeats."""
    return min(map(len, words)) if _EVERYWHERE.isdisjoint(words) else min(1.5, *map(len, words))


class Part(NamedTuple):
    """What stands between two `&`."""

    written: str
    anchors: _Words
    """Every match holds one of these, which are the rarest of `required`."""
    required: tuple[_Words, ...]
    """Every match holds one word of each."""

    @classmethod
    def parse(cls, written: str) -> "Part":
        required: list[_Words] = []
        read, gaps = 0, 0
        for piece in _PIECE.finditer(written):
            choices, optional, gap, _, words = piece.groups()
            read += len(piece[0])
            if gap:
                gaps += 1
            elif words:
                required.append((words,))
            elif choices and not optional and all(options := tuple(choices.split("|"))):
                required.append(options)
        if read != len(written) or not required or gaps > MOST_GAPS:
            raise ValueError(
                f"“{written}” needs fixed words, paired brackets that do not nest, and at most {MOST_GAPS} gaps"
            )
        # Among equals, the later is usually the more telling.
        return cls(written, max(reversed(required), key=_rarity), tuple(required))

    @property
    def pattern(self) -> str:
        """Made when asked for, since a text holds the anchors of few phrases."""
        return _PIECE.sub(_piece_pattern, self.written)


def _piece_pattern(piece: re.Match[str]) -> str:
    choices, optional, gap, number, words = piece.groups()
    if gap:
        return f"[^。]{{0,{12 if len(gap) == 1 else 60}}}?"
    if number:
        return _NUMBER
    if words:
        return re.escape(words)
    return f"(?:{'|'.join(map(re.escape, choices.split('|')))}){optional or ''}"


class Phrase(NamedTuple):
    lead: Part
    """The part with the rarest words, which is looked for first."""
    others: tuple[Part, ...]

    @property
    def required(self) -> list[_Words]:
        return [words for part in (*self.others, self.lead) for words in part.required]


@lru_cache(maxsize=1 << 15)  # once to check a scheme, and again to code by it
def parse_phrase(written: str) -> Phrase:
    spelt = written.replace("...", "…").translate(_FULL_WIDTH)
    if "&" not in spelt:
        return Phrase(Part.parse(spelt), ())
    parts = [Part.parse(part.strip()) for part in _AND.split(spelt)]
    lead = max(parts, key=lambda part: (_rarity(part.anchors), -len(part.anchors)))
    return Phrase(lead, tuple(part for part in parts if part is not lead))
