"""How such cases end, as text."""

from collections.abc import Sequence

import causeway
from causeway.results import Bar, IssueOutlook

EXCEPTIONS_SHOWN = 3


def _counts(bars: Sequence[Bar]) -> str:
    return ", ".join(f"{bar.label}: {len(bar.ids)}" for bar in bars)


def _show_issue(issue: IssueOutlook) -> None:
    counts = f"claimant {len(issue.claimant)}, respondent {len(issue.respondent)}, unclear {len(issue.undecided)}"
    reading = f"usually for the {issue.usual}" if issue.usual else "divided"
    print(f"   {issue.name}: {'too few to tell' if issue.too_few else reading} ({counts})")
    if issue.exceptions:
        more = len(issue.exceptions) - EXCEPTIONS_SHOWN
        print(
            "      exceptions: "
            + ", ".join(issue.exceptions[:EXCEPTIONS_SHOWN])
            + (f" and {more} more" if more > 0 else "")
        )


def show_outlook(outlook: causeway.Outlook) -> None:
    print(f"\nHow such cases end (cases on point: {outlook.cases})")
    reasons = {"not_on_the_merits": "not decided on the merits", "copies": "repeating a mass suit"}
    if left_out := [f"{count} {reasons[reason]}" for reason, count in outlook.left_out.items() if count]:
        print("   left out: " + ", ".join(left_out))
    if outlook.too_few:
        print("   These are too few to tell.")
        return
    for issue in outlook.issues:
        _show_issue(issue)
    share, months = outlook.median_award_share, outlook.median_months
    for heading, bars, middle in (
        ("outcomes", outlook.outcomes, ""),
        ("awarded of claimed", outlook.awards, "" if share is None else f" (median {share:.0%})"),
        ("heaviest sentence", outlook.terms, "" if months is None else f" (median {months:g} months)"),
        ("articles most applied", outlook.articles, ""),
    ):
        if bars:
            print(f"   {heading}{middle}: {_counts(bars)}")
    if likely := outlook.likely:
        print(f"   likeliest outcome: {likely.outcome} (about {likely.share:.0%}). {likely.trust}")
