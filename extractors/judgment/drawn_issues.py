"""Issues that a judgment names itself: the articles it applies, its stated points in dispute, a digest's keywords."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from extractors.judgment.articles import is_procedural
from extractors.judgment.holdings import Holdings
from extractors.judgment.provisions import article_words
from extractors.judgment.sides import Sides
from extractors.people.finding import names_in
from schemas.causes import CausePath
from schemas.elements import ISSUE, STATED_POINT, Element, Evidence, Scheme
from schemas.records import Sections

MOST_UNHEADED = 3  # articles of one case
_PRINCIPLES = {article_words(number) for number in range(1, 9)}  # a law opens with its purpose and principles
# The general parts of civil law, local rules, and titles from which a web page has dropped the law's name.
# A name that opens with 的 lost its subject in scraping, as in 最高人民法院的解释.
_NOT_TELLING = re.compile("^的|民法|合同法|通则|[省市区]|通知|适用(?:若干|时间|的)|执行若干|编的|^.{0,2}$")

_STATES_POINTS = re.compile("焦点(?:问题)?(?:主要|即|就)?(?:在于|[为是有：])[^。]{4,240}")
_LEAD_IN = re.compile("^[^：]{0,12}：|^焦点(?:问题)?(?:主要|即|就)?(?:在于|[为是有])，?")
_POINT = re.compile("[^；？，：]+")
_NUMBERING = re.compile(r"^(?:（?[一二三四五六\d][、.．）是]|即|关于|以及)+")
_ROLE = re.compile(
    "(?:[向与给由]?[二两三各]?(?:原、?被告|原告|被告人?|被?上诉人|第三人|双方)(?:与|和|之间|间)?的?)+|本案中?|[涉讼系]案|案涉|[诉讼系]争"
)
_ENDING = re.compile("的?问题$")
_ASKS = re.compile("是否|如何|效力|性质|认定|还是")
# A sum or a name makes a point one case's own, and whether the claim succeeds is the point of every case.
_NO_NAME = re.compile(
    r"[\dA-Za-z某×*《“（、]|公司|请求|诉请|主张|支持|依据|约定$|^是否(?:应当?)?承担(?:民事|相应)?责任$"
)
_SPELLINGS = (("应否", "是否应当"), ("能否", "是否能"), ("是否应该", "是否应当"), ("是否应(?!当)", "是否应当"))
_SHORTEST, _LONGEST = 4, 16
_KEYWORD = re.compile(r"[^\s/；，、：]{2,12}(?![^\s/；，、：])")
_NO_KEYWORD = re.compile("^(?:关键词|民事|刑事|行政|执行|国家赔偿|商事)|(?:纠纷|罪)$")


def _spelt_out(written: str) -> Iterator[str]:
    statute, *numbers = written.split()
    return (f"《{statute}》{article_words(int(number))}" for number in numbers)


@lru_cache(maxsize=4096)
def _is_telling(article: str) -> bool:
    statute, _, number = article[1:].partition("》")
    is_principle = number in _PRINCIPLES and statute.endswith(("法", "条例"))
    return bool(number) and not (is_principle or is_procedural(article) or _NOT_TELLING.search(statute))


class ArticleIssues:
    def __init__(self, scheme: Scheme) -> None:
        self._headed = {
            article: element
            for element, definition in scheme.definitions()
            for written in definition.articles
            for article in _spelt_out(written)
        }
        self._statutes = {article.partition("》")[0] for article in self._headed}
        self._draws = scheme.draws_issues

    def found(self, text: str, sections: Sections, articles: Sequence[str], case_type: str) -> Iterator[Evidence]:
        """An article of a statute that the scheme does not know goes by its number. A crime's is its charge."""
        unheaded = MOST_UNHEADED if self._draws and case_type != "criminal" else 0
        cited_in = sections.get("index") or sections["reasoning"]
        for article in articles:
            element = self._headed.get(article)
            if not element and unheaded and article.partition("》")[0] not in self._statutes and _is_telling(article):
                element, unheaded = Element(ISSUE, article), unheaded - 1
            if element:
                yield Evidence(element, *_citation(text, article, cited_in[0].start, cited_in[-1].end))


def _citation(text: str, article: str, start: int, end: int) -> tuple[int, int]:
    """Where the number is written out after its statute, or else the sentence that leads to the verdict."""
    statute, _, number = article[1:].partition("》")
    place = text.find(number, max(text.find(statute, start, end), start), end)
    if place >= 0:
        return place, place + len(number)
    return max(text.rfind("。", start, end - 1) + 1, start), end


def _point_named(written: str, sides: Sides) -> str:
    """A point as another court might put it too, or "" if it cannot be."""
    name = _ENDING.sub("", _ROLE.sub("", sides.with_roles(_NUMBERING.sub("", written.strip()))))
    for variant, usual in _SPELLINGS:
        name = re.sub(variant, usual, name)
    name = name.lstrip("与和的对").removeprefix("之间").lstrip("的")
    asked = _ASKS.search(name)
    if not asked or _NO_NAME.search(name) or not _SHORTEST <= len(name) <= _LONGEST:
        return ""
    return "" if names_in(name) else name


def stated_points(text: str, sections: Sections, sides: Sides, holdings: Holdings) -> Iterator[Evidence]:
    """The points in dispute (争议焦点) that the court lists."""
    span = sections["reasoning"][0]
    stated = _STATES_POINTS.search(text, span.start, span.end)
    if not stated:
        return
    lead_in = _LEAD_IN.match(stated[0])
    points = list(_POINT.finditer(text, stated.start() + (lead_in.end() if lead_in else 0), stated.end()))
    for point in points:
        if name := _point_named(point[0], sides):
            # Of several points, what follows answers only the first.
            holding = holdings.of(stated.end() + 1, stated.end() + 1) if len(points) == 1 else None
            yield Evidence(
                Element(ISSUE, STATED_POINT + name), *point.span(), "court", holding.favours if holding else ""
            )


def keywords(text: str, sections: Sections, causes: Sequence[CausePath]) -> Iterator[Evidence]:
    """Those of a digest's keywords that are neither its type nor its cause."""
    span = sections["keywords"][0]
    names = "".join(name for path in causes for name in path)
    for keyword in _KEYWORD.finditer(text, span.start, span.end):
        is_whole = keyword.start() == span.start or text[keyword.start() - 1] in " \n/；，、："
        if is_whole and not _NO_KEYWORD.search(keyword[0]) and keyword[0] not in names:
            yield Evidence(Element(ISSUE, STATED_POINT + keyword[0]), *keyword.span())
