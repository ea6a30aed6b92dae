"""The built-in rules, with a user's own in front."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from schemas.errors import UserError, validated
from schemas.rules import COLUMNS, Layout, Rules
from schemas.textfiles import read_text, read_toml

DATA = Path(__file__).parent / "data"


def read_rules(path: str | Path) -> Rules:
    return validated(Rules, read_toml(path), path)


@cache
def built_in(name: str) -> Rules:
    return read_rules(DATA / f"{name}.toml")


def user_rules(path: str | None, columns: Sequence[str] = ()) -> Rules:
    """A rules file, and `FIELD=COLUMN` pairs from the command line."""
    rules = read_rules(path) if path else Rules()
    mapping: dict[str, list[str]] = {}
    for pair in columns:
        field, _, column = pair.partition("=")
        if field not in COLUMNS or not column:
            raise UserError(f"Write --column as FIELD=COLUMN, not {pair}; the fields are {', '.join(COLUMNS)}.")
        mapping.setdefault(field, []).append(column)
    if not mapping:
        return rules
    layout = Layout.model_validate({"name": "--column", "columns": mapping})
    return rules.model_copy(update={"layout": (layout, *rules.layout)})


def read_user_words(path: str | None) -> tuple[str, ...]:
    """THULAC's format: the first word of each line."""
    lines = read_text(path).splitlines() if path else []
    return tuple(sorted({line.split()[0] for line in lines if line.strip()}))
