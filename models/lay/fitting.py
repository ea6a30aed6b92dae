"""Train the lay term on excerpts of a dataset's cases and on made-up questions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.lay import phrases
from models.lay.excerpts import excerpt
from models.lay.field import OTHER_KIND, is_formal
from models.lay.regression import REACH, Regression
from models.lay.term import UNRELATED_CLASS, LaySettings, LayTerm, softmax
from models.predictor.examples import Examples, hashes

EXCERPTS_A_CLASS = 400
EXCERPTS_A_CASE = 4
QUESTIONS = 60  # of a cause with one phrase
QUESTIONS_POWER = 0.75  # how they grow with its phrases
UNRELATED_A_TOPIC = 200
OTHER_KIND_A_CAUSE = 40
REGRESSION_SHARE = 0.35  # beside 1 for each naive Bayes
OPENING = 400  # characters
BAYES_STRIDE = 2
PRIOR_POWER = 0.85  # less than 1, since commonness is a rough guess
FADE = (60, 200)  # characters
RARELY_SHORTER = 2  # the percentile of the cases' lengths at which the fade ends, if that is sooner
MOSTLY = 0.9
CALIBRATING_A_CLASS = 60
LENGTH_BANDS = 3
DOUBT = 2.0  # draws a sharpness that was fitted on few excerpts towards 1


class Case(NamedTuple):
    claim: str
    fact: str
    label: int


class Topic(NamedTuple):
    phrases: list[str]
    questions: int
    label: int


def _some_cases(examples: Examples, split: str, most: int) -> list[Case]:
    """Up to `most` of each class, by the hash of their ids, so that the files' layout does not matter."""
    classes = examples.classes[split]
    keys = np.concatenate([hashes(batch["id"]) for batch in examples.batches(split, [])])
    order = np.lexsort((keys, classes))
    place_in_class = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    chosen = order[place_in_class < most]
    found, start = {}, 0
    for batch in examples.batches(split, ("claim", "fact")):
        rows = chosen[(start <= chosen) & (chosen < start + len(batch))]
        for row, case in zip(rows, batch.take(rows - start).to_pylist(), strict=True):
            found[row] = Case(case["claim"][:REACH], case["fact"][:REACH], int(classes[row]))
        start += len(batch)
    return [found[row] for row in chosen]


def _excerpts(cases: Sequence[Case], most: int, random: np.random.Generator) -> list[tuple[str, int]]:
    """A class with fewer than `most` cases gives several excerpts of each."""
    counts = np.bincount([case.label for case in cases])
    return [
        (excerpt(case.claim if case.claim and random.random() < 0.5 else case.fact, random), case.label)
        for case in cases
        for _ in range(min(EXCERPTS_A_CASE, round(most / counts[case.label])))
    ]


def _topics(wordings: Sequence[phrases.Wording], case_type: str) -> list[Topic]:
    """Of each class, and then of the two classes for what is outside the field."""
    size = len(wordings)
    return [
        *(Topic(own, int(QUESTIONS * len(own) ** QUESTIONS_POWER), label) for label, (_, own) in enumerate(wordings)),
        *(Topic(own, UNRELATED_A_TOPIC, size) for own in phrases.unrelated_topics()),
        *(Topic(own, OTHER_KIND_A_CAUSE, size + 1) for own in phrases.phrases_by_cause(OTHER_KIND[case_type])),
    ]


def _regression(cases: Sequence[Case], topics: Sequence[Topic], random: np.random.Generator) -> Regression:
    """Fitted on excerpts and made-up questions, and joined by naive Bayes on the cases and on the phrases."""
    questions = [
        (phrases.made_up_question(topic.phrases, random), topic.label)
        for topic in topics
        for _ in range(topic.questions)
    ]
    rows = _excerpts(cases, EXCERPTS_A_CLASS, random) + questions
    regression = Regression.fitted(*_apart(rows), topics[-1].label + 1, random)
    openings = [((case.claim + case.fact)[:OPENING], case.label) for case in cases[::BAYES_STRIDE]]
    parts = [(part, topic.label) for topic in topics for phrase in topic.phrases for part in phrase.split()]
    bayes = regression.naive_bayes(*_apart(openings)) + regression.naive_bayes(*_apart(parts))
    return regression._replace(weights=REGRESSION_SHARE * regression.weights + bayes)


def _apart(rows: Sequence[tuple[str, int]]) -> tuple[list[str], np.ndarray]:
    return [text for text, _ in rows], np.array([label for _, label in rows])


def _sharpness(logits: np.ndarray, classes: np.ndarray, offsets: np.ndarray) -> float:
    """The likeliest, with each case counting as often as the prior says that its class comes up."""
    weights = np.exp(offsets[classes])

    def surprise(power: float) -> float:
        right = softmax(power * logits + offsets)[np.arange(len(classes)), classes]
        return DOUBT * np.log(power) ** 2 - weights @ np.log(right.clip(min=1e-9))

    return float(min(np.geomspace(0.2, 3, 30), key=surprise))


def fit_lay_term(examples: Examples, seed: int) -> LayTerm:
    random, case_type = np.random.default_rng(seed), examples.dataset.manifest.settings.case_type
    wordings = phrases.wordings(examples.labels.classes, case_type)
    cases = _some_cases(examples, "train", EXCERPTS_A_CLASS)
    regression = _regression(cases, _topics(wordings, case_type), random)
    offsets = PRIOR_POWER * np.log([wording.commonness for wording in wordings])

    held_out = _excerpts(_some_cases(examples, "validation", CALIBRATING_A_CLASS), CALIBRATING_A_CLASS, random)
    texts, classes = _apart(sorted(held_out, key=lambda pair: len(pair[0])))
    logits = regression.logits(texts)[:, :UNRELATED_CLASS]
    bands = np.array_split(np.arange(len(texts)), min(LENGTH_BANDS, len(texts)))

    rarely_shorter = np.percentile([len(case.claim + case.fact) for case in cases], RARELY_SHORTER)
    shrink = float(np.clip(rarely_shorter, 1, FADE[1])) / FADE[1]
    settings = LaySettings(
        case_type=case_type,
        offsets=offsets.tolist(),
        lengths=[len(texts[band[len(band) // 2]]) for band in bands],
        sharpness=[_sharpness(logits[band], classes[band], offsets) for band in bands],
        fade=[shrink * length for length in FADE],
        cases_are_formal=bool(np.mean([is_formal(case.claim + case.fact) for case in cases]) >= MOSTLY),
    )
    return LayTerm(regression, settings)
