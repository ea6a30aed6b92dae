"""The phrases that detect elements. They are written for lawyers, and cannot be made to hang.

    (甲|乙) either    (甲|乙)? optional    … up to 12 characters    …… up to 60    # a number

No gap crosses the end of a sentence. Everything else stands for itself.
"""

import re
from typing import NamedTuple

MOST_GAPS = 3
_PIECE = re.compile(r"\(([^()]*)\)(\?)?|(…+)|(#)|([^()…#]+)")
_DIGITS = r"\d零〇一二两三四五六七八九十百千万壹贰叁肆伍陆柒捌玖拾佰仟"
_NUMBER = f"[{_DIGITS}][{_DIGITS}.．，]{{0,14}}+"


class Phrase(NamedTuple):
    pattern: str
    anchors: tuple[str, ...]
    """Every match holds one of these."""

    @classmethod
    def parse(cls, written: str) -> "Phrase":
        pattern, required, read, gaps = "", [], 0, 0
        for piece in _PIECE.finditer(written.replace("...", "…")):
            choices, optional, gap, number, words = piece.groups()
            read += len(piece[0])
            if gap:
                pattern, gaps = pattern + f"[^。]{{0,{12 if len(gap) == 1 else 60}}}?", gaps + 1
            elif number:
                pattern += _NUMBER
            else:
                options = tuple(choices.split("|")) if choices is not None else (words,)
                pattern += f"(?:{'|'.join(map(re.escape, options))}){optional or ''}"
                required += [options] if all(options) and not optional else []
        if read != len(written.replace("...", "…")) or not required or gaps > MOST_GAPS:
            raise ValueError(
                f"“{written}” needs fixed words, paired brackets that do not nest, and at most {MOST_GAPS} gaps"
            )
        # Long words are rare ones; among equals, the later is usually the more telling.
        return cls(pattern, max(reversed(required), key=lambda options: min(map(len, options))))
