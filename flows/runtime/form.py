"""A flow's options as Prefect's UI shows them: a form, and sentences with parameters in place of flags."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from schemas.options import BuildOptions, Options

FIRST = ("sources", "dataset", "out")
_RENAMED = {"from": "from_date", "to": "to_date"}
# After a space and before no more of a path, so that a folder with dashes in its name is left alone.
_FLAG = re.compile(r"(?<!\S)--([a-z]+(?:-[a-z]+)*)(?![\w/\\-])")
_OTHER_BUILD = re.compile(r"run `causeway build (\w+)`")
_BY_CASE_TYPE = ("min_frequency", "multi_defendant")  # each deployment of a build carries its own


def in_parameters(sentence: str) -> str:
    def parameter(flag: re.Match[str]) -> str:
        return f"`{_RENAMED.get(flag[1], flag[1].replace('-', '_'))}`"

    return _FLAG.sub(parameter, _OTHER_BUILD.sub(r"use the deployment build-\1", sentence))


def _order(shape: type[Options]) -> list[str]:
    """What every run needs, then the flow's own options, then those that it shares with others."""
    declared = (name for kind in shape.__mro__ for name in vars(kind).get("__annotations__", ()))
    return [name for name in dict.fromkeys([*FIRST, *declared]) if name in shape.model_fields]


def _field(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    field = {key: value for key, value in schema.items() if key not in ("flag", "metavar")}
    if "anyOf" in field:
        kind = field["anyOf"][0]
        if "const" in kind:
            kind["enum"] = [kind.pop("const")]
        if "enum" not in kind:  # a box can be emptied, but a choice needs its None to be taken back
            del field["anyOf"], field["default"]
            field |= kind
    if name in _BY_CASE_TYPE:
        del field["default"]
    description = in_parameters(field["description"])
    return field | {"title": name, "description": description[0].upper() + description[1:]}


def form_of(shape: type[Options], required: Sequence[str]) -> dict[str, Any]:
    schemas = shape.model_json_schema()["properties"]
    fields = {name: _field(name, schemas[name]) | {"position": place} for place, name in enumerate(_order(shape))}
    return {"properties": fields, "required": list(required)}


def chosen_in(values: Mapping[str, Any], shape: type[Options]) -> dict[str, Any]:
    """A form sends every field. One that is empty or at its default gives way to a recipe or a settings file."""
    defaults = {name: field.default for name, field in shape.model_fields.items()}
    if shape is BuildOptions:
        usual = BuildOptions.given(case_type=values.get("case_type"))
        defaults |= usual.model_dump(include=set(_BY_CASE_TYPE)) | {"case_type": None}
    return {name: value for name, value in values.items() if value not in (None, "", defaults[name])}
