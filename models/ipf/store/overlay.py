"""What people have changed by hand. It lies over the generated files, so a rebuild keeps it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from schemas.elements import Scheme
from schemas.errors import UserError, validated
from schemas.storage.files import read_json, write_json
from schemas.storage.migrations import check_version, current_version, migrated

OVERLAY = "overlay.json"


class Identity(BaseModel):
    """What a case is known again by. Its id only settles a tie, since sources get renumbered."""

    model_config = ConfigDict(frozen=True)

    id: str
    content_hash: str = ""
    text_hash: str = ""
    """Empty for a case of format 1, whose `content_hash` is then that format's."""
    number_hash: int = 0


class CaseEdit(BaseModel):
    case: Identity
    state: Literal["present", "removed", "missing"] = "present"
    """A missing case was not in the sources at the last rebuild. Its coding waits for it."""
    coding: dict[str, bool] = Field(default_factory=dict)
    """By element key: whether the case has the element."""
    is_in_sources: bool = True
    """For a removed case: whether the last rebuild had to leave it out."""


class Overlay(BaseModel):
    edits: list[CaseEdit] = Field(default_factory=list)
    added: Scheme = Scheme()
    retired: list[str] = Field(default_factory=list)
    purged: list[str] = Field(default_factory=list)

    def applied_to(self, scheme: Scheme) -> Scheme:
        return scheme.merged(self.added).without(self.purged)

    def rename(self, keys: Mapping[str, str]) -> None:
        """Follow elements to their new keys. A hand-coded case may still have the old, so those stay struck."""
        self.retired = sorted({*self.retired, *(keys.get(key, key) for key in self.retired)})
        self.purged = sorted({*self.purged, *(keys.get(key, key) for key in self.purged)})
        for edit in self.edits:
            struck = {key: has for key, has in edit.coding.items() if not has}
            edit.coding = struck | {keys.get(key, key): has for key, has in edit.coding.items()}

    def present(self) -> dict[str, CaseEdit]:
        """The edits of the cases that are in the base, by id."""
        return {edit.case.id: edit for edit in self.edits if edit.state == "present"}

    @classmethod
    def read(cls, path: Path) -> "Overlay":
        try:
            values = read_json(path)
            version = values.get("format_version", 1)
        except (OSError, ValueError, AttributeError):
            raise UserError(
                f"{path} is missing or damaged; restore or mend it, since it holds the hand work."
            ) from None
        check_version("overlay", version, path)
        return validated(cls, migrated("overlay", version, values), path)

    def write(self, path: Path) -> None:
        edits = [edit for edit in self.edits if edit.coding or edit.state == "removed"]
        values = self.model_copy(update={"edits": edits}).model_dump(exclude_defaults=True)
        write_json(path, {"format_version": current_version("overlay"), **values})
