"""What a search puts on screen. The export and the report are made from this, and never from the form."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

import causeway
from flows.page.searches import Search
from schemas.elements import Element
from schemas.errors import UserError

MOST_SUGGESTED = 6
PLOTS = ("outcomes", "awards", "terms", "articles")
STANCES = ("for", "against", None)


@dataclass
class Selection:
    """The cases behind one bar."""

    heading: str
    label: str
    ids: list[str]

    @property
    def is_a_plot(self) -> bool:
        """Otherwise the heading is an issue's name."""
        return self.heading in PLOTS


@dataclass
class Screen:
    search: Search
    problem: str = ""
    origin: causeway.Case | None = None
    """The case of the base that the search started from."""
    results: causeway.Results | None = None
    outlook: causeway.Outlook | None = None
    selection: Selection | None = None
    elements: list[Element] = field(default_factory=list)
    """Those of the query."""

    @property
    def chips(self) -> list[tuple[Element, bool]]:
        """Each with whether it is ticked. They keep their places, so that a strike moves nothing."""
        form, asked = self.search.form, [element.key for element in self.elements]
        if self.results is None:
            return [(Element.of(key), key in form.keep) for key in form.chip]
        keys = dict.fromkeys([*form.chip, *asked])
        return [(Element.of(key), key in asked) for key in keys if key in asked or key in form.struck]

    @property
    def groups(self) -> list[tuple[str | None, list[causeway.Precedent]]]:
        """The results for the client, against, and neither. With no side, all are of the last kind."""
        return [(stance, [result for result in self.results or () if result.stance == stance]) for stance in STANCES]

    @property
    def in_order(self) -> list[causeway.Precedent]:
        return [result for _, results in self.groups for result in results]

    @property
    def suggested(self) -> list[Element]:
        """What several results have and the query lacks, which saves looking through the whole scheme."""
        counts = Counter(Element(own.kind, own.name) for result in self.results or () for own in result.distinguishing)
        on_screen = {element.name for element, _ in self.chips}
        common = [element for element, count in counts.most_common() if count > 1 and element.name not in on_screen]
        return sorted(common, key=lambda element: element.kind == "feature")[:MOST_SUGGESTED]

    def bar_key(self, heading: str, label: str) -> str:
        """For an address, where an issue's name would tell something of the client's matter."""
        return hashlib.sha256(f"{self.search.matter} {heading} {label}".encode()).hexdigest()[:12]


def _selections(outlook: causeway.Outlook) -> list[Selection]:
    by_issue = [
        Selection(issue.name, side, getattr(issue, side))
        for issue in outlook.issues
        for side in ("claimant", "respondent", "undecided")
    ]
    return by_issue + [Selection(plot, bar.label, bar.ids) for plot in PLOTS for bar in getattr(outlook, plot)]


def _fill(screen: Screen, base: causeway.CaseBase, bar: str) -> None:
    search, form = screen.search, screen.search.form
    if form.case:
        screen.origin = base.case(form.case)
    if search.dropped or not form.asks_something:
        return
    results = base.search(**form.flags())
    if form.text and not search.prediction and (results or results.elements):
        search.prediction = base.predict(form.text, attention=True, reasons=True)
    screen.results, screen.elements = results, results.elements + results.likely_points
    search.keywords = results.keywords
    if not results:
        return
    screen.outlook = results.outlook
    chosen = (own for own in _selections(screen.outlook) if own.ids and screen.bar_key(own.heading, own.label) == bar)
    if selection := next(chosen, None):
        screen.selection = selection
        screen.results = base.search(**form.flags(), only=selection.ids)


def screen_of(search: Search, base: causeway.CaseBase, bar: str = "") -> Screen:
    """On the base as it is now. With `bar`, the results are the cases behind that bar."""
    screen = Screen(search, search.problem)
    try:
        _fill(screen, base, bar)
    except UserError as error:
        screen.problem = screen.problem or error.message
    return screen
