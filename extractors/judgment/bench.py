"""The judges who decided a case."""

import re

from extractors.judgment.party_names import has_surname
from extractors.text.cleaning import compact
from schemas.records import Judgment

SIGNATURES_REACH = 240  # characters, which hold a bench of seven with their titles spaced out
_RANK = "(?:代理?|助理|独任|见习)?"
_TITLE = f"{_RANK}(?:审判[长员]|执行[长员])|(?:人民)?陪审员"
_TITLES = re.compile(f"({_TITLE})")
_DATE = r"[二２][〇○零ＯOoΟ◯０0]|一九[\d一二三四五六七八九〇]{2}|\d|二.{2,3}年"
_STAFF = f"法官助理|{_RANK}(?:书记|速录)|(?:技术调查|执行)[官助]"
_NOTES = "本件|本案|此[页件]|附[：录:相本法一]|附$|[（【﹤<，]|院印"
_SIGNATURES_END = re.compile(f"{_DATE}|{_STAFF}|。")
# How a seller's watermark begins. It follows a name, which may itself be 关注 or 高来源.
_WATERMARK = "(?<=..)(?:关注|微信|公众号|更多|来[源自]|搜索|百度|马克(?:数据|团队)|数据来源|www|http|[“【])"
_NOTE = re.compile(f"{_NOTES}|{_WATERMARK}")
_NAME = re.compile(r"[^\W\d_][\w×*＊]{1,3}|\w{1,8}(?:[·•・.]\w{1,8}){1,2}")
_LONG_NAME = re.compile(r"[^\W\d_]{5,7}")  # Mongolian and Tibetan names have no dot
# The words of a statute or a sentence about the bench: 由审判员一人独任审判.
_NO_NAME = re.compile("^[一二三两]人|独任|审[判理]|合议|担任|组成|适用|依法|法[院律条官]|应当|签[名字]|主审|[的或]")
_BETWEEN_NAMES = re.compile(r"[\s、：；]+")

_AFTER_NAME = r"独任|适用|担任|任审判|依法|组成|共同|公开|主审|参加|进行|审理|一人|[于和与及][\d人代审陪助]|[，。、（]"
_SEATED = rf"(?!人民|代理|审判|助理|书记|陪审)[^\W\d]{{2,4}}?(?={_AFTER_NAME})"
_APPOINTED = re.compile(f"(审判[长员]|陪审员)({_SEATED}(?:、{_SEATED}){{0,5}})")
_LISTED = re.compile(r"(?:审判人员|合议庭成员|审理法官)： *([^）。\n]{2,60})")


def read_judges(judgment: Judgment) -> list[str]:
    """The presiding judge first, and lay assessors (人民陪审员) last."""
    closing = judgment.sections.get("closing")
    procedure = judgment.sections.get("procedure")
    earliest = procedure[0].end if procedure else 0
    start = closing[0].start if closing else max(len(judgment.folded) - SIGNATURES_REACH, earliest)
    ending = judgment.folded[start : start + SIGNATURES_REACH]
    bench = _signed(ending) or _listed(ending)
    if not bench and closing and (late := judgment.folded.rfind("审判长", start)) > 0:  # below appended statutes
        bench = _signed(judgment.folded[late : late + SIGNATURES_REACH])
    bench = bench or _appointed(judgment.passage("procedure"))
    if len(bench) > 1:
        bench.sort(key=lambda seat: (not seat[0].endswith("长"), "陪审" in seat[0]))
    return list(dict.fromkeys([name for _, name in bench]))


def _signed(ending: str) -> list[tuple[str, str]]:
    """Each title with its name. Names and titles are spaced out at will, so spacing is not relied on."""
    if "员" not in ending and "长" not in ending:
        return []
    signatures = compact(ending).replace("：", "")
    first = _TITLES.search(signatures)
    if not first:
        return []
    end = _SIGNATURES_END.search(signatures, first.end())
    pieces = _TITLES.split(signatures[first.start() : end.start() if end else None])
    bench = []
    for title, written in zip(pieces[1::2], pieces[2::2], strict=True):
        if 1 < len(written) < 4 and written.isalpha():
            names = [] if _NO_NAME.search(written) else [written]
        else:
            names = _names_under_one_title(_NOTE.split(written, 1)[0].strip("、；"), ending)
        bench += [(title, name) for name in names]
    return bench


def _is_name(written: str) -> bool:
    return bool(_NAME.fullmatch(written)) and not _NO_NAME.search(written)


def _names_under_one_title(written: str, ending: str) -> list[str]:
    """Here spacing is all that parts two names, so it is looked up again."""
    if not 1 < len(written) < 40 or _NO_NAME.search(written[:4]):
        return []
    spaced = re.search(r"[\s：]*".join(map(re.escape, written)), ending)
    names: list[str] = []
    for piece in _BETWEEN_NAMES.split(spaced[0] if spaced else written):
        if names and len(names[-1]) == 1:
            names[-1] += piece
        else:
            names.append(piece)
    is_parted = len(written) > 4 or bool(spaced and "\n" in spaced[0])
    if is_parted and all(map(_is_name, names)):
        return names
    if _is_name(written):
        return [written]
    if len(written) > 5 and has_surname(written):
        # A seller's watermark runs on from the name. Courts space out a name of two characters.
        return [written[: 2 if spaced and spaced[0][1] == " " and spaced[0][3] != " " else 3]]
    return [written] if _LONG_NAME.fullmatch(written) else []


def _listed(ending: str) -> list[tuple[str, str]]:
    """A guiding case ends with its bench in brackets."""
    listed = _LISTED.search(ending) if "：" in ending else None
    names = re.split("[、，]", compact(listed[1])) if listed else []
    return [("审判员", name) for name in names if _is_name(name)]


def _appointed(procedure: str) -> list[tuple[str, str]]:
    """Where no one signs, the procedural paragraph may say who sat."""
    if "审判" not in procedure:
        return []
    bench = []
    for seat in _APPOINTED.finditer(procedure):
        presides = procedure.startswith(("担任审判长", "任审判长"), seat.end())
        bench += [("审判长" if presides else seat[1], name) for name in seat[2].split("、") if _is_name(name)]
    return bench
