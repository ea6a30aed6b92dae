"""`causeway scheme`: list and edit a case base's elements."""

import causeway
from flows.cli.output import print_json
from schemas.options import AddElementOptions, ElementOptions, ListElementsOptions, RetireOptions


def list_elements(options: ListElementsOptions) -> None:
    for row in causeway.open_casebase(options.casebase).elements():
        if options.as_json:
            print_json(row)
            continue
        line = f"{row.cases:>9,}  {row.kind:15}{row.name}"
        notes = "; ".join(filter(None, ["retired" if row.retired else None, row.category, row.gloss]))
        print(f"{line}  ({notes})" if notes else line)


def add(options: AddElementOptions) -> None:
    flags = options.model_dump(exclude={"casebase"}, exclude_unset=True)
    added = causeway.open_casebase(options.casebase).add_element(**flags)
    print(f"Added {added.key}. Of {added.cases_read:,} cases read again, {added.cases:,} have it.")


def retire(options: RetireOptions) -> None:
    element = causeway.open_casebase(options.casebase).retire_element(options.name, undo=options.undo)
    if options.undo:
        print(f"{element.key} scores again.")
    else:
        print(f"Retired {element.key}: it no longer scores, and its coding is kept.")


def purge(options: ElementOptions) -> None:
    element = causeway.open_casebase(options.casebase).purge_element(options.name)
    print(f"Purged {element.key} from the scheme and from every case.")
