"""`causeway search`."""

from collections.abc import Iterator
from typing import Any

from extractors.preparation import preparer
from flows.cli.output import print_json, tell
from models.ipf.research import FILTERS, Found, Researcher
from models.ipf.store.casebase import CaseBase
from schemas.elements import FACTORS
from schemas.errors import UserError
from schemas.options import SearchOptions
from schemas.records import Judgment

CAUSES_SHOWN = 3


def read_queries(path: str, base: CaseBase) -> Iterator[Judgment]:
    """Through the same readers as any source. One that cannot be read is reported and passed over."""
    from extractors.readers import read_records

    for record in read_records([path], base.settings.rules):
        if record.rejected:
            tell(f"The query at {record.source} was not read ({record.rejected}).")
        else:
            yield preparer(base.settings).understand_new(record)


def _show_query(found: Found) -> None:
    query = found.query
    causes = sorted(query.causes.items(), key=lambda pair: -pair[1])[:CAUSES_SHOWN]
    if query.words and causes:
        print("Likely issues: " + ", ".join(f"{element.name} {min(chance, 1):.0%}" for element, chance in causes))
    if query.elements:
        print("Elements: " + ", ".join(element.name for element in query.elements))


def _show(place: int, result: dict[str, Any]) -> None:
    marks = ["most on point"] * result["most_on_point"] + ["has the keywords"] * result.get("has_keywords", False)
    print(
        f"\n{place}. {result['title'] or '、'.join(result['causes']) or result['id']}"
        + "".join(f"  [{mark}]" for mark in marks)
    )
    citation = filter(
        None, (result["court"], result["case_number"], result["date"], result["outcome"], f"id {result['id']}")
    )
    print(f"   I {result['I']:g}  P {result['P']}  F {result['F']}  {' · '.join(citation)}")
    if result["shared"]:
        print("   shared: " + ", ".join(element["name"] for element in result["shared"]))
    for side, heading in (("precedent", "only there"), ("query", "only here")):
        factors = [
            element for element in result["distinguishing"] if element["only_in"] == side and element["kind"] in FACTORS
        ]
        if factors:
            print(
                f"   {heading}: "
                + ", ".join(f"{element['name']} (for the {element['favours']})" for element in factors)
            )
    if result["passage"]:
        print("   " + result["passage"].replace("\n", " "))


def _report(name: str, found: Found, options: SearchOptions) -> None:
    if found.ranked.why_empty:
        tell(f"{name}: " * bool(options.queries) + found.ranked.why_empty)
    if not options.trec and not options.as_json:
        print(f"\nQuery {name}\n" * bool(options.queries), end="")
        _show_query(found)
    for place, result in enumerate(found.results, 1):
        if options.trec:
            # Scorers sort by score and break ties their own way, so the place is written into it.
            print(
                "_".join(name.split()),
                "Q0",
                "_".join(result["id"].split()),
                place,
                f"{result['score'] - place * 1e-7:.7f}",
                options.rank,
            )
        elif options.as_json:
            print_json({"query": name, "rank": place, **result})
        else:
            _show(place, result)


def search(options: SearchOptions) -> None:
    origins = sum(origin is not None for origin in (options.text, options.queries, options.case))
    if origins > 1 or (options.as_json and options.trec):
        raise UserError("Give only one of --text, --queries and --case, and one of --json and --trec.")
    if not (origins or any(getattr(options, name) for name in ("issue", "factor", "feature", "keyword", *FILTERS))):
        raise UserError(
            "Give something to search by: --text, --queries, --case, --issue, --factor, --feature or --keyword."
        )
    if options.text is not None and not options.text.strip():
        raise UserError("The text is empty; give the facts of a case.")
    researcher = Researcher(options.casebase)
    if options.queries:
        asked = 0
        for judgment in read_queries(options.queries, researcher.base):
            _report(judgment.id, researcher.search(options, judgment), options)
            asked += 1
        if not asked:
            raise UserError(f"{options.queries} holds no query; write one JSON object a line, with id and text.")
    else:
        text = researcher.understand(options.text) if options.text else None
        _report(options.case or "query", researcher.search(options, text), options)
