"""An open case base: search it, read it and keep it up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from causeway.calls import Names, Place, Remark, Sources, listed, public_call, public_steps, some_sources, warn
from causeway.results import AddedCases, AddedElement, Case, ElementCount, Outlook, Precedent, Prediction
from models.ipf.evaluation import run_scores
from models.ipf.filters import split_keywords
from models.ipf.research import Answered, Found, Researcher
from schemas.elements import Element, Scheme
from schemas.errors import UserError, validated
from schemas.options import AddElementOptions, ReadingOptions, SearchOptions
from schemas.paths import expanded
from schemas.records import Record
from schemas.rules import Rules


class Results(list[Precedent]):
    """The precedents for one query, best first, and how the query was understood."""

    def __init__(self, answered: Answered, count: Callable[[Found], dict[str, Any]]) -> None:
        query, found, self._counted = answered
        super().__init__(Precedent(query=query, rank=rank, **one) for rank, one in enumerate(found.results, 1))
        self.query = query
        self.elements: list[Element] = found.query.elements
        chances = found.query.causes.items() if found.query.words else ()
        self.likely_issues = {issue.name: chance for issue, chance in sorted(chances, key=lambda pair: -pair[1])}
        likely = found.query.likely_points if found.asked[0].rank == "blend" else ()
        self.likely_points: list[Element] = [point for point in likely if point not in self.elements]
        self.why_empty: str = found.ranked.why_empty
        self.options, judgment = found.asked
        self.facts, self.searched_on = judgment.text if judgment else "", date.today()
        self.points: list[Element] = found.query.points
        self.keywords = split_keywords(self.options.keyword)
        self._found, self._count = found, count

    @cached_property
    def outlook(self) -> Outlook:
        """How the cases on the query's point ended. They are more than are shown, and are counted when first asked."""
        return Outlook(query=self.query, **(self._counted or self._count(self._found)))


@dataclass
class CaseBase:
    """It follows edits and rebuilds, whoever makes them. Use it from one thread at a time."""

    path: Path
    on_remark: Remark = field(default=warn, repr=False)
    _open: Researcher | None = field(default=None, repr=False, compare=False)

    @property
    def _researcher(self) -> Researcher:
        if self._open is None or not self._open.base.is_current():
            self._open = Researcher(self.path)
        return self._open

    def close(self) -> None:
        """Let go of its files. They open again when they are next needed."""
        self._open = None

    @property
    def size(self) -> int:
        return self._researcher.base.size

    @property
    def is_fictional(self) -> bool:
        return self._researcher.base.is_fictional

    @property
    def outcomes(self) -> list[str]:
        return self._researcher.base.outcomes

    @property
    def element_names(self) -> list[str]:
        return list(dict.fromkeys(element.name for element in self._researcher.base.listed_elements))

    @property
    def rules(self) -> Rules:
        """What its sources were read by."""
        return self._researcher.base.settings.rules

    @public_call()
    def search(self, text: str | None = None, **flags: Any) -> Results:
        """Precedents for a text, a `case` of the base, or elements and keywords. Flags are `causeway search`'s.

        With `queries`, the results of all follow one another; `search_each` keeps them apart.
        """
        first, *others = self.search_each(text=text, **flags)
        for results in others:
            first.extend(results)
        return first

    def search_each(self, **flags: Any) -> Iterator[Results]:
        """The results of each query in the file `queries`. With `outlook=True`, all cores count the outlooks too."""
        if flags.get("trec"):
            raise UserError("A TREC run is lines of text; call trec_lines with the same flags.")
        if flags.get("report"):
            raise UserError("A report is made from results; search without it, then call report.")
        each = public_steps(self._found(SearchOptions.given(**flags)))
        return (Results(answered, self._outlook) for answered in each)

    @public_call()
    def report(
        self,
        results: Results,
        out: Place | IO[bytes],
        *,
        chosen: Names | None = None,
        author: str = "",
        matter: str = "",
    ) -> None:
        """Write the 类案检索报告 as a Word file, to a path or a binary stream. `chosen` are the ids that go in."""
        from causeway.report.writing import write_report

        write_report(self._researcher.base, results, out, chosen, author, matter)

    @public_call()
    def _outlook(self, found: Found) -> dict[str, Any]:
        return self._researcher.outlook(found)

    def trec_lines(self, **flags: Any) -> Iterator[str]:
        """A TREC run, which is quicker than a search since nothing is explained."""
        options = SearchOptions.given(**flags | {"trec": True})
        for name, found, _ in public_steps(self._found(options)):
            if why := found.ranked.why_empty:
                self.on_remark(f"{name}: {why}" if options.queries else why)
            scores = run_scores([result["score"] for result in found.results])
            for place, (result, score) in enumerate(zip(found.results, scores, strict=True), 1):
                query, case = ("_".join(identifier.split()) for identifier in (name, result["id"]))
                yield f"{query} Q0 {case} {place} {score:.9g} {options.rank}"

    def _found(self, options: SearchOptions) -> Iterator[Answered]:
        options.check()
        researcher = self._researcher
        if options.queries:
            from causeway.searching import answer_queries

            yield from answer_queries(researcher, options.queries, options, self.on_remark)
        else:
            text = researcher.understand(options.text) if options.text else None
            yield Answered(options.case or "query", researcher.search(options, text))

    @public_call()
    def predict(self, text: str, *, attention: bool = False, reasons: bool = False) -> Prediction | None:
        """By the model that the base was made with, if there was one."""
        researcher = self._researcher
        predictor = researcher.consistently(lambda: researcher.maker.predictor)
        return (
            Prediction(**predictor.predict([researcher.understand(text)], attention, reasons)[0]) if predictor else None
        )

    @public_call()
    def case(self, id: str) -> Case:
        """A case whole, with its elements."""
        return Case(**self._researcher.case(id))

    @public_call()
    def elements(self) -> list[ElementCount]:
        """Every element, with how many cases have it."""
        return [ElementCount(**row) for row in self._researcher.elements()]

    def element(self, name: str) -> Element:
        """The element that a name stands for."""
        return self._researcher.base.find(name)

    @public_call()
    def add(self, sources: Sources, *, rules: Place | None = None, column: Names = ()) -> AddedCases:
        """Add cases without a rebuild."""
        from extractors.rulebook import user_rules
        from models.ipf.editing import upkeep

        def left_out(record: Record) -> None:
            self.on_remark(f"Left out {record.source} ({record.rejected}).")

        options = ReadingOptions.given(rules=rules, column=column)
        reading = user_rules(options.rules, options.column)
        self.close()
        added, repeated = upkeep.add_cases(self.path, some_sources(sources), reading, left_out)
        return AddedCases(added=added, repeated=repeated)

    @public_call()
    def remove(self, ids: Names) -> None:
        from models.ipf.editing import upkeep

        self.close()
        upkeep.remove_cases(self.path, listed(ids))

    @public_call()
    def code(self, id: str, *, add: Names = (), strike: Names = (), reset: bool = False) -> Case:
        """Correct a case's elements by hand, and return it as it now is."""
        from models.ipf.editing import upkeep

        self.close()
        upkeep.correct(self.path, id, listed(add), listed(strike), reset)
        return self.case(id)

    @public_call()
    def add_element(self, name: str, **flags: Any) -> AddedElement:
        """Add an issue, factor or feature, and code the cases for it. Flags are `causeway scheme add`'s."""
        from models.ipf.editing import scheme_edits

        addition = _scheme_of(AddElementOptions.given(name=name, **flags))
        self.close()
        read = scheme_edits.add_element(self.path, addition)
        ((element, _),) = addition.definitions()
        return AddedElement(key=element.key, cases_read=read, cases=len(self._researcher.base.having(element)))

    @public_call()
    def retire_element(self, name: str, *, undo: bool = False) -> Element:
        """Stop an element from scoring, and keep its coding."""
        from models.ipf.editing import scheme_edits

        self.close()
        return scheme_edits.retire(self.path, name, undo)

    @public_call()
    def purge_element(self, name: str) -> Element:
        """Delete an element from the scheme and from every case."""
        from models.ipf.editing import scheme_edits

        self.close()
        return scheme_edits.purge(self.path, name)


def _scheme_of(options: AddElementOptions) -> Scheme:
    kind = "factor" if options.side else "feature" if options.category else options.kind
    if "kind" in options.model_fields_set and kind != options.kind:
        raise UserError("--side is for a factor and --category for a feature; leave out the one that does not fit.")
    if kind == "factor" and not options.side:
        raise UserError("A factor favours one side; add --side claimant or --side respondent.")
    definition = options.model_dump(include={"side", "category", "match", "unless", "gloss"}, exclude_none=True)
    return validated(Scheme, {kind: {options.name.strip(): definition}}, "the arguments")


@public_call()
def open_casebase(path: Place, *, on_remark: Remark = warn) -> CaseBase:
    """`on_remark` is told of each document that is passed over. By default that is logged as a warning."""
    folder = expanded(path).absolute()
    return CaseBase(folder, on_remark, Researcher(folder))
