"""`causeway cases`: read and keep up a case base."""

import causeway
from causeway.results import Citation
from flows.cli.output import print_json, tell
from flows.reports import marked
from schemas.errors import UserError
from schemas.options import AddCasesOptions, CodeOptions, RemoveCasesOptions, ShowOptions


def _bracketed(case: causeway.Case) -> str:
    """【evidence】〔element〕"""
    spans = [(span.start, span.end, element.name) for element in case.elements if (span := element.evidence)]
    return "".join(
        f"【{piece}】〔{'〕〔'.join(names)}〕" if names else piece for piece, names in marked(case.text, spans)
    )


def show(options: ShowOptions) -> None:
    case = causeway.open_casebase(options.casebase).case(options.id)
    if options.as_json:
        print_json(case)
        return
    for name in Citation.model_fields:
        if value := getattr(case, name):
            print(f"{name.replace('_', ' ')}: {'、'.join(value) if name == 'causes' else value}")
    for element in case.elements:
        print(f"{element.kind}: {element.name} (by {element.by})")
    print("\n" + _bracketed(case))


def add(options: AddCasesOptions) -> None:
    base = causeway.open_casebase(options.casebase, on_remark=tell)
    done = base.add(options.sources, rules=options.rules, column=options.column)
    print(f"Added {done.added:,} cases." + (f" The base already had {done.repeated:,}." if done.repeated else ""))


def remove(options: RemoveCasesOptions) -> None:
    if not options.ids:
        raise UserError("Give the ids of the cases to remove: `causeway cases remove CASEBASE ID...`.")
    causeway.open_casebase(options.casebase).remove(options.ids)
    print(f"Removed {len(set(options.ids)):,} cases.")


def code(options: CodeOptions) -> None:
    if not (options.add or options.strike or options.reset):
        raise UserError("Say what to change, with --add NAME, --strike NAME or --reset.")
    base = causeway.open_casebase(options.casebase)
    case = base.code(options.id, add=options.add, strike=options.strike, reset=options.reset)
    print(f"{options.id} now has: {', '.join(element.name for element in case.elements) or 'no elements'}")
