"""Self-contained reports: one file each, no scripts, nothing fetched, and every piece of text escaped."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

_FLOWS = Path(__file__).parents[1]  # by path, since importing the page would load a web server


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_FLOWS / "reports" / "templates", _FLOWS / "page" / "templates"]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
    return environment


def render(template: str, **values: Any) -> str:
    return templates().get_template(template).render(values)


def marked(text: str, spans: Iterable[tuple[int, int, str]]) -> Iterator[tuple[str, list[str]]]:
    """Cut a text wherever a span starts or ends, and give each piece the names of the spans over it."""
    spans = list(spans)
    cuts = sorted({0, len(text), *(offset for start, end, _ in spans for offset in (start, end))})
    for left, right in pairwise(cuts):
        yield text[left:right], [name for start, end, name in spans if start <= left and right <= end]
