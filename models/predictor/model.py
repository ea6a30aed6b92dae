"""A trained cause predictor, and its folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from models.predictor.labels import LabelTree
from models.predictor.mixture import Mixture
from models.predictor.scorers import Saved, Scorer, restore
from schemas.errors import UserError
from schemas.rules import TextSettings
from schemas.storage.folders import read_json, read_manifest, write_json


@dataclass
class Model:
    labels: LabelTree
    scorers: Sequence[Scorer]
    mixture: Mixture
    seen: np.ndarray
    """Hashes of the cases that it was trained or tuned on."""
    about: dict[str, Any]
    """Its name, case type, text settings, class counts and training history."""

    @property
    def is_fictional(self) -> bool:
        return self.about["fictional"]

    @property
    def case_type(self) -> str:
        return self.about["case_type"]

    @property
    def text_settings(self) -> TextSettings:
        return TextSettings.model_validate(self.about["text"])

    def probabilities(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray:
        """A row a case and a column a class. `cases` has a dataset's text and word columns."""
        return self.mixture.probabilities([scorer.scores(cases) for scorer in self.scorers])

    def attention(self, cases: pa.Table, classes: np.ndarray) -> Iterator[tuple[list[str], np.ndarray]]:
        """Words and their weights at each level, or nothing from a model that does not attend."""
        attend = getattr(self.scorers[0], "attention", None)
        return attend(cases, classes) if attend else iter(())

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the model's files, and return what belongs in its manifest."""
        saved = [scorer.saved() for scorer in self.scorers]
        arrays = {
            f"{i}.{name}": np.ascontiguousarray(array)
            for i, scorer in enumerate(saved)
            for name, array in scorer.arrays.items()
        }
        (folder / "weights.safetensors").write_bytes(save({**arrays, "seen": self.seen}))
        write_json(folder / "vocabulary.json", [scorer.vocabulary for scorer in saved])
        write_json(folder / "causes.json", self.labels.classes)
        scorers = [{"kind": scorer.kind, "settings": scorer.settings} for scorer in saved]
        write_json(folder / "settings.json", {"scorers": scorers, "blend": self.mixture._asdict()})
        return self.about

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        folder = Path(path)
        manifest = read_manifest(folder, "model")
        try:
            arrays = load_file(folder / "weights.safetensors")
            settings, vocabularies, causes = (
                read_json(folder / f"{name}.json") for name in ("settings", "vocabulary", "causes")
            )
        except (OSError, ValueError, SafetensorError):
            raise UserError(
                f"The model in {folder} has a missing or damaged file; copy it whole, or train it again."
            ) from None
        labels, scorers = LabelTree(causes), []
        for i, (scorer, words) in enumerate(zip(settings["scorers"], vocabularies, strict=True)):
            own = {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{i}.")}
            scorers.append(restore(Saved(scorer["kind"], scorer["settings"], words, own), labels))
        return cls(labels, scorers, Mixture(**settings["blend"]), arrays["seen"], manifest)
