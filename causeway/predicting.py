"""A trained model, and its answers."""

from collections.abc import Iterator
from itertools import islice

from causeway.calls import Names, Place, Sources, public_call, public_steps, some_sources
from causeway.results import Prediction
from extractors.preparation import preparer
from extractors.rulebook import user_rules
from models.predictor import model as stored
from models.predictor.prediction import Predictor
from schemas.errors import UserError
from schemas.options import ReadingOptions
from schemas.paths import expanded
from schemas.records import Judgment

BATCH = 1024


class Model:
    def __init__(self, path: Place) -> None:
        self.path = expanded(path)
        self._predictor = Predictor(stored.Model.load(self.path))

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    @property
    def is_fictional(self) -> bool:
        """Whether it was trained on the bundled sample."""
        return self._predictor.model.is_fictional

    @public_call()
    def predict(self, texts: Names, *, attention: bool = False, reasons: bool = False) -> list[Prediction]:
        """A prediction for each judgment or account of facts, in order. A lone string is one text."""
        several = [texts] if isinstance(texts, str) else texts
        return list(self._answers(map(self._understand, several), attention, reasons))

    @public_call()
    def predict_sources(
        self,
        sources: Sources,
        *,
        attention: bool = False,
        reasons: bool = False,
        rules: Place | None = None,
        column: Names = (),
    ) -> Iterator[Prediction]:
        """A prediction for each document of the files, folders or zips."""
        from extractors.readers import read_records

        options = ReadingOptions.given(rules=rules, column=column)
        settings = self._predictor.preparer.settings.with_rules(user_rules(options.rules, options.column))
        read = read_records(some_sources(sources), settings.rules)
        return public_steps(self._answers(map(preparer(settings).understand_new, read), attention, reasons))

    def _understand(self, text: str) -> Judgment:
        if not isinstance(text, str):
            raise UserError(f"A text must be a string, not {type(text).__name__}; give files to predict_sources.")
        return self._predictor.preparer.understand_text(text)

    def _answers(self, judgments: Iterator[Judgment], attention: bool, reasons: bool) -> Iterator[Prediction]:
        while batch := list(islice(judgments, BATCH)):
            for answer in self._predictor.predict(batch, attention, reasons):
                yield Prediction(**answer)


@public_call()
def load_model(path: Place) -> Model:
    return Model(path)
