"""Command-line flags made from an options class."""

import argparse
import types
import typing
from typing import Annotated, Any, Literal, NoReturn, get_args, get_origin

from schemas.errors import UserError
from schemas.options import Options


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")


def _bare(kind: Any) -> Any:
    """Without `| None` and annotations."""
    while get_origin(kind) in (types.UnionType, typing.Union, Annotated):
        kind = get_args(kind)[0]
    return kind


def add_options(parser: argparse.ArgumentParser, shape: type[Options]) -> None:
    """Every default is None, so that the options class alone knows the real ones."""
    for name, field in shape.model_fields.items():
        extra: Any = field.json_schema_extra
        kind, flag = _bare(field.annotation), extra["flag"] or "--" + name.replace("_", "-")
        is_list = get_origin(kind) is list
        member = get_args(kind)[0] if is_list else kind
        settings: dict[str, Any] = {"help": field.description}
        if kind is bool:
            settings["action"] = argparse.BooleanOptionalAction
        else:
            settings["metavar"] = extra["metavar"] or None
            settings["choices"] = get_args(member) if get_origin(member) is Literal else None
            settings["type"] = int if member is int else str
        if flag in ("*", "?", "1"):
            parser.add_argument(name, nargs=None if flag == "1" else flag, **settings)
        else:
            settings |= {"action": "append"} if is_list else {}
            parser.add_argument(flag, dest=name, **settings)


def options_in(arguments: argparse.Namespace, shape: type[Options]) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in shape.model_fields}
    return {name: value for name, value in values.items() if value is not None and value != []}
