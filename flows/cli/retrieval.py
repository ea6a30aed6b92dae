"""`causeway cases evaluate`."""

from collections.abc import Iterator

import numpy as np

from flows.cli.output import print_json, tell
from models.ipf import evaluation
from models.ipf.queries import Query
from models.ipf.research import Researcher, read_queries
from models.ipf.search import rank_cases
from models.ipf.store.casebase import CaseBase
from schemas.errors import UserError
from schemas.options import RetrievalOptions
from schemas.relevance import read_citations, read_qrels

RANKINGS = ("blend", "ipf", "bm25", "nearest")


def ranked_ids(base: CaseBase, numbers: np.ndarray, judged: dict[str, int]) -> list[str]:
    """Only the judged cases need their names."""
    names = {number: name for name, number in base.numbers_of(list(judged)).items()}
    return [names.get(number, "") for number in numbers.tolist()]


def _queries(researcher: Researcher, path: str | None, keys: dict[str, dict[str, int]]) -> Iterator[tuple[str, Query]]:
    if path:
        asked = (judgment for judgment in read_queries(path, researcher.base, tell) if judgment.id in keys)
        yield from ((judgment.id, researcher.maker.from_judgment(judgment)) for judgment in asked)
    else:
        yield from ((name, researcher.maker.from_case(name)) for name in researcher.base.numbers_of(list(keys)))


def evaluate(options: RetrievalOptions) -> None:
    if bool(options.citations) == bool(options.qrels):
        raise UserError("Give either --citations FILE or --qrels FILE.")
    keys = read_qrels(options.qrels) if options.qrels else read_citations(str(options.citations))
    researcher = Researcher(options.casebase)
    base, highest = researcher.base, max((grade for own in keys.values() for grade in own.values()), default=1)
    scores: dict[str, list[dict[str, float]]] = {rank: [] for rank in RANKINGS}
    places: dict[str, list[int]] = {rank: [] for rank in RANKINGS}
    absent = 0
    for name, query in _queries(researcher, options.queries, keys):
        held = list(base.numbers_of(list(keys[name])))  # no ranking can retrieve the others
        absent += len(keys[name]) - len(held)
        for rank in RANKINGS:
            ranking = ranked_ids(base, rank_cases(base, query, rank, base.size).numbers, keys[name])
            scores[rank].append(evaluation.graded(ranking, keys[name], options.relevant or highest))
            places[rank] += evaluation.cited_places(ranking, held)
    if not (answered := len(scores["ipf"])):
        raise UserError(
            "None of the judged queries was found; give their texts with --queries, or use ids of the case base."
        )
    if answered < len(keys):
        tell(f"{len(keys) - answered:,} of the {len(keys):,} judged queries were not found, and are left out.")
    if options.citations and not places["ipf"]:
        raise UserError("None of the cited cases is in the case base; cite them by their ids there, or add them.")
    if options.citations and absent:
        tell(f"{absent:,} of the {absent + len(places['ipf']):,} cited cases are not in the base, and are left out.")
    table = {
        rank: evaluation.mean_scores(scores[rank]) if options.qrels else evaluation.cover(places[rank])
        for rank in RANKINGS
    }
    if options.as_json:
        print_json({"queries": answered, "not_in_base": absent, **table})
        return
    print(f"{f'{answered} queries':14}" + "".join(f"{rank:>9}" for rank in RANKINGS))
    for measure in table["ipf"]:
        print(f"{measure:14}" + "".join(f"{table[rank][measure]:9.3f}" for rank in RANKINGS))
