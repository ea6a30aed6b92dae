import random
import re

import pytest

from extractors.text.characters import Classifier, Literals, Watch, first_places
from extractors.text.shapes import Shapes

# 一 and 帀 share a word of the filter, and 𠮷 needs four bytes.
ALPHABET = "一帀本院a"


@pytest.mark.parametrize("seed", range(20))
def test_literals_are_found_where_a_plain_search_finds_them(seed):
    chance = random.Random(seed)
    words = sorted({"".join(chance.choices(ALPHABET, k=chance.randint(1, 4))) for _ in range(12)})
    text = "".join(chance.choices(ALPHABET + "𠮷", k=seed * 10))
    every = [
        (index, start, start + len(word))
        for start in range(len(text))
        for index, word in enumerate(words)
        if text.startswith(word, start)
    ]
    assert Literals(words).find(text) == sorted(every, key=lambda match: (match[2], match[1]))
    assert list(zip(*Literals(words).find_as_rows(text), strict=True)) == Literals(words).find(text)
    longest = re.finditer("|".join(sorted(words, key=len, reverse=True)), text)
    assert Literals(words, longest=True).find(text) == [(words.index(match[0]), *match.span()) for match in longest]


def test_a_word_is_placed_where_a_plain_search_places_it():
    chance = random.Random(0)
    for _ in range(2000):
        words = ["".join(chance.choices("张某𠮷朠", k=chance.randint(1, 4))) for _ in range(chance.randint(0, 6))]
        text = "".join(chance.choices("张某𠮷朠", k=chance.randint(0, 12)))  # 张 and 朠 share a chain
        assert first_places(words, text) == list(map(text.find, words))


SHAPES = [
    "年",
    "11",
    "(?<=1)号",
    "(?<![号年])1(?!号)",
    "(?<=，.)年(?=\\d1)",
    "(?<=\\d)，\\d\\d(?!\\d)",
    "[12]{1,}+",
    "[12\\\n]{3,}+(?![年号])",
    "\\d{2,}+(?=年，)",
]


def test_shapes_are_found_where_a_plain_search_finds_them():
    chance, shapes = random.Random(0), Shapes({shape: [shape] for shape in SHAPES})
    for _ in range(2000):
        text = "".join(chance.choices("11２2，年号\n𠮷", k=chance.randint(0, 60)))
        plain = {shape: [match.span() for match in re.finditer(shape, text)] for shape in SHAPES}
        assert shapes.find(text) == {shape: spans for shape, spans in plain.items() if spans}


@pytest.mark.parametrize(
    ("shape", "fault"), [("年|月", "is not a shape"), ("年?", "is not a shape"), ("1{64,}+", "over 64")]
)
def test_what_one_pass_cannot_find_is_refused(shape, fault):
    with pytest.raises(ValueError, match=fault):
        Shapes({"own": [shape]}).find("年" * 100)


def test_no_literals_match_nothing():
    assert Literals([]).find("本院") == []


@pytest.mark.parametrize(("text", "spelt"), [("", b""), ("𠮷1，2", b".dcd")])
def test_a_text_is_spelt_offset_for_offset(text, spelt):
    assert Classifier(d="12", c="，")(text) == spelt


@pytest.mark.parametrize(
    ("text", "held"), [("", []), ("本院𠮷", []), ("审\0", ["\0"]), ("訴\r\0審", ["\0", "\r", "審訴"])]
)
def test_the_watched_characters_of_a_text_are_told_in_the_order_given(text, held):
    assert Watch(["\0", "\r", "審訴"])(text) == held
