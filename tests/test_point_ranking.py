from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from models.ipf.editing import upkeep
from models.ipf.editing.additions import add_volume, read_cases
from models.ipf.editing.drafts import Draft
from models.ipf.points import Signals
from models.ipf.research import Researcher
from models.ipf.search import rank_cases
from models.ipf.store.overlay import Overlay
from models.ipf.store.reasoning import Characters
from schemas.elements import Scheme
from schemas.options import SearchOptions
from schemas.records import Record
from schemas.rules import TextSettings
from schemas.storage.manifests import CasebaseManifest
from schemas.storage.publishing import publishing
from tests.judgments import CIVIL, text_of

QUESTION = "他转账时先把三个月的钱扣了，我只拿到九万，要按多少还？"
RULE = "利息不得预留，本金以实际出借数额为准。"
FORMULA = "本院认为，合法的借贷关系受法律保护。"
STORY = "被告向原告借款十万元，原告通过银行转账，约定三个月归还，被告拿到钱后一直未还。"
REASONS = {
    **{f"says-so-{i}": f"原告转账时先扣了三个月的息钱。{RULE}" for i in range(3)},
    "other-words": RULE,
    "parrot": "被告以鹦鹉抵债，未获原告同意。",
    **{f"plain-{i}": "被告到期未还，应当承担违约责任。" for i in range(15)},
}
SCHEME = {"issue": {"以物抵债": {"basis": "decided", "match": ["抵债"], "lay": ["顶账"]}}}


def decided(name):
    facts = "被告向原告借款后未归还。" if name in ("other-words", "parrot") else STORY
    reasoning = f"{FORMULA}{REASONS[name]}依照《中华人民共和国民法典》第六百七十五条之规定，判决如下："
    return Record(name, name, text=text_of(CIVIL, findings=f"经审理查明：{facts}", reasoning=reasoning))


def build(folder, *volumes):
    settings = TextSettings()
    manifest = CasebaseManifest(fictional=True, text=settings, has_causes=False, shards_reused=0, left_out={})
    with publishing(folder, CasebaseManifest) as generation:
        draft = Draft(generation, manifest, Scheme.model_validate(SCHEME), Overlay())
        for records in volumes:
            add_volume(draft, read_cases(records, settings), set(), None)
        draft.publish()
    return Researcher(folder)


@pytest.fixture(scope="module")
def researcher(tmp_path_factory):
    return build(tmp_path_factory.mktemp("points") / "base", list(map(decided, REASONS)))


def ranked(researcher, text, **how):
    query = researcher.maker.from_judgment(researcher.understand(text))
    found = rank_cases(researcher.base, query, top=99, **how)
    return dict(zip(researcher.base.values("id", found.numbers), found.scores.tolist(), strict=True))


def test_a_case_in_other_words_is_found_by_the_wording_of_those_in_the_clients(researcher):
    assert set(list(ranked(researcher, QUESTION))[:4]) == {"says-so-0", "says-so-1", "says-so-2", "other-words"}
    assert "other-words" not in list(ranked(researcher, QUESTION, signals=Signals(passage=0, wording=0)))[:10]


def test_a_shared_point_outweighs_a_like_story(researcher):
    text = "我借给他十万元，他拿到钱后想用东西顶账，可以吗？"
    assert next(iter(ranked(researcher, text))) == "parrot"
    assert "parrot" not in list(ranked(researcher, text, signals=Signals(elements=0, likely_points=0)))[:3]


def test_a_point_is_likely_without_its_phrase_until_it_is_struck(researcher):
    text = "欠的账，他想拿东西顶，可以吗？"
    likely, struck = (
        researcher.search(SearchOptions(top=99, strike=names), researcher.understand(text))
        for names in ([], ["以物抵债"])
    )
    assert "以物抵债" not in [element.name for element in likely.query.elements]
    scores = [{result["id"]: result["score"] for result in found.results} for found in (likely, struck)]
    assert scores[0]["parrot"] > scores[1].get("parrot", 0)
    assert not struck.query.likely_points


def test_an_added_element_brings_its_cases_first(researcher):
    found = researcher.search(SearchOptions(issue=["以物抵债"]), researcher.understand("他拿到十万元就跑了，怎么办？"))
    assert found.results[0]["id"] == "parrot"


def test_a_filter_changes_no_score(researcher):
    everything, within = ranked(researcher, QUESTION), np.arange(researcher.base.size) >= 3
    expected = {name: score for name, score in everything.items() if not name.startswith("says-so")}
    assert ranked(researcher, QUESTION, within=within) == pytest.approx(expected)


def test_a_result_has_the_courts_sentence_on_the_point(researcher):
    results = researcher.search(SearchOptions(top=4), researcher.understand(QUESTION)).results
    result = next(result for result in results if result["id"] == "other-words")
    assert result["holding"] == FORMULA + RULE  # a short conclusion comes with the sentence before it
    assert researcher.case("other-words")["text"][result["holding_start"] :].startswith(result["holding"])


def test_a_removed_case_leaves_the_reasoning_and_the_rest_rank_as_if_rebuilt(tmp_path):
    records = list(map(decided, REASONS))
    edited = build(tmp_path / "edited", records[1::2], records[::2])

    def traces():
        arrays = [*tmp_path.glob("edited/**/reasoning.codes.npy"), *tmp_path.glob("edited/**/grams.terms.npy")]
        return sum(ord("鹉") in np.load(path) for path in arrays)

    assert traces() == 2
    edited.base.close()
    upkeep.remove_cases(tmp_path / "edited", ["parrot"])
    assert traces() == 0
    rebuilt = build(tmp_path / "rebuilt", [record for record in records if record.id != "parrot"])
    assert [*ranked(Researcher(tmp_path / "edited"), QUESTION).items()] == [*ranked(rebuilt, QUESTION).items()]


def test_bare_facts_are_found_among_decided_cases(tmp_path):
    bare = Record("bare", "bare", fact="邻居家的山羊闯进菜园，啃光了半亩白菜，主人不肯赔偿。")
    researcher = build(tmp_path / "base", [*map(decided, REASONS), bare])
    assert next(iter(ranked(researcher, "山羊啃光了我的白菜，他应当承担责任吗？"))) == "bare"


def test_terms_are_the_chinese_characters_and_their_pairs():
    texts = ["预先扣\n除3万元；扣除。", "", "no Chinese 𠮷", "除扣"]
    runs = [["预先扣除", "万元", "扣除"], [], [], ["除扣"]]
    characters = Characters.of(texts)
    found = {
        (row, "".join(chr(code) for code in divmod(term, 1 << 16) if code)): count
        for row, term, count in zip(*(array.tolist() for array in characters.counted()), strict=True)
    }
    assert found == Counter(
        (row, term) for row, own in enumerate(runs) for run in own for term in (*run, *map("".join, pairwise(run)))
    )
    across_two_texts, twice_in_one = ord("除") << 16 | ord("息"), ord("扣") << 16 | ord("除")
    rows, indexes = Characters.of(["扣除扣除", "息"]).find(np.uint32([across_two_texts, twice_in_one]))
    assert (rows.tolist(), indexes.tolist()) == ([0], [1])
