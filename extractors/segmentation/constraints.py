"""Which positions in a word THULAC allows each character, before any weight is looked at."""

import numpy as np
from numba import njit

from extractors.instructions import unsigned

BEGIN, END, SINGLE, MIDDLE = 1, 2, 4, 8  # one bit a tag, in the model's order
ANY = BEGIN | END | SINGLE | MIDDLE
OPENS, CLOSES = BEGIN | SINGLE, END | SINGLE

SPACE, SYMBOL, PUNCTUATION, PARTICLE, STOP = 1, 2, 4, 8, 16
KIND = SPACE | SYMBOL | PUNCTUATION | PARTICLE
APART = KIND + 1
TITLE_OPENS, TITLE_CLOSES = ord("《"), ord("》")
LONGEST_TITLE = 10


def _classes() -> np.ndarray:
    punctuation = "，。？！：；‘’“”【】、《》（）@#\"[]~/,:?◤☆★…'!*+>();="
    symbols = "·|￥%&—-.<{}\\$^_"
    particles = "么呢吧啊"
    function_words = "罢呗啵的价家啦来唻了嘞哩咧咯啰喽吗嘛嚜哪呐否呵哈不兮般则连罗给噻哉阿呃欸哇呀也耶哟欤呕噢呦嘢"
    classes = np.zeros(1 << 16, np.uint8)
    for characters, bits in (
        (" \u3000", SPACE),
        (punctuation, SYMBOL | PUNCTUATION),
        (symbols + function_words, SYMBOL),
        (particles, SYMBOL | PARTICLE),
        ("。？！；;!?", STOP),
    ):
        classes[[ord(character) for character in characters]] |= bits
    return classes


CLASSES = _classes()


@njit(inline="always")
def class_of(character: int) -> int:
    return CLASSES[character] if character < len(CLASSES) else 0


def _rule(previous: int, stands_apart: bool, kind: int) -> tuple[int, bool, bool]:
    """A character's tags, whether the one before it must close a word, and the next `stands_apart`.

    That says that the last symbol was punctuation, so that what follows opens a word.
    """
    follows_symbol, is_punctuation = bool(previous & SYMBOL), bool(kind & PUNCTUATION)
    if kind & SPACE:
        return OPENS, True, stands_apart
    if not kind & SYMBOL:
        tags = OPENS if previous & SPACE or (follows_symbol and stands_apart) else ANY
        return tags, follows_symbol, stands_apart and not follows_symbol
    if kind & (PUNCTUATION | PARTICLE) and previous & (SPACE | SYMBOL):
        return SINGLE, follows_symbol, stands_apart or is_punctuation
    return MIDDLE if follows_symbol and not stands_apart else OPENS, False, is_punctuation


def _rules() -> np.ndarray:
    """`_rule` as a table, since a processor cannot guess its branches. A state is `previous`, with the bit APART."""
    rules = np.zeros((2 * APART, KIND + 1, 4), np.uint8)
    for state, kind in np.ndindex(rules.shape[:2]):
        tags, closes_previous, stands_apart = _rule(state & KIND, bool(state & APART), kind)
        rules[state, kind, :3] = tags, CLOSES if closes_previous else ANY, kind | APART if stands_apart else kind
    return rules


RULES = _rules()


@njit(cache=True)
def _bind_title(kept: np.ndarray, allowed: np.ndarray, end: int) -> None:
    """A short run of plain characters in 《》 is one word. `end` is where the 》 stands."""
    start, size = end, 0
    while start and not class_of(kept[start - 1]) & SYMBOL:
        start -= 1
        size += not class_of(kept[start]) & SPACE
    if start and kept[start - 1] == TITLE_OPENS and 0 < size <= LONGEST_TITLE:
        for i in range(start, start + size):
            allowed[i] = MIDDLE
        allowed[start + size - 1] = END
        allowed[start] = BEGIN if size > 1 else OPENS


@njit(nogil=True, cache=True)
def constrain(line: np.ndarray, kept: np.ndarray, allowed: np.ndarray) -> int:
    """Copy a line to `kept` with runs of spaces collapsed, fill `allowed` with tag bits, and return the length."""
    size, state = 0, np.uint8(0)
    for character in line:
        kind = np.uint8(class_of(character) & KIND)
        if kind & state & SPACE:
            continue
        if size:
            allowed[unsigned(size - 1)] &= RULES[state, kind, 1]
        kept[unsigned(size)], allowed[unsigned(size)] = character, RULES[state, kind, 0]
        state = RULES[state, kind, 2]
        if character == TITLE_CLOSES:
            _bind_title(kept, allowed, size)
        size += 1
    if size:
        allowed[0] &= OPENS
        allowed[size - 1] &= CLOSES
        allowed[0] = allowed[0] or OPENS
        allowed[size - 1] = allowed[size - 1] or CLOSES
    return size
