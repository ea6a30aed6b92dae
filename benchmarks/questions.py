"""A civil model on one-line lay questions, on excerpts, and on text outside its field; and how honest its reasons are.

python -m benchmarks.questions MODEL [--dataset DATASET] [--development]

The questions are model-written and model-labelled. Tune with --development, which reads other questions, CAIL2018's
facts in place of LeCaRD's queries, and the dataset's validation split.
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.corpus import CORPUS
from models.predictor.metrics import calibration
from models.predictor.model import Model
from models.predictor.prediction import Predictor
from models.predictor.questions import Question
from schemas.causes import cause_tree
from schemas.storage.dataset import Dataset

LOAN = "被告向原告借款五万元，到期后经多次催要仍未归还。"
UNRELATED = (
    "鸡翅划两刀，用可乐和酱油泡半小时，煎到两面上色后焖熟。",
    "糯米提前一晚泡好，包上红枣，扎紧后煮两个钟头。",
    "和面时水要分次加，醒二十分钟再擀皮，饺子才不容易破。",
    "本届马拉松吸引了三万名跑者，肯尼亚名将刷新了赛会纪录。",
    "今年夏粮再获丰收，小麦单产比上年提高百分之二。",
    "考古队在遗址中发现了一批青铜器，年代约为商代晚期。",
    "市政府昨天公布了老旧公园改造计划，明年五月前全部完工。",
    "联合国秘书长呼吁各方立即停火，恢复人道主义援助。",
    "长江是亚洲最长的河流，流经十一个省级行政区。",
    "My landlord will not give my deposit back.",
)
LENGTHS = (20, 50, 100, 200)
EXCERPTS = 400
EXPLAINED = 40


def ask(predictor, texts, reasons=False):
    return predictor.predict([predictor.preparer.understand_text(text) for text in texts], reasons=reasons)


def declined(predictor, texts):
    return f"{sum(bool(predictor._message(Question.of(predictor.preparer.understand_text(text)))) for text in texts)} of {len(texts)}"


def score_questions(predictor, questions):
    """A declined question is wrong at every level."""
    answers = ask(predictor, [question["text"] for question in questions])
    truth = [list(cause_tree("civil").forms[question["cause"]]) for question in questions]
    for name, depth in (("top level", 1), ("branch", 2), ("cause", None)):
        right = sum(answer["cause_path"][:depth] == path[:depth] for answer, path in zip(answers, truth, strict=True))
        print(f"Questions with the right {name}: {right} of {len(questions)}")
    print(f"  mean probability {np.mean([answer['probability'] or 0 for answer in answers]):.2f}")
    print(f"  declined: {sum(bool(answer['message']) for answer in answers)}")


def score_openings(predictor, cases):
    """The first characters of each fact."""
    classes = predictor.model.labels.encode([case["cause_path"] for case in cases])
    for length in LENGTHS:
        table = pa.table({"fact": [case["fact"][:length] for case in cases], "claim": [""] * len(cases)})
        probabilities = predictor.model.probabilities(predictor.preparer.with_words(table))
        said, is_right = probabilities.max(1), probabilities.argmax(1) == classes
        error, _ = calibration(said, is_right)
        print(f"First {length} characters: right {is_right.mean():.2f}, said {said.mean():.2f}, error {error:.2f}")


def score_reasons(predictor, name, texts):
    """The mean fall in the answer's probability without its reasons, and without as many other words at random."""
    random, falls = np.random.default_rng(0), []
    for text, answer in zip(texts, ask(predictor, texts, reasons=True), strict=True):
        if answer["message"]:
            continue
        reasons = [reason["word"] for reason in answer["reasons"]]
        (words,) = predictor.preparer.segmenter.cut_array(pa.array([text])).to_pylist()
        others = random.permutation(sorted({word for word in words if word.isalpha()} - set(reasons)))
        left = [probability_without(predictor, text, gone, answer) for gone in (reasons, others[: len(reasons)])]
        falls.append(answer["probability"] - np.array(left))
    own, other = np.mean(falls, 0)
    print(f"Fall in probability on {len(falls)} {name}: {own:.3f} without the reasons, {other:.3f} without others")


def probability_without(predictor, text, words, answer):
    for word in words:
        text = text.replace(word, "")
    cases = predictor.preparer.model_inputs([predictor.preparer.understand_text(text)])
    return predictor.model.probabilities(cases)[0, predictor.model.labels.class_index[tuple(answer["cause_path"])]]


def criminal_facts(is_development):
    if is_development:
        with gzip.open(CORPUS / "cail2018" / "valid-sample.json.gz", "rt", encoding="utf-8") as lines:
            return [json.loads(line)["fact"] for line in lines][:EXCERPTS]
    lines = (CORPUS / "retrieval" / "lecard-queries.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]


def measure(model, dataset, is_development):
    predictor = Predictor(model)
    source = Path(__file__).with_name("questions-development.jsonl" if is_development else "questions.jsonl")
    questions = [json.loads(line) for line in source.read_text("utf-8").splitlines()]
    (loan,) = ask(predictor, [LOAN])
    print(f"The README's example: {loan['cause']} {loan['probability']}")
    score_questions(predictor, questions)
    print(f"Criminal facts declined: {declined(predictor, criminal_facts(is_development))}")
    print(f"Unrelated texts declined: {declined(predictor, UNRELATED)}")
    score_reasons(predictor, "questions", [question["text"] for question in questions])
    if dataset:
        split = "validation" if is_development else "test"
        cases = Dataset(dataset).read(split, ["claim", "fact", "cause_path"]).to_pylist()
        np.random.default_rng(0).shuffle(cases)
        texts = [case["claim"] + case["fact"] for case in cases]
        print(f"Its own {split} cases declined: {declined(predictor, texts)}")
        score_openings(predictor, cases[:EXCERPTS])
        score_reasons(predictor, "cases", texts[:EXPLAINED])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--dataset", help="the dataset that it was trained on")
    parser.add_argument("--development", action="store_true", help="use what may be tuned on")
    options = parser.parse_args()
    measure(Model.load(options.model), options.dataset, options.development)


if __name__ == "__main__":
    main()
