"""Tell an id, a file's name or a label that plainly names no one.

A name finder is least sure on such scraps, so nothing is looked for here: what is not known to be harmless is withheld.
"""

import re
from functools import cache

from extractors.people.finding import lists
from schemas.causes import TREES, cause_tree

_HEX = "[0-9a-fA-F]"
_SHORT_NUMBER = "[-_.0-9]{0,10}"  # too short for a mobile
_SHORT_HASH = "|".join(f"[0-9]{{{i}}}[a-fA-F]{_HEX}{{{15 - i}}}" for i in range(16))  # 16 digits may be a bank card
_UUID = f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"
_BASE_64 = "[0-9A-Za-z+/]{40,}={0,2}"  # the courts' site's, in which a run of letters can chance to read as pinyin
# Polars runs this too, so that few ids need a closer look.
ORDINARY_ID = f"^(?:{_SHORT_NUMBER}|{_SHORT_HASH}|{_HEX}{{32,}}|{_UUID}|{_BASE_64})$"
_ORDINARY_ID = re.compile(ORDINARY_ID)

_HAN = "[\u4e00-\u9fff]"
_YEAR = r"(?:[（(〔\[【][0-9]{4}[）)〕\]】]|[0-9]{4}年)"
# The word for the type of case keeps out （2021）张三诉李四1号.
_COURT_AND_TYPE = f"{_HAN}{{1,6}}[0-9]{{0,4}}{_HAN}{{0,2}}[民刑行执商知赔破]{_HAN}{{0,4}}"
_CASE_NUMBER = re.compile(f"{_YEAR}{_COURT_AND_TYPE}[0-9]{{1,7}}(?:-[0-9]{{1,3}})?号(?:之[一二三四五六七八九十]+)?")

_BIRTHDAY = "[0-9]{2}(?:0[1-9]|1[0-2])(?:[0-2][0-9]|3[01])"
_PERSONAL_NUMBER = re.compile(
    "(?<![0-9])(?:"
    "(?:86)?1[3-9][0-9]{9}"  # a mobile
    "|0[1-9][0-9]{8,10}"  # a landline
    f"|[1-9][0-9]{{5}}(?:(?:19|20){_BIRTHDAY}[0-9]{{3}}[0-9xX]|{_BIRTHDAY}[0-9]{{3}})"  # an identity card, new or old
    "|(?:62|4[0-9]|5[1-5]|95)[0-9]{14}(?:[0-9]{3})?"  # a bank card
    ")(?![0-9])"
    "|(?<![0-9A-Za-z])[EG][0-9]{8}(?![0-9A-Za-z])"  # a passport
    "|@|wxid"
)
_WITHIN_NUMBER = re.compile("(?<=[0-9])[-. _](?=[0-9])")

_SURNAMES = (
    "wang|li|zhang|liu|chen|yang|huang|zhao|wu|zhou|xu|sun|ma|zhu|hu|guo|he|lin|gao|luo|zheng|liang|xie|song|tang|han|"
    "feng|deng|cao|peng|zeng|xiao|tian|dong|yuan|cai|jiang|yu|du|ye|cheng|wei|su|lv|lu|ding|ren|shen|yao|cui|zhong|tan|"
    "fan|jin|shi|liao|jia|xia|fu|fang|bai|zou|meng|xiong|qin|qiu|yin|xue|yan|duan|lei|hou|long|tao|gu|mao|hao|gong|shao|"
    "wan|qian|dai|kong|kang|ouyang"
)
_SYLLABLE = "(?:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:[iu]?(?:a[io]?|ei?|ou?)|[iu]{1,2})(?:ng?)?|an|ai|er)"
_PINYIN_NAME = re.compile(f"(?<![a-z])(?:{_SURNAMES})[-_ .]?{_SYLLABLE}{{1,2}}(?![a-z])")
_ENGLISH = re.compile("(?<![a-z])(?:line|lines|machine|human|here|like|make|made|june)(?![a-z])")  # that read as pinyin

_WORDS = """
裁判文书 判决书 裁定书 调解书 民事案件 刑事案件 行政案件 执行 一审 二审 再审 案例库 指导案例 典型案例
案由 其他 其它 数据集 训练集 验证集 测试集 样本 示例 全部 汇总 导出 副本 新建文件夹
工作表 附件 下载 年度 季度 最高人民法院 中级 高级 基层 北京 天津 上海 重庆 河北
山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 广东
海南 四川 贵州 云南 陕西 甘肃 青海 内蒙古 广西 西藏 宁夏 新疆 全国
"""
_CAUSE_SHAPE = re.compile(f"(?:{_HAN}|、){{1,20}}(?:纠纷|争议|罪)")
_HARMLESS_ALONE = set("年月日第号案罪批期卷表省市的及与某一二三四五六七八九十、，（）【】《》—：")


@cache
def _known_pairs() -> frozenset[str]:
    """Neighbouring characters of cause names and of the words in which collections are described."""
    words = [*_WORDS.split(), *(name for tree in TREES for name in cause_tree(tree, ()).official)]
    return frozenset(word[i : i + 2] for word in words for i in range(len(word) - 1))


def holds_personal_number(scrap: str) -> bool:
    """Narrower than in running text, since a long serial number is an ordinary id."""
    return bool(_PERSONAL_NUMBER.search(scrap) or _PERSONAL_NUMBER.search(_WITHIN_NUMBER.sub("", scrap)))


def _unknown_characters(scrap: str) -> set[str]:
    pairs = _known_pairs()
    in_no_word = (
        own for i, own in enumerate(scrap) if scrap[i : i + 2] not in pairs and scrap[i - 1 : i + 1] not in pairs
    )
    return {own for own in in_no_word if not own.isascii()} - _HARMLESS_ALONE


def is_plain_cause(label: str) -> bool:
    """A cause that no tree has, such as 欠款纠纷, has words of its own. It is shown if none can begin a name."""
    if is_plain(label):
        return True
    return bool(_CAUSE_SHAPE.fullmatch(label)) and _unknown_characters(label).isdisjoint(lists()["surnames"] + "诉")


def is_plain(scrap: str) -> bool:
    if _ORDINARY_ID.match(scrap):
        return True
    if holds_personal_number(scrap) or _PINYIN_NAME.search(_ENGLISH.sub("", scrap.lower())):
        return False
    return scrap.isascii() or not _unknown_characters(_CASE_NUMBER.sub(" ", scrap))
