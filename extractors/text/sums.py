"""Numbers and sums of money, in every way that courts write them."""

import re

_PLAIN = str.maketrans(
    "０１２３４５６７８９．〇零一二三四五六七八九两壹贰叁肆伍陆柒捌玖拾佰仟萬億圆块点",
    "0123456789.001234567892123456789十百千万亿元元.",
    ",， \u3000",
)
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_TERM = re.compile(rf"({_DIGITS.pattern})?([十百千万亿])")
_SUM = re.compile(r"(?:人民币|[¥￥])*(?:(?P<yuan>[^元角分]+?)(?:元|$))?0?(?:(?P<jiao>\d)角)?(?:(?P<fen>\d)分)?")


def numeral(written: str) -> float | None:
    """The value of 12,500, 1.25万, 一万二千五百 or 壹万贰仟伍佰; None for anything else."""
    plain = written.translate(_PLAIN)
    total, group, position, unit = 0.0, 0.0, 0, 0
    while term := _TERM.match(plain, position):
        unit, position = _UNITS[term[2]], term.end()
        if unit < _UNITS["万"]:
            group += float(term[1] or 1) * unit
            continue
        group += float(term[1] or 0)
        if not group and not total:
            return None
        total = (total + group) * unit if total < unit else total + group * unit
        group = 0
    rest = plain[position:]
    if not rest:
        return round(total + group, 6) if position else None
    if not _DIGITS.fullmatch(rest):
        return None
    # 一万五 is 15,000, but 一万零五 is 10,005.
    last = float(rest) * unit / 10 if unit and len(rest) == 1 else float(rest)
    return round(total + group + last, 6)


def yuan(written: str) -> float | None:
    """The value of one sum, such as 人民币5.6万元整; None if it is masked, rough (5万余元) or in another currency."""
    parts = _SUM.fullmatch(written.translate(_PLAIN).removesuffix("人民币").rstrip("整正"))
    if not parts or not parts.lastgroup:
        return None
    whole = numeral(parts["yuan"] or "0")
    if whole is None:
        return None
    return round(whole + int(parts["jiao"] or 0) / 10 + int(parts["fen"] or 0) / 100, 2)
