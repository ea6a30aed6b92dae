"""What only its surroundings show to be personal: account handles, short numbers, passwords and e-mail addresses."""

import re
from collections.abc import Iterator

from extractors.text.redaction.numbers import DIGIT, GAP, GAP_OR_DOT, UNIT, WRAP
from extractors.text.shapes import Sites, Spans, one_of

_ALNUM = "0-9A-Za-z０-９Ａ-Ｚａ-ｚ"
_IS = '(?:分别|均)?[为是叫系：:（(“"‘「 \\n]{0,5}+'
_NUMBERED = "(?:[（(的]?(?:号码|号|[账帐][号户]名?|编号|名称?|I[Dd]))"
# Not a sum, a date or a time, as in 微信转了 or 账户2015.3.4, nor a piece of something longer.
_NO_FIGURE = f"(?![{_ALNUM}年月时个条次]|[.．,，]{DIGIT}{{1,3}}(?!{DIGIT})|{UNIT}|[万亿块])"
_NO_DATE = "(?!(?:19|20)\\d\\d[-./]\\d\\d?[-./])"
_PIECE = f"[{_ALNUM}_×*＊]"
_HANDLE = (
    f"{_NO_DATE}(?=[×*]{{0,9}}[{_ALNUM}_])(?=(?:{_PIECE}|[-.@ \\n]){{5}})"
    f"{_PIECE}{{1,40}}+(?:(?:{GAP}|[.．](?=[A-Za-z])|(?<=[A-Za-z])[.．]){_PIECE}{{1,40}}+){{0,6}}{_NO_FIGURE}"
)
_SERVICE = (
    "[QqＱｑ]{2}群?|扣扣|微信群?|[VvWw][Xx]|支付宝|财付通|陌陌|抖音|快手|微博|旺旺|淘宝|探探|钉钉|小红书|闲鱼|YY|公众"
)
_PAPERS = (
    "护照|通行证|台胞证|回乡证|居住证|居留证|驾驶证|驾照|身份证|军官证|残疾证|证件|社保卡?|医保卡|银行卡|信用卡|存折"
)
_ACCOUNT = "[账帐]号|卡号|用户名|登[录陆]名|昵称|网名|I[Dd]号?"
_NAMED_HANDLE = f"(?:(?:{_SERVICE}|{_PAPERS}|[账帐]户){_NUMBERED}{{1,2}}|{_ACCOUNT}|[QqＱｑ]{{2}}群?)"
# With no word for "number", a few digits may be a sum (支付宝20000), and plain letters a product (微信WeChat).
_UNMISTAKABLE = f"(?={DIGIT}{{7}}|[A-Za-z]{{1,20}}[0-9_]|[a-z]{{5}}|{DIGIT}{{1,6}}[×*]{{2}})"
_HANDLE_CUE = f"(?:{_NAMED_HANDLE}{_IS}|(?:{_SERVICE}|{_PAPERS}|[账帐]户){_IS}{_UNMISTAKABLE})"
_PHONE = "电话|手机|座机|固话|传真|小灵通|联系方式|号码|拨打|致电|[Tt][Ee][Ll]"
_PHONE_CUE = f"(?:{_PHONE})(?:号码?)?{_IS}"
_PREFIX = f"(?:[+＋]?86 ?[（(]{DIGIT}{{2,4}}[）)] ?)?"
_LOCAL_NUMBER = f"{_NO_DATE}{_PREFIX}{DIGIT}(?:{GAP_OR_DOT}?{DIGIT}){{6,12}}{_NO_FIGURE}"
_AND = '[”"]?[、，,和及或/][“"]?'
_MAY_OPEN = (
    f"(?={one_of(_SERVICE + _PAPERS + _ACCOUNT + _PHONE)})"  # spares the engine every choice at other characters
)
_CUED = re.compile(f"{_MAY_OPEN}(?:{_HANDLE_CUE}(?P<handle>{_HANDLE})|{_PHONE_CUE}(?P<phone>{_LOCAL_NUMBER}))")
_MORE = {
    "handle": re.compile(f"{_AND}(?![QqIVvWw][QqDdXx])(?={_PIECE}{{5}})({_HANDLE})"),
    "phone": re.compile(f"{_AND}({_LOCAL_NUMBER})"),
}
_CUE_FOLLOWS = re.compile(f'[”"]?(?:(?:的|这个)(?:(?:{_SERVICE})(?:号|[账帐]号)|QQ)|[昵呢]称)')
_BARE_HANDLE = re.compile(f"[{_ALNUM}_\\-]{{5,40}}")
# Every cue holds one of these, and they are far quicker to look for.
_HINT = re.compile(
    "[QqＱｑ扣信宝付陌抖手博旺探钉书鱼众照证卡折账帐名称话机真灵式码拨致]|YY|I[Dd]|[VvWw][Xx]|[Tt][Ee][Ll]"
)
_LONGEST_CUE = 16

_PASSWORD_TEXT = f"[{_ALNUM}][!#-'*+\\-./?@_~{_ALNUM}]{{2,39}}+(?:{WRAP}{DIGIT}{{1,6}}+(?![、.．]))?"
_PASSWORD_IS = f"(?:[都也就]|[修更]?改|设[置定]?|重置)?成?{_IS}({_PASSWORD_TEXT}){_NO_FIGURE}"
_PASSWORD = re.compile(f"(?:(?<=密)码|(?<=验证)码|(?<=口)令){_PASSWORD_IS}")
_QUOTED = re.compile("“([^“”。]{1,24})”")
_UNQUOTED = re.compile('昵称[为是叫：:]{1,2}+([^，,。；;、（(）)“"的]{1,10})(?=[，,。；;、（(）)的])')
_NAME_CUE = re.compile(f"(?:[昵呢]称|网名|用户名|(?:{_SERVICE})(?:名[称字]?|号))[为是叫：:]{{0,2}}$")

_GAP = f"(?:{WRAP})?"
_LABEL = f"[{_ALNUM}\\-]{{1,63}}+"
_LOCAL_PIECE = f"[{_ALNUM}._．%+\\-]{{1,64}}+"
# A space joins two pieces only beside a digit, since an English word may stand before an address.
_MAILBOX = re.compile(f"{_LOCAL_PIECE}(?:(?:\\n *|(?<={DIGIT}) | (?={DIGIT})){_LOCAL_PIECE}){{0,2}}{_GAP}\\Z")
# After a full stop or a space only a known ending counts, since the next sentence may begin with a letter.
_ENDING = f"{_GAP}[.．。点]{_GAP}(?i:c{_GAP}o{_GAP}m|c{_GAP}n|net|org|edu|gov|hk|tw)(?![A-Za-z])"
_DOMAIN = re.compile(f"[@＠]{_GAP}{_LABEL}(?:{WRAP}{_LABEL})??(?:{_ENDING}|[.．]{_LABEL}){{1,5}}")

CUE_SHAPES = {
    "at": ["[@＠]"],
    "password": ["(?<=[密证])码", "(?<=口)令"],
    "nickname": ["昵称"],
    "quoted": ["(?<=[称名字号为是叫：:])“"],
}


def cued_handles(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Within a run of letters and digits, and in the list that it may open."""
    if _CUE_FOLLOWS.match(text, end) and _BARE_HANDLE.fullmatch(text, start, end):
        yield start, end
    if not _HINT.search(text, max(start - 9, 0), end):
        return
    for cued in _CUED.finditer(text, max(start - _LONGEST_CUE, 0), end + 5):
        kind = cued.lastgroup or ""
        if start < cued.end() <= end:
            yield cued.span(kind)
            position = cued.end()
            while more := _MORE[kind].match(text, position):
                yield more.span(1)
                position = more.end()


def _password(text: str, start: int) -> tuple[int, int] | None:
    password = _PASSWORD.match(text, start)
    return password.span(1) if password else None


def _unquoted_name(text: str, start: int) -> tuple[int, int] | None:
    name = _UNQUOTED.match(text, start)
    return name.span(1) if name and name[1].strip("×*某") else None


def _quoted_name(text: str, start: int) -> tuple[int, int] | None:
    name = _QUOTED.match(text, start)
    return name.span(1) if name and name[1].strip("×*某") and _NAME_CUE.search(text, max(start - 8, 0), start) else None


def _email_address(text: str, at: int) -> tuple[int, int] | None:
    domain = _DOMAIN.match(text, at)
    if domain and (mailbox := _MAILBOX.search(text, max(at - 80, 0), at)):
        return mailbox.start(), domain.end()
    return None


_AT_CUE = {"at": _email_address, "password": _password, "nickname": _unquoted_name, "quoted": _quoted_name}


def cued_secrets(text: str, sites: Sites) -> Spans:
    """E-mail addresses, passwords and screen names. `sites` are where the text has CUE_SHAPES."""
    spans = []
    for cue in sites:
        if find := _AT_CUE.get(cue):
            spans += [span for start, _ in sites[cue] if (span := find(text, start))]
    return spans
