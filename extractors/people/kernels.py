"""A linear model of whether two to four characters are someone's name, compiled."""

import numpy as np
from numba import njit

from extractors.instructions import either, unsigned

BITS = 24  # of a feature's hash
CHECK_BITS = 4  # of those, which are stored beside a weight, so that a feature without one does not borrow another's
SHORTEST, LONGEST = 2, 4
MARGIN = 12  # blank characters on each side of a text, so that no feature reads past its ends
SURNAME, OPENS_DOUBLE_SURNAME, HAN, ENDS_BODY, LEADS_TO_NAME, ENDS_ROLE = 1, 2, 4, 8, 16, 32  # a character's class
PROMISING = -2.0
# Six in seven openings score below this, and next to none of those is a name, so their closings are not looked up.
HOPELESS, USUAL_CLOSING = -4.0, -6.0
SCALE = 1 / 16  # of a stored weight
# After a role such as 被害人 (victim) or a word for kin, a missed name does more harm than a word taken for one.
_ROLES = (
    "害人 证人 外人 案人 告人 间人 绍人 媒人 车人 同学 老师 邻居 朋友 男友 女友 同事 工友 老乡 "
    "主管 伙同 指使 纠集 搭载 卖给 妻子 丈夫 前妻 前夫 儿子 女儿 父亲 母亲 哥哥 姐姐 弟弟 妹妹 "
    "其妻 其夫 其子 其女 其父 其母 其兄 其姐 其弟 其妹 其孙 之妻 之夫 之子 之女 之父 之母 长子 "
    "次子 长女 次女 孙子 孙女 外孙 祖父 祖母 继父 继母 儿媳 女婿 侄子 侄女 外甥 "
)
_ROLE_CODES = np.array(sorted(ord(role[0]) << 16 | ord(role[1]) for role in _ROLES.split()), np.uint32)
ROLE_ENDINGS = "".join(role[1] for role in _ROLES.split())
ROLE_BONUS = 2.0
_PAIRS = 1024  # chains of names, by their first two characters
_NONE = -1
_MIX = 0x2545F4914F6CDD1D


@njit(forceinline=True)
def _slot(template: int, first: int, second: int, third: int) -> int:
    packed = np.uint64(template << 48 | np.int64(first) << 32 | np.int64(second) << 16 | np.int64(third))
    return np.int64((packed ^ packed >> np.uint64(29)) * np.uint64(_MIX) >> np.uint64(64 - BITS))


@njit(forceinline=True)
def _total(table: np.ndarray, slots: tuple[int, ...]) -> int:
    total = 0
    for k in range(len(slots)):
        entry = np.int64(table[unsigned(slots[k] >> CHECK_BITS)])
        total += either((entry ^ slots[k]) & ((1 << CHECK_BITS) - 1) == 0, entry >> CHECK_BITS, 0)
    return total


@njit(cache=True, nogil=True)
def padded(characters: np.ndarray) -> np.ndarray:
    """All digits read alike, and so do the rare characters that need more than 16 bits."""
    text = np.zeros(len(characters) + 2 * MARGIN, np.uint16)
    for i in range(len(characters)):
        text[i + MARGIN] = 48 if 48 <= characters[i] <= 57 else min(characters[i], 0xFFFF)
    return text


@njit(forceinline=True)
def _may_open(before: int, own: int) -> bool:
    """Given the classes of two characters, whether the second can open a name."""
    return (own & SURNAME != 0) | ((before & LEADS_TO_NAME != 0) & (own & HAN != 0))


@njit(forceinline=True)
def longest_at(text: np.ndarray, classes: np.ndarray, start: int) -> int:
    """How long a name that starts here could be. Under 2 means that none can."""
    before, own = classes[text[start - 1]], classes[text[start]]
    if not _may_open(before, own):
        return 0
    most, length = LONGEST if before & LEADS_TO_NAME or own & OPENS_DOUBLE_SURNAME else LONGEST - 1, 1
    while length < most and classes[text[start + length]] & HAN:
        length += 1
    return length


@njit(forceinline=True)
def opening_slots(text: np.ndarray, start: int) -> tuple[int, ...]:
    """The features that do not depend on where the name ends."""
    third, second, before = text[unsigned(start - 3)], text[unsigned(start - 2)], text[unsigned(start - 1)]
    surname, given = text[unsigned(start)], text[unsigned(start + 1)]
    return (
        _slot(0, surname, 0, 0),
        _slot(1, before, 0, 0),
        _slot(2, second, before, 0),
        _slot(3, third, second, before),
        _slot(4, before, surname, 0),
        _slot(5, surname, given, 0),
        _slot(6, given, 0, 0),
        _slot(7, second, before, surname),
        _slot(8, before, surname, given),
    )


@njit(forceinline=True)
def closing_slots(text: np.ndarray, classes: np.ndarray, start: int, length: int) -> tuple[int, ...]:
    end = start + length
    last, after, second, third = text[end - 1], text[end], text[end + 1], text[end + 2]
    # 金鑫建材有限公司 and 张家湾村 open like names, and end a few characters on as a body or a place does.
    reach = 0
    while reach < MARGIN - 4 and classes[text[end + reach]] & (HAN | ENDS_BODY) == HAN:
        reach += 1
    return (
        _slot(9, length, last, 0),
        _slot(10, length, text[end - 2], last),
        _slot(11, length, after, 0),
        _slot(12, after, second, 0),
        _slot(13, after, second, third),
        _slot(14, last, after, 0),
        _slot(15, last, after, second),
        _slot(16, text[start - 1], after, 0),
        _slot(17, text[start], text[start + 1], text[start + 2]),
        _slot(18, reach, text[end + reach], 0),
        _slot(19, second, third, 0),
        _slot(20, length, text[start + 1], 0),
        _slot(21, length, text[start], 0),
    )


@njit(forceinline=True)
def _follows_role(text: np.ndarray, classes: np.ndarray, start: int) -> bool:
    if (classes[text[unsigned(start - 1)]] & ENDS_ROLE == 0) | (classes[text[unsigned(start)]] & SURNAME == 0):
        return False
    code, matches = np.uint32(text[start - 2] << 16 | text[start - 1]), 0
    for k in range(len(_ROLE_CODES)):
        matches += _ROLE_CODES[k] == code
    return matches > 0


@njit(cache=True, nogil=True)
def _starts(text: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each place where a name could start. It takes no branch, since a processor cannot guess the surnames."""
    starts, count = np.empty(len(text), np.int64), 0
    before, own = classes[0], classes[text[MARGIN]]
    for i in range(len(text) - 2 * MARGIN):
        following = classes[text[i + MARGIN + 1]]
        starts[unsigned(count)] = i + MARGIN
        count += _may_open(before, own) & (following & HAN != 0)
        before, own = own, following
    return starts[:count]


@njit(forceinline=True)
def _is_at(text: np.ndarray, name: tuple[int, int], start: int) -> bool:
    """Whether a name, given by the start and length of one mention, is spelt at `start` too."""
    same = 0
    while same < name[1] and text[name[0] + same] == text[start + same]:
        same += 1
    return same == name[1]


@njit(forceinline=True)
def _pair(text: np.ndarray, start: int) -> int:
    return unsigned((text[unsigned(start)] * 31 + text[unsigned(start + 1)]) % _PAIRS)


@njit(cache=True, nogil=True)
def _scores(
    text: np.ndarray, classes: np.ndarray, weights: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The log odds of a name of each length at each start, and the start and length of those that are promising."""
    openings, scores = np.empty(len(starts), np.float32), np.empty((len(starts), LONGEST + 1), np.float32)
    for i in range(len(starts)):
        openings[i] = _total(weights, opening_slots(text, starts[i])) * SCALE
    promising = []
    for i in range(len(starts)):
        start = starts[i]
        opening = openings[i] + ROLE_BONUS if _follows_role(text, classes, start) else openings[i]
        for length in range(SHORTEST, LONGEST + 1):
            scores[i, length] = opening + USUAL_CLOSING
        if opening > HOPELESS:
            for length in range(SHORTEST, longest_at(text, classes, start) + 1):
                scores[i, length] = opening + _total(weights, closing_slots(text, classes, start, length)) * SCALE
                if scores[i, length] > PROMISING:
                    promising.append((start, length))
    return scores, promising


@njit(cache=True, nogil=True)
def _distinct(
    text: np.ndarray, mentions: list[tuple[int, int]]
) -> tuple[list[tuple[int, int]], np.ndarray, np.ndarray]:
    """The first mention of each name; the last such name for each `_pair`; and for each name, the one before it."""
    firsts, last, before = mentions[:0], np.full(_PAIRS, _NONE, np.int32), np.empty(len(mentions), np.int32)
    for start, length in mentions:
        name = last[_pair(text, start)]
        while name != _NONE and not (firsts[name][1] == length and _is_at(text, firsts[name], start)):
            name = before[name]
        if name == _NONE:
            before[len(firsts)], last[_pair(text, start)] = last[_pair(text, start)], len(firsts)
            firsts.append((start, length))
    return firsts, last, before


@njit(forceinline=True)
def _claim(taken: np.ndarray, start: int, end: int) -> bool:
    """Take some characters, unless one of them is taken."""
    for i in range(start, end):
        if taken[i]:
            return False
    for i in range(start, end):
        taken[i] = True
    return True


@njit(cache=True, nogil=True)
def names(data: bytes, classes: np.ndarray, weights: np.ndarray, least: float) -> list[tuple[int, int]]:
    """Where each name first stands. All its mentions count, and of two that overlap only the likelier is a name."""
    text = padded(np.frombuffer(data, np.uint32))
    starts = _starts(text, classes)
    scores, promising = _scores(text, classes, weights, starts)
    found = promising[:0]
    if not promising:
        return found
    firsts, last_with_pair, before = _distinct(text, promising)
    counts, totals, best = np.zeros(len(firsts)), np.zeros(len(firsts)), np.full(len(firsts), -np.inf)
    mentions, latest = [], np.full(len(firsts), _NONE)  # each mention leads to the one before it of the same name
    for i in range(len(starts)):
        name = last_with_pair[_pair(text, starts[i])]
        while name != _NONE:
            length = firsts[name][1]
            if _is_at(text, firsts[name], starts[i]) and length <= longest_at(text, classes, starts[i]):
                counts[name] += 1
                totals[name] += scores[i, length]
                best[name] = max(best[name], scores[i, length])
                mentions.append((starts[i], starts[i] + length, scores[i, length], latest[name]))
                latest[name] = len(mentions) - 1
            name = before[name]
    odds, taken = (totals / counts + best) / 2 + 0.5 * np.log(counts), np.zeros(len(text), np.bool_)
    for name in np.argsort(-odds, kind="mergesort"):
        if odds[name] < least:
            break
        mention, first = latest[name], (0, 0)
        while mention != _NONE:
            start, end, score, mention = mentions[mention]
            if _claim(taken, start, end) and score > PROMISING:
                first = start - MARGIN, end - MARGIN
        if first[1]:
            found.append(first)
    return found
