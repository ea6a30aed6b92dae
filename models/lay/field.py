"""The words that mark a text as a court's or a lay person's, and as civil or criminal."""

import re

OTHER_KIND = {"civil": "criminal", "criminal": "civil"}
OPENING = 1000  # characters
LEAST_MARKS = 2  # one may be a slip: lay people write 被告人 (the accused) for 被告 (the defendant)

_PARTIES = {
    # 原告人 is a victim who claims damages within a prosecution.
    "civil": "原告(?!人)|被告(?!人|单位)|申请人|第三人",
    "criminal": "被告人|被告单位|犯罪嫌疑人|被害人|公诉|检察院|罪犯",
}
_MATTERS = {
    "civil": "诉讼请求|判令|诉至|诉称|诉讼费|违约金|起诉离婚",
    "criminal": (
        "指控|抓获|查获|归案|投案|作案|案发|供述|刑事责任|非法占有|窃取|盗窃|盗走|盗得|骗取|赃|毒品|甲基苯丙胺|海洛因"
    ),
}
_MARKS = {kind: re.compile(f"{_PARTIES[kind]}|{_MATTERS[kind]}") for kind in OTHER_KIND}
# Not 被告了 or 被告上法庭, in which a lay person has been sued.
_COURT_WORD = re.compile("原告|被告(?![了上知])|公诉|本院|经审理|上诉人|申请人|被害人|犯罪嫌疑人|检察院|时许")
_DISPUTE = re.compile(
    "欠|赔|借|起诉|法院|律师|合同|协议|工资|工钱|离婚|押金|彩礼|遗产|继承|抚养|赡养|责任|违法|犯法|判|坐牢|报警"
    "|[不没][给还退付交发认肯]"
)
# Someone who has a matter speaks of themselves, asks, or complains; a report or a description seldom does.
_PERSONAL = re.compile("我(?![国省市军])|吗|怎|如何|[能该]否|[?？]|不[^断少仅同]|没|未|被|想|钱|[买卖订租]的")
# Something was done to someone's person or goods: 把…了 in one clause.
_DEED = re.compile("把[^，。]{2,20}了")
# In lay words: what only one kind of case is about, and what may well come with that kind.
_ONLY = {
    "civil": (
        "离婚|抚养|赡养|彩礼|继承|遗[产嘱]|房东|房租|租[金客]|押金|物业|违约|开发商|辞退|工伤|社保|加班费|退[款费货]"
    ),
    "criminal": "判几年|判多少年|会判多久|判刑|坐牢|量刑|缓刑|取保|刑拘|逮捕|什么罪",
}
_ALSO = {
    "civil": "欠|赔|借|还|退|钱|婚|贷|卡|工资|医药费",
    "criminal": (
        "罪|刑|判|警|抓|拘|偷|盗|窃|抢|骗|杀|伤|打|砸|毒|赌|死|案"
        "|[局处科县镇乡]长|书记|官员|干部|贪|贿|挪用|威胁|恐吓|刀|枪|放火|伪造|冒充|强奸|猥亵"
    ),
}


def may_be_of_kind(text: str, case_type: str) -> bool:
    return bool(re.search(f"{_ONLY[case_type]}|{_ALSO[case_type]}", text[:OPENING]))


def sounds_only_of_other_kind(text: str, case_type: str) -> bool:
    return bool(re.search(_ONLY[OTHER_KIND[case_type]], text[:OPENING])) and not may_be_of_kind(text, case_type)


def speaks_of_dispute(text: str) -> bool:
    return bool(_DISPUTE.search(text, 0, OPENING))


def hints_at_law(text: str) -> bool:
    """By any word that either kind of case may come with."""
    hints = "|".join([_DISPUTE.pattern, *_ONLY.values(), *_ALSO.values(), *_MATTERS.values()])
    return bool(re.search(hints, text[:OPENING]))


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(text, 0, OPENING) or _DEED.search(text, 0, OPENING))


def is_formal(text: str) -> bool:
    """Whether it speaks as a court does."""
    return bool(_COURT_WORD.search(text, 0, OPENING))


def lead_of_own_kind(text: str, case_type: str) -> int:
    """How many more marks it has of this kind of case than of the other."""
    own, other = (len(_MARKS[kind].findall(text, 0, OPENING)) for kind in (case_type, OTHER_KIND[case_type]))
    return own - other
