"""Text as a model sees it. Building, training, predicting and searching all come through here."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from extractors.judgment.understanding import Understander
from extractors.people.listing import people_listed
from extractors.people.pseudonyms import Pseudonyms, pseudonymised
from extractors.text.masking import Masker
from extractors.text.redaction import without_particulars
from extractors.text.spelling import normalise
from schemas.records import Judgment, Record
from schemas.rules import TextSettings

if TYPE_CHECKING:
    import pyarrow as pa

    from extractors.segmentation import Segmenter


class Prepared(NamedTuple):
    fact: str
    claim: str
    names_own_cause: bool
    was_masked: bool
    pseudonyms: Pseudonyms
    lost_particulars: bool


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

    def prepare(self, judgment: Judgment) -> Prepared:
        fact, claim = normalise(judgment.fact), normalise(judgment.claim)
        (masked_fact, in_fact), (masked_claim, in_claim) = self.masker.mask(fact), self.masker.mask(claim)
        named = any(path in in_fact or path in in_claim for path in judgment.cause_paths)
        was_masked = self.settings.mask and (masked_fact, masked_claim) != (fact, claim)
        if self.settings.mask:
            fact, claim = masked_fact, masked_claim
        lost_particulars = False

        def finish(text: str) -> str:
            nonlocal lost_particulars
            bare = without_particulars(text, judgment.date) if self.settings.drop_particulars else text
            lost_particulars |= bare != text
            return bare

        if self.settings.pseudonyms:
            (claim, fact), pseudonyms = pseudonymised([claim, fact], *people_listed(judgment), finish)
        else:
            claim, fact, pseudonyms = finish(claim), finish(fact), Pseudonyms()
        return Prepared(fact, claim, named, was_masked, pseudonyms, lost_particulars)

    def with_words(self, cases: "pa.Table") -> "pa.Table":
        """Add `tokens` and `claim_tokens` to a table of prepared `fact` and `claim`."""
        for text, words in (("fact", "tokens"), ("claim", "claim_tokens")):
            cases = cases.append_column(words, self.segmenter.cut_array(cases[text]))
        return cases

    def model_inputs(self, judgments: Sequence[Judgment]) -> "pa.Table":
        """The columns that a model reads, exactly as a dataset would hold them."""
        import pyarrow as pa

        prepared = [self.prepare(judgment) for judgment in judgments]
        columns = {"fact": [case.fact for case in prepared], "claim": [case.claim for case in prepared]}
        return self.with_words(pa.table({name: pa.array(texts, pa.string()) for name, texts in columns.items()}))


@cache
def preparer(settings: TextSettings) -> Preparer:
    return Preparer(settings)
