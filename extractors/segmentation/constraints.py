"""Which positions in a word THULAC allows each character, before any weight is looked at."""

import numpy as np
from numba import njit

BEGIN, END, SINGLE, MIDDLE = 1, 2, 4, 8  # one bit a tag, in the model's order
ANY = BEGIN | END | SINGLE | MIDDLE
OPENS, CLOSES = BEGIN | SINGLE, END | SINGLE

SPACE, SYMBOL, PUNCTUATION, PARTICLE, STOP = 1, 2, 4, 8, 16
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


@njit(nogil=True, cache=True)
def constrain(line: np.ndarray, kept: np.ndarray, allowed: np.ndarray) -> int:
    """Copy a line to `kept` with runs of spaces collapsed, fill `allowed` with tag bits, and return the length."""
    size = 0
    previous = 0
    stands_apart = False  # the last symbol was punctuation, so what follows opens a word
    title_start, title_size = -1, 0
    for character in line:
        kind = class_of(character)
        if kind & SPACE and previous & SPACE:
            continue
        alone = kind & (PUNCTUATION | PARTICLE)
        if kind & SPACE:
            tags, closes_previous = OPENS, size > 0
        elif not kind & SYMBOL:
            closes_previous = previous & SYMBOL != 0
            tags = OPENS if previous & SPACE or (closes_previous and stands_apart) else ANY
            stands_apart = stands_apart and not closes_previous
        elif alone and previous & (SPACE | SYMBOL):
            tags, closes_previous = SINGLE, previous & SYMBOL != 0
            stands_apart = stands_apart or kind & PUNCTUATION != 0
        else:
            tags, closes_previous = MIDDLE if previous & SYMBOL and not stands_apart else OPENS, False
            stands_apart = kind & PUNCTUATION != 0
        if closes_previous:
            allowed[size - 1] &= CLOSES
        kept[size], allowed[size] = character, tags
        size += 1
        previous = kind

        # A short run of plain characters in 《》 is one word.
        if character == 0x300A:
            title_start, title_size = size, 0
        elif kind & SYMBOL:
            if character == 0x300B and title_start >= 0 and 0 < title_size <= LONGEST_TITLE:
                allowed[title_start : title_start + title_size] = MIDDLE
                allowed[title_start + title_size - 1] = END
                allowed[title_start] = BEGIN if title_size > 1 else OPENS
            title_start = -1
        elif not kind & SPACE:
            title_size += 1
    if size:
        allowed[0] &= OPENS
        allowed[size - 1] &= CLOSES
        allowed[0] = allowed[0] or OPENS
        allowed[size - 1] = allowed[size - 1] or CLOSES
    return size
