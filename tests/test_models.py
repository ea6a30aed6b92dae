import json
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from models.neural.training import Run
from models.predictor import metrics
from models.predictor.fitting import fit_model
from models.predictor.labels import LabelTree
from models.predictor.model import Model
from schemas.options import TrainOptions
from schemas.storage.dataset import Dataset
from tests import fiction
from tests.conftest import manifest_of, serverless, write_lines
from tests.judgments import LOAN

COLUMNS = ["fact", "claim", "tokens", "claim_tokens"]


def test_metrics_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth, predicted = random.integers(0, 9, 200), random.integers(2, 12, 200)
    expected = [
        accuracy_score(truth, predicted),
        *precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)[:3],
    ]
    assert list(metrics.summary(truth, predicted).values()) == pytest.approx(expected)


def test_hierarchical_f1_and_calibration_by_hand():
    labels = LabelTree([("a", "b"), ("a", "c", "d")])
    assert metrics.hierarchical_f1(np.array([0]), np.array([1]), labels.under[1:]) == pytest.approx(2 * 1 / 5)
    assert metrics.calibration(np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 0, 1, 1]))[0] == pytest.approx(0.45)


def test_predict_from_text_and_from_sources(sample, causeway, tmp_path):
    (answer,) = causeway("predict", sample / "model", "--text", LOAN, "--json", "--attention").lines
    assert answer["cause_path"] == ["合同、准合同纠纷", "合同纠纷", "借款合同纠纷", "民间借贷纠纷"]
    assert [level["cause"] for level in answer["attention"]] == answer["cause_path"]
    assert answer["probability"] > answer["alternatives"][0]["probability"]
    assert any("借" in reason["word"] for reason in answer["reasons"])
    (theft,) = causeway("predict", sample / "model", "--text", "被告人窃取他人手机，后被抓获。", "--json").lines
    assert (theft["cause"], "criminal matter" in theft["message"]) == (None, True)
    records = fiction.civil(12, seed=3)
    unlabelled = [{"id": record["id"], "text": record["text"]} for record in records]
    source = write_lines(
        tmp_path / "new.jsonl",
        [*unlabelled, {"id": "e", "text": ""}, {"id": "l", "fact": "He never paid the money back."}],
    )
    *answers, empty, latin = causeway("predict", sample / "model", source, "--json").lines
    assert [answer["cause"] for answer in answers] == [record["cause"] for record in records]
    assert (empty["cause"], latin["cause"]) == (None, None)
    assert "too little Chinese" in latin["message"]
    causeway("predict", sample / "model", "--text", " ", fails="no facts")


def test_a_raw_judgment_is_prepared_exactly_as_in_training(sample):
    from extractors.preparation import preparer

    text = preparer(Model.load(sample / "model").text_settings)
    stored = Dataset(sample / "dataset").read("train", ["id", *COLUMNS])
    raw = {record["id"]: record["text"] for record in fiction.sample("civil")}
    assert (
        text.model_inputs([text.understand_text(raw[name]) for name in stored["id"].to_pylist()]).to_pylist()
        == stored.select(COLUMNS).to_pylist()
    )


def test_a_seeded_run_repeats_and_resumes_whatever_the_row_order(sample, tmp_path):
    def fit(dataset, work, say=lambda _: None):
        (tmp_path / work).mkdir(exist_ok=True)
        return fit_model(Dataset(dataset), TrainOptions(), Run(tmp_path / work, 1, 4, say))

    def die(message):
        if message.startswith("Epoch 3"):
            raise KeyboardInterrupt

    shuffled = shutil.copytree(sample / "dataset", tmp_path / "shuffled")
    train = shuffled / "data/train-00000.parquet"
    pl.read_parquet(train.read_bytes()).reverse().write_parquet(train)
    with pytest.raises(KeyboardInterrupt):
        fit(shuffled, "killed", die)
    said, cases = [], Dataset(shuffled).read("test", COLUMNS)
    resumed = fit(shuffled, "killed", said.append)
    assert said[0] == "Resuming after epoch 2."
    np.testing.assert_array_equal(resumed.probabilities(cases), fit(sample / "dataset", "whole").probabilities(cases))


def test_a_bare_module_run_trains_on_the_default_build(sample, tmp_path):
    shutil.copytree(sample / "dataset", tmp_path / "data/civil/dataset")
    subprocess.run([sys.executable, "-m", "flows.train"], cwd=tmp_path, env=serverless(), check=True)
    assert {path.suffix for path in (tmp_path / "data/civil/model").iterdir()} == {
        ".json",
        ".jsonl",
        ".safetensors",
        ".html",
    }


def test_evaluation_leaves_out_what_was_trained_on_and_misses_what_was_never_seen(sample, causeway, tmp_path):
    # With a title that agreed with the text, the court's own cause would stand.
    strange = [
        record | {"cause": "赠与合同纠纷", "title": "赠与合同纠纷一审民事判决书"}
        for record in fiction.civil(20, seed=7)
    ]
    source = write_lines(tmp_path / "cases.jsonl", fiction.sample("civil") + strange)
    causeway("build", "civil", source, "--out", tmp_path, "--only", "dataset", "--seed", 3)
    causeway("evaluate", sample / "model", tmp_path / "dataset", "--out", tmp_path / "scores")
    figures = json.loads((tmp_path / "scores/evaluation.json").read_text(encoding="utf-8"))
    assert figures["left_out_as_trained_on"] > 5
    assert figures["cases"] + figures["left_out_as_trained_on"] == manifest_of(tmp_path / "dataset")["counts"]["test"]
    assert figures["of_unseen_causes"] == 2
    assert figures["accuracy"] <= 1 - 2 / figures["cases"]


def test_one_command_makes_the_papers_tables_from_models_that_load_again(sample, causeway, tmp_path):
    causeway("experiments", sample / "dataset", "--out", tmp_path, "--epochs", 1)
    tables = list(json.loads((tmp_path / "tables/tables.json").read_text(encoding="utf-8")).values())
    assert [len(rows) for rows in tables[:3]] == [8, 32, 4]
    test = Dataset(sample / "dataset").read("test", [*COLUMNS, "cause_path"])
    for row in tables[0] + tables[2]:
        model = Model.load(tmp_path / f"{row['model']}-seed-0")
        right = model.probabilities(test).argmax(1) == model.labels.encode(test["cause_path"].to_pylist())
        assert f"{100 * right.mean():.1f}" == row["AC"]
        assert right.mean() > 0.8 or not row["model"].endswith(("svm", "cssa"))


def test_embeddings_from_a_word2vec_file(sample, causeway, tmp_path):
    (tmp_path / "words.vec").write_text("3 4\n被告 1 0 0 1\n借款 0 1 0 0\n原告 0 0 1 0\n", encoding="utf-8")
    causeway(
        "train",
        sample / "dataset",
        "--out",
        tmp_path / "m",
        "--preset",
        "paper",
        "--embeddings",
        tmp_path / "words.vec",
        "--epochs",
        1,
    )
    assert Model.load(tmp_path / "m").scorers[0].network.embedding.weight.shape[1] == 4


@pytest.mark.parametrize(
    ("kind", "words"),
    [("model", ["predict", "--text", LOAN]), ("casebase", ["search", "--text", LOAN]), ("dataset", ["train"])],
)
def test_a_newer_format_is_refused(sample, causeway, tmp_path, kind, words):
    write_lines(tmp_path / "manifest.json", [manifest_of(sample / kind) | {"format_version": 99}])
    causeway(words[0], tmp_path, *words[1:], fails="upgrade Causeway")
