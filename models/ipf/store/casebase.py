"""A case base opened for reading: its volumes and overlay seen as one list of cases."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from extractors.rulebook import read_data
from extractors.text.cleaning import fold
from models.ipf.store.overlay import OVERLAY, Identity, Overlay
from models.ipf.store.volume import Volume, identities_in
from schemas.causes import TREES, cause_tree, nearest_names
from schemas.elements import ISSUE, LEAST_LISTED, Definition, Element, Evidence, Scheme, cause_issue, in_order
from schemas.errors import UserError, validated
from schemas.storage.folders import Stored, read_whole
from schemas.storage.manifests import MANIFEST, CasebaseManifest

if TYPE_CHECKING:
    from extractors.preparation import Preparer
    from models.ipf.store.reasoning import Characters

MOST_REMEMBERED = 512  # elements


def _opened(stored: Stored[CasebaseManifest], check: bool) -> tuple[Stored[CasebaseManifest], Overlay]:
    if check:
        stored.check_sizes(stored.manifest.STAYING)
    return stored, Overlay.read(stored.path(OVERLAY))


class CaseBase:
    """A case is known by its number: its place among all volumes' rows. Nothing is read until it is asked for."""

    def __init__(self, path: str | Path, check: bool = True) -> None:
        self.stored, self.overlay = read_whole(path, CasebaseManifest, partial(_opened, check=check))
        self.folder, self.manifest = self.stored.folder, self.stored.manifest
        self.settings, self.is_fictional = self.manifest.text, self.manifest.fictional
        self.volumes = [Volume(self.stored, entry) for entry in self.manifest.volumes]
        self.starts = np.cumsum([0, *(entry.cases for entry in self.manifest.volumes)])
        self.size = int(self.starts[-1])
        self._holders: dict[Element, np.ndarray] = {}

    def close(self) -> None:
        """Let go of every mapped file, which Windows would otherwise not let a writer delete."""
        vars(self).clear()

    def is_current(self) -> bool:
        return self.stored.is_current()

    @cached_property
    def scheme(self) -> Scheme:
        with self.stored.reading("scheme.toml") as path:
            return validated(Scheme, read_data(path), path)

    @cached_property
    def definitions(self) -> dict[Element, Definition]:
        return dict(self.scheme.definitions())

    @cached_property
    def preparer(self) -> "Preparer":
        """Its patterns take a tenth of a second to compile, which a search by elements is spared."""
        from extractors.preparation import preparer

        return preparer(self.settings)

    @cached_property
    def model_folder(self) -> Path | None:
        name = f"model/{MANIFEST}"
        return self.stored.path(name).parent if name in self.manifest.files else None

    def _numbers(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(
            [np.empty(0, np.int64), *(own + start for own, start in zip(rows, self.starts, strict=False))]
        )

    def locate(self, number: int) -> tuple[int, int]:
        """A case's volume and row."""
        index = int(np.searchsorted(self.starts, number, "right")) - 1
        return index, int(number - self.starts[index])

    @cached_property
    def table(self) -> pa.Table:
        return pa.concat_tables([volume.cases for volume in self.volumes])

    @cached_property
    def precedence(self) -> np.ndarray:
        return self.table["precedence"].to_numpy()

    @cached_property
    def cause_counts(self) -> np.ndarray:
        return pc.list_value_length(self.table["cause_paths"]).to_numpy()

    @cached_property
    def cause_shares(self) -> np.ndarray:
        """What one cause is worth in each case: a case of many charges is less about any one of them."""
        return self.cause_counts.clip(min=1).astype(np.float32) ** -0.5

    @cached_property
    def has_reasoning(self) -> np.ndarray:
        return np.concatenate([np.empty(0, bool), *(volume.reasoning.lengths > 0 for volume in self.volumes)])

    def reasoning(self, numbers: np.ndarray) -> "Characters":
        """That of these cases, in their order."""
        from models.ipf.store.reasoning import Characters

        order = np.argsort(numbers)
        by_volume = np.split(numbers[order], np.searchsorted(numbers[order], self.starts[1:-1]))
        pieces = [
            volume.reasoning.take(own - start)
            for volume, start, own in zip(self.volumes, self.starts, by_volume, strict=False)
            if len(own)
        ]
        return Characters.joined(pieces).take(np.argsort(order))

    @cached_property
    def outcomes(self) -> list[str]:
        return sorted(filter(None, self.table["outcome"].unique().to_pylist()))

    def numbers_of(self, ids: Sequence[str]) -> dict[str, int]:
        """For those of the ids that are in the base."""
        if not ids:
            return {}
        found = np.flatnonzero(pc.is_in(self.table["id"], pa.array(ids, pa.string())).to_numpy())
        return dict(zip(self.values("id", found), found.tolist(), strict=True))

    def identities(self, numbers: Sequence[int] | np.ndarray) -> list[Identity]:
        return [case for number in numbers for case in identities_in(self.table.slice(number, 1))]

    def values(self, column: str, numbers: Sequence[int] | np.ndarray) -> list[Any]:
        cells = self.table[column]
        return [cells[number].as_py() for number in map(int, numbers)]

    def rows(self, numbers: np.ndarray, columns: Sequence[str]) -> pa.Table:
        """Arrow's `take` would first join the volumes' columns, which copies the whole base."""
        table = self.table.select(columns)
        return pa.concat_tables([table.slice(0, 0), *(table.slice(number, 1) for number in numbers.tolist())])

    def number_of(self, identifier: str) -> int:
        if identifier not in (found := self.numbers_of([identifier])):
            raise self.no_such_case(identifier)
        return found[identifier]

    @staticmethod
    def no_such_case(identifier: str) -> UserError:
        return UserError("The case base has no case with the id {}; ids are shown by `causeway search`.", identifier)

    @cached_property
    def _corrections(self) -> dict[int, dict[str, bool]]:
        edits = self.overlay.present()
        return {number: edits[name].coding for name, number in self.numbers_of(list(edits)).items()}

    @property
    def corrected(self) -> list[int]:
        """The cases whose coding was changed by hand."""
        return list(self._corrections)

    def counts(self, elements: Sequence[Element]) -> np.ndarray:
        """How many cases the rules found each element in."""
        keys = tuple(element.key for element in elements)
        bounds = np.sum([volume.bounds(keys) for volume in self.volumes], axis=0)
        return bounds[:, 1] - bounds[:, 0]

    def having(self, element: Element) -> np.ndarray:
        """The cases that have an element, in order."""
        if element not in self._holders:
            if len(self._holders) >= MOST_REMEMBERED:
                self._holders.clear()
            self._holders[element] = self._having(element)
        return self._holders[element]

    def _having(self, element: Element) -> np.ndarray:
        numbers = self._numbers([volume.rows_with(element.key) for volume in self.volumes])
        corrected = {number: own[element.key] for number, own in self._corrections.items() if element.key in own}
        if corrected:
            struck = [number for number, has in corrected.items() if not has]
            numbers = np.setdiff1d(np.union1d(numbers, list(corrected)), struck)
        if element.parent and any(not own.get(element.parent.key, True) for own in self._corrections.values()):
            numbers = np.intersect1d(numbers, self.having(element.parent))  # striking an issue strikes what is under it
        return numbers

    def evidence(self, number: int) -> list[Evidence]:
        """A case's elements that still score."""
        index, row = self.locate(number)
        corrections = self._corrections.get(number, {})
        found = [
            evidence
            for evidence in self.volumes[index].evidence(row)
            if evidence.element.key not in corrections and corrections.get(evidence.element.with_parent()[0].key, True)
        ]
        found += [Evidence(Element.of(key), by="hand") for key, has in corrections.items() if has]
        return in_order(evidence for evidence in found if self.scores(evidence.element))

    def scores(self, element: Element) -> bool:
        return not any(
            own.key in self.overlay.retired or own.key in self.overlay.purged
            for own in (element.turned, *element.with_parent())
        )

    def whole(self, number: int) -> dict[str, Any]:
        index, row = self.locate(number)
        return next(self.volumes[index].whole([row]))

    def holding(self, keywords: Sequence[str]) -> np.ndarray:
        phrases = list(map(fold, keywords))
        return self._numbers([volume.holding(phrases) for volume in self.volumes])

    @cached_property
    def elements(self) -> list[Element]:
        """Those of the scheme, and those that cases have."""
        keys = {key for volume in self.volumes for key in volume.ranges}
        keys |= {own.key for element, _ in self.scheme.definitions() for own in element.with_parent()}
        return sorted(map(Element.of, keys - set(self.overlay.purged)))

    @cached_property
    def listed_elements(self) -> list[Element]:
        """Without the names that only a judgment or two have given."""
        return [own for own in self.elements if not own.is_drawn or len(self._having(own)) >= LEAST_LISTED]

    def _cause_issues(self) -> Iterator[Element]:
        if self.manifest.has_causes:
            yield from (
                cause_issue(path) for tree in TREES for path in cause_tree(tree, self.settings.rules.cause).paths
            )

    @cached_property
    def divided_issues(self) -> set[Element]:
        """The issues that have sub-issues."""
        return {
            element.parent
            for element in (*self.elements, *self._cause_issues())
            if element.parent and self.scores(element)
        }

    def find(self, name: str, kinds: Sequence[str] = ()) -> Element:
        """The element that a typed name means. A sub-issue needs no prefix, and a cause may go by any of its names."""
        kind, _, rest = name.partition(":")
        kinds, name = (
            ([kind], rest) if rest and any(element.kind == kind for element in self.elements) else (kinds, name)
        )
        known = [element for element in self.elements if not kinds or element.kind in kinds]
        for spelling in (lambda written: written, str.casefold, lambda written: written.casefold().rpartition("/")[2]):
            matches = [
                element for element in known if spelling(element.name) in (name.strip(), name.strip().casefold())
            ]
            if len(matches) == 2 and matches[0] == matches[1].turned and matches[0].name in self.scheme.factor:
                return Element(f"pro_{self.scheme.factor[matches[0].name].side}", matches[0].name)
            if len(matches) > 1:
                raise UserError(
                    "{} could mean {}; give one of those.", name, " or ".join(element.key for element in matches)
                )
            if matches:
                return matches[0]
        glossed = [own for own, definition in self.scheme.definitions() if definition.gloss == name.rpartition("/")[2]]
        if len(glossed) == 1 and glossed[0] in known:
            return glossed[0]
        if self.manifest.has_causes and (not kinds or ISSUE in kinds):
            for tree in TREES:
                if path := cause_tree(tree, self.settings.rules.cause).resolve(name):
                    return cause_issue(path)
        what = "factor" if len(kinds) > 1 else kinds[0] if kinds else "element"
        raise UserError(
            "The case base has no {} named {}{}.", what, name, nearest_names(name, [element.name for element in known])
        )
