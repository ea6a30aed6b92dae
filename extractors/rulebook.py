"""The built-in rules, with a user's own in front."""

import tomllib
from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path
from typing import Any

from schemas.elements import Scheme
from schemas.errors import UserError, validated
from schemas.rules import COLUMNS, Layout, Rules
from schemas.textfiles import read_toml

DATA = Path(__file__).parent / "data"


def read_data(path: Path) -> dict[str, Any]:
    """A TOML file of Causeway's own. These are UTF-8, so a process need not load the detector of encodings."""
    return tomllib.loads(path.read_text(encoding="utf-8"))


def read_rules(path: str | Path) -> Rules:
    return validated(Rules, read_toml(path), path)


@cache
def built_in(name: str) -> Rules:
    path = DATA / f"{name}.toml"
    return validated(Rules, read_data(path), path)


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
    return Rules(layout=(Layout.model_validate({"name": "--column", "columns": mapping}),)) + rules


@cache
def built_in_scheme() -> Scheme:
    parts = (validated(Scheme, read_data(path), path) for path in sorted((DATA / "schemes").glob("*.toml")))
    return reduce(Scheme.merged, parts)


def read_scheme(path: str | Path | None) -> Scheme:
    if not path:
        return built_in_scheme()
    scheme = validated(Scheme, read_toml(path), path)
    scheme = built_in_scheme().merged(scheme) if scheme.extends_built_in else scheme
    for element, definition in scheme.definitions():
        if definition.domain not in ("", *scheme.domain):
            raise UserError(
                f"In {path}, {element.name} names the domain {definition.domain}; add [domain.{definition.domain}]."
            )
    keys = {own.key for element, _ in scheme.definitions() for own in element.with_parent()}
    for name, comparison in scheme.comparison.items():
        if name not in scheme.domain:
            raise UserError(f"In {path}, [comparison.{name}] names no domain; add [domain.{name}].")
        if unknown := sorted(comparison.differences.keys() - keys):
            raise UserError(
                f'In {path}, [comparison.{name}] weighs {unknown[0]}, which is not an element; write "feature:NAME".'
            )
    return scheme
