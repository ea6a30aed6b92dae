"""The compiled sieve behind `PhraseIndex`: of the rules that a word may belong to, those that are worth trying there.

Words, rules and groups of words go by their numbers. A rule needs one word of each of its groups.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numba import njit

FULL_STOP, NEGATIVE = 0, 1  # the numbers of the words 。 and 不

Lists = tuple[np.ndarray, np.ndarray]
"""Lists of numbers: where each begins, and all their members."""


def packed(lists: Sequence[Sequence[int]]) -> Lists:
    return np.cumsum([0, *map(len, lists)], dtype=np.int64), np.array(list(chain(*lists)), np.int64)


@njit(inline="always")
def _is_met(rule: int, needs: Lists, groups: Lists, last_seen: np.ndarray, since: int) -> bool:
    (need_starts, needed), (group_starts, words) = needs, groups
    for need in range(need_starts[rule], need_starts[rule + 1]):
        member, end = group_starts[needed[need]], group_starts[needed[need] + 1]
        while member < end and last_seen[words[member]] < since:
            member += 1
        if member == end:
            return False
    return True


@njit(cache=True)
def leads_in(
    rules_of: Lists,
    text_needs: Lists,
    sentence_needs: Lists,
    groups: Lists,
    is_live: np.ndarray,
    hits: np.ndarray,
    length: int,
    longest_sentence: int,
    negative_reach: int,
) -> np.ndarray:
    """The start, end and rule of each lead, as three rows. `hits` are the words of a text of this length.

    A sentence's own words are not asked for where a rule is tried on something else than the sentence: on part of one
    longer than `longest_sentence`, or on the words that follow a negative within `negative_reach`.
    """
    (words, starts, ends), (rule_starts, rules) = (hits[0], hits[1], hits[2]), rules_of
    in_text, in_sentence = np.full(len(rule_starts), -1, np.int32), np.full(len(rule_starts), -1, np.int32)
    most = 0
    for word in words:
        in_text[word] = 0
        most += rule_starts[word + 1] - rule_starts[word]
    leads, count = np.empty((3, most), np.int64), 0
    first, negative = 0, -negative_reach - 1
    while first < len(words):
        stop = first
        while stop < len(words) and words[stop] != FULL_STOP:
            in_sentence[words[stop]] = stop
            stop += 1
        size = (starts[stop] if stop < len(words) else length) - (ends[first - 1] if first else 0)
        for hit in range(first, stop):
            if words[hit] == NEGATIVE:
                negative = starts[hit]
            is_by_sentence = size <= longest_sentence and negative < starts[hit] - negative_reach
            for place in range(rule_starts[words[hit]], rule_starts[words[hit] + 1]):
                rule = rules[place]
                if not is_live[rule] or not _is_met(rule, text_needs, groups, in_text, 0):
                    continue
                if not is_by_sentence or _is_met(rule, sentence_needs, groups, in_sentence, first):
                    leads[0, count], leads[1, count], leads[2, count] = starts[hit], ends[hit], rule
                    count += 1
        first = stop + 1
    return leads[:, :count]
