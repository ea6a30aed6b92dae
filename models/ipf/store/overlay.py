"""What people have changed by hand. It lies over the generated files, so a rebuild keeps it."""

from pathlib import Path

from pydantic import BaseModel, Field

from schemas.elements import Scheme
from schemas.errors import UserError, validated
from schemas.storage.folders import read_json, write_json

NAME = "overlay.json"


class Overlay(BaseModel):
    coding: dict[str, dict[str, bool]] = Field(default_factory=dict)
    """By case id and element key: whether the case has the element."""
    removed: dict[str, str] = Field(default_factory=dict)
    """Content hashes by case id."""
    added: Scheme = Scheme()
    retired: list[str] = Field(default_factory=list)
    purged: list[str] = Field(default_factory=list)

    def applied_to(self, scheme: Scheme) -> Scheme:
        return scheme.merged(self.added).without(self.purged)

    @classmethod
    def read(cls, folder: Path) -> "Overlay":
        try:
            return validated(cls, read_json(folder / NAME), folder / NAME)
        except ValueError:
            raise UserError(f"{folder / NAME} is not valid JSON; mend it, since it holds the hand coding.") from None

    def write(self, folder: Path) -> None:
        write_json(folder / NAME, self.model_dump(exclude_defaults=True))
