"""A trained cause predictor, and its folder."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from models.lay.term import LayTerm
from models.ngrams.scorer import NgramScorer
from models.predictor.labels import LabelTree
from models.predictor.mixture import Mixture
from models.predictor.scorers import Saved, Scorer, restore
from models.predictor.targets.evidence import Evidence
from models.predictor.targets.predicting import Targets
from schemas.rules import TextSettings
from schemas.storage.files import write_json
from schemas.storage.folders import Stored, read_whole
from schemas.storage.manifests import ModelManifest

if TYPE_CHECKING:
    from models.neural.network import Network

WORTH_A_THREAD = 32  # cases


@dataclass
class Model:
    labels: LabelTree
    scorers: Sequence[Scorer]
    mixture: Mixture
    seen: np.ndarray
    """Hashes of the cases that it was trained or tuned on."""
    manifest: ModelManifest
    lay: LayTerm | None = None
    targets: Targets | None = None

    @property
    def is_fictional(self) -> bool:
        return self.manifest.fictional

    @property
    def case_type(self) -> str:
        return self.manifest.case_type

    @property
    def text_settings(self) -> TextSettings:
        return self.manifest.text

    def probabilities(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray:
        """A row a case and a column a class. `cases` has a dataset's text and word columns."""
        mixed = self.mixture.probabilities(self._scores(cases))
        return self.lay.blended(cases, mixed) if self.lay else mixed

    def _scores(self, cases: pa.Table | pa.RecordBatch) -> list[np.ndarray]:
        """The n-gram term uses one core, so it works beside the network."""
        first, *others = self.scorers
        if len(cases) < WORTH_A_THREAD:
            return [scorer.scores(cases) for scorer in self.scorers]
        with ThreadPoolExecutor(1) as thread:
            beside = [thread.submit(scorer.scores, cases) for scorer in others]
            return [first.scores(cases), *(scores.result() for scores in beside)]

    @property
    def grams(self) -> NgramScorer | None:
        return next((scorer for scorer in self.scorers if isinstance(scorer, NgramScorer)), None)

    @property
    def network(self) -> "Network | None":
        """It is on the CPU when a model is loaded, wherever it was trained."""
        return getattr(self.scorers[0], "network", None)

    def further(self, cases: pa.Table | pa.RecordBatch, probabilities: np.ndarray) -> list[dict[str, Any]]:
        """For each case, the paths of all its `causes`, and the fields of any other target that the model has."""
        if self.targets and self.grams:
            return self.targets.predict(Evidence.of(cases, probabilities, self.labels, self.grams))
        return [{"causes": [self.labels.classes[best]]} for best in probabilities.argmax(1)]

    def attention(self, cases: pa.Table, classes: np.ndarray) -> Iterator[tuple[list[str], np.ndarray]]:
        """Words and their weights at each level, or nothing from a model that does not attend."""
        attend = getattr(self.scorers[0], "attention", None)
        return attend(cases, classes) if attend else iter(())

    def save(self, folder: Path) -> None:
        saved = [scorer.saved() for scorer in self.scorers]
        arrays = {
            f"{i}.{name}": np.ascontiguousarray(array)
            for i, scorer in enumerate(saved)
            for name, array in scorer.arrays.items()
        }
        if self.lay:
            arrays |= self.lay.arrays()
        if self.targets:
            arrays |= self.targets.arrays()
        save_file({**arrays, "seen": self.seen}, folder / "weights.safetensors")
        write_json(folder / "vocabulary.json", [scorer.vocabulary for scorer in saved])
        write_json(folder / "causes.json", self.labels.classes)
        scorers = [{"kind": scorer.kind, "settings": scorer.settings} for scorer in saved]
        lay = self.lay.settings._asdict() if self.lay else None
        targets = {"articles": self.targets.article_names} if self.targets else None
        settings = {"scorers": scorers, "blend": self.mixture._asdict(), "lay": lay, "targets": targets}
        write_json(folder / "settings.json", settings)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        return read_whole(path, ModelManifest, cls._read)

    @classmethod
    def _read(cls, stored: Stored[ModelManifest]) -> "Model":
        with stored.reading("weights.safetensors") as path:
            try:
                arrays = load_file(path)
            except SafetensorError:
                raise stored.damage("weights.safetensors") from None
        settings, vocabularies, causes = (stored.json(f"{name}.json") for name in ("settings", "vocabulary", "causes"))
        labels, scorers = LabelTree(causes), []
        for i, (scorer, words) in enumerate(zip(settings["scorers"], vocabularies, strict=True)):
            own = {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{i}.")}
            scorers.append(restore(Saved(scorer["kind"], scorer["settings"], words, own), labels))
        lay = LayTerm.restored(settings["lay"], arrays) if settings.get("lay") else None
        targets = Targets.restored(arrays, settings["targets"]["articles"]) if settings.get("targets") else None
        return cls(
            labels, scorers, Mixture(**settings["blend"]), arrays["seen"], stored.manifest, lay=lay, targets=targets
        )
