"""A stage's cache key covers its inputs and the code and data that it runs on: no less, and no more."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xxhash

ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *from ((?:extractors|models|schemas)[\w.]*) import (\([^)]*\)|.+)", re.MULTILINE)
# Flags reach a key by their values, and where a result is put does not change it.
_NO_BEARING = ("schemas.options", "schemas.errors", "schemas.storage.files", "schemas.storage.folders")


class Stage(NamedTuple):
    modules: tuple[str, ...]
    """Those that do its work. What they import is followed."""
    data: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    """Modules that it imports but never runs."""

    def key(self, *inputs: str | bytes) -> str:
        digest = xxhash.xxh3_128(_digest(self))
        for given in inputs:
            digest.update(given if isinstance(given, bytes) else given.encode())
            digest.update(b"\0")
        return digest.hexdigest()

    def files(self) -> list[Path]:
        found: set[Path] = set()
        waiting = list(self.modules)
        while waiting:
            module = waiting.pop()
            path = _source_of(module)
            if not path or path in found or module.startswith(_NO_BEARING + self.unused):
                continue
            found.add(path)
            for imported, names in _IMPORT.findall(path.read_text(encoding="utf-8")):
                waiting += [imported, *(f"{imported}.{name}" for name in re.findall(r"\w+", names) if name.islower())]
        return sorted(found.union(*(ROOT.glob(pattern) for pattern in self.data)))


def _source_of(module: str) -> Path | None:
    stem = ROOT.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.exists()), None)


@cache
def _digest(stage: Stage) -> bytes:
    return xxhash.xxh3_128_digest(b"\0".join(path.read_bytes() for path in stage.files()))


SHARDS = Stage(
    ("extractors.corpus.sifting",),
    data=("extractors/data/*.*", "schemas/data/*.*"),
    unused=("extractors.segmentation", "schemas.storage.manifests"),
)
DATASET_FILES = Stage(("extractors.dataset.writing",))
VOLUMES = Stage(("models.ipf.store.indexing",))
TRAINING = Stage(("models.predictor.fitting",))
