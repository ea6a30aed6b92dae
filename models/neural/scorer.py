"""A neural network and its vocabulary, as a scorer."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import torch

from models.baselines.attributes import AttributeCharge
from models.baselines.fact_law import FactLaw
from models.baselines.neural import TextCnn, TextLstm
from models.hlcp.network import Hlcp
from models.neural.network import Network, NeuralSettings
from models.neural.vocabulary import ROOT, SPECIAL, Vocabulary
from models.predictor.labels import LabelTree
from models.predictor.scorers import Saved

if TYPE_CHECKING:
    from models.neural.lessons import Split
    from models.neural.training import Run
    from models.predictor.examples import Examples

FORMAT_1 = {"prunes": True}  # what a network did before it had a setting for it


class NetworkScorer:
    def __init__(
        self, name: str, settings: NeuralSettings, vocabulary: Vocabulary, labels: LabelTree, names: list[list[str]]
    ) -> None:
        """`names` holds the words of each node's name or, for FACT, of each article."""
        self._name, self._names, self.vocabulary = name, names, vocabulary
        words = len(vocabulary.words)
        numbers = vocabulary.encode(pa.array(names))
        numbered = [numbers.row(i).tolist() for i in range(numbers.rows)]
        if name == "hlcp":
            self.network: Network = Hlcp(settings, words, labels, numbered)
        elif name == "fact-law":
            self.network = FactLaw(settings, words, len(labels.classes), numbered)
        elif name == "attribute":
            self.network = AttributeCharge(settings, words, labels)
        else:
            self.network = {"cnn": TextCnn, "lstm": TextLstm}[name](settings, words, len(labels.classes))

    def scores(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray:
        return self.network.score_all(self.vocabulary.encode(self.network.settings.reading.of(cases)))

    def attention(self, cases: pa.Table, classes: np.ndarray) -> Iterator[tuple[list[str], np.ndarray]]:
        """Each case's words, and their weights at each step towards its class. Nothing, unless the network attends."""
        network = self.network
        if not isinstance(network, Hlcp) or network.settings.without == "attention":
            return
        read = network.settings.reading.of(cases)
        targets = torch.tensor(classes, device=network.embedding.weight.device)
        with torch.no_grad():
            batches = zip(network.eval().batches(self.vocabulary.encode(read), 128), targets.split(128), strict=True)
            weights = [case.cpu().numpy() for batch, own in batches for case in network.attention(batch, own)]
        shown = ([" ‖ " if word in SPECIAL else word for word in words] for words in read.to_pylist())
        yield from zip(shown, weights, strict=True)

    def saved(self) -> Saved:
        settings = {"network": self._name, "names": self._names, **self.network.settings.model_dump()}
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}
        return Saved("network", settings, self.vocabulary.words, arrays)

    @classmethod
    def restored(cls, saved: Saved, labels: LabelTree) -> Self:
        settings = NeuralSettings.model_validate(FORMAT_1 | saved.settings)
        scorer = cls(saved.settings["network"], settings, Vocabulary(saved.vocabulary), labels, saved.settings["names"])
        scorer.network.load_state_dict({name: torch.from_numpy(array) for name, array in saved.arrays.items()})
        return scorer

    @classmethod
    def trained(
        cls,
        name: str,
        settings: NeuralSettings,
        examples: "Examples",
        run: "Run",
        embeddings: str | None = None,
        names: list[list[str]] | None = None,
        supervise: "Callable[[Network, Split], Split] | None" = None,
    ) -> tuple[Self, list[dict[str, float]]]:
        """`supervise` readies the new network, and adds further targets for its loss to the train split."""
        from extractors.preparation import preparer
        from models.neural.embeddings import evened, loaded_vectors, trained_vectors
        from models.neural.lessons import Split, of_every_cause
        from models.neural.training import fit
        from models.predictor.examples import TOKENS

        def read(split: str) -> Iterator[pa.ListArray]:
            return map(settings.reading.of, examples.batches(split, TOKENS))

        cut = preparer(examples.dataset.manifest.text).segmenter.cut
        names = names or [cut(node[-1]) if node else [SPECIAL[ROOT]] for node in examples.labels.nodes]
        least = 5 if len(examples.order) > 2000 else 2
        vocabulary = Vocabulary.of(read("train"), (word for words in names for word in words), least)
        train, validation = (
            Split(vocabulary.store(read(s), run.work / s), examples.classes[s]) for s in ("train", "validation")
        )
        if embeddings:
            table = loaded_vectors(embeddings, vocabulary.words, run.seed)
            settings = settings.model_copy(update={"word_size": table.shape[1]})
        if settings.article_weight:
            settings = settings.model_copy(update={"articles": len(examples.articles.names)})
        order = examples.order
        if name == "hlcp":
            train, order = of_every_cause(train.cases, examples, settings)
        torch.manual_seed(run.seed)
        scorer = cls(name, settings, vocabulary, examples.labels, names)
        if not (run.work / "checkpoint").exists():
            if not embeddings:
                run.say("Training word vectors.")
                table = trained_vectors(
                    train.cases, examples.order, len(vocabulary.words), settings.word_size, run.seed
                )
                table = evened(table, run.seed) if settings.evens_vectors else table
            scorer.network.embedding.weight.data.copy_(torch.from_numpy(table))
        scorer.network.to(run.device)
        if supervise:
            train = supervise(scorer.network, train)
        return scorer, fit(scorer.network, train, order, validation, run)
