"""New cases, made ready for a model. This needs none, so other processes can do it while the model loads and works."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from extractors.preparation import Preparer, preparer
from schemas.records import Judgment, Record
from schemas.rules import TextSettings

LEAST_CHINESE = 4
CHINESE = re.compile("[\u4e00-\u9fff]")


def why_unanswerable(text: str) -> str | None:
    opening = text[:400]
    if not opening.strip():
        return "There are no facts to go on; give a judgment or an account of what happened."
    if len(CHINESE.findall(opening)) < max(LEAST_CHINESE, len(opening) // 10):
        return "There is too little Chinese to go on; give the facts in a sentence or more of Chinese."
    return None


class Question(NamedTuple):
    id: str
    written: str
    """The claim and the facts, before any masking."""
    refusal: str | None
    """Why no model could answer it."""

    @classmethod
    def of(cls, judgment: Judgment) -> "Question":
        written, unread = judgment.claim + judgment.fact, judgment.record.rejected
        return cls(judgment.id, written, f"It was not read ({unread})." if unread else why_unanswerable(written))


class Questions(NamedTuple):
    each: list[Question]
    inputs: pa.Table
    """What a model reads, with a row for each."""

    @classmethod
    def of(cls, judgments: Sequence[Judgment], text: Preparer) -> "Questions":
        return cls(list(map(Question.of, judgments)), text.model_inputs(judgments))

    @classmethod
    def joined(cls, parts: Sequence["Questions"]) -> "Questions":
        each = [question for part in parts for question in part.each]
        return cls(each, pa.concat_tables([part.inputs for part in parts]).combine_chunks())


class Questioner:
    def __init__(self, settings: TextSettings, reading: TextSettings) -> None:
        """`settings` are the model's, and `reading` has the user's rules as well."""
        self._text, self._reading = preparer(settings), preparer(reading)

    def __call__(self, records: list[Record]) -> Questions:
        return Questions.of(self._reading.outline_new(records), self._text)
