"""A true/false column for each element of a scheme."""

import re
from collections import Counter

import xxhash

from extractors.judgment.coding import Case, Coder
from extractors.table.columns import Column
from schemas.elements import FEATURE, ISSUE, PRO_CLAIMANT, PRO_RESPONDENT, Element, Evidence, Scheme
from schemas.records import Judgment

LONGEST_NAME = 32  # in Stata
_HASH_LENGTH = 6
_KINDS = {
    ISSUE: ("issue", "Issue"),
    PRO_CLAIMANT: ("pro", "Factor for the claimant"),
    PRO_RESPONDENT: ("con", "Factor for the respondent"),
    FEATURE: ("feature", "Feature"),
}
_FILLERS = ("a", "an", "the", "s")


def _plain_name(element: Element, gloss: str) -> str:
    words = [word for word in re.findall("[a-z0-9]+", gloss.lower()) if word not in _FILLERS]
    return "_".join([_KINDS[element.kind][0], *words])


def _column(name: str, element: Element, gloss: str) -> Column:
    key, description = element.key, f"{_KINDS[element.kind][1]}: {element.name}"
    return Column(
        name, "boolean", f"{description} ({gloss})" if gloss else description, lambda row: row.elements.get(key)
    )


def element_columns(scheme: Scheme) -> list[Column]:
    """Named by the English gloss. Where that is missing, shared or too long, a hash of the element ends the name."""
    glosses = {element: definition.gloss for element, definition in scheme.definitions()}
    names = {element: _plain_name(element, gloss) for element, gloss in glosses.items()}
    uses = Counter(names.values())
    for element, name in names.items():
        if "_" not in name or uses[name] > 1 or len(name) > LONGEST_NAME:
            stem = name[: LONGEST_NAME - _HASH_LENGTH - 1].rstrip("_")
            names[element] = f"{stem}_{xxhash.xxh32_hexdigest(element.key.encode())[:_HASH_LENGTH]}"
    return [_column(name, element, glosses[element]) for element, name in names.items()]


class ElementReader:
    def __init__(self, scheme: Scheme) -> None:
        self._coder = Coder(scheme)
        self._all = dict.fromkeys((element.key for element, _ in scheme.definitions()), False)
        self._by_domain: dict[str, dict[str, bool]] = {}
        for element, definition in scheme.definitions():
            if definition.match or definition.quantity or definition.articles:  # any other is only ever coded by hand
                looked_for = self._by_domain.setdefault(definition.domain, {})
                looked_for.update((own.key, False) for own in element.with_parent())

    def read(self, judgments: list[Judgment]) -> list[dict[str, bool]]:
        """By key, whether each case has each element that was looked for."""
        return list(map(self._answers, judgments, self._coder.code_all(map(Case.of, judgments))))

    def _answers(self, judgment: Judgment, found: list[Evidence]) -> dict[str, bool]:
        elements: dict[str, bool] = {}
        if judgment.record.is_hand_coded:
            elements |= self._all
        elif judgment.sections:
            for domain in ("", *self._coder.domains_of(judgment.folded, judgment.cause_paths, judgment.case_type)):
                elements |= self._by_domain.get(domain, {})
        return elements | {own.key: True for element, *_ in found for own in (element, element.turned)}
