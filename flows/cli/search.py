"""`causeway search`."""

import causeway
from flows.cli.outlook import show_outlook
from flows.cli.output import print_json, tell
from schemas.errors import UserError
from schemas.options import SearchOptions

CAUSES_SHOWN = 3
_AUTHORITIES = {"guiding": "guiding case", "library": "case library"}
_TELLERS = {"court": "facts, as found", "claimant": "the claimant says", "respondent": "the respondent says"}
_STANCES = {"for": "For the {}", "against": "Against the {}", None: "Not clearly for or against the {}"}


def _show_query(results: causeway.Results) -> None:
    if issues := list(results.likely_issues.items())[:CAUSES_SHOWN]:
        print("Likely issues: " + ", ".join(f"{name} {min(chance, 1):.0%}" for name, chance in issues))
    if results.elements:
        print("Elements: " + ", ".join(element.name for element in results.elements))
    if results.likely_points:
        print("Likely points, which count unless struck: " + ", ".join(own.name for own in results.likely_points))


def _show(result: causeway.Precedent) -> None:
    title = result.title or "、".join(result.causes) or result.id
    if result.authority in _AUTHORITIES:
        title += f"  [{_AUTHORITIES[result.authority]}]"
    if result.most_on_point:
        title += "  [most on point]"
    if result.has_keywords:
        title += "  [has the keywords]"
    print(f"\n{result.rank}. {title}")
    citation = filter(None, (result.court, result.case_number, result.date, result.outcome, f"id {result.id}"))
    print(f"   I {result.I:g}  P {result.P}  F {result.F}  {' · '.join(citation)}")
    if result.folded:
        print(f"   stands for {len(result.folded)} more of its series, whose ids --json gives")
    _show_text(f"held, for the {result.favours}" if result.favours else "held", result.holding)
    _show_text("order", result.order)
    _show_text("articles", "、".join(result.articles))
    _show_text("shared", ", ".join(element.name for element in result.shared))
    _show_differences(result)
    _show_text(_TELLERS.get(result.passage_by or "", "passage"), result.passage)


def _show_text(heading: str, text: str | None) -> None:
    if text:
        print(f"   {heading}: {' '.join(text.split())}")


def _show_differences(result: causeway.Precedent) -> None:
    is_adverse = result.stance == "against"
    factors = result.distinctions if is_adverse else [own for own in result.distinguishing if own.favours]
    for only_in, heading in (("precedent", "only there"), ("query", "only here")):
        names = [f"{factor.name} (for the {factor.favours})" for factor in factors if factor.only_in == only_in]
        _show_text(f"to distinguish it, {heading}" if is_adverse else heading, ", ".join(names))
    if is_adverse and not factors:
        print("   No coded factor distinguishes it.")


def _show_results(results: causeway.Results, side: str | None) -> None:
    for stance, heading in _STANCES.items():
        own = [result for result in results if result.stance == stance]
        if side and (own or stance):
            print(f"\n== {heading.format(side)} ({len(own)}) ==")
        for result in own:
            _show(result)


def _report(results: causeway.Results, options: SearchOptions) -> None:
    if results.why_empty:
        tell(f"{results.query}: {results.why_empty}" if options.queries else results.why_empty)
    if options.as_json:
        for result in results:
            print_json(result)
    if options.outlook:
        print_json(results.outlook)
    if options.as_json or options.outlook:
        return
    if options.queries:
        print(f"\nQuery {results.query}")
    _show_query(results)
    if results:
        _show_results(results, options.side)
        show_outlook(results.outlook)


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
        shows_outlook = options.outlook or not options.as_json
        for results in base.search_each(**options.model_dump() | {"outlook": shows_outlook}):
            _report(results, options)
