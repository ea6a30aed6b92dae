"""The page's words and messages in Chinese."""

from functools import cache
from pathlib import Path

from schemas.errors import Message
from schemas.textfiles import read_toml


@cache
def _phrases() -> dict[str, str]:
    return read_toml(Path(__file__).with_suffix(".toml"))


def in_chinese(text: str) -> str:
    """A message is looked up by its template. Its values stay as they are, unless they are messages too."""
    if not isinstance(text, Message) or not text.values:
        return _phrases().get(text, text)
    values = [in_chinese(value) if isinstance(value, Message) else value for value in text.values]
    return _phrases().get(text.template, text.template).format(*values)
