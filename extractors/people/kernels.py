"""A linear model of whether two to four characters are someone's name, compiled."""

import numpy as np
from numba import njit

BITS = 24  # of a feature's hash
CHECK_BITS = 4  # of those, which are stored beside a weight, so that a feature without one does not borrow another's
FEATURES = 22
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
_ROLE_CODES = np.array(sorted(ord(role[0]) << 16 | ord(role[1]) for role in _ROLES.split()))
ROLE_ENDINGS = "".join(role[1] for role in _ROLES.split())
ROLE_BONUS = round(2 / SCALE)
_MIX = 0x2545F4914F6CDD1D


@njit(inline="always")
def _slot(template: int, first: int, second: int, third: int) -> int:
    packed = np.uint64(template << 48 | first << 32 | second << 16 | third)
    return np.int64((packed ^ packed >> np.uint64(29)) * np.uint64(_MIX) >> np.uint64(64 - BITS))


@njit(inline="always")
def _weight(table: np.ndarray, slot: int) -> int:
    entry = np.int64(table[slot >> CHECK_BITS])
    return entry >> CHECK_BITS if (entry ^ slot) & ((1 << CHECK_BITS) - 1) == 0 else 0


@njit(cache=True, nogil=True)
def padded(characters: np.ndarray) -> np.ndarray:
    """All digits read alike."""
    text = np.zeros(len(characters) + 2 * MARGIN, np.int64)
    for i in range(len(characters)):
        text[i + MARGIN] = 48 if 48 <= characters[i] <= 57 else characters[i]
    return text


@njit(inline="always")
def longest_at(text: np.ndarray, classes: np.ndarray, start: int) -> int:
    """How long a name that starts here could be. Under 2 means that none can."""
    own, is_led_to = classes[text[start]], classes[text[start - 1]] & LEADS_TO_NAME
    if not (own & SURNAME or (is_led_to and own & HAN)):
        return 0
    most, length = 4 if is_led_to or own & OPENS_DOUBLE_SURNAME else 3, 1
    while length < most and classes[text[start + length]] & HAN:
        length += 1
    return length


@njit(inline="always")
def opening_slots(text: np.ndarray, start: int, slots: np.ndarray) -> None:
    """The first OPENING features, which do not depend on where the name ends."""
    third, second, before, surname, given = (
        text[start - 3],
        text[start - 2],
        text[start - 1],
        text[start],
        text[start + 1],
    )
    slots[0] = _slot(0, surname, 0, 0)
    slots[1] = _slot(1, before, 0, 0)
    slots[2] = _slot(2, second, before, 0)
    slots[3] = _slot(3, third, second, before)
    slots[4] = _slot(4, before, surname, 0)
    slots[5] = _slot(5, surname, given, 0)
    slots[6] = _slot(6, given, 0, 0)
    slots[7] = _slot(7, second, before, surname)
    slots[8] = _slot(8, before, surname, given)


OPENING = 9


@njit(inline="always")
def closing_slots(text: np.ndarray, classes: np.ndarray, start: int, length: int, slots: np.ndarray) -> None:
    end = start + length
    last, after, second, third = text[end - 1], text[end], text[end + 1], text[end + 2]
    # 金鑫建材有限公司 and 张家湾村 open like names, and end a few characters on as a body or a place does.
    reach = 0
    while reach < MARGIN - 4 and classes[text[end + reach]] & (HAN | ENDS_BODY) == HAN:
        reach += 1
    slots[9] = _slot(9, length, last, 0)
    slots[10] = _slot(10, length, text[end - 2], last)
    slots[11] = _slot(11, length, after, 0)
    slots[12] = _slot(12, after, second, 0)
    slots[13] = _slot(13, after, second, third)
    slots[14] = _slot(14, last, after, 0)
    slots[15] = _slot(15, last, after, second)
    slots[16] = _slot(16, text[start - 1], after, 0)
    slots[17] = _slot(17, text[start], text[start + 1], text[start + 2])
    slots[18] = _slot(18, reach, text[end + reach], 0)
    slots[19] = _slot(19, second, third, 0)
    slots[20] = _slot(20, length, text[start + 1], 0)
    slots[21] = _slot(21, length, text[start], 0)


@njit(inline="always")
def _follows_role(text: np.ndarray, classes: np.ndarray, start: int) -> bool:
    if not (classes[text[start - 1]] & ENDS_ROLE and classes[text[start]] & SURNAME):
        return False
    return (text[start - 2] << 16 | text[start - 1]) in _ROLE_CODES


@njit(cache=True, nogil=True)
def mentions(text: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each possible name starts, its length, and its log odds of being one."""
    starts, lengths = np.empty(3 * len(text), np.int32), np.empty(3 * len(text), np.int32)
    scores, slots, count = np.empty(3 * len(text), np.float32), np.empty(FEATURES, np.int64), 0
    for start in range(MARGIN, len(text) - MARGIN):
        longest = longest_at(text, classes, start)
        if longest < 2:
            continue
        opening_slots(text, start, slots)
        opening = ROLE_BONUS if _follows_role(text, classes, start) else 0
        for k in range(OPENING):
            opening += _weight(weights, slots[k])
        for length in range(2, longest + 1):
            score = opening * SCALE + USUAL_CLOSING
            if opening * SCALE > HOPELESS:
                closing_slots(text, classes, start, length, slots)
                total = opening
                for k in range(OPENING, FEATURES):
                    total += _weight(weights, slots[k])
                score = total * SCALE
            starts[count], lengths[count], scores[count] = start, length, score
            count += 1
    return starts[:count], lengths[:count], scores[:count]


@njit(inline="always")
def _spelling(text: np.ndarray, start: int, length: int) -> int:
    key = 0
    for i in range(start, start + length):
        key = key * 65_521 + text[i] & 0xFFFFFFFFFFFF
    return key


@njit(cache=True, nogil=True)
def names(characters: np.ndarray, classes: np.ndarray, weights: np.ndarray, least: float) -> list[tuple[int, int]]:
    """Where each name first stands. All its mentions count, and of two that overlap only the likelier is a name."""
    text = padded(characters)
    starts, lengths, scores = mentions(text, classes, weights)
    numbers, is_wanted = {0: -1}, np.zeros(len(classes) >> 6, np.bool_)
    for i in range(len(starts)):
        if scores[i] > PROMISING:
            numbers.setdefault(_spelling(text, starts[i], lengths[i]), len(numbers) - 1)
            is_wanted[(text[starts[i]] * 31 + text[starts[i] + 1]) % len(is_wanted)] = True
    size = len(numbers) - 1
    counts, totals, best = np.zeros(size), np.zeros(size), np.full(size, -np.inf)
    latest, earlier = np.full(size, -1), np.empty(len(starts), np.int64)  # a chain through each name's mentions
    for i in range(len(starts)):
        if is_wanted[(text[starts[i]] * 31 + text[starts[i] + 1]) % len(is_wanted)]:
            spelling = _spelling(text, starts[i], lengths[i])
            if spelling in numbers:
                number = numbers[spelling]
                counts[number] += 1
                totals[number] += scores[i]
                best[number] = max(best[number], scores[i])
                earlier[i], latest[number] = latest[number], i
    odds = (totals / counts + best) / 2 + 0.5 * np.log(counts)
    taken, found = np.zeros(len(text), np.bool_), []
    for number in np.argsort(-odds, kind="mergesort"):
        if odds[number] < least:
            break
        i, first = latest[number], -1
        while i >= 0:
            own = taken[starts[i] : starts[i] + lengths[i]]
            if not own.any():
                own[:] = True
                first = i if scores[i] > PROMISING else first
            i = earlier[i]
        if first >= 0:
            found.append((starts[first] - MARGIN, starts[first] + lengths[first] - MARGIN))
    return found
