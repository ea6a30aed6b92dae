"""`causeway search`."""

import causeway
from flows.cli.output import print_json, tell
from schemas.errors import UserError
from schemas.options import SearchOptions

CAUSES_SHOWN = 3


def _show_query(results: causeway.Results) -> None:
    if issues := list(results.likely_issues.items())[:CAUSES_SHOWN]:
        print("Likely issues: " + ", ".join(f"{name} {min(chance, 1):.0%}" for name, chance in issues))
    if results.elements:
        print("Elements: " + ", ".join(element.name for element in results.elements))


def _show(result: causeway.Precedent) -> None:
    title = result.title or "、".join(result.causes) or result.id
    if result.most_on_point:
        title += "  [most on point]"
    if result.has_keywords:
        title += "  [has the keywords]"
    print(f"\n{result.rank}. {title}")
    citation = filter(None, (result.court, result.case_number, result.date, result.outcome, f"id {result.id}"))
    print(f"   I {result.I:g}  P {result.P}  F {result.F}  {' · '.join(citation)}")
    if result.shared:
        print("   shared: " + ", ".join(element.name for element in result.shared))
    for side, heading in (("precedent", "only there"), ("query", "only here")):
        if factors := [element for element in result.distinguishing if element.only_in == side and element.favours]:
            print(f"   {heading}: " + ", ".join(f"{factor.name} (for the {factor.favours})" for factor in factors))
    if result.passage:
        print("   " + result.passage.replace("\n", " "))


def _report(results: causeway.Results, options: SearchOptions) -> None:
    if results.why_empty:
        tell(f"{results.query}: {results.why_empty}" if options.queries else results.why_empty)
    if not options.as_json:
        if options.queries:
            print(f"\nQuery {results.query}")
        _show_query(results)
    for result in results:
        (print_json if options.as_json else _show)(result)


def _write_report(base: causeway.CaseBase, options: SearchOptions, out: str) -> None:
    from causeway.report.writing import ONE_QUERY

    each = base.search_each(**options.model_dump(exclude={"report"}))
    results = next(each)
    if next(each, None) is not None:
        raise UserError(ONE_QUERY)
    base.report(results, out, author=options.author or "", matter=options.matter or "")
    _report(results, options)
    tell(f"Wrote {out}.")


def search(options: SearchOptions) -> None:
    options.check()
    base = causeway.open_casebase(options.casebase, on_remark=tell)
    if options.report is not None:
        _write_report(base, options, options.report)
    elif options.author or options.matter:
        raise UserError("--author and --matter go into the report; add --report FILE.docx.")
    elif options.trec:
        for line in base.trec_lines(**options.model_dump()):
            print(line)
    else:
        for results in base.search_each(**options.model_dump()):
            _report(results, options)
