import json
import math
import random

import numpy as np
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score

from flows.cli import main
from models.ngrams.counting import Rows
from models.ngrams.solver import set_centres
from models.ngrams.storing import StoredRows
from models.predictor.examples import Cited
from models.predictor.joining import joined_rows
from models.predictor.ragged import Ragged
from models.predictor.targets import choosing
from models.predictor.targets.articles import citing_rates
from models.predictor.targets.causes import decode
from models.predictor.targets.labels import ArticleLabels, articles_in, offence_number, terms_in
from models.predictor.targets.metrics import SetScores
from models.predictor.targets.quantities import largest_amounts
from models.predictor.targets.term import conformal_width
from tests.conftest import write_lines

THEFT, BLOWS, CONFESSION = "《刑法》第二百六十四条", "《刑法》第二百三十四条", "《刑法》第六十七条"
STEALING = "被告人趁店内无人，撬开柜台拿走财物，经鉴定价值{}元。"
BEATING = "被告人因琐事与邻居争吵，持木棍击打对方头部，致其轻伤二级。"
DRINKING = "被告人酒后驾驶小型轿车上路，被民警拦下，血液中检出乙醇。"
KILLING = "被告人怀恨在心，持尖刀连续捅刺对方胸口，致其当场死亡。"
SCENERY = "春夏秋冬东西南北山河湖桥街巷村镇楼院晴雨风雪早晚红绿青白高低远近"


def crime(number):
    """A fictional row in CAIL2018's format. A theft's term grows with its sum, and is the less certain."""
    chance = random.Random(number)
    yuan = round(10 ** chance.uniform(3, 5.7))
    theft = (STEALING.format(yuan), "盗窃", 264, yuan**0.5 / 6 * chance.lognormvariate(0, 0.3))
    blows = (BEATING, "故意伤害", 234, chance.randint(9, 13))
    deeds = [
        [theft],
        [theft],
        [blows],
        [theft, blows],
        [(DRINKING, "危险驾驶", 133, 2)],
        [(KILLING, "故意杀人", 232, 0)],
    ]
    stories, charges, articles, months = zip(*deeds[number % len(deeds)], strict=True)
    term = {"imprisonment": round(sum(months)), "life_imprisonment": KILLING in stories, "death_penalty": False}
    scenery = "".join(chance.choices(SCENERY, k=90))
    meta = {"accusation": charges, "relevant_articles": articles, "term_of_imprisonment": term, "criminals": ["某甲"]}
    return {"fact": f"经审理查明，在{scenery}，{''.join(stories)}", "meta": meta}


@pytest.fixture(scope="module")
def model(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("targets")
    source = write_lines(folder / "cases.jsonl", map(crime, range(900)))
    flags = ["--only", "dataset", "--multi-cause", "--workers", "1"]
    main(["build", "criminal", str(source), "--out", str(folder), *flags])
    main(["train", str(folder / "dataset"), "--epochs", "1"])
    return folder / "model"


def answer_to(story, causeway, model):
    fact = f"经审理查明，在{SCENERY * 3}，{story}"
    return causeway("predict", model, "--text", fact, "--json").lines[0]


@pytest.mark.parametrize(
    ("story", "causes", "articles"),
    [
        (STEALING.format(5000), {"盗窃罪"}, {THEFT}),
        (BEATING, {"故意伤害罪"}, {BLOWS}),
        (BEATING + STEALING.format(5000), {"盗窃罪", "故意伤害罪"}, {THEFT, BLOWS}),
        # No training case has this pair.
        (DRINKING + BEATING, {"危险驾驶罪", "故意伤害罪"}, {"《刑法》第一百三十三条之一", BLOWS}),
    ],
)
def test_every_cause_and_its_article_is_predicted(causeway, model, story, causes, articles):
    answer = answer_to(story, causeway, model)
    assert (set(answer["causes"]), set(answer["articles"])) == (causes, articles)
    assert answer["causes"][0] == answer["cause"]


def test_a_term_follows_the_sum_however_it_is_written(causeway, model):
    small, large = (answer_to(STEALING.format(yuan), causeway, model) for yuan in ("2000", "三十余万"))
    assert small["months_range"][0] <= small["months"] <= small["months_range"][1] < 24 < 48 < large["months"]
    assert small["life_or_death"] < 0.1 < 0.9 < answer_to(KILLING, causeway, model)["life_or_death"]


def test_the_text_and_the_report_show_the_targets(causeway, model):
    shown = causeway("predict", model, "--text", crime(3)["fact"]).out
    assert all(words in shown for words in ("all that apply: ", THEFT, "months (80% range: "))
    figures = json.loads((model / "evaluation.json").read_text(encoding="utf-8"))
    assert figures["sets"]["causes"]["exact_match"] > 0.95
    assert figures["sets"]["offence_articles"]["mean_f1"] > 0.95
    assert 0.65 < figures["term"]["coverage"] < 1
    assert "within their range" in (model / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ([0.9, 0.9, 0.1, 0.1], [0]),  # never a cause with its ancestor
        ([0.9, 0.9, 0.8, 0.7], [0, 2, 3]),
        ([0.01, 0.001, 0.001, 0.001], [0]),
    ],
)
def test_decoding(chances, expected):
    classes = [("a", "b"), ("a",), ("a", "c"), ("d",)]
    assert decode(np.arange(4), np.array(chances), classes) == expected


def test_joined_rows_and_centres_are_sums_at_a_set_length(tmp_path):
    rows = StoredRows(tmp_path / "rows")
    rows.append(Rows(np.array([0, 2, 3]), np.array([0, 1, 1], np.int32), np.array([0.6, 0.8, 1], np.float32)))
    both = np.array([0.6, 1.8]) / math.hypot(0.6, 1.8)
    joined = joined_rows(rows, np.array([[0, 1], [1, 1]]))
    assert (joined.offsets.tolist(), joined.columns.tolist()) == ([0, 2, 3], [0, 1, 1])
    assert joined.values == pytest.approx([*both, 1])
    weights = np.ones((3, 2), np.float32)
    set_centres(rows, np.arange(2), Ragged.of([[0], [0]]), 2.0, weights)
    np.testing.assert_allclose(weights.T, [[*2 * both, 0], [0, 0, 0]], atol=1e-6)


def test_a_row_teaches_only_what_its_source_could_list():
    listed = [[THEFT], [THEFT, CONFESSION, "《刑事诉讼法》第十五条"], [], [CONFESSION, THEFT]]
    cited = articles_in(pa.table({"articles": listed}))
    labels = ArticleLabels.commonest(cited * 2)
    assert labels.names == [THEFT, CONFESSION]
    assert labels.taught(cited).tolist() == [1, 2, 0, 2]
    many = cited * 50
    rates = citing_rates(Ragged.of([[0]] * len(many)), Cited(labels.encode(many), labels.taught(many)), (1, 2))
    assert rates.min() > 0.95


def test_a_charge_does_not_learn_the_article_of_the_one_it_comes_with():
    both = Ragged.of([[0]] * 50 + [[0, 1]] * 10)
    np.testing.assert_array_equal(citing_rates(both, Cited(both, np.full(60, 2)), (2, 2)) > 0.5, np.eye(2))


@pytest.mark.parametrize(
    ("article", "number"),
    [(THEFT, 264), ("《刑法》第一百三十三条之一", 133), (CONFESSION, None), ("《合同法》第二百零六条", None)],
)
def test_offence_numbers(article, number):
    assert offence_number(article) == number


@pytest.mark.parametrize(
    ("sentences", "months"),
    [
        ([("imprisonment", 36), ("detention", 4), ("fine", None)], 36),
        ([("imprisonment", 36), ("life", None)], math.inf),
        ([("imprisonment", 36), ("imprisonment", None)], math.nan),
        ([], math.nan),
    ],
)
def test_a_cases_term_is_its_heaviest(sentences, months):
    rows = [[{"penalty": penalty, "months": own} for penalty, own in sentences]]
    np.testing.assert_equal(terms_in(pa.table({"sentences": rows})), [months])


@pytest.mark.parametrize(
    ("fact", "amounts"),
    [
        ("窃得500元，又窃得4万余元", {0: 2}),
        ("共计40,000.00元", {0: 2}),
        ("重1.5千克", {1: 150}),
        ("先后十次", {3: 5}),
        ("2016年3月，得款0元", {}),
    ],
)
def test_quantities(fact, amounts):
    assert largest_amounts(fact) == pytest.approx(amounts)


def test_a_range_holds_as_often_as_it_claims_for_nine_splits_in_ten():
    # Of errors that are uniform from 0 to 1, a width holds its own share.
    held = np.array([conformal_width(errors) for errors in np.random.default_rng(0).random((2000, 500))])
    assert (held >= 0.8).mean() > 0.88
    assert held.mean() < 0.83
    assert conformal_width(np.ones(3)) == math.inf


def test_chances_and_set_scores_equal_scikit_learns():
    generator = np.random.default_rng(0)
    signs = generator.normal(size=(3000, 3))
    applies = signs @ [1, -2, 0.5] > generator.logistic(size=3000)
    expected = LogisticRegression(C=1e6, fit_intercept=False).fit(signs, applies).coef_[0]
    np.testing.assert_allclose(choosing.fit_chances(signs, applies, np.ones(3000)), expected, atol=0.02)

    true, said, scores = generator.random((80, 5)) < 0.4, generator.random((80, 5)) < 0.4, SetScores()
    true[:, 0] = True
    for one, other in zip(true, said, strict=True):
        scores.add(np.flatnonzero(one), np.flatnonzero(other))
    mean, micro, macro = (f1_score(true, said, average=kind) for kind in ("samples", "micro", "macro"))
    assert list(scores.figures().values()) == pytest.approx([80, mean, accuracy_score(true, said), micro, macro])
