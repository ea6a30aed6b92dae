"""The page's words and messages in Chinese."""

import re
from functools import cache
from pathlib import Path

from schemas.textfiles import read_toml


@cache
def _phrases() -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
    phrases = read_toml(Path(__file__).with_suffix(".toml"))
    return phrases, [
        (re.compile("(.*?)".join(map(re.escape, english.split("{}"))), re.DOTALL), chinese)
        for english, chinese in phrases.items()
        if "{}" in english
    ]


def in_chinese(text: str) -> str:
    phrases, patterns = _phrases()
    for pattern, chinese in () if text in phrases else patterns:
        if match := pattern.fullmatch(text):
            return chinese.format(*match.groups())
    return phrases.get(text, text)
