"""ATCH (Hu et al., COLING 2018): an LSTM that also predicts ten attributes that tell charges apart."""

import csv
from functools import cache

import torch
from torch import Tensor, nn

from models.baselines.neural import TextLstm
from models.neural.network import Batch, NeuralSettings
from models.predictor.labels import LabelTree
from schemas.causes import DATA

ATTRIBUTES = 10
NOT_APPLICABLE = -1
_VALUES = {"no": 0, "yes": 1, "na": NOT_APPLICABLE}


@cache
def charge_attributes() -> dict[str, list[int]]:
    """Model-labelled: yes if a charge's cases have the attribute as a rule, no if not, and na if they go either way."""
    with (DATA / "criminal-attributes.tsv").open(encoding="utf-8", newline="") as table:
        _, *rows = csv.reader(table, delimiter="\t")
    return {charge: [_VALUES[value] for value in values] for charge, *values in rows}


class AttributeCharge(TextLstm):
    attributes: Tensor

    def __init__(self, settings: NeuralSettings, words: int, labels: LabelTree) -> None:
        super().__init__(settings, words, len(labels.classes))
        size, unlabelled = settings.size, [NOT_APPLICABLE] * ATTRIBUTES  # a chapter, or a user's own charge
        known = [charge_attributes().get(path[-1], unlabelled) for path in labels.classes]
        self.register_buffer("attributes", torch.tensor(known))
        self.attention = nn.Sequential(nn.Linear(size, size), nn.Tanh(), nn.Linear(size, ATTRIBUTES, bias=False))
        self.attribute_weights = nn.Parameter(torch.randn(ATTRIBUTES, size) / size**0.5)
        # From each attribute's odds. Otherwise the LSTM saturates to supply them, and is then deaf to the text.
        yes, no = ((self.attributes == _VALUES[value]).sum(0) + 0.1 for value in ("yes", "no"))
        self.attribute_biases = nn.Parameter((yes / no).log())
        self.classifier = nn.Linear(2 * size, len(labels.classes))

    def pool(self, states: Tensor, is_padding: Tensor) -> Tensor:
        """The fact as a whole, and then as each attribute attends to it."""
        weights = self.attention(states).masked_fill(is_padding, -torch.inf).softmax(1)
        return torch.cat([super().pool(states, is_padding)[:, None], weights.transpose(1, 2) @ states], 1)

    def predictions(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The log probability of each charge, and the logit of each attribute."""
        pooled = self.pooled(batch)
        fact, attended = pooled[:, 0], pooled[:, 1:]
        charges = self.classifier(self.drop(torch.cat([fact, attended.mean(1)], 1), self.settings.dropout))
        return charges.log_softmax(1), (attended * self.attribute_weights).sum(2) + self.attribute_biases

    def scores(self, batch: Batch) -> Tensor:
        return self.predictions(batch)[0]

    def loss(self, batch: Batch, classes: Tensor) -> Tensor:
        charges, attributes = self.predictions(batch)
        wanted = self.attributes[classes]
        applies = wanted != NOT_APPLICABLE
        of_attributes = nn.functional.binary_cross_entropy_with_logits(
            attributes[applies], wanted[applies].float(), reduction="sum"
        )
        return nn.functional.nll_loss(charges, classes) + of_attributes / len(classes)
