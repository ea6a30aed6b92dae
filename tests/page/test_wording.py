"""The page's translations and marks, without a server."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest

from causeway.results import Citation, CodedElement, ElementCount, Quotation
from extractors.rulebook import read_scheme
from flows import page as page_package
from flows.page.marking import pieces
from flows.page.wording import Wording, by_statute
from models.ipf import search
from models.ipf.advice import forecast, outlook
from tests.page.texts import LATIN


def test_every_phrase_and_built_in_element_has_its_chinese():
    folder, t = Path(page_package.__file__).parent, Wording("zh")
    templates = "".join(path.read_text(encoding="utf-8") for path in folder.glob("templates/*.html"))
    phrases = [phrase for _, phrase in re.findall(r"""\bt\((["'])((?:(?!\1).)+)\1[,)]""", templates)]
    assert len(phrases) > 50
    assert [phrase for phrase in phrases if LATIN.search(t(phrase))] == []
    coded = tomllib.loads((folder / "english.toml").read_text(encoding="utf-8"))
    assert [code for code in coded if LATIN.search(t(code))] == []
    assert [label for label in (*outlook.AWARDS, *outlook.TERMS) if LATIN.search(t(label))] == []
    for module in (forecast, search):
        sentences = re.findall(r'(?<!")"([A-Z][^"\n]+\.)"(?!")', inspect.getsource(module))
        assert sentences
        assert [sentence for sentence in sentences if LATIN.search(t(sentence))] == []
    names = [t.element(element.name) for element, _ in read_scheme(None).definitions()]
    assert [name for name in names if re.search("[a-z]", name)] == []


def test_an_element_named_in_english_goes_by_its_gloss():
    glosses = {"damages": "赔偿", "damages/backdated": "追溯性赔偿", "连带保证": "joint guarantee"}
    counts = [
        ElementCount(kind="issue", name=name, gloss=gloss, cases=1, retired=False, category=None)
        for name, gloss in glosses.items()
    ]
    t = Wording("zh", counts)
    assert list(map(t.element, glosses)) == ["赔偿", "赔偿/追溯性赔偿", "连带保证"]
    assert [t.element_called(t.element(name)) for name in glosses] == [f"issue:{name}" for name in glosses]
    assert list(map(Wording("en", counts).element, glosses)) == list(glosses)


@pytest.mark.parametrize(
    ("text", "keywords", "marked"),
    [
        ("通过微信转账交付", ["微信", "转账"], ["微信", "转账"]),
        ("用ＰＯＳ 机刷卡", ["pos机"], ["ＰＯＳ 机"]),
        ("利率（a+b）*2", ["(a+b)*"], ["（a+b）*"]),
        ("没有", [" ", "借条"], []),
    ],
)
def test_keywords_are_marked_as_they_are_matched(text, keywords, marked):
    cut = pieces(text, (), keywords)
    assert "".join(piece.text for piece in cut) == text
    assert [piece.text for piece in cut if piece.is_keyword] == marked


@pytest.mark.parametrize(("cause", "said"), [("盗窃罪", "争点支持控方"), ("民间借贷纠纷", "争点支持原告方")])
def test_the_sides_of_a_criminal_case_have_their_own_names(cause, said):
    assert Wording("zh").about([Citation.model_construct(causes=[cause])])("point for claimant") == said


def test_articles_are_listed_by_statute():
    cited = ["《合同法》第八条", "《关于适用〈担保法〉的解释》第二条", "《合同法》第六十条"]
    assert by_statute(cited) == "《合同法》第八条、第六十条；《关于适用〈担保法〉的解释》第二条"


def test_the_narrowest_evidence_gives_the_colour():
    wide = CodedElement("甲", "issue", "court", Quotation(0, 14, ""))
    narrow = CodedElement("乙", "feature", "court", Quotation(12, 13, ""))
    cut = pieces("一二三四五", [wide, narrow], [], offset=10)
    assert [(piece.text, [own.name for own in piece.elements]) for piece in cut] == [
        ("一二", ["甲"]), ("三", ["乙", "甲"]), ("四", ["甲"]), ("五", []),
    ]  # fmt: skip
