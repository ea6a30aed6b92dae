"""`causeway cases`: read and keep up a case base."""

from typing import TYPE_CHECKING, Any

from flows.cli.output import print_json, tell
from models.ipf.editing import upkeep
from models.ipf.research import Researcher
from models.ipf.store.volume import CITATION
from schemas.errors import UserError
from schemas.options import AddCasesOptions, CodeOptions, RemoveCasesOptions, ShowOptions

if TYPE_CHECKING:
    pass


def _marked(text: str, elements: list[dict[str, Any]]) -> str:
    """【evidence】〔element〕"""
    spans = [(element["evidence"], element["name"]) for element in elements if element["evidence"]]
    marks = [mark for span, name in spans for mark in ((span["start"], "【"), (span["end"], f"】〔{name}〕"))]
    for offset, mark in sorted(marks, key=lambda mark: (-mark[0], mark[1])):
        text = text[:offset] + mark + text[offset:]
    return text


def show(options: ShowOptions) -> None:
    case = Researcher(options.casebase).case(options.id)
    if options.as_json:
        print_json(case)
        return
    for name in (*CITATION, "causes"):
        if case[name]:
            print(f"{name.replace('_', ' ')}: {'、'.join(case[name]) if name == 'causes' else case[name]}")
    for element in case["elements"]:
        print(f"{element['kind']}: {element['name']} (by {element['by']})")
    print("\n" + _marked(case["text"], case["elements"]))


def add(options: AddCasesOptions) -> None:
    from extractors.rulebook import user_rules

    added, repeated = upkeep.add_cases(
        options.casebase,
        options.sources,
        user_rules(options.rules, options.column),
        lambda record: tell(f"Left out {record.source} ({record.rejected})."),
    )
    print(f"Added {added:,} cases." + (f" The base already had {repeated:,}." if repeated else ""))


def remove(options: RemoveCasesOptions) -> None:
    if not options.ids:
        raise UserError("Give the ids of the cases to remove: `causeway cases remove CASEBASE ID...`.")
    upkeep.remove_cases(options.casebase, options.ids)
    print(f"Removed {len(set(options.ids)):,} cases.")


def code(options: CodeOptions) -> None:
    if not (options.add or options.strike or options.reset):
        raise UserError("Say what to change, with --add NAME, --strike NAME or --reset.")
    upkeep.correct(options.casebase, options.id, options.add, options.strike, options.reset)
    elements = Researcher(options.casebase).case(options.id)["elements"]
    print(f"{options.id} now has: {', '.join(element['name'] for element in elements) or 'no elements'}")
