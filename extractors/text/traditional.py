"""Traditional characters to simplified ones, offset for offset."""

from functools import cache
from typing import Any

from extractors.text.characters import Classifier

# Common in judgments and in the names of causes, and their simplified forms.
COMMON = (
    "審訴與為認決書號糾紛買賣貸償還證據從對們這個時間來條規應當後華國關機務產"
    "權損賠責離勞動爭議盜竊詐騙傷險駕駛錢說會經過開發現實無業運車賃養繼搶販"
)
_SIMPLIFIED = (
    "审诉与为认决书号纠纷买卖贷偿还证据从对们这个时间来条规应当后华国关机务产"
    "权损赔责离劳动争议盗窃诈骗伤险驾驶钱说会经过开发现实无业运车赁养继抢贩"
)
_SCRIPT = Classifier(t=COMMON, s=_SIMPLIFIED)


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def simplified(text: str) -> str:
    """A simplified text is left alone, even where a name or a quotation in it is traditional."""
    script = _SCRIPT(text)
    if b"t" not in script or script.count(b"t") <= script.count(b"s"):
        return text
    try:
        text.encode()
    except UnicodeError:  # the reader rejects bytes that did not decode
        return text
    return "\0".join(map(_converted, text.split("\0")))  # the library stops at a NUL


def _converted(text: str) -> str:
    converted = _converter().convert(text)
    return converted if len(converted) == len(text) else "".join(_converter().convert(one)[0] for one in text)
