"""Failures that the user can mend."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound=BaseModel)


class UserError(Exception):
    """One plain sentence that says what to change. It never quotes a judgment: Prefect stores messages."""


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


def system_failure(error: OSError) -> UserError:
    """A full disk, a missing permission and the like."""
    place = f" at {error.filename}" if error.filename else ""
    cause = os.strerror(error.errno or 0)
    return UserError(f"The system refused{place} ({cause}); mend that and run the command again, which resumes.")
