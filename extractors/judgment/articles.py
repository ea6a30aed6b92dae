"""The articles of law that a court applies."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extractors.judgment.provisions import LAST_ARTICLE, RUN, article_words, insertion, read_provisions
from extractors.judgment.sections import sentence_start
from extractors.judgment.statutes import name_ending, statute_named, tables, without_asides
from extractors.text.citations import NUMERAL
from extractors.text.cleaning import compact, fold
from schemas.records import Judgment

LEAD_IN = 10  # characters of 判决如下 and the like, which may stand as a sentence apart
NAME_REACH = 160  # characters before a number in which its statute is named
_ARTICLE = re.compile(r"条(?<=[零〇一二三四五六七八九十百千\d\s]条)")  # and not 条件 or 借条
_QUOTATION = re.compile("“[^“”]{16,2000}”")  # a shorter one may be a statute's name
_PLAIN_QUOTATION = re.compile('"(?<=[：，定条款]")[^"]{16,2000}"')  # only what precedes tells that the mark opens one
# A title is passed over whole, since it may hold a number: 《关于适用刑法第六十四条有关问题的批复》.
_TITLE_OR_RUN = re.compile(f"《[^《》]{{1,100}}+(?:《[^《》]{{1,60}}+》[^《》]{{0,60}}+)?》|{RUN}")
_ENDS_CITATION = re.compile("[之的]?规定|的条件|的情形|《|最高|以及|判决|裁定|$")
_STILL_LISTING = re.compile("(?:[、，；和及与之的中款项]|以及|规定|[前后]段|[（［【〔][^（）］】〕]*[）］】〕])*+")
_OTHER_SOURCE = re.compile("[《》]|法(?![律定院宝])|合同|协议|约定|条款|章程|解释|意见|条例|关于")
_REFERS_BACK = re.compile("(?:[该同此]|上述|前述)(?:部?法律?|法典|(?:司法)?解释|规定|条例|意见|办法)$")
_OPENS_CLAUSE = re.compile("(?:^|[，；：、”]|依照|依据|根据|同时|另外|以及|及|其中)$")
_CHAPTER = re.compile(f"第{NUMERAL}[编章节](?:第{NUMERAL}[章节]){{0,2}}$")
_OWN_TEXT = re.compile("本(?:法|解释|规定|条例|办法|意见)$")  # only a statute's own text says "this law"
_RECITES = re.compile("[之的中]?(?:明确|亦|也|又|还)?(?:规定|载明)[：，“]|：")
_TURNS = ("本院", "不予", "成立", "综上", "据此")

_PARTY = "原告|被告|上诉人|申请人|申诉人|第三人|辩护人|代理人|公诉机关|公诉人|检察院|抗诉机关"
_ARGUES = re.compile(
    f"(?<!对)(?:{_PARTY})(?:[^，；：]{{0,20}}?(?:辩称|诉称|抗辩|辩解|认为|提出|所提|主张(?=[，：应依根按适其本]))"
    "|[^，；：应当可]{0,6}(?:依据|根据|援引|引用|以)(?=《[^，]*$))"
)
# Words by which the court is speaking again.
_COURT_RESUMES = re.compile(
    "本院|经审?查|[，；](?:故|但|因|据此|综上|对此|依照)|(?:意见|理由|主张|请求|问题|辩解|抗辩)[，；]"
    "|不予|成立|采纳|支持|符合"
)
_NOT_APPLIED = re.compile("不(?:应当?|能|宜|再)?适用(?:《[^》]*》|[^，《]{0,12})$")

_TRIAL = "诉讼法|[民刑行]诉|程序|(?<!机关)管辖|立案(?!追诉)|送达|审判监督|审理期限|审限|陪审员|调解工作|在线诉讼|仲裁法"
_ENFORCEMENT = "执行(?:工作|案件|中|异议|和解|担保|规定)|民事执行|被执行人|部分执行|迟延履行期间|保全|查封|拍卖(?!法)"
_PROCEDURAL = re.compile(f"{_TRIAL}|{_ENFORCEMENT}|证据|举证|诉讼收?费|时间效力|关于适用的解释")
_LISTED_NUMBER = re.compile(r"(\d{1,4})(?:\.0|(?:[-_.]|条?之)([1-9一二三四五六七八九]))?")
_THIS_LAW = "本法"
_CRIMINAL_LAW = "《刑法》"


@lru_cache(maxsize=8192)
def is_procedural(article: str) -> bool:
    """Whether its statute governs the lawsuit (procedure, evidence, fees, which law is in time) and not the dispute."""
    return bool(_PROCEDURAL.search(article.partition("》")[0]))


def read_articles(judgment: Judgment) -> list[str]:
    """From a digest's index, else the court's reasoning, else the source's own list."""
    text, sections = judgment.folded, judgment.sections
    if "index" in sections and (indexed := cited_articles(judgment.passage("index"), text)):
        return indexed
    reasoning = judgment.passage("reasoning")
    if not reasoning and "verdict" in sections:  # a ruling may give no reasons but its articles
        end = sections["verdict"][0].start
        reasoning = text[sentence_start(text, max(end - 8, 0)) : end]
    return cited_articles(reasoning, text) or _listed_articles(judgment)


def _citing_sentences(reasoning: str) -> Iterator[tuple[str, bool]]:
    """Those that number an article, and the last, which leads to the verdict and may have lost its 条."""
    last, position = reasoning.rfind("。", 0, -LEAD_IN) + 1, 0
    while article := _ARTICLE.search(reasoning, position, last):
        start = reasoning.rfind("。", 0, article.start()) + 1
        position = reasoning.find("。", article.end())
        yield compact(reasoning[start:position]), False
    yield compact(reasoning[last:]), True


def _citations(sentence: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """The start and end of each run of numbers, and its articles."""
    for run in _TITLE_OR_RUN.finditer(sentence):
        numbers = run[0]
        if numbers[0] == "第" or (numbers[0] != "《" and "条" in numbers):
            articles, length = read_provisions(numbers, bool(_ENDS_CITATION.match(sentence, run.end())))
            if articles:
                yield run.start(), run.start() + length, articles


def _is_argument(before: str) -> bool:
    """Whether the sentence so far retells what a party says, or says that an article does not apply."""
    if "适用" in before and _NOT_APPLIED.search(before[-NAME_REACH:]):
        return True
    argued = _ARGUES.search(before)
    return argued is not None and not _COURT_RESUMES.search(before, argued.end())


def _continues(words: str, is_basis: bool, recites: bool) -> bool:
    """Whether a number that follows no name is of the statute last named, and not a contract's clause or the like."""
    if (words and _STILL_LISTING.fullmatch(words)) or _REFERS_BACK.search(without_asides(words)):
        return True
    if is_basis and len(words) < 40 and not _OTHER_SOURCE.search(words):
        return True
    return recites and bool(_OPENS_CLAUSE.search(words)) and "《" not in words and "约定" not in words


def _without_quotations(reasoning: str) -> str:
    if "“" in reasoning:
        reasoning = _QUOTATION.sub("“”", reasoning)
    return _PLAIN_QUOTATION.sub("“”", reasoning) if '"' in reasoning else reasoning


def cited_articles(reasoning: str, text: str = "") -> list[str]:
    """In order and without repeats. `text` is the whole judgment, which may define short names."""
    cited: list[str] = []
    statute = ""
    for sentence, is_last in _citing_sentences(_without_quotations(reasoning)):
        is_basis = is_last and "如下" in sentence[-4:]
        # In the sentence that leads to the verdict, what follows the last turn of argument is the court's own.
        own_from = max(map(sentence.rfind, _TURNS)) if is_basis else len(sentence)
        position, is_in_recital = 0, False
        for start, end, articles in _citations(sentence):
            words = sentence[max(position, start - NAME_REACH) : start]
            position = end
            recites = bool(_RECITES.match(sentence, end))
            name = _name_before(words.rpartition("依照")[2])  # what leads up to 依照 would defeat the cache
            if name == _THIS_LAW or (is_in_recital and not recites and _is_recited(words, is_basis)):
                continue
            if name:
                statute = _restored(statute_named(name, text or reasoning), statute)
            elif not _continues(words, is_basis, recites):
                statute = ""
            if not statute:
                continue
            is_in_recital = is_in_recital or recites
            if start > own_from or not _is_argument(sentence[max(start - 2 * NAME_REACH, 0) : start]):
                cited += [f"《{statute}》{article}" for article in articles]
    return list(dict.fromkeys(cited))


def _is_recited(words: str, is_basis: bool) -> bool:
    """An interpretation's text names a law bare, as in 依照刑法第二百六十四条; the court names it in brackets."""
    return "》" not in words[-20:] and not (is_basis and _STILL_LISTING.fullmatch(words))


@lru_cache(maxsize=8192)
def _name_before(words: str) -> str:
    if _OWN_TEXT.search(words):
        return _THIS_LAW
    if _REFERS_BACK.search(words) and not words.endswith("合同法"):
        return ""
    if _STILL_LISTING.fullmatch(words):
        return ""
    return name_ending(_CHAPTER.sub("", words))


def _restored(statute: str, previous: str) -> str:
    """A web page takes the <law> within a title for a tag and drops it. It is the law that was cited just before."""
    if statute == "关于适用的解释" and previous.endswith("诉讼法"):
        return f"关于适用〈{previous}〉的解释"
    return statute


def _listed_articles(judgment: Judgment) -> list[str]:
    """A bare number is of the Criminal Law in a criminal case, as in CAIL2018. In any other its statute is unknown."""
    articles: list[str] = []
    for entry in judgment.record.articles:
        bare = _LISTED_NUMBER.fullmatch(entry)
        if not bare or not 0 < int(bare[1]) <= LAST_ARTICLE:
            articles += cited_articles(fold(entry)) or [entry]
        elif judgment.case_type != "criminal":
            articles.append(article_words(int(bare[1])))
        else:
            insertions = [insertion(bare[2])] if bare[2] else _insertions_by_charge(bare[1], judgment)
            articles += [_CRIMINAL_LAW + article_words(int(bare[1]), inserted) for inserted in insertions]
    return list(dict.fromkeys(articles))


def _insertions_by_charge(number: str, judgment: Judgment) -> list[str]:
    """CAIL2018 writes 133 for both 第一百三十三条 and 第一百三十三条之一, and only the charge tells which."""
    charges = [path[-1] for path in judgment.cause_paths] or judgment.record.cause
    insertions = [
        insertion(str(place)) if place else ""
        for place, words in enumerate(tables()["inserted"].get(number, ()))
        if any(re.search(words, charge) for charge in charges)
    ]
    return insertions or [""]
