import shutil

import numpy as np
import pytest

from extractors.rulebook import read_scheme
from models.ipf import comparison, ranking
from models.ipf.research import Researcher
from models.ipf.store.places import places_of
from schemas.elements import FEATURE, Element
from schemas.errors import UserError
from schemas.options import SearchOptions
from tests.conftest import write_lines
from tests.judgments import CIVIL, CRIMINAL, text_of

STORY = "被告在云溪县开了一家茶叶铺，春茶上市前手头紧，经同乡介绍找到原告，向原告借款8万元并出具借条，"
OTHER_WORDS = "被告向原告借款9万元并出具借条，"
ENDING = "此后原告多次上门，被告先说等货款回笼，后来连电话也不接，原告只得请村里的老人出面说和，仍然没有结果。" * 2
LOANS = {
    "same-terms": f"{OTHER_WORDS}约定月利率3%，王某为担保人。",
    "other-rate": f"{STORY}约定月息1分，王某为担保人。{ENDING}",
    "also-mortgaged": f"{STORY}约定月息3分，王某为担保人，被告另以房屋抵押。{ENDING}",
    "no-guarantor": f"{STORY}约定月息3分。{ENDING}",
}
PADDING = "上述事实有书证在卷，各方当庭核对后均表示没有意见。" * 150
THEFTS = {
    "opens-with-it": f"被告人王某撬锁后盗走电缆。{PADDING}王某曾在别处扒窃。",
    "mentions-it": f"被告人王某在别处扒窃。{PADDING}王某曾撬锁后盗走电缆。",
}
TOLD = text_of(CIVIL, findings=f"经审理查明：{STORY}约定月息3分，王某为担保人。{ENDING}")
RATES = [Element(FEATURE, name) for name in ("约定年利率24%以下", "约定年利率24%至36%")]
MORTGAGE = Element(FEATURE, "以财产抵押")


@pytest.fixture(scope="module")
def folder(server, tmp_path_factory):
    from flows.casebase import casebase
    from flows.runtime.running import run

    home = tmp_path_factory.mktemp("compared")
    cases = [
        {"id": name, "text": text_of(parts, findings=f"经审理查明：{facts}")}
        for parts, told in ((CIVIL, LOANS), (CRIMINAL, THEFTS))
        for name, facts in told.items()
    ]
    run(casebase, sources=[str(write_lines(home / "cases.jsonl", cases))], out=str(home / "base"), workers=1)
    return home / "base"


def order(folder, text, **options):
    researcher = Researcher(folder)
    found = researcher.search(SearchOptions(casebase=str(folder), trec=True, **options), researcher.understand(text))
    return [result["id"] for result in found.results]


def test_the_same_terms_outrank_the_same_words(folder):
    assert order(folder, TOLD, rank="bm25").index("same-terms") == 3
    assert order(folder, TOLD)[0] == "same-terms"


def test_an_element_that_the_user_adds_is_wanted(folder):
    assert order(folder, TOLD, feature=[MORTGAGE.name])[0] == "also-mortgaged"


def test_a_short_querys_silence_is_not_absence_but_its_value_counts(folder):
    researcher = Researcher(folder)
    base, numbers = researcher.base, np.arange(researcher.base.size)
    query = researcher.maker.from_judgment(
        researcher.understand("我借给朋友一笔钱，有借条，约定月息3分，能要回借款吗？")
    )
    rival_rate, _, mortgage = comparison.differences(base, query, [*RATES, MORTGAGE], numbers)
    assert not mortgage.any()
    assert np.flatnonzero(rival_rate).tolist() == [base.number_of("other-rate")]


def test_a_case_is_most_like_what_it_opens_with(folder):
    researcher = Researcher(folder)
    base, numbers = researcher.base, np.sort(list(researcher.base.numbers_of(list(THEFTS)).values()))
    query = researcher.maker.from_judgment(researcher.understand("被告人赵某撬锁后盗走电缆。"))
    field = comparison.field_of(base, query)
    alike = dict(
        zip(base.values("id", numbers), comparison.likeness(base, query, field, numbers, np.zeros(2)), strict=True)
    )
    assert alike["opens-with-it"] > alike["mentions-it"] > 0


def test_places_agree_with_each_cases_evidence_after_a_correction(folder, causeway, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "base")
    causeway("cases", "code", copy, "same-terms", "--add", MORTGAGE.name, "--strike", RATES[1].name)
    base = Researcher(copy).base
    for numbers in (np.arange(base.size), np.arange(1, base.size, 2)):
        starts = places_of(base, base.elements, numbers).starts
        for column, number in enumerate(numbers):
            found = {own: start for own, start in zip(base.elements, starts[:, column], strict=True) if start >= 0}
            assert found == {evidence.element: evidence.start for evidence in base.evidence(number)}


def test_a_scheme_file_replaces_one_comparison_and_the_shipped_weights_name_real_elements(tmp_path):
    (tmp_path / "mine.toml").write_text("extends_built_in = true\n[comparison.criminal]\nlikeness = 1\n")
    comparisons = read_scheme(tmp_path / "mine.toml").comparison
    assert comparisons["criminal"].likeness == 1
    assert comparisons["lending"].differences[MORTGAGE.key] > 0


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("[comparison.loans]\nlikeness = 1", "names no domain"),
        ("[domain.a]\n[comparison.a.differences]\nmortgage = 1", "not an element"),
        ("[feature.large]\nat_least = 5", "needs a quantity"),
        ('[feature.large]\nquantity = "sums"\nat_least = 5', "feature.large.quantity"),
    ],
)
def test_a_faulty_comparison_or_band_is_refused(tmp_path, written, message):
    (tmp_path / "mine.toml").write_text(written)
    with pytest.raises(UserError, match=message):
        read_scheme(tmp_path / "mine.toml")


def test_the_sampled_bar_loses_no_leading_case():
    class Base:
        precedence = np.arange(200_000)

    chance = np.random.default_rng(0)
    scores, eligible = chance.random(200_000).round(3), chance.random(200_000) < 0.7
    expected = ranking.best(scores, np.flatnonzero(eligible), [Base.precedence], comparison.COMPARED)
    assert ranking.leading(Base, scores, eligible, comparison.COMPARED).tolist() == expected.tolist()
