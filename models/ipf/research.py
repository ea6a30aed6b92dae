"""One search, from options to results. The Python interface is built on this."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from models.ipf import variety
from models.ipf.advice.on_point import LEADERS, by_authority
from models.ipf.advice.screening import why_no_matter
from models.ipf.filters import filtered, split_keywords
from models.ipf.queries import Query, QueryMaker
from models.ipf.search import Ranked, citation, explain, rank_cases
from models.ipf.store.casebase import CaseBase
from schemas.elements import FACTORS, FEATURE, ISSUE, Definition
from schemas.errors import Message, UserError
from schemas.options import SearchOptions
from schemas.records import Judgment, Record

Answer = TypeVar("Answer")


class Found(NamedTuple):
    query: Query
    ranked: Ranked
    results: list[dict[str, Any]]
    leaders: Ranked
    """The ranking beyond what is shown."""
    within: np.ndarray | None
    asked: tuple[SearchOptions, Judgment | None]
    edition: object
    """Stands for the opening of the base whose numbers these are, without keeping its files open."""

    def light(self) -> "Found":
        """Without what it holds for every case of the base. An outlook then takes another search."""
        query = replace(self.query, similarity=None, in_reasoning=None)
        nothing = Ranked.nothing(self.ranked.why_empty)
        return self._replace(query=query, ranked=nothing, leaders=nothing, within=None, edition=None)


class Answered(NamedTuple):
    query: str
    found: Found
    outlook: dict[str, Any] | None = None
    """If it has been counted already."""


def why_unread(query: Record) -> str | None:
    return f"The query at {query.source} was not read ({query.rejected})." if query.rejected else None


def read_queries(path: str, base: CaseBase, on_remark: Callable[[str], None] = print) -> Iterator[Judgment]:
    """Through the same readers as any source. One that cannot be read is reported and passed over."""
    from extractors.readers import read_records

    for record in read_records([path], base.settings.rules):
        if why := why_unread(record):
            on_remark(why)
        else:
            yield base.preparer.understand_new(record)


class Researcher:
    def __init__(self, folder: str | Path) -> None:
        self._folder = folder
        self._open()

    def __reduce__(self) -> tuple[type["Researcher"], tuple[Path]]:
        """Another process opens the base for itself."""
        return Researcher, (self.base.folder,)

    def _open(self) -> None:
        self.base = CaseBase(self._folder)
        self.maker = QueryMaker(self.base)
        self._counted: list[dict[str, Any]] = []
        self._edition = object()

    def consistently(self, read: Callable[[], Answer]) -> Answer:
        """Files open as they are needed, so a reading that an update overtook is done again on the new base."""
        while True:
            if not self.base.is_current():
                self._open()
            try:
                answer = read()
            except Exception:
                if self.base.is_current():
                    raise
            else:
                if self.base.is_current():
                    return answer

    def understand(self, text: str) -> Judgment:
        return self.base.preparer.understand_text(text)

    def case(self, identifier: str) -> dict[str, Any]:
        """A case whole, with its elements."""

        def read() -> dict[str, Any]:
            number = self.base.number_of(identifier)
            case = self.base.whole(number)
            elements = [evidence.described(case["text"]) for evidence in self.base.evidence(number)]
            return {**citation(case), "elements": elements, "text": case["text"]}

        return self.consistently(read)

    def elements(self) -> list[dict[str, Any]]:
        """Every element, with how many cases have it. The page asks at each request, so they are counted once."""

        def read() -> list[dict[str, Any]]:
            base, definitions = self.base, dict(self.base.scheme.definitions())
            self._counted = self._counted or [
                {**element._asdict(), "cases": len(base.having(element)), "retired": not base.scores(element)}
                | definitions.get(element, Definition()).model_dump(include={"category", "gloss"})
                for element in base.listed_elements
            ]
            return self._counted

        return self.consistently(read)

    def search(self, options: SearchOptions, judgment: Judgment | None = None) -> Found:
        return self.consistently(lambda: self._search(options, judgment))

    def outlook(self, found: Found) -> dict[str, Any]:
        """If the base has changed since the search, its cases are found again."""
        from models.ipf.advice.outlook import outlook

        def read() -> dict[str, Any]:
            current = found if found.edition is self._edition else self._search(*found.asked)
            return outlook(self.base, current.query, current.leaders, current.within, bool(found.asked[0].outcome))

        return self.consistently(read)

    def _search(self, options: SearchOptions, judgment: Judgment | None) -> Found:
        base, query = self.base, self._query(options, judgment)
        within, with_keywords = filtered(base, options), None
        if judgment and (why := why_no_matter(base, self.maker, query, judgment.folded)):
            nothing = Ranked.nothing(why)
            return Found(Query(), nothing, [], nothing, within, (options, judgment), self._edition)
        if keywords := split_keywords(options.keyword):
            with_keywords = np.zeros(base.size, bool)
            with_keywords[base.holding(keywords)] = True
            if not options.flag_keywords:
                within = with_keywords if within is None else within & with_keywords
            if query.similarity is None and not query.evidence:
                self.maker.compare_text(query, "\n".join(keywords), floor=1e-6)

        is_varied = options.rank == "blend" and not (options.trec or options.only)
        depth = options.top + variety.SPARE if is_varied else max(options.top, LEADERS)
        leaders = rank_cases(base, query, options.rank, base.size if options.only else depth, within)
        ranked = leaders
        if options.rank == "blend" and query.similarity is not None:
            from models.ipf.advice.reasons import by_holdings

            ranked = by_authority(base, query, by_holdings(base, query, leaders, within is not None))
        folded: dict[int, list[int]] = {}
        if is_varied:
            ranked, folded = variety.fold_series(base, ranked, options.top)
            ranked = variety.share_places(base, query, ranked)
        ranked = self._only(ranked, options.only) if options.only else ranked.take(slice(options.top))

        if options.trec:
            ids = base.values("id", ranked.numbers)
            results = [{"id": name, "score": score} for name, score in zip(ids, ranked.scores, strict=True)]
        else:
            results = explain(base, query, ranked, options.side)
            for result, number in zip(results, ranked.numbers.tolist(), strict=True):
                result["folded"] = base.values("id", folded.get(number, []))
        if with_keywords is not None:
            for result, number in zip(results, ranked.numbers, strict=True):
                result["has_keywords"] = bool(with_keywords[number])
        return Found(query, ranked, results, leaders.take(slice(LEADERS)), within, (options, judgment), self._edition)

    def _only(self, ranked: Ranked, ids: list[str]) -> Ranked:
        numbers = self.base.numbers_of(ids)
        if unknown := [name for name in ids if name not in numbers]:
            raise self.base.no_such_case(unknown[0])
        chosen = ranked.take(np.isin(ranked.numbers, list(numbers.values())))
        if len(chosen.numbers) or ranked.why_empty:
            return chosen
        return chosen._replace(why_empty=Message("None of the chosen cases is among this search's results."))

    def _query(self, options: SearchOptions, judgment: Judgment | None) -> Query:
        base = self.base
        named = ((options.issue, [ISSUE]), (options.factor, FACTORS), (options.feature, [FEATURE]))
        added, struck = (
            [base.find(name, kinds) for names, kinds in named for name in names],
            list(map(base.find, options.strike)),
        )
        if retired := [element.name for element in added if not base.scores(element)]:
            raise UserError(
                "{} is retired and no longer scores; leave it out, or `causeway scheme retire --undo` it.", retired[0]
            )
        if judgment:
            query = self.maker.from_judgment(judgment)
        elif options.case:
            query = self.maker.from_case(options.case)
        else:
            query = Query()
        for element in struck:
            query.strike(element)
        for element in added:
            query.add(element)
        return query
