"""Find the cases of a base again among those of its new sources, whatever ids they have there."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from models.ipf.store.overlay import Identity


class Candidate(NamedTuple):
    """A case of the new sources."""

    case: Identity
    format_1_hashes: Sequence[str] = ()

    def renamed(self, identifier: str) -> "Candidate":
        return self._replace(case=self.case.model_copy(update={"id": identifier}))


def _content(case: Identity) -> Hashable:
    return case.content_hash or None


def _text(case: Identity) -> Hashable:
    return case.text_hash or None


# The surest likeness comes first: a key, and what else must agree.
_ROUNDS: tuple[tuple[Callable[[Identity], Hashable], str | None], ...] = (
    (_content, "id"),
    (_content, None),
    (_text, "number_hash"),
    (_text, "id"),
    (_text, None),
)


def follow(old: Sequence[Identity], candidates: Sequence[Candidate]) -> dict[int, int]:
    """Pair old cases with candidates one to one, by their places. So of two copies, each keeps its own hand work."""
    new = [candidate.case for candidate in candidates]
    today = {former: case for case, formers in candidates for former in formers}
    old = [_with_todays_hashes(case, today) for case in old]
    pairs: dict[int, int] = {}
    for key, also in _ROUNDS:
        for olds, news in _groups(old, new, pairs, key, also):
            pairs.update(zip(olds, news, strict=False))
    # The text has changed, as when a source is scraped again. A number then counts only if it leaves no doubt.
    for olds, news in _groups(old, new, pairs, lambda case: case.number_hash or None, None):
        if len(olds) == len(news) == 1:
            pairs[olds[0]] = news[0]
    return pairs


def _with_todays_hashes(case: Identity, today: dict[str, Identity]) -> Identity:
    if case.text_hash or case.content_hash not in today:
        return case
    return today[case.content_hash].model_copy(update={"id": case.id})


def _groups(
    old: Sequence[Identity],
    new: Sequence[Identity],
    pairs: dict[int, int],
    key: Callable[[Identity], Hashable],
    also: str | None,
) -> list[tuple[list[int], list[int]]]:
    """The places of the cases that are not yet paired, old and new, for each key."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (cases, paired) in enumerate(((old, set(pairs)), (new, set(pairs.values())))):
        for place, case in enumerate(cases):
            if place not in paired and key(case) is not None:
                groups[key(case), getattr(case, also) if also else None][side].append(place)
    return list(groups.values())
