"""The one chain of migrations. Whatever is stored has a kind and a version, and is brought up to date as it is read.

Nothing is written back: a read-only folder opens, and a part that no edit touches stays at its version. To change a
format, append a step to its kind's list, which raises that kind's version.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from schemas.errors import UserError

Values = dict[str, Any]


def _list_files(manifest: Values) -> Values:
    return manifest | {"files": {name: {} for name in manifest["files"] if name != "manifest.json"}}


def _list_columns(manifest: Values) -> Values:
    columns = (
        "id fact claim tokens claim_tokens cause cause_path causes group date court case_number articles "
        "imprisonment death_penalty life_imprisonment fine source"
    )
    return _list_files(manifest) | {"columns": columns.split()}


def _version_volumes(manifest: Values) -> Values:
    volumes = [entry | {"name": f"segments/{entry['name']}", "version": 1} for entry in manifest["segments"]]
    indexes = [name.removesuffix("meta.json") for name in manifest["files"] if name.endswith("/keywords/meta.json")]
    locks = [f"{index}.tantivy-{user}.lock" for index in indexes for user in ("meta", "writer")]
    return _list_files(manifest) | {"volumes": volumes, "discarded": locks}


def _identify_edits(overlay: Values) -> Values:
    """Format 1 knew a coded case by its id alone. The base fills in the rest before it changes."""
    removed = [
        {"case": {"id": name, "content_hash": content}, "state": "removed"}
        for name, content in overlay.get("removed", {}).items()
    ]
    coded = [{"case": {"id": name}, "coding": coding} for name, coding in overlay.get("coding", {}).items()]
    return overlay | {"edits": removed + coded}


def _name_sections(case: Values) -> Values:
    """Such a volume has no index of its reasoning either, and is ranked as if its cases had none."""
    return case | {"sections": case["parts"], "record": None}


STEPS: dict[str, list[Callable[[Values], Values]]] = {
    "dataset": [_list_columns],
    "model": [_list_files],
    "casebase": [_version_volumes],
    "evaluation": [_list_files],
    "experiments": [_list_files],
    # The parts of a case base. A volume's steps take one case at a time.
    "overlay": [_identify_edits],
    "volume": [_name_sections],
}


def current_version(kind: str) -> int:
    return len(STEPS[kind]) + 1


def check_version(kind: str, version: int, place: Path) -> None:
    if version > current_version(kind):
        raise UserError(
            f"{place} has {kind} format {version}, newer than this Causeway's {current_version(kind)}; "
            "upgrade Causeway to open it."
        )


def migrated(kind: str, version: int, values: Values) -> Values:
    for step in STEPS[kind][version - 1 :]:
        values = step(values)
    return values
