import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from models.ipf.evaluation import run_scores
from models.predictor import evaluation, metrics
from models.predictor.submissions import read_answers
from schemas.errors import UserError
from tests.conftest import write_lines

THEFT = ("侵犯财产罪", "盗窃罪")
DRUGS = ("妨害社会管理秩序罪", "走私、贩卖、运输、制造毒品罪", "走私、贩卖、运输、制造毒品罪")


@pytest.fixture
def truth(crimes):
    return crimes.read("test", ["id", "cause"]).to_pylist()


def figures_in(folder):
    return json.loads(Path(folder, "evaluation.json").read_bytes())


def guesses(random, truth, right):
    return np.where(random.random(len(truth)) < right, truth, random.integers(0, truth.max() + 1, len(truth)))


def test_no_answer_is_wrong_and_is_no_class():
    truth, predicted = np.array([0, 0, 1, 1, 2]), np.array([0, -1, 1, 0, -1])
    expected = f1_score(truth, predicted, labels=[0, 1, 2], average="macro")
    assert metrics.summary(truth, predicted)["macro_f1"] == pytest.approx(expected)
    assert metrics.hierarchical_f1(truth, predicted, np.eye(3, dtype=bool)) == pytest.approx(2 * 2 / (5 + 3))


def test_copies_in_a_group_do_not_narrow_an_interval():
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 100)
    predicted, groups = guesses(random, truth, 0.6), np.arange(100).astype(str)
    once = metrics.bootstrap(truth, predicted, groups, 2000)
    tenfold = metrics.bootstrap(np.tile(truth, 10), np.tile(predicted, 10), np.tile(groups, 10), 2000)
    np.testing.assert_allclose(list(tenfold.values()), list(once.values()))
    expected = stats.bootstrap([truth == predicted], np.mean, method="percentile", random_state=0).confidence_interval
    assert once["accuracy"] == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize("measure", metrics.COMPARED)
def test_the_paired_test_agrees_with_scipy(measure):
    random = np.random.default_rng(1)
    truth = random.integers(0, 4, (10, 5))  # a row is a group
    both = np.vstack([guesses(random, truth.ravel(), right).reshape(truth.shape) for right in (0.7, 0.5)])

    def lead(ours, theirs):
        true = truth[ours % 10].ravel()
        first, second = (metrics.summary(true, both[rows].ravel())[measure] for rows in (ours, theirs))
        return first - second

    rows = np.arange(10), np.arange(10, 20)
    exact = stats.permutation_test(rows, lead, permutation_type="samples", vectorized=False)
    drawn = stats.bootstrap(
        rows, lead, paired=True, vectorized=False, method="percentile", n_resamples=2000, random_state=0
    )
    groups = np.repeat(list("abcdefghij"), 5)
    test = metrics.paired_test(truth.ravel(), both[:10].ravel(), both[10:].ravel(), groups)[measure]
    assert test["difference"] == pytest.approx(exact.statistic)
    assert test["p_value"] == pytest.approx(exact.pvalue, abs=0.03)
    assert test["interval"] == pytest.approx(drawn.confidence_interval, abs=0.025)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.jsonl", pl.DataFrame.write_ndjson),
        ("a.json", pl.DataFrame.write_json),
        ("a.parquet", pl.DataFrame.write_parquet),
        ("a.xlsx", pl.DataFrame.write_excel),
        ("a.csv", lambda frame, path: frame.with_row_index("").write_csv(path, include_bom=True)),
        ("a.tsv", lambda frame, path: frame.rename(str.upper).write_csv(path, separator="\t")),
        ("gb.csv", lambda frame, path: path.write_bytes(frame.write_csv().encode("gb18030"))),
    ],
)
def test_predictions_are_read_as_people_save_them(crimes, truth, tmp_path, name, save):
    save(pl.DataFrame(truth).reverse().with_columns(probability=0.75), tmp_path / name)
    figures = evaluation.evaluate(read_answers(tmp_path / name, crimes))
    assert (figures["accuracy"], figures["calibration_error"], figures["top_3_accuracy"]) == (1, 0.25, None)


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        ({"cause": " 盗窃"}, THEFT),
        ({"cause": "盜竊罪"}, THEFT),
        ({"cause": "侵犯财产罪 > 盗窃罪"}, THEFT),
        ({"cause": list(THEFT)}, THEFT),
        ({"causes": "盗窃罪；诈骗罪"}, THEFT),
        ({"cause": "贩卖毒品罪"}, DRUGS),
        ({"cause": "/".join(DRUGS[:2])}, DRUGS[:2]),
        ({"cause": DRUGS[1], "cause_path": DRUGS[:2]}, DRUGS[:2]),
        ({"cause": "盗窃罪", "cause_path": DRUGS}, THEFT),
        ({"cause": "诈骗罪/盗窃罪"}, None),
        ({"cause": "民间借贷纠纷"}, None),
        ({"cause": 3}, None),
    ],
)
def test_a_cause_under_any_name(crimes, truth, tmp_path, row, meant):
    answers = read_answers(write_lines(tmp_path / "a.jsonl", [{"id": truth[0]["id"], **row}]), crimes)
    assert (answers.given[0].cause, answers.unknown.total()) == (meant, meant is None)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("id,cause\nID,盗窃罪\nID,诈骗罪\n", "both a.csv:2 and a.csv:3"),
        ("id,cause\n1,盗窃罪\n2,盗窃罪\n", "2 of the 2 ids in a.csv, such as 1, are not in the test split"),
        ("id,label\nID,盗窃罪\n", "no `id` and `cause`"),
        ("id,cause,probability\nID,盗窃罪,87\n", "probability at a.csv:2"),
        ("id,cause\n", "holds no predictions"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(crimes, truth, tmp_path, written, message):
    (tmp_path / "a.csv").write_text(written.replace("ID", truth[0]["id"]), encoding="utf-8")
    with pytest.raises(UserError, match=message):
        read_answers(tmp_path / "a.csv", crimes)


def test_a_models_own_predictions_score_the_same_and_a_file_is_compared(crimes, truth, causeway, tmp_path):
    causeway("train", crimes.folder, "--model", "svm", "--out", tmp_path / "svm")
    causeway("evaluate", "--predictions", tmp_path / "svm/predictions.jsonl", crimes.folder)
    own, again = figures_in(tmp_path / "svm"), figures_in(tmp_path / "svm-predictions-evaluation")
    assert again == own | {"model": "predictions.jsonl"}

    rows = [truth[1] | {"cause": "<b>无罪"}, *truth[2:], {"id": "other", "cause": "盗窃罪"}]
    file = write_lines(tmp_path / "bert.jsonl", rows)
    said = causeway("evaluate", "--predictions", file, crimes.folder, "--against", tmp_path / "svm").err
    figures = figures_in(tmp_path / "bert-evaluation")
    assert [figures[name] for name in ("without_prediction", "with_unknown_cause", "not_in_test_split")] == [1, 1, 1]
    assert figures["accuracy"] == 1 - 2 / len(truth)
    assert figures["against"]["accuracy"]["difference"] == pytest.approx(figures["accuracy"] - own["accuracy"])
    assert "no prediction for 1 of" in said
    assert "&lt;b&gt;无罪" in (tmp_path / "bert-evaluation/report.html").read_text(encoding="utf-8")
    causeway("evaluate", tmp_path / "svm", crimes.folder, "--predictions", file, fails="not both")


def test_a_files_articles_and_terms_are_scored(crimes, tmp_path):
    rows = crimes.read("test", ["id", "cause", "articles"]).to_pylist()
    file = write_lines(tmp_path / "a.jsonl", [row | {"months": 6, "months_range": [0, 300]} for row in rows[1:]])
    answers = read_answers(file, crimes)
    figures = evaluation.evaluate(answers)
    assert figures["sets"]["offence_articles"]["exact_match"] == 1 - 1 / len(rows)
    assert figures["term"]["coverage"] == 1
    again = read_answers(write_lines(tmp_path / "b.jsonl", answers.lines()), crimes)
    assert evaluation.evaluate(again) == figures | {"model": "b.jsonl"}


@pytest.mark.parametrize("scores", [[1234.5] * 100, [3.0, 3.0, 3.0 - 1e-9, 0.0, 0.0, 0.0]])
def test_a_runs_order_survives_single_precision(scores):
    read = np.array([f"{score:.9g}" for score in run_scores(scores)]).astype(np.float32)
    assert (np.diff(read) < 0).all()
    assert read == pytest.approx(scores, rel=1e-4, abs=1e-6)
