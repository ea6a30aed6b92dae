"""Whether a sentence asserts the words at a place, or only denies, supposes, demands or quotes them."""

import re

_QUOTE_REACH = 500  # characters of a statute's text, which may run to several sentences

# A pattern that is searched for opens with its words, and looks back from there: the engine then skips all others.

# 不, 未, 无 and the like, when they deny what follows. 不得不, 未成年 and 无故 deny nothing.
_NEGATIVE = (
    "不(?!得不|仅|但|久|慎|顾|同|法|明|服|足|满|当|动产)|未(?!成年|遂|果|经)|没(?!收)有?|并非"
    "|无(?!故|证|业|法|奈|力|视|效|异议|误|理|正当)|非(?=系|属|为)|否认|难以|拒绝|是否|能否|应否|算不算|不足以|无法|无证据"
)
_TOWARDS = "(?:[与和向将把让叫对给就]|要求)[^，。；]{0,14}?"  # 没有让被告写借条
_LINK = (
    "构成|属于?|具有|具备|存在|符合|认定|成立|视为|予以?|应当?|能够?|宜|是|系|有|以|为|其|被告人?|原告|任何|再|曾|依法|算|取得"
    "|肯|愿意?|得到?|获得|达成|进行|写|打|出具|签订?|订立|提供|提交|出示|保?留"
    "|办理|过|书面|相[应关]的?|证[明实]|证据|及时|主动|积极|造成|发现|实际|犯罪|违法|在?一起"
)
_LISTED_BEFORE = "[^，。；、]{2,5}[、或]"  # 没有自首、立功情节
_DENIED = re.compile(f"(?:{_NEGATIVE})(?:{_TOWARDS})?(?:{_LINK}){{0,4}}(?:{_LISTED_BEFORE})?《?$")
# What is not proved is denied however far on in the clause it stands.
_UNPROVED = re.compile(
    "(?:(?:不足以?|不能|无法|难以|不宜|不应)(?:认定|证[明实]|确认|视为)|(?:未能?|没有|无)(?:[^，。；]{0,10}证据|举[证示]))[^，。；]{0,40}$"
)
_HAS_NEGATIVE = re.compile("[不未没无非否难拒]")
_DENIAL_WITHIN = re.compile(r"(?:不(?!动产|同意)|未(?!成年|付|还|休)|没有|并非|是否)[^，；]{0,10}$")
_NONE_OF_THEM = "(?:[、和][^，。；、]{2,4}){0,2}(?:一[样张份个]|什么的?)?[都也]"  # 借条、收据一样都没打
_DENIED_AFTER = re.compile(
    f"(?:情[节形]|的事实)?[并均也都]?(?:不能?成立|不存在|不予认定)|(?:{_NONE_OF_THEM}|[并均])?(?:没有?[写打签]|没有[，。])"
)
_AS_A_FINDING = re.compile("构成|认定|属|视为|具有")

_RECITES = re.compile("(?:[》条款项]|法律|解释)[^。，“]{0,12}(?:规定|明确|载明)[：，]?“|[条款项][：，]?“")
_RECITES_BARE = re.compile("[》条款项律][^。，]{0,4}规定[：，]")
_APPLIES = re.compile("本案|本院|原告|被告|上诉人|[，；]故|因此|据此|综上")
# A rule of law is put as 当事人…的，应当…, and names no party.
_RULE_OF_LAW = re.compile(
    "[^。；]{0,90}?(?:(?<![目效立误])的|义务时)，[^。；]{0,20}?(?:应当|可以|不得|有权|有要求|应予|不予|视为|按照|承担)"
)
_CONDITION_ENDS = re.compile("[的时]，")
_TITLE_CLOSES = "(?=[^《》。]{1,42}+》)"  # quicker than trying every ending at every place
_NAME_OF_A_LAW = re.compile(_TITLE_CLOSES + "[^《》。]{0,40}(?:法典?|条例|解释|规定|意见|办法|批复|通知|纪要|）)》")

_IF = "如果|假如|假设|倘若|若(?!干)|一旦|即[使便]|如(?<![例比诸譬不]如)(?![下实期数约上前此今何意同])|否则|要是|万一"
# A contract's term follows, except in 按约定, 约定的 or 依约定付款.
_NO_TERM = "(?![的了向]|履行|[支给交]付|[偿归]还|期限|时间|义务)"
_SUPPOSES = re.compile(_IF)
_AGREES = re.compile(f"约定(?<![按依照反未有同]约定){_NO_TERM}")
_IN_FACT = re.compile("[，；](?:但|现|然而?|而|后|故|本案|因此)|签订后|到期后")
# 应认定, 应承担 and the like draw a conclusion. After any other 应 comes a duty, which may not have been done.
_CONCLUSION = "认定|视为|属|承担|负|免|准|予|构成|系|依法|为|以|按[^约照合]|从|减轻|对|酌|由|确认|无效|自"
_DUTY = re.compile(f"(?:应(?<![相供对答适反响]应)当?+|须|有义务|有权)(?!{_CONCLUSION})[^，。；]{{0,10}}$")
_GROUND = re.compile("[^，。；]{0,12}为由")
_DEMANDS = re.compile("(?:要求|请求|判令|责令|禁止|负有)[^，。；]{0,30}$")


def denial(text: str, match: re.Match[str], start: int, has_own_negative: bool) -> str:
    """The words that deny a match, or "". `start` is that of its sentence."""
    place = match.start()
    if negative := _HAS_NEGATIVE.search(text, max(text.rfind("，", start, place), start, place - 50), place):
        if before := _DENIED.search(text, max(negative.start() - 1, start), place):
            return before[0]
        if _UNPROVED.search(text, negative.start(), place):
            return negative[0]
    found = _DENIED_AFTER.match(text, match.end()) or (not has_own_negative and _DENIAL_WITHIN.search(match[0]))
    return found[0] if found else ""


def is_a_finding(denying: str) -> bool:
    """不构成自首 settles the matter, where 未退赃 tells of one moment and 是否构成 only asks."""
    return bool(_AS_A_FINDING.search(denying)) and "否" not in denying


def quotes_law(text: str, match: re.Match[str], start: int) -> bool:
    place, floor = match.start(), max(match.start() - _QUOTE_REACH, 0)
    if _NAME_OF_A_LAW.match(text, place):
        return True
    opened = text.rfind("“", floor, place)
    if opened >= 0 and text.find("”", opened, place) < 0 and _RECITES.search(text, max(opened - 20, 0), opened + 1):
        return True
    recital = text.rfind("规定", start, place)
    if recital >= 0 and _RECITES_BARE.search(text, max(recital - 6, start), recital + 3):
        return not _APPLIES.search(text, recital, match.end())
    start = max(text.rfind("；", start, place), start)
    rule = _RULE_OF_LAW.match(text, start + 1) if _CONDITION_ENDS.search(text, start, start + 92) else None
    return rule is not None and not _APPLIES.search(text, start + len("本院认为"), max(rule.end(), match.end()))


def _holds_on(opener: re.Pattern[str], text: str, start: int, end: int) -> bool:
    """Whether the sentence has these words, and has not come back to the facts since."""
    opened = opener.search(text, start, end)
    return opened is not None and not _IN_FACT.search(text, opened.end(), end)


def is_supposed(text: str, match: re.Match[str], start: int) -> bool:
    return _holds_on(_SUPPOSES, text, max(text.rfind("；", start, match.start()), start), match.end())


def is_only_owed(text: str, match: re.Match[str], start: int) -> bool:
    """A duty or a demand, and not its performance."""
    clause = max(text.rfind("，", start, match.start()), start)
    return bool(_DUTY.search(text, clause, match.start()) or _DEMANDS.search(text, clause, match.start()))


def is_a_ground(text: str, match: re.Match[str]) -> bool:
    """以质量问题为由 tells what someone said, and not that it was so."""
    return bool(_GROUND.match(text, match.end()))


def is_a_term(text: str, match: re.Match[str], start: int) -> bool:
    """What a contract provides for, such as 约定逾期交房的支付违约金, has not thereby happened."""
    return _holds_on(_AGREES, text, start, match.start())
