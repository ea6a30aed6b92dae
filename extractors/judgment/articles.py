"""The articles of law that a court cites."""

import re

from extractors.text.citations import NUMERAL, STATUTE_ENDINGS
from extractors.text.numerals import in_words

_TITLED = re.compile("《((?:[^《》]|《[^《》]{1,60}》){1,100}+)》([^。“《]*)")
_NUMBERED = re.compile(rf"({NUMERAL})条(之[一二三四五六七八九十])?")
_STATUTE = re.compile(rf"(?:{STATUTE_ENDINGS})(?:（[^）]{{1,10}}）)?$")
_STATE = "中华人民共和国"


def _article(statute: str, number: str, insertion: str = "") -> str:
    return f"《{statute}》第{in_words(int(number)) if number.isdecimal() and len(number) < 5 else number}条{insertion}"


def cited_articles(reasoning: str) -> list[str]:
    """In order and without repeats. An article belongs to the last statute named in its sentence."""
    articles: dict[str, None] = {}
    for title, rest in _TITLED.findall(reasoning):
        if _STATUTE.search(title[-16:]):
            for number, insertion in _NUMBERED.findall(rest):
                articles[_article(title.removeprefix(_STATE), number, insertion)] = None
    return list(articles)


def listed_articles(listed: list[str]) -> list[str]:
    """A source's own list. CAIL2018 gives bare numbers of the Criminal Law."""
    return list(dict.fromkeys(_article("刑法", entry) if entry.isdecimal() else entry for entry in listed))


def is_procedural(article: str) -> bool:
    return "诉讼" in article
