"""`causeway scheme`: list and edit a case base's elements."""

from flows.cli.output import print_json
from models.ipf.editing import scheme_edits
from models.ipf.research import Researcher
from schemas.elements import Scheme
from schemas.errors import UserError, validated
from schemas.options import AddElementOptions, ElementOptions, ListElementsOptions, RetireOptions


def list_elements(options: ListElementsOptions) -> None:
    for row in Researcher(options.casebase).elements():
        if options.as_json:
            print_json(row)
        else:
            notes = "; ".join(filter(None, ["retired" * row["retired"], row["category"], row["gloss"]]))
            print(f"{row['cases']:>9,}  {row['kind']:15}{row['name']}" + f"  ({notes})" * bool(notes))


def add(options: AddElementOptions) -> None:
    kind = "factor" if options.side else "feature" if options.category else options.kind
    if "kind" in options.model_fields_set and kind != options.kind:
        raise UserError("--side is for a factor and --category for a feature; leave out the one that does not fit.")
    definition = options.model_dump(include={"side", "category", "match", "unless", "gloss"}, exclude_none=True)
    if kind == "factor" and not options.side:
        raise UserError("A factor favours one side; add --side claimant or --side respondent.")
    addition = validated(Scheme, {kind: {options.name.strip(): definition}}, "the arguments")
    looked_at = scheme_edits.add_element(options.casebase, addition)
    ((element, _),) = addition.definitions()
    found = len(Researcher(options.casebase).base.having(element))
    print(f"Added {element.key}. Of {looked_at:,} cases read again, {found:,} have it.")


def retire(options: RetireOptions) -> None:
    element = scheme_edits.retire(options.casebase, options.name, options.undo)
    print(
        f"{element.key} scores again."
        if options.undo
        else f"Retired {element.key}: it no longer scores, and its coding is kept."
    )


def purge(options: ElementOptions) -> None:
    print(f"Purged {scheme_edits.purge(options.casebase, options.name).key} from the scheme and from every case.")
