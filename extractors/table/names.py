"""People's names as a table shows them: with the pseudonyms that the document's `fact` has in a dataset."""

from extractors.people.finding import is_personal_name
from extractors.people.pseudonyms import Pseudonyms
from extractors.preparation import Prepared
from schemas.records import Judgment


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
        # Someone named only in the verdict has no pseudonym yet, and must not get one that is taken.
        others = sorted(name for name in self._parties if name not in self._known.of and is_personal_name(name))
        taken = [*self._known.of.values(), *sorted(self._parties), prepared.claim, prepared.fact]
        self._others = Pseudonyms(others, "。".join(taken))

    def of(self, party: str) -> str:
        return self._known.of.get(party) or self._others.of.get(party) or self.within(party)

    def of_counsel(self, name: str) -> str:
        """One party may act for another."""
        return self.of(name) if name in self._parties else name

    def within(self, text: str) -> str:
        return self._others.applied_to(self._known.applied_to(text))
