"""One search, from options to results. The Python interface is built on this."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from models.ipf.advice.outlook import outlook
from models.ipf.queries import Query, QueryMaker
from models.ipf.search import Ranked, citation, explain, rank_cases
from models.ipf.store.casebase import CaseBase
from schemas.elements import FACTORS, FEATURE, ISSUE, Definition
from schemas.errors import UserError
from schemas.options import FILTERS, SearchOptions
from schemas.records import Judgment

Answer = TypeVar("Answer")


class Found(NamedTuple):
    query: Query
    ranked: Ranked
    results: list[dict[str, Any]]
    within: np.ndarray | None = None


def read_queries(path: str, base: CaseBase, on_remark: Callable[[str], None] = print) -> Iterator[Judgment]:
    """Through the same readers as any source. One that cannot be read is reported and passed over."""
    from extractors.readers import read_records

    for record in read_records([path], base.settings.rules):
        if record.rejected:
            on_remark(f"The query at {record.source} was not read ({record.rejected}).")
        else:
            yield base.preparer.understand_new(record)


class Researcher:
    def __init__(self, folder: str | Path) -> None:
        self._folder = folder
        self._open()

    def _open(self) -> None:
        self.base = CaseBase(self._folder)
        self.maker = QueryMaker(self.base)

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
        """Every element, with how many cases have it."""

        def read() -> list[dict[str, Any]]:
            base, definitions = self.base, dict(self.base.scheme.definitions())
            return [
                {**element._asdict(), "cases": len(base.having(element)), "retired": not base.scores(element)}
                | definitions.get(element, Definition()).model_dump(include={"category", "gloss"})
                for element in base.listed_elements
            ]

        return self.consistently(read)

    def search(self, options: SearchOptions, judgment: Judgment | None = None) -> Found:
        return self.consistently(lambda: self._search(options, judgment))

    def _search(self, options: SearchOptions, judgment: Judgment | None) -> Found:
        base, query = self.base, self._query(options, judgment)
        within, holding = self._filtered(options), None
        if keywords := [keyword for keyword in options.keyword if keyword.strip()]:
            holding = np.zeros(base.size, bool)
            holding[base.holding(keywords)] = True
            if not options.flag_keywords:
                within = holding if within is None else within & holding
            if query.similarity is None and not query.evidence:
                self.maker.compare_text(query, "\n".join(keywords), floor=1e-6)
        if options.only:
            chosen = np.zeros(base.size, bool)
            chosen[[base.number_of(name) for name in options.only]] = True
            ranked = rank_cases(base, query, options.rank, len(options.only), chosen)
        else:
            ranked = rank_cases(base, query, options.rank, options.top, within)
        if options.trec:
            ids = base.values("id", ranked.numbers)
            return Found(
                query, ranked, [{"id": name, "score": score} for name, score in zip(ids, ranked.scores, strict=True)]
            )
        results = explain(base, query, ranked, options.side)
        if holding is not None:
            for result, number in zip(results, ranked.numbers, strict=True):
                result["has_keywords"] = bool(holding[number])
        return Found(query, ranked, results, within)

    def outlook(self, found: Found) -> dict[str, Any]:
        return outlook(self.base, found.query, rank_cases(self.base, found.query, "blend", 50, found.within).numbers)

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

    def _filtered(self, options: SearchOptions) -> np.ndarray | None:
        if not any(getattr(options, name) for name in FILTERS):
            return None
        import polars as pl

        from extractors.corpus.selection import Selector
        from extractors.judgment.heading import tidy_number

        tests = list(Selector.of(options, self.base.settings.rules).tests().values())
        if options.case_number:
            tests.append(pl.col("case_number").str.contains(tidy_number(options.case_number), literal=True))
        if options.outcome:
            known = self.base.outcomes
            if unknown := [outcome for outcome in options.outcome if outcome not in known]:
                raise UserError(
                    f"No case has the outcome {unknown[0]}; the outcomes are {', '.join(known) or 'unknown'}."
                )
            tests.append(pl.col("outcome").is_in(options.outcome))
        if options.province:
            tests.append(pl.col("province").str.contains_any(options.province))
        if options.level:
            tests.append(pl.col("court_level").is_in(options.level))
        if options.article:
            tests.append(pl.col("articles").list.join("|").str.contains_any(options.article))
        passing = np.ones(self.base.size, bool)
        for name in options.require:
            passing &= np.isin(np.arange(self.base.size), self.base.having(self.base.find(name)))
        if not tests:
            return passing
        columns = sorted({name for test in tests for name in test.meta.root_names()})
        passed = pl.DataFrame(self.base.table.select(columns)).select(pl.all_horizontal(tests).fill_null(False))
        return passing & passed.to_series().to_numpy()
