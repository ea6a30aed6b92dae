"""A party's name, cut from the words that run on after it, and whether it is a person's."""

import re
from functools import lru_cache

from extractors.people.finding import lists

_MASKS = "某×xXｘＸ*＊"
_BODY_WORDS = (
    "公司|银行|支行|分行|信用社|联社|合作社|集团|企业|中心|政府|委员会|村委会?|居委会|管委会|办事处|办公室|检察院|法院"
    "|医院|卫生院|学校|大学|学院|中学|小学|幼儿园|协会|事务所|派出所|研究[所院]|小组|商行|商店|超市|酒店|宾馆|饭店"
    "|经营部|门市部|营业部|服务部|项目部|工作室|经营户|工商户|合伙）|监狱|[大支总中]队|株式会社|海关|农场|林场|煤矿"
    "|网吧|俱乐部|大厦|电器|公寓|物流|通讯|管理人"
)
_BODY_LETTERS = "厂店局社所站部院馆会队组场处厅行司室校矿园吧村坊城库台署委庄楼团屋铺府"
_BODY = re.compile(f"{_BODY_WORDS}|(?i:ltd|inc\\b|llc|limited|corp|gmbh|co\\.)")
# Personal names end in these letters too, as 王建行 does, so the shorter the name the fewer of them count.
_BODY_BY_ENDING = re.compile(
    f"(?:.{{4}}[{_BODY_LETTERS}]|...[厂店局社所站部院馆会队组场处厅]|某[厂店局社所站院村]|.{{2}}[省市县区镇].{{3}})$"
)
_UP_TO_LAST_BODY = re.compile(f".+(?:{_BODY_WORDS}|[厂局店])|.{{4,}}[社所站部院馆会队组场厅]")

# What follows a name with no comma between. Each needs words after it, since a name can end in 曾, 现 or 未.
_HISTORY = r"因.|曾[用因于任被系在犯经名\d]|[于在男女]\d|\d{4}年|现[在住押羁于服年因任已被暂]|被.|犯.|涉嫌"
_PARTICULARS = "系.|均系|自报|又名|绰号|别名|化名|身份证|出生|生于|户籍|住所|住址|职务"
_CONDUCT = "对.|的|[以诉]被|未[到出作提答]|不[服到]|自行|到[案庭]|经[本传合依]|[及和与](?:同案|其)"
_RUNS_ON = re.compile(f"(?<=..)(?:{_HISTORY}|{_PARTICULARS}|{_CONDUCT})")
_AFTER_BODY = re.compile("住所|地址|统一社会|组织机构|法定代表人|负责人")
SELF_REPORTED = "自[报称述](?:姓?名字?|身份)?[为叫系]?"
_SELF_REPORTED = re.compile(f"^{SELF_REPORTED}|^姓名")
# Words of a sentence, which a role's title can open too: 被告人不服，提出上诉.
_OPENS_SCRAP = re.compile("[的等及与其均因在对系已未不无就以为自之称犯到被该]|[于经向][\\d本法]")
_SCRAP = re.compile(
    "^(?:[诉辩述]称|认为|提出|要求|请求|主张|基本|信息|情况)|纠纷|一案|罪|[原被]告|本院|辩护|代理|代表人|上诉|[诉辩]称"
    "|意见|到庭|出庭|判决|裁定|起诉|服判|供述|归案|羁押|取保|逮捕|拘留|申请|执行|服刑|减刑|律师|员工|经理|共同|以上|上述|合法|资格"
)
_NAMES_A_CASE = re.compile(
    "纠纷(?!.*(?:委员会|中心))|一案|[原被]告|罪(?!.*(?:局|队))|[诉辩]称|本院|判决|裁定|代理人|代表人"
)
LONGEST_PERSONAL = 8  # characters with no dot, as in Mongolian and Tibetan names
_FOREIGN_OR_MASKED = re.compile(f"[·•・.．A-Za-z]|^.{{1,3}}[{_MASKS}].{{0,3}}$")


def same_person(one: str, other: str) -> bool:
    """张某 may be 张三, but 张某甲 is not 张某乙."""
    for masked, full in ((one, other), (other, one)):
        stem = masked.rstrip("甲乙丙丁戊己庚0123456789")
        if stem.rstrip(_MASKS) != stem and not any(mask in full for mask in _MASKS):
            return full.startswith(stem.rstrip(_MASKS))
    return one == other


def organisation_opening(words: str) -> str:
    """The longest opening of these words that ends as an organisation's name does, or ""."""
    found = _UP_TO_LAST_BODY.match(words)
    return found[0] if found else ""


def has_surname(name: str) -> bool:
    return bool(name) and (name[0] in lists()["surnames"] or name[:2] in lists()["double_surnames"].split())


def _is_transliterated(name: str) -> bool:
    return sum(character not in lists()["transliteration"] for character in name) <= len(name) // 3


@lru_cache(maxsize=4096)  # prosecutors, banks and masked names recur
def name_in(written: str, is_person: bool = False, is_described: bool = False) -> tuple[str, str]:
    """The name that opens these words and its kind. The name is "" if they are only a scrap of a sentence.

    `is_described` says that the words are set off as a name is: by a colon before them, or 男 or 女 after.
    """
    could_be_body = len(written) > 3 or "某" in written or written.endswith("司")
    if not is_person and could_be_body and (_BODY.search(written) or _BODY_BY_ENDING.search(written[-8:])):
        name = _AFTER_BODY.split(written, 1)[0]
        is_scrap = _NAMES_A_CASE.search(name) or name.startswith(("的", "在", "系", "该"))
        return "" if is_scrap else name, "organisation"
    name = written
    if len(written) > 3:
        name = _RUNS_ON.split(_SELF_REPORTED.sub("", written), 1)[0]
        if len(name) == 4 or name[-2:-1] in _MASKS:
            name = name.rstrip("男女")
    if len(name) < 2 or _SCRAP.search(name) or (not is_described and _OPENS_SCRAP.match(name)):
        return "", "person"
    if len(name) <= 4 or _FOREIGN_OR_MASKED.search(name) or _is_transliterated(name):
        return name, "person"
    if len(name) <= LONGEST_PERSONAL:
        return name if is_described else "", "person"
    return "" if is_person else name, "organisation"
