from types import SimpleNamespace

import pyarrow as pa
import pytest
import torch

from extractors.preparation import preparer
from models.baselines import fact_law
from models.baselines.attributes import ATTRIBUTES, NOT_APPLICABLE, charge_attributes
from models.baselines.statutes import read_statutes
from models.neural.training import Run
from models.predictor.choices import check_trainable
from models.predictor.examples import TOKENS
from models.predictor.experiments import train_arguments
from models.predictor.fitting import fit_model
from models.predictor.scorers import restore
from schemas.causes import cause_tree
from schemas.errors import UserError
from schemas.options import TrainOptions
from schemas.records import Record
from tests import fiction, files

# The numbers are those that the fictional judgments cite; the wording is made up.
STATUTE = """中华人民共和国刑法
第一章 示例
第一百三十三条之一 喝醉以后开车上路的，处拘役。
第二百三十四条　动手打伤别人的，处有期徒刑。
第二百三十四条所说的打伤，以鉴定为准。
第二章 财产
第264条 偷拿别人财物的，处罚金。
第二百六十六条 编造谎话骗取钱财的，处罚金。
附则
本文纯属虚构。
"""
ARTICLES = {
    "《刑法》第一百三十三条之一": "喝醉以后开车上路的，处拘役。",
    "《刑法》第二百三十四条": "动手打伤别人的，处有期徒刑。第二百三十四条所说的打伤，以鉴定为准。",
    "《刑法》第二百六十四条": "偷拿别人财物的，处罚金。",
    "《刑法》第二百六十六条": "编造谎话骗取钱财的，处罚金。",
}


@pytest.fixture
def statutes(tmp_path):
    (tmp_path / "law.txt").write_text(STATUTE, encoding="utf-8")
    return str(tmp_path / "law.txt")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("law.txt", STATUTE.encode("gb18030")),
        (
            "law.md",
            (
                "# " + STATUTE.replace("第二章", "## 第二章").replace("第264条", "**第264条**").replace("\n", "\n\n")
            ).encode(),
        ),
        ("刑法.txt", STATUTE.partition("\n")[2].encode()),
        ("law.docx", files.as_docx(STATUTE)),
    ],
    ids=["text", "markdown", "untitled", "word"],
)
def test_a_statute_is_cut_into_articles(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_statutes(str(tmp_path / name)) == ARTICLES


def test_every_charge_has_ten_attributes():
    tree, table = cause_tree("criminal"), charge_attributes()
    assert set(table) == {path[-1] for path in tree.paths if path not in tree.branching}
    assert {len(values) for values in table.values()} == {ATTRIBUTES}
    intentional = 8
    assert {values[intentional] for charge, values in table.items() if "过失" in charge} == {0}
    assert {values[intentional] for charge, values in table.items() if charge.startswith("故意")} == {1}


def unseen(crimes):
    """The test split is so small that one miss more or less would decide."""
    text = preparer(crimes.manifest.text)
    judgments = text.understand_all(Record("", text=case["text"]) for case in fiction.criminal(120, seed=1))
    cases = text.model_inputs(judgments).append_column("articles", [[own.articles for own in judgments]])
    return cases.append_column("cause_path", [[list(own.cause_paths[0]) for own in judgments]])


def learned(crimes, tmp_path, **options):
    """The network as it is loaded again, once it is seen to have learned the charges; and the cases that show it."""
    model = fit_model(crimes, TrainOptions(**options), Run(tmp_path, epochs=25))
    cases = unseen(crimes)
    scorer = restore(model.scorers[0].saved(), model.labels)
    classes, scores = model.labels.encode(cases["cause_path"].to_pylist()), scorer.scores(cases)
    assert (scores.argmax(1) == classes).mean() > 0.9
    assert scores == pytest.approx(model.scorers[0].scores(cases))
    assert scorer.scores(cases[:1]) == pytest.approx(scores[:1], abs=1e-4)
    (batch,) = scorer.network.batches(scorer.vocabulary.encode(scorer.network.settings.reading.of(cases)))
    return scorer.network, batch, cases, classes


def test_atch_learns_charges_and_attributes(crimes, tmp_path):
    network, batch, _, classes = learned(crimes, tmp_path, model="attribute")
    wanted = network.attributes[classes]
    is_right = (network.predictions(batch)[1] > 0) == wanted
    assert is_right[wanted != NOT_APPLICABLE].float().mean() > 0.9


def test_fact_learns_charges_and_attends_to_the_cited_article(crimes, statutes, tmp_path, monkeypatch):
    monkeypatch.setattr(fact_law, "CANDIDATES", 3)  # of four, so that the extractor must choose
    network, batch, cases, _ = learned(crimes, tmp_path, model="fact-law", statutes=statutes)
    _, candidates, attention = network.predictions(batch)
    for chosen in (candidates[:, 0], candidates[torch.arange(len(cases)), attention.argmax(1)]):
        is_cited = [list(ARTICLES)[n] in cited for n, cited in zip(chosen, cases["articles"].to_pylist(), strict=True)]
        assert sum(is_cited) > 0.8 * len(cases)


@pytest.mark.parametrize(
    ("case_type", "cited", "options", "message"),
    [
        ("civil", [], {"model": "attribute"}, "knows only charges"),
        ("criminal", list(ARTICLES), {"model": "fact-law", "statutes": None}, "--statutes FILE"),
        ("criminal", [], {"model": "fact-law"}, "cites an article"),
        ("civil", ["《民法典》第六条"], {"model": "fact-law"}, "such as 《民法典》第六条"),
        ("criminal", [], {"model": "svm"}, "is for --model fact-law"),
    ],
)
def test_a_model_that_cannot_apply_says_why(statutes, case_type, cited, options, message):
    dataset = SimpleNamespace(
        folder="d",
        manifest=SimpleNamespace(settings=SimpleNamespace(case_type=case_type)),
        batches=lambda *_: [pa.record_batch({"articles": pa.array([cited], pa.list_(pa.string()))})],
    )
    with pytest.raises(UserError, match=message):
        check_trainable(dataset, TrainOptions(**{"statutes": statutes} | options))


def test_table_3_has_the_models_that_apply():
    assert train_arguments("criminal", "law.md").keys() - train_arguments("civil", None) == {"fact-law", "attribute"}


@pytest.mark.parametrize(
    ("options", "reads_claim"), [({"model": "svm"}, True), (train_arguments("civil", None)["svm"], False)]
)
def test_only_in_table_3_does_the_svm_ignore_the_claim(crimes, tmp_path, options, reads_claim):
    model = fit_model(crimes, TrainOptions(**options), Run(tmp_path))
    scorer, cases = restore(model.scorers[0].saved(), model.labels), crimes.read("test", TOKENS)
    claiming = pa.table({"tokens": cases["tokens"], "claim_tokens": cases["tokens"].to_pylist()[::-1]})
    assert (scorer.scores(cases) != scorer.scores(claiming)).any() == reads_claim
