"""What a row is about: a case, or one defendant in it."""

from dataclasses import dataclass, replace

from extractors.judgment.orders.accused import may_identify
from extractors.judgment.party_names import same_person
from extractors.table.names import Names
from extractors.table.sides import has_counsel, sides_of
from schemas.causes import CausePath
from schemas.decisions import Party, Sentence
from schemas.records import Judgment


@dataclass(slots=True)
class Row:
    judgment: Judgment
    names: Names
    cause_path: CausePath
    parties: list[Party]
    counsel: list[Party]
    sides: dict[str, list[Party]]
    has_counsel: dict[str, bool | None]
    defendants: dict[str, Sentence | None]
    elements: dict[str, bool]
    """By key, those that were looked for."""
    defendant: str | None = None

    @property
    def sentence(self) -> Sentence | None:
        return self.defendants[self.defendant] if self.defendant else None

    @property
    def defendant_kind(self) -> str | None:
        return next((party.kind for party in self.parties if party.name == self.defendant), None)

    @property
    def is_acquitted(self) -> bool | None:
        """Someone who is cleared of one charge and sentenced for another is not."""
        if self.sentence:
            return False
        cleared = any(self.defendant in order.obligors for order in self.judgment.orders if order.act == "acquit")
        return cleared or None

    def for_each_defendant(self) -> list["Row"]:
        """A case whose defendants could not be read keeps its one row."""
        return [replace(self, defendant=name) for name in self.defendants] or [self]


def _are_alike(listed: str, sentenced: str) -> bool:
    """One is masked, or has a slip in its first character, as 候 for 侯. Kin differ in the later ones."""
    is_slip = len(listed) > 2 and listed[1:] == sentenced[1:] and may_identify(listed)
    return is_slip or same_person(listed, sentenced)


def defendants_of(judgment: Judgment) -> dict[str, Sentence | None]:
    """Each with their sentence. A verdict may mask a name that the head gives in full, or the reverse."""
    listed = judgment.defendants or [party.name for party in judgment.parties if party.role == "respondent"]
    defendants: dict[str, Sentence | None] = dict.fromkeys(listed)
    for sentence in sorted(judgment.sentences, key=lambda own: own.defendant not in listed):
        alike = [name for name, own in defendants.items() if not own and _are_alike(name, sentence.defendant)]
        is_renamed = sentence.defendant not in defendants and len(alike) == 1
        defendants[alike[0] if is_renamed else sentence.defendant] = sentence
    return defendants


def case_row(judgment: Judgment, names: Names, elements: dict[str, bool]) -> Row:
    defendants = defendants_of(judgment)
    return Row(
        judgment=judgment,
        names=names,
        cause_path=judgment.cause_paths[0] if judgment.cause_paths else (),
        parties=[party for party in judgment.parties if party.role != "counsel"],
        counsel=[party for party in judgment.parties if party.role == "counsel"],
        sides=sides_of(judgment),
        has_counsel=has_counsel(judgment),
        defendants=defendants,
        elements=elements,
        defendant=next(iter(defendants)) if len(defendants) == 1 else None,
    )
