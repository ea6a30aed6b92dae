"""The default model's term for short and lay text, which also tells what is outside the model's field."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from models.lay import field
from models.lay.regression import Regression

UNRELATED_CLASS, OTHER_KIND_CLASS = -2, -1  # the regression's two classes after the causes
LAY_SHARPNESS = 0.9
LAY_FADE = (400, 800)  # characters
ONE_LINE = 30  # characters
TEMPERING = 0.35  # evidence adds up more slowly than the regression, which learned from short texts, believes
SURELY = 0.9
# Many a crime is also a civil wrong, so a civil model is slower to say that a matter is not its own.
SURELY_OTHER = {"civil": 0.9, "criminal": 0.6}
LIKELY = 0.7
OUTSIDE_ODDS = 3  # each of the two classes outside the field stands for many topics

UNRELATED = "This does not read as a legal matter; give the facts of a dispute or an offence."
OF_OTHER_KIND = {
    "civil": "This reads as a criminal matter, and the model knows only civil causes; use a criminal model.",
    "criminal": "This reads as a civil matter, and the model knows only criminal charges; use a civil model.",
}


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(1, keepdims=True)


def _lay_sharpness(lengths: np.ndarray | int) -> np.ndarray:
    return LAY_SHARPNESS * (ONE_LINE / np.maximum(lengths, ONE_LINE)) ** TEMPERING


def _whole_texts(cases: pa.Table | pa.RecordBatch) -> list[str]:
    return [claim + fact for claim, fact in zip(cases["claim"].to_pylist(), cases["fact"].to_pylist(), strict=True)]


class LaySettings(NamedTuple):
    case_type: str
    offsets: list[float]
    """The log prior of each class: datasets are often balanced, and the questions that people ask are not."""
    lengths: list[float]
    sharpness: list[float]
    """At each of those lengths, for a court's wording."""
    fade: list[float]
    """The lengths between which the term gives way to the rest of the model."""
    cases_are_formal: bool
    """If they are not, the rest of the model has learned from lay text too."""


@dataclass
class LayTerm:
    regression: Regression
    settings: LaySettings

    def blended(self, cases: pa.Table | pa.RecordBatch, probabilities: np.ndarray) -> np.ndarray:
        """The rest of the model's probabilities, with this term's in their place as far as each text is short."""
        texts, settings = _whole_texts(cases), self.settings
        lengths = np.array([len(text) for text in texts])
        is_lay = np.array([settings.cases_are_formal and not field.is_formal(text) for text in texts], bool)
        shares = np.where(is_lay, np.interp(lengths, LAY_FADE, (1, 0)), np.interp(lengths, settings.fade, (1, 0)))
        short = np.flatnonzero(shares)
        if not len(short):
            return probabilities
        sharpness = np.where(is_lay, _lay_sharpness(lengths), np.interp(lengths, settings.lengths, settings.sharpness))
        logits = self.regression.logits([texts[i] for i in short])[:, :UNRELATED_CLASS]
        own = softmax(sharpness[short, None] * logits + settings.offsets)
        blended = probabilities.copy()
        blended[short] += shares[short, None] * (own - probabilities[short])
        return blended

    def why_outside(self, text: str) -> str | None:
        """A court's words settle the kind of case. Without them, the regression does."""
        case_type = self.settings.case_type
        lead = field.lead_of_own_kind(text, case_type)
        if lead <= -field.LEAST_MARKS or (
            lead < 0 and field.is_formal(text) and not field.may_be_of_kind(text, case_type)
        ):
            return OF_OTHER_KIND[case_type]
        if lead >= field.LEAST_MARKS or (lead >= 0 and field.is_formal(text)):
            return None
        logits = _lay_sharpness(len(text)) * self.regression.logits([text])
        logits[:, UNRELATED_CLASS:] += np.log(OUTSIDE_ODDS)
        (chances,) = softmax(logits)
        surely = SURELY if field.may_be_of_kind(text, case_type) else SURELY_OTHER[case_type]
        if chances[OTHER_KIND_CLASS] > surely or field.sounds_only_of_other_kind(text, case_type):
            return OF_OTHER_KIND[case_type]
        if field.speaks_of_dispute(text):
            is_unrelated = chances[UNRELATED_CLASS] > SURELY
        elif field.is_personal(text):
            is_unrelated = chances[UNRELATED_CLASS] > chances[:UNRELATED_CLASS].sum()
        else:
            is_unrelated = chances[:UNRELATED_CLASS].max() < LIKELY
        return UNRELATED if is_unrelated else None

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"lay.{name}": array for name, array in self.regression._asdict().items()}

    @classmethod
    def restored(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        return cls(Regression(*(arrays[f"lay.{name}"] for name in Regression._fields)), LaySettings(**settings))
