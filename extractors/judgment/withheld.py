"""The notice that the courts' site shows in place of a judgment that it does not publish."""

import re

from extractors.text.cleaning import compact

_LONGEST = 400  # characters, with a heading and a number above
_SAYS_SO = (
    "不(?:予|宜)?(?:公开|公布|上网)的?(?:理由|原因|事由)：",
    "不(?:宜|予)在(?:互联网|网)上?(?:公布|公开)",
    # Of the document, and not of a hearing (不公开开庭) or of what a party would not disclose.
    "(?:文书|判决书|裁定书|调解书|正文|全文)(?:内容)?，?(?:依法|暂|因[^。，]{2,20}，?)?[不未](?:予|宜)?(?:公开|公布|上网)(?!开庭|审理)",
)
# The grounds in Article 4 of the rules on publishing judgments, which some sources give alone.
_GROUNDS = (
    "涉及国家秘密|未成年人犯罪|以调解方式结案|确认人民调解协议效力|离婚诉讼|涉及未成年子女抚养、监护|不予?公开(?:理由)?"
)
_FOR_THAT_REASON = f"^[^。]{{0,10}}(?:{_GROUNDS})[^。]{{0,12}}不(?:予|宜)?(?:公开|公布|上网)(?:公开|公布)?。?$"
_NOTICE = re.compile(
    rf"{'|'.join(_SAYS_SO)}|{_FOR_THAT_REASON}|^(?:(?:{_GROUNDS})的?(?:或者?)?)+。?$|^不予?公开(?:理由|原因|（)"
)
_DECIDES = re.compile("本院认为|(?:判决|裁定)如下|查明|诉称")


def is_notice_of_withholding(folded: str) -> bool:
    if len(folded) > _LONGEST:
        return False
    text = compact(folded)
    return bool(_NOTICE.search(text)) and not _DECIDES.search(text)
