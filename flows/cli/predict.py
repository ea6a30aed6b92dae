"""`causeway predict`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from extractors.preparation import preparer
from extractors.rulebook import user_rules
from flows.cli.output import print_json, tell
from models.predictor.model import Model
from models.predictor.prediction import Predictor, why_unanswerable
from schemas.errors import UserError
from schemas.options import PredictOptions
from schemas.records import Judgment

BATCH = 1024


def _judgments(options: PredictOptions, predictor: Predictor) -> Iterator[Judgment]:
    if options.text is not None:
        yield predictor.preparer.understand_text(options.text)
        return
    from extractors.readers import read_records

    settings = predictor.preparer.settings.with_rules(user_rules(options.rules, options.column))
    yield from map(preparer(settings).understand_new, read_records(options.sources, settings.rules))


def _show(answer: dict[str, Any]) -> None:
    if answer["message"]:
        print(f"{answer['id']}: {answer['message']}")
        return
    print(f"{answer['id']}:")
    for choice in (answer, *(other for other in answer["alternatives"] if other["probability"] >= 0.005)):
        print(f"  {choice['probability']:6.1%}  {' › '.join(choice['cause_path'])}")
    sure = answer["confident"]
    print(f"  confident of: {sure['cause']} ({sure['probability']:.1%})" if sure else "  confident of: no level")
    for level in answer.get("attention", ()):
        print(f"  attended to for {level['cause']}: {' '.join(word['word'] for word in level['words'])}")


def predict(options: PredictOptions) -> None:
    if bool(options.sources) == (options.text is not None):
        raise UserError("Give either sources or --text: `causeway predict MODEL (SOURCE... | --text TEXT)`.")
    if options.text is not None and (why := why_unanswerable(options.text)):
        raise UserError(why)
    predictor = Predictor(Model.load(options.model))
    if predictor.model.is_fictional:
        tell("This model was trained on the fictional sample; build on real judgments before relying on it.")
    judgments = _judgments(options, predictor)
    while batch := list(islice(judgments, BATCH)):
        for answer in predictor.predict(batch, options.attention):
            (print_json if options.as_json else _show)(answer)
