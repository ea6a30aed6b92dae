"""A place in a stream of JSON, from which one value at a time is taken."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from extractors.readers.items import MAX_JSON_DEPTH, MAX_ROW_CHARACTERS, Unreadable

CHUNK = 1 << 18
LOOKAHEAD = 1 << 10  # more than any pattern here needs, so that none fails for the end of a chunk

# Unlike faster parsers, this one takes NaN, raw tabs, lone surrogates and integers of any length.
DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')


def too_deep() -> Unreadable:
    return Unreadable("too_deep", f"JSON is nested more than {MAX_JSON_DEPTH} deep")


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        groups = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        level = [member for group in groups for member in group]
        if not level:
            return
    raise too_deep()


class Cursor:
    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._at = text, "", 0

    def _read_more(self) -> bool:
        more = self._text.read(max(CHUNK, len(self._buffer) - self._at))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            if len(self._buffer) - self._at > LOOKAHEAD or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        return pattern.match(self._buffer, self._at)

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        if is_next:
            self._at += 1
        return is_next

    def damage(self) -> Unreadable:
        if self.peek():
            return Unreadable("broken_row", "not valid JSON")
        return Unreadable("cut_short", "the file ends before its JSON does")

    def value(self) -> Any:
        """A damaged value is not passed, and one that is too deep is."""
        self.peek()
        try:
            value, end = self._decode()
        except RecursionError:
            self._pass_brackets()
            raise too_deep() from None
        self._at = end
        check_depth(value)
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                return DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_at_end = error.pos >= len(self._buffer) - len(r"\ud800\udc00")
                if not is_at_end and not error.msg.startswith("Unterminated string"):
                    raise self.damage() from None
                if len(self._buffer) - self._at > MAX_ROW_CHARACTERS:
                    raise Unreadable("too_large", f"a record may have {MAX_ROW_CHARACTERS:,} characters") from None
                if not self._read_more():
                    raise Unreadable("cut_short", "the file ends within this record") from None

    def _pass_brackets(self) -> None:
        depth = 0
        while True:
            for token in _STRING_OR_BRACKET.finditer(self._buffer, self._at):
                if token[0] in ("[", "{"):
                    depth += 1
                elif token[0] in ("]", "}"):
                    depth -= 1
                elif token.end() >= len(self._buffer) - 1:  # the string may go on
                    break
                self._at = token.end()
                if not depth:
                    return
            if len(self._buffer) - self._at > MAX_ROW_CHARACTERS or not self._read_more():
                self._at = len(self._buffer)
                return

    def skip_to(self, pattern: re.Pattern[str]) -> bool:
        """To the end of the next match, or to the end of the file if there is none."""
        while not (match := pattern.search(self._buffer, self._at)):
            self._at = max(self._at, len(self._buffer) - LOOKAHEAD)
            if not self._read_more():
                self._at = len(self._buffer)
                return False
        self._at = match.end()
        return True

    def keys(self) -> Iterator[str]:
        """Those of the object that comes next. The caller takes each one's value."""
        self.take("{")
        while not self.take("}"):
            if self.peek() != '"':
                raise self.damage()
            key = self.value()
            if not self.take(":"):
                raise self.damage()
            yield key
            self.take(",")

    def positions(self) -> Iterator[int]:
        """Those of the array that comes next. The caller takes each one's value."""
        self.take("[")
        position = 0
        while not self.take("]"):
            yield position
            position += 1
            self.take(",")
