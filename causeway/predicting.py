"""A trained model, and its answers."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import islice

from causeway.calls import Names, Place, Sources, public_call, public_steps, some_sources
from causeway.cores import start_worker
from causeway.results import Prediction
from extractors.rulebook import user_rules
from models.predictor.questions import Questioner, Questions
from schemas.errors import UserError
from schemas.options import PredictOptions
from schemas.paths import expanded
from schemas.records import Judgment
from schemas.rules import TextSettings
from schemas.storage.folders import read_manifest
from schemas.storage.manifests import ModelManifest

BATCH = 256  # cases that the model takes at once


class Model:
    def __init__(self, path: Place) -> None:
        # Not at the top, so that `predicted` sets its workers going first.
        from models.predictor import model as stored
        from models.predictor.prediction import Predictor

        self.path = expanded(path)
        self._predictor = Predictor(stored.Model.load(self.path))

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    @property
    def is_fictional(self) -> bool:
        """Whether it was trained on the bundled sample."""
        return self._predictor.model.is_fictional

    @property
    def _settings(self) -> TextSettings:
        return self._predictor.model.text_settings

    @public_call()
    def predict(self, texts: Names, *, attention: bool = False, reasons: bool = False) -> list[Prediction]:
        """A prediction for each judgment or account of facts, in order. A lone string is one text."""
        judgments = map(self._understand, [texts] if isinstance(texts, str) else texts)
        predictions = []
        while batch := list(islice(judgments, BATCH)):
            predictions += self._answers(Questions.of(batch, self._predictor.preparer), attention, reasons)
        return predictions

    @public_call()
    def predict_sources(
        self,
        sources: Sources,
        *,
        attention: bool = False,
        reasons: bool = False,
        rules: Place | None = None,
        column: Names = (),
        workers: int | None = None,
    ) -> Iterator[Prediction]:
        """A prediction for each document of the files, folders or zips."""
        options = PredictOptions.given(
            sources=some_sources(sources),
            attention=attention,
            reasons=reasons,
            rules=rules,
            column=column,
            workers=workers,
        )
        return public_steps(_predictions(options, self._settings, lambda: self))

    def _understand(self, text: str) -> Judgment:
        if not isinstance(text, str):
            raise UserError(f"A text must be a string, not {type(text).__name__}; give files to predict_sources.")
        return self._predictor.preparer.understand_text(text)

    def _answers(self, questions: Questions, attention: bool, reasons: bool) -> list[Prediction]:
        return [Prediction(**answer) for answer in self._predictor.answer(questions, attention, reasons)]


def _gathered(parts: Iterable[Questions]) -> Iterator[Questions]:
    held: list[Questions] = []
    for part in parts:
        held.append(part)
        if sum(len(own.each) for own in held) >= BATCH:
            yield Questions.joined(held)
            held = []
    if held:
        yield Questions.joined(held)


def _predictions(
    options: PredictOptions, settings: TextSettings, load: Callable[[], Model]
) -> Generator[Prediction, None, None]:
    """All processes read and prepare the cases, and only this one holds the model."""
    from loky import cpu_count

    from extractors.corpus.parallel import Cores, mapped_records
    from extractors.readers.sources import find_files
    from models.threads import on_threads

    reading = settings.with_rules(user_rules(options.rules, options.column))
    work, core_count = partial(Questioner, settings, reading), cpu_count()
    # The model takes about as long as all that comes before it, so its threads get half of the cores.
    cores = Cores(options.workers or 1 + core_count // 2, start_worker)

    def predictions() -> Generator[Prediction, None, None]:
        with mapped_records(work, find_files(options.sources), reading.rules, cores) as parts:
            model = load()
            if model._settings != settings:
                raise UserError(f"{model.path} was replaced just as it was opened; run the command again.")
            for questions in _gathered(parts):
                with on_threads(max(1, core_count - parts.others_at_work())):
                    answers = model._answers(questions, options.attention, options.reasons)
                yield from answers

    return predictions()


def predicted(options: PredictOptions, load: Callable[[], Model]) -> Generator[Prediction, None, None]:
    """For a model that is yet to be loaded, which takes as long as preparing a few thousand cases."""
    return _predictions(options, read_manifest(expanded(options.model).absolute(), ModelManifest).text, load)


@public_call()
def load_model(path: Place) -> Model:
    return Model(path)
