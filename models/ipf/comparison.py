"""Compare a query with the leading cases of its cause, element by element, so that differences count too.

A scheme's `comparison` tables say how, for each field of law.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models.ipf import ranking
from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase
from schemas.elements import FEATURE, PRO_CLAIMANT, Comparison, Definition, Element

COMPARED = 3000  # cases
LEADERS = 20  # cases, whose facts show what is typical of the query's kind
GENERAL = "civil"  # the comparison for a field that has none of its own
SAME_CAUSE = 0.3  # of the likeliest cause's chance
FADING = 1500  # characters into the facts at which an element counts half
FACTOR_PROMINENCE = 0.5
RIVAL_VALUE = 0.1  # of a difference's weight, for another value than a short query gives
# A text without the list of parties says nothing of them, however fully it tells the facts.
_FROM_THE_LIST_OF_PARTIES = ("defendants", "organisations suing", "organisations sued")


class Field(NamedTuple):
    """The field of law that a query is in."""

    comparison: Comparison
    definitions: dict[Element, Definition]
    """Of the elements that its cases are compared by."""


def field_of(base: CaseBase, query: Query) -> Field | None:
    """The domain with most of the query's elements, if the query's cause agrees."""
    definitions, comparisons = base.definitions, base.scheme.comparison
    domains = Counter(definitions[element].domain for element in query.elements if element in definitions)
    if not domains:
        return None
    comparison = comparisons.get(min(domains, key=lambda name: (-domains[name], name)))
    if not comparison or not _is_about(query, comparison.causes):
        comparison = comparisons.get(GENERAL)
    if not comparison:
        return None
    compared = {
        element: definition
        for element, definition in definitions.items()
        if (element.key in comparison.differences or (comparison.likeness and definition.domain in domains))
        and base.scores(element)
    }
    return Field(comparison, compared)


def _is_about(query: Query, causes: Sequence[str]) -> bool:
    if not causes or not query.causes:
        return True
    likeliest = max(query.causes, key=query.causes.__getitem__)
    return likeliest.with_parent()[0].name in causes


def compare(base: CaseBase, query: Query, scores: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """What to add to every case's score. It is never negative, so the cases compared stay ahead of the rest."""
    gains, field = np.zeros(base.size, np.float32), field_of(base, query)
    if not field or not eligible.any():
        return gains
    numbers = np.sort(ranking.leading(base, scores, eligible, COMPARED))
    if field.comparison.likeness and query.fullness:
        alike = likeness(base, query, field, numbers, scores[numbers])
        gains[numbers] += field.comparison.likeness * query.fullness * alike
    if field.comparison.closest and query.similarity is not None:
        closest = ranking.best(query.similarity, numbers, [base.precedence], ranking.SHORTLIST)
        gains[closest] += field.comparison.closest * query.fullness
    if field.comparison.differences and len(numbers := numbers[_shares_the_cause(base, query, numbers)]):
        weights = _weights(base, query, field)
        distances = np.array(list(weights.values())) @ differences(base, query, list(weights), numbers)
        gains[numbers] += distances.max() - distances
    return gains


def _shares_the_cause(base: CaseBase, query: Query, numbers: np.ndarray) -> np.ndarray:
    """Where the query's cause or a case's is not known, the elements must decide."""
    if not query.causes:
        return np.ones(len(numbers), bool)
    chances = np.array(list(query.causes.values())) @ _held(base, list(query.causes), numbers)
    return (chances >= SAME_CAUSE * max(query.causes.values())) | (base.cause_counts[numbers] == 0)


def _held(base: CaseBase, elements: Sequence[Element], numbers: np.ndarray) -> np.ndarray:
    from models.ipf.store.places import places_of

    return places_of(base, elements, numbers).starts >= 0


def _weights(base: CaseBase, query: Query, field: Field) -> Mapping[Element, float]:
    """What the user adds counts as much as anything does."""
    fitted = field.comparison.differences
    weights = {element: fitted[element.key] for element in field.definitions if element.key in fitted}
    added = (element for element in query.added if element not in query.causes)
    return weights | dict.fromkeys(added, max(fitted.values()))


def differences(base: CaseBase, query: Query, elements: Sequence[Element], numbers: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far each case differs from the query in each element. A short query's silence is not absence."""
    asked, definitions = set(query.elements), base.definitions
    quantities = {element: definitions[element].quantity for element in (*elements, *asked) if element in definitions}
    given = {quantities.get(element) for element in asked} - {None, ""}

    def certainty(element: Element) -> float:
        if element not in asked and quantities.get(element) in given:
            return max(query.fullness, RIVAL_VALUE)
        if element not in asked and quantities.get(element) in _FROM_THE_LIST_OF_PARTIES:
            return 0
        return query.fullness

    is_asked = np.array([element in asked for element in elements], bool)
    differs = _held(base, elements, numbers) != is_asked[:, None]
    return differs * np.array([certainty(element) for element in elements], np.float32)[:, None]


def likeness(base: CaseBase, query: Query, field: Field, numbers: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The cosine between the query's facts and each case's. Rare ones count more, as do those that a case opens with.

    The respondent's factors are left out: most are pleas in mitigation, which the facts of a new case do not yet have.
    """
    from models.ipf.store.places import places_of

    comparison, asked = field.comparison, set(query.elements)
    elements = [element for element in field.definitions if element.kind in (FEATURE, PRO_CLAIMANT)]
    starts, is_courts = places_of(base, elements, numbers)
    held = starts >= 0
    if comparison.rarity == "base":
        rarity = np.log((base.size + 1) / (base.counts(elements) + 1))
    else:
        peers = held[:, _shares_the_cause(base, query, numbers)]
        rarity = np.log((peers.shape[1] + 1) / (peers.sum(axis=1) + 1))
    places = np.flatnonzero(held)
    rows, cases = np.divmod(places, len(numbers))
    depths = _depths(starts.take(places), is_courts.take(places), cases, len(numbers))
    is_feature = np.array([element.kind == FEATURE for element in elements], bool)
    # A factor's evidence is the court's reasoning, which comes last however much the factor matters.
    values = rarity[rows] * np.where(is_feature[rows], 1 / (1 + depths / FADING), FACTOR_PROMINENCE)
    lengths = np.bincount(cases, values**2, len(numbers))

    def cosines(wanted: np.ndarray) -> np.ndarray:
        shared = np.bincount(cases, values * wanted[rows], len(numbers))
        return shared / np.sqrt((lengths + 1) * (wanted @ wanted + 1))  # the ones keep a lone fact from scoring in full

    direct = cosines(np.where([element in asked for element in elements], rarity, 0))
    if not comparison.feedback:
        return direct
    so_far = scores + comparison.likeness * query.fullness * direct
    leaders = ranking.best(so_far, np.arange(len(numbers)), [base.precedence[numbers]], LEADERS)
    theirs = np.isin(cases, leaders)
    typical = np.bincount(rows[theirs], values[theirs], len(elements)) / len(leaders)
    return (1 - comparison.feedback) * direct + comparison.feedback * cosines(typical)


def _depths(starts: np.ndarray, is_courts: np.ndarray, cases: np.ndarray, size: int) -> np.ndarray:
    """How far each piece of evidence lies from where the court begins to tell the case.

    A long judgment goes on to lesser counts, witnesses and other people's crimes.
    """
    unknown = np.iinfo(np.int32).max
    first, courts_first = np.full(size, unknown, np.int32), np.full(size, unknown, np.int32)
    np.minimum.at(first, cases, starts)
    np.minimum.at(courts_first, cases[is_courts], starts[is_courts])
    openings = np.where(courts_first == unknown, first, courts_first)
    return np.where(starts > 0, np.abs(starts - openings[cases]), 0)  # hand coding has no place
