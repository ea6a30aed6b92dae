"""Text as a model sees it. Building, training, predicting and searching all come through here."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from extractors.judgment.understanding import Understander
from extractors.people.listing import people_listed
from extractors.people.pseudonyms import Document, Pseudonymised, Pseudonyms, pseudonymised
from extractors.text.masking import Masker
from extractors.text.redaction import without_particulars
from extractors.text.spelling import normalise
from schemas.records import Judgment, Record
from schemas.rules import TextSettings

if TYPE_CHECKING:
    import pyarrow as pa

    from extractors.segmentation import Segmenter

AT_A_TIME = 64  # judgments that go through a step together


class Prepared(NamedTuple):
    fact: str
    claim: str
    names_own_cause: bool
    was_masked: bool
    pseudonyms: Pseudonyms
    lost_particulars: bool


class _Masked(NamedTuple):
    claim_and_fact: tuple[str, str]
    names_own_cause: bool
    was_masked: bool


class _Finisher:
    """Takes the particulars out of one judgment's texts, if they are to go, and remembers whether any had some."""

    def __init__(self, date: str, drops_particulars: bool) -> None:
        self._date, self._drops_particulars, self.has_dropped = date, drops_particulars, False

    def finish(self, text: str) -> str:
        bare = without_particulars(text, self._date) if self._drops_particulars else text
        self.has_dropped |= bare != text
        return bare


def _is_bare(judgment: Judgment) -> bool:
    narrative = judgment.sections.get("narrative")
    is_whole = "reasoning" in judgment.sections or (narrative and narrative[0].template == "trial-concluded")
    return bool(judgment.record.text) and not (is_whole and judgment.fact)


class Preparer:
    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        understander = Understander(settings.rules)
        self.understand, self.understand_all = understander.understand, understander.understand_all
        self.outline_all, self.causes = understander.outline_all, understander.causes
        self.masker = Masker(settings.rules.cause)

    @cached_property
    def segmenter(self) -> "Segmenter":
        from extractors.segmentation import Segmenter

        return Segmenter(self.settings.user_words)

    def understand_new(self, record: Record) -> Judgment:
        """A case to be answered, which may be a whole judgment or bare facts."""
        judgment = self.understand(record)
        return self.understand(record, is_bare=True) if _is_bare(judgment) else judgment

    def outline_new(self, records: Sequence[Record]) -> list[Judgment]:
        """The same for many, as far as a model needs them."""
        return [
            self.outline_all([record], is_bare=True)[0] if _is_bare(judgment) else judgment
            for record, judgment in zip(records, self.outline_all(records), strict=True)
        ]

    def understand_text(self, text: str) -> Judgment:
        return self.understand_new(Record("text", "text", text=text.encode(errors="replace").decode()))

    def _masked(self, judgment: Judgment) -> _Masked:
        fact, claim = normalise(judgment.fact), normalise(judgment.claim)
        (masked_fact, in_fact), (masked_claim, in_claim) = self.masker.mask(fact), self.masker.mask(claim)
        named = any(path in judgment.cause_paths for path in (*in_fact, *in_claim))
        kept = (masked_claim, masked_fact) if self.settings.mask else (claim, fact)
        return _Masked(kept, named, kept != (claim, fact))

    def prepare(self, judgment: Judgment) -> Prepared:
        return self._prepared([judgment])[0]

    def prepare_all(self, judgments: Sequence[Judgment]) -> list[Prepared]:
        """The same, and quicker."""
        starts = range(0, len(judgments), AT_A_TIME)
        return [prepared for start in starts for prepared in self._prepared(judgments[start : start + AT_A_TIME])]

    def _prepared(self, judgments: Sequence[Judgment]) -> list[Prepared]:
        masked = list(map(self._masked, judgments))
        finishers = [_Finisher(judgment.date, self.settings.drop_particulars) for judgment in judgments]
        if self.settings.pseudonyms:
            done = pseudonymised(
                [
                    Document(own.claim_and_fact, *people_listed(judgment), finisher.finish)
                    for judgment, own, finisher in zip(judgments, masked, finishers, strict=True)
                ]
            )
        else:
            done = [
                Pseudonymised(list(map(finisher.finish, own.claim_and_fact)), Pseudonyms())
                for own, finisher in zip(masked, finishers, strict=True)
            ]
        return [
            Prepared(fact, claim, own.names_own_cause, own.was_masked, pseudonyms, finisher.has_dropped)
            for own, finisher, ((claim, fact), pseudonyms) in zip(masked, finishers, done, strict=True)
        ]

    def with_words(self, cases: "pa.Table") -> "pa.Table":
        """Add `tokens` and `claim_tokens` to a table of prepared `fact` and `claim`."""
        for text, words in (("fact", "tokens"), ("claim", "claim_tokens")):
            cases = cases.append_column(words, self.segmenter.cut_array(cases[text]))
        return cases

    def model_inputs(self, judgments: Sequence[Judgment]) -> "pa.Table":
        """The columns that a model reads, exactly as a dataset would hold them."""
        import pyarrow as pa

        prepared = self.prepare_all(judgments)
        columns = {"fact": [case.fact for case in prepared], "claim": [case.claim for case in prepared]}
        return self.with_words(pa.table({name: pa.array(texts, pa.string()) for name, texts in columns.items()}))


@cache
def preparer(settings: TextSettings) -> Preparer:
    return Preparer(settings)
