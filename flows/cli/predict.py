"""`causeway predict`."""

from contextlib import closing
from functools import partial

import causeway
from causeway.predicting import predicted
from flows.cli.output import print_json, tell
from models.predictor.questions import why_unanswerable
from models.predictor.targets.metrics import COVERAGE
from schemas.errors import UserError
from schemas.options import PredictOptions


def _show_targets(answer: causeway.Prediction) -> None:
    if len(answer.causes) > 1:
        print(f"  all that apply: {'; '.join(answer.causes)}")
    if answer.articles:
        print(f"  articles: {' '.join(answer.articles)}")
    if answer.months_range:
        low, high = answer.months_range
        unit = "month" if answer.months == 1 else "months"
        term = f"{answer.months} {unit} ({COVERAGE:.0%} range: {low} to {high})"
        if answer.life_or_death and answer.life_or_death >= 0.05:
            term = f"life or death {answer.life_or_death:.0%}, otherwise {term}"
        print(f"  term: {term}")


def _show(answer: causeway.Prediction) -> None:
    if answer.message:
        print(f"{answer.id}: {answer.message}")
        return
    print(f"{answer.id}:")
    others = [(other.probability, other.cause_path) for other in answer.alternatives if other.probability >= 0.005]
    for probability, path in [(answer.probability, answer.cause_path), *others]:
        print(f"  {probability:6.1%}  {' › '.join(path)}")
    sure = answer.confident
    print(f"  confident of: {sure.cause} ({sure.probability:.1%})" if sure else "  confident of: no level")
    _show_targets(answer)
    if answer.reasons:
        print(f"  reasons: {' '.join(reason.word for reason in answer.reasons)}")
    for level in answer.attention or ():
        print(f"  attended to for {level.cause}: {' '.join(word.word for word in level.words)}")


def _loaded(path: str) -> causeway.Model:
    model = causeway.load_model(path)
    if model.is_fictional:
        tell("This model was trained on the fictional sample; build on real judgments before relying on it.")
    return model


def predict(options: PredictOptions) -> None:
    if bool(options.sources) == (options.text is not None):
        raise UserError("Give either sources or --text: `causeway predict MODEL (SOURCE... | --text TEXT)`.")
    if options.text is not None and (why := why_unanswerable(options.text)):
        raise UserError(why)
    show = print_json if options.as_json else _show
    if options.text is not None:
        show(*_loaded(options.model).predict(options.text, attention=options.attention, reasons=True))
        return
    with closing(predicted(options, partial(_loaded, options.model))) as answers:
        for answer in answers:
            show(answer)
