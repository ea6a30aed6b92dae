"""People's names as a table shows them: with the pseudonyms that the document's `fact` has in a dataset."""

import re

from extractors.people.finding import is_personal_name
from extractors.people.pseudonyms import Pseudonyms
from extractors.preparation import Prepared
from schemas.records import Judgment

_MASK = re.compile("[某×*＊]|(?<![A-Za-z])[xXｘＸ]+(?![A-Za-z])")  # the x of Alex masks nothing
_HAS_GAP_OR_LATIN = re.compile(r"[\sA-Za-z]")


class Names:
    """As the court published them."""

    def of(self, party: str) -> str:
        return party

    def of_counsel(self, name: str) -> str:
        return name

    def within(self, text: str) -> str:
        return text


class HiddenNames(Names):
    def __init__(self, judgment: Judgment, prepared: Prepared) -> None:
        self._parties = {party.name for party in judgment.parties if party.role != "counsel"}
        self._parties.update(judgment.defendants, (sentence.defendant for sentence in judgment.sentences))
        self._known = prepared.pseudonyms
        people = {party.name for party in judgment.parties if party.kind == "person" and not _MASK.search(party.name)}
        people.update(filter(is_personal_name, self._parties))
        # Someone named only in the verdict, or with a rare name, has no pseudonym yet, and must not get a taken one.
        others = sorted((people & self._parties) - self._known.of.keys())
        taken = [*self._known.of.values(), *sorted(self._parties), prepared.claim, prepared.fact]
        self._others = Pseudonyms(others, "。".join(taken))

    def of(self, party: str) -> str:
        return self._known.of.get(party) or self._others.of.get(party) or self.within(party)

    def of_counsel(self, name: str) -> str:
        """One party may act for another."""
        return self.of(name) if name in self._parties else name

    def within(self, text: str) -> str:
        if _HAS_GAP_OR_LATIN.search(text):
            text = _respelt(text, [*self._known.of, *self._others.of])
        return self._others.applied_to(self._known.applied_to(text))


def _respelt(text: str, names: list[str]) -> str:
    """With each name as it is listed, however the text spaces or capitalises it."""
    for name in sorted(names, key=len, reverse=True):
        if name[-1].lower() in text.lower():
            spaced = r"\s*".join(map(re.escape, "".join(name.split())))
            text = name.join(re.split(f"(?<![A-Za-z]){spaced}(?![A-Za-z])", text, flags=re.IGNORECASE))
    return text
