"""A dataset of any size in any number of real causes, recombined from the sentences of a built one.

    python -m benchmarks.recombined DATASET OUT CASES CAUSES

Each cause is modelled on one of DATASET's: its cases have the claim, the articles and half the sentences of a case of
that cause. The other half are from any case, which keeps the cases distinct. Most cases also have one of the few
sentences that mark their cause, so the labels can be learnt. The result passes the gate, as a build's would.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from extractors.dataset.gate import check_dataset
from extractors.dataset.profiles import profile_file
from models.predictor.ragged import Ragged, spread
from schemas.causes import cause_tree, dump_path
from schemas.storage.dataset import CASES, REJECTED, SPLITS, Dataset, data_name
from schemas.storage.manifests import Counts, DatasetManifest
from schemas.storage.publishing import publishing

CASES_A_FILE = 20_000
MARKS_A_CAUSE = 6
MARKED_SHARE = 0.8


class Recombiner:
    def __init__(self, source, causes):
        self.chance = np.random.default_rng(0)
        cases = source.read("train", ["claim", "claim_tokens", "tokens", "cause", "articles"]).combine_chunks()
        self.cases = cases.filter(pc.ends_with(pc.binary_join(cases["tokens"], ""), "。"))
        tokens = self.cases["tokens"].combine_chunks()
        self.words = tokens.flatten()
        self.sentence_bounds = np.append(0, 1 + np.flatnonzero(pc.equal(self.words, "。")))
        self.sentence_bounds = np.union1d(self.sentence_bounds, tokens.offsets)
        self.first_sentences = np.searchsorted(self.sentence_bounds, tokens.offsets)
        own_causes = self.cases["cause"].combine_chunks().dictionary_encode().indices.to_numpy()
        self.by_cause = Ragged.of([np.flatnonzero(own_causes == cause) for cause in range(own_causes.max() + 1)])

        paths = sorted(cause_tree(source.manifest.settings.case_type).paths)
        self.paths = [paths[i] for i in self.chance.choice(len(paths), causes, replace=False)]
        self.marks = self.chance.integers(len(self.sentence_bounds) - 1, size=(causes, MARKS_A_CAUSE))

    def causes(self, count):
        """Skewed as real ones are, with the rarest about a hundredth of the commonest."""
        shares = 1 / (3 + np.arange(len(self.paths)))
        return self.chance.choice(len(self.paths), count, p=shares / shares.sum())

    def _facts(self, models, causes):
        sizes = np.diff(self.first_sentences)[models]
        sentences = spread(self.first_sentences[models], sizes)
        is_swapped = self.chance.random(len(sentences)) < 0.5
        sentences[is_swapped] = self.chance.integers(len(self.sentence_bounds) - 1, size=is_swapped.sum())
        marked = np.flatnonzero(self.chance.random(len(models)) < MARKED_SHARE)
        marks = self.marks[causes[marked], self.chance.integers(MARKS_A_CAUSE, size=len(marked))]
        sentences[(sizes.cumsum() - 1)[marked]] = marks
        lengths = np.diff(self.sentence_bounds)[sentences]
        offsets = np.append(0, lengths.cumsum()[sizes.cumsum() - 1]).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, self.words.take(spread(self.sentence_bounds[sentences], lengths)))

    def table(self, name, causes):
        homes = causes % self.by_cause.rows
        models = self.by_cause.values[self.chance.integers(*(self.by_cause.offsets[homes + i] for i in (0, 1)))]
        tokens, paths = self._facts(models, causes), [self.paths[cause] for cause in causes]
        ids = [f"{name}-{row}" for row in range(len(causes))]
        columns = {
            **{name: self.cases[name].take(models) for name in ("claim", "claim_tokens", "articles")},
            "id": ids,
            "group": ids,
            "fact": pc.binary_join(tokens, ""),
            "tokens": tokens,
            "cause": [path[-1] for path in paths],
            "cause_path": paths,
            "causes": [[path[-1]] for path in paths],
            "cause_paths": [[path] for path in paths],
        }
        return pa.table({field.name: columns.get(field.name, [None] * len(ids)) for field in CASES}, CASES)


def _passed_checks(folder, manifest):
    with TemporaryDirectory() as profiles:
        for file in (folder / "data").iterdir():
            profile_file(file, manifest.text, manifest.columns, Path(profiles, file.name))
        return check_dataset(folder / "rejected.parquet", manifest, list(Path(profiles).iterdir()), Path(profiles))


def recombined(source, out, cases, causes):
    """An existing one is kept."""
    if out.exists():
        return out
    source = Dataset(source)
    recombiner, counts = Recombiner(source, causes), np.zeros(causes, int)
    sizes = dict(zip(SPLITS, (cases - cases // 10 * 2, cases // 10, cases // 10), strict=True))
    with publishing(out, DatasetManifest) as generation:
        for split, size in sizes.items():
            for number, start in enumerate(range(0, size, CASES_A_FILE)):
                own = recombiner.causes(min(CASES_A_FILE, size - start))
                counts += np.bincount(own, minlength=causes)
                table, path = recombiner.table(f"{split}-{number}", own), generation.path(data_name(split, number))
                pq.write_table(table, path, compression="zstd", row_group_size=2500)
        pq.write_table(REJECTED.empty_table(), generation.path("rejected.parquet"))
        manifest = source.manifest.model_copy(
            update={
                "fictional": True,
                "settings": source.manifest.settings.model_copy(update={"min_frequency": 1}),
                "counts": Counts(read=cases, kept=cases, rejected=0, causes=causes, **sizes),
                "cause_paths": dict(zip(map(dump_path, recombiner.paths), counts.tolist(), strict=True)),
                "content_hashes": dict.fromkeys(SPLITS, f"{cases}-{causes}"),
            }
        )
        manifest.validation = _passed_checks(generation.folder, manifest)
        generation.publish(manifest)
    return out


if __name__ == "__main__":
    recombined(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
