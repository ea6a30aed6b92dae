import numpy as np
import pytest
from starlette.testclient import TestClient

from causeway import open_casebase
from flows.cli.search import search
from flows.page.app import create_app
from models.ipf import variety
from models.ipf.advice.copies import parties_in
from models.ipf.queries import Query, in_keeping
from models.ipf.search import rank_cases
from schemas.elements import ISSUE, Element
from schemas.options import SearchOptions
from schemas.records import Record
from tests.judgments import CIVIL, text_of
from tests.test_point_ranking import build

FEES = "业主应当按约交纳物业费，小区绿化养护欠佳不构成拒交的理由。"
LOAN = "合法的借贷关系受法律保护，被告到期未还，应当承担违约责任。"
GRANTED, REFUSED = "被告于本判决生效之日起十日内给付原告3000元。", "驳回原告的诉讼请求。"
QUESTION = "小区绿化没人养护，我没交物业费，被起诉了怎么办？"
OWNERS, LENDERS = ["赵甲", "钱乙", "孙丙", "李丁", "周戊"], ["吴己", "郑庚", "冯辛", "陈壬"]
CASES = {
    **{f"series-{i}": (f"青禾物业服务有限公司与{name}物业服务合同纠纷", FEES, GRANTED) for i, name in enumerate(OWNERS)},
    "lost": ("青禾物业服务有限公司与褚癸物业服务合同纠纷", FEES, REFUSED),
    "other-point": ("青禾物业服务有限公司与卫子物业服务合同纠纷", "被告以鹦鹉抵债，未获原告同意。", GRANTED),
    **{f"loan-{i}": (f"{name}、{name[0]}丑等民间借贷纠纷", LOAN, GRANTED) for i, name in enumerate(LENDERS)},
}  # fmt: skip


def record(name):
    title, reasoning, order = CASES[name]
    text = text_of(CIVIL, findings=f"经审理查明：被告被起诉前未付款。{reasoning}", reasoning=f"本院认为，{reasoning}判决如下：", verdict=order)  # fmt: skip
    return Record(name, name, text=text, title=f"{title}一审民事判决书")


@pytest.fixture(scope="module")
def researcher(tmp_path_factory):
    return build(tmp_path_factory.mktemp("steering") / "base", list(map(record, CASES)))


@pytest.fixture(scope="module")
def base(researcher):
    return open_casebase(researcher.base.folder)


@pytest.mark.parametrize("batch", [2, variety.BATCH])
def test_only_a_series_folds(base, monkeypatch, batch):
    monkeypatch.setattr(variety, "BATCH", batch)
    groups = [sorted([result.id, *result.folded]) for result in base.search(QUESTION, top=99)]
    series = [name for name in CASES if name.startswith("series")]
    assert sorted(groups) == sorted([series, *([name] for name in CASES if name not in series)])


def test_folding_leaves_as_many_results_as_were_asked_for(base):
    assert len(base.search(QUESTION, top=4)) == 4


def test_other_rankings_runs_and_chosen_cases_are_not_folded(base):
    assert len(base.search(QUESTION, rank="bm25", top=99)) == len(CASES)
    assert len(list(base.trec_lines(text=QUESTION, top=99))) == len(CASES)
    assert len(base.search(QUESTION, only=["series-0", "series-1"])) == 2


@pytest.mark.parametrize("title", ["危险驾驶罪一审刑事判决书", "张某、李某等民间借贷纠纷一审民事判决书", None])
def test_a_cause_is_not_a_party(title):
    assert not parties_in(title)


def test_the_command_tells_of_a_series_and_of_likely_points_until_they_are_struck(base, capsys):
    text = f"{QUESTION}欠的账能拿东西顶吗？"
    search(SearchOptions(casebase=str(base.path), text=text))
    printed = capsys.readouterr().out
    assert "stands for 4 more" in printed
    assert "unless struck: 以物抵债" in printed
    assert not base.search(text, strike=["以物抵债"]).likely_points
    assert not base.search(text, rank="bm25").likely_points


def test_the_page_tells_of_a_series_and_lets_a_likely_point_be_unticked(base):
    form = {"text": f"{QUESTION}欠的账能拿东西顶吗？", "lang": "en"}
    with TestClient(create_app(base), base_url="http://127.0.0.1:8420") as client:
        page = client.post("/?lang=en", data=form).text
        struck = client.post("/?lang=en", data=form | {"chip": "issue:以物抵债"}).text
    assert "Stands for 4 more of its series." in page
    assert 'value="issue:以物抵债" checked' in page
    assert 'name="keep" value="issue:以物抵债">' in struck


@pytest.mark.parametrize(
    ("chances", "rivals_score", "expected"),
    [
        ((0.55, 0.4), 9, "aababaa"),
        ((0.6, 0.2), 9, "aaaabab"),
        ((0.75, 0.25), 9, "aaaaabb"),
        ((0.55, 0.4), 3, "aaaaabb"),
    ],
)
def test_a_doubtful_cause_shares_the_places(researcher, monkeypatch, chances, rivals_score, expected):
    base, causes = researcher.base, [Element(ISSUE, "a"), Element(ISSUE, "b")]
    ranked = rank_cases(base, Query())._replace(numbers=np.arange(7), scores=np.array([10] * 5 + [rivals_score] * 2))
    monkeypatch.setattr(base, "having", dict(zip(causes, np.split(np.arange(7), [5]), strict=True)).get)
    shared = variety.share_places(base, Query(causes=dict(zip(causes, chances, strict=True))), ranked)
    assert "".join("aaaaabb"[number] for number in shared.numbers) == expected
    assert shared.scores.tolist() == sorted(shared.scores, reverse=True)


@pytest.mark.parametrize("start", [{"case": "loan-0"}, {"text": LOAN * 40}, {"text": f"{LOAN * 40}他想顶账。"}])
def test_an_added_element_leads_even_for_a_case_told_whole(base, start):
    assert base.search(**start)[0].id != "other-point"
    assert base.search(**start, issue=["以物抵债"])[0].id == "other-point"


def test_a_struck_element_stops_counting(base):
    text = f"{QUESTION}能顶账吗？"
    assert base.search(text)[0].id == "other-point"
    assert base.search(text, strike=["以物抵债"])[0].id != "other-point"


def test_a_confirmed_point_leaves_only_its_own_kind_likely():
    car, owner, loan = (Element(ISSUE, name) for name in ("车主责任/借用", "车主责任/挂靠", "借款/转贷"))
    likely = {car: 1, owner: 0.5, loan: 0.5}
    assert list(in_keeping(likely, car.with_parent())) == [car, owner]
    assert in_keeping(likely, []) == likely
