"""Failures that the user can mend."""

import errno
import os
import re
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound=BaseModel)


class Message(str):
    """A sentence that keeps its template and values, so that the page can translate it by the template."""

    template: str
    values: tuple[object, ...]

    def __new__(cls, template: str, *values: object) -> "Message":
        message = super().__new__(cls, template.format(*values) if values else template)
        message.template, message.values = template, values
        return message


class Quoted(str):
    """A source's own words, such as a file's name or a header. The terminal shows them, and Prefect is not told."""


class UserError(Exception):
    """One plain sentence that says what to change. Prefect stores it, so a source's words come as `Quoted` values.

    One that the page can show is given as a template with {} and its values.
    """

    def __init__(self, template: str, *values: object) -> None:
        self.message = Message(str(template), *values)
        super().__init__(str(self.message))

    def without_quotes(self) -> str:
        values = ["…" if isinstance(value, Quoted) else value for value in self.message.values]
        return str(Message(self.message.template, *values))


def validated(shape: type[Shape], values: Mapping[str, Any], place: str | Path) -> Shape:
    """Check values that a user wrote, naming the place and the first thing wrong."""
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        problem = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        problem = problem.removeprefix("Value error, ").rstrip(".")
        raise UserError(f"In {place}, {where or 'the settings'}: {problem[0].lower()}{problem[1:]}.") from None


def _error_number(error: BaseException) -> int | None:
    """Libraries written in Rust give the number only in words, and NumPy only says that it wrote too little."""
    if isinstance(error, OSError) and error.errno:
        return error.errno
    if written := re.search(r"\(os error (\d+)\)", str(error)):
        code = int(written[1])
        # On Windows, Rust gives a Win32 code, which OSError translates.
        return OSError(0, "", None, code).errno if sys.platform == "win32" else code
    if written := re.search(r"\[Errno (\d+)\]|^\d+ requested and \d+ written", str(error)):
        return int(written[1] or errno.ENOSPC)
    return _error_number(error.__context__) if error.__context__ else None


def system_failure(error: Exception) -> UserError | None:
    """For an error that comes of a full disk, a missing permission or the like."""
    if not (number := _error_number(error)):
        return None
    place = f" at {error.filename}" if isinstance(error, OSError) and error.filename else ""
    cause = os.strerror(number)
    sentence = "The system refused{} ({}); mend that and run the command again, which resumes."
    return UserError(sentence, Quoted(place) if place else "", cause)


def plain_failure(error: Exception) -> UserError:
    """Libraries quote the text that they trip on, so their errors are printed here and passed on by kind alone."""
    if isinstance(error, UserError):
        return error
    if failure := system_failure(error):
        return failure
    traceback.print_exception(error)
    return UserError(f"Causeway itself failed with {type(error).__name__}; run it again to resume.")
