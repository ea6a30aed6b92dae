"""Why documents were dropped, in words, with what would keep them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl


class Drop(NamedTuple):
    reason: str
    """As rejected.parquet has it."""
    documents: int
    meaning: str
    remedy: str = ""
    """Flags are in backticks."""


_RULES = "Add the cause with `--rules`"
_DAMAGED = "Mend or fetch the source again"
_SPLIT_AT_RANDOM = "Keep with `--split stratified`"
_REASONS = {
    "other_case_type": ("Another type of case than this build's", "Build civil and criminal cases apart"),
    "not_selected": ("Outside the selection", "Widen `--from`, `--to`, `--cause`, `--court` or `--instance`"),
    "not_sampled": ("Not drawn for the sample", "Raise `--share`, `--sample` or `--max-per-cause`"),
    "duplicate": ("A copy of another case", "Keep with `--as-published`, which also leaves causes unmasked"),
    "rare_cause": ("Its cause has too few cases", "Keep with a lower `--min-frequency`"),
    "multi_defendant": ("Several defendants", "Keep with `--multi-defendant`"),
    "multi_cause": ("Several causes", "Keep with `--multi-cause`"),
    "unknown_cause": ("Its cause is not in the official tree", _RULES),
    "no_cause": ("It names no cause", "If a column has the cause, name it with `--column cause=NAME`"),
    "no_fact": ("No account of events was found in it", "If it has one, add its opening words with `--rules`"),
    "acquittal": ("It convicts no one, so it has no charge to learn", ""),
    "withheld": ("No text, or only a notice that it is not published", ""),
    "cut_short": ("The text breaks off", _DAMAGED),
    "broken_row": ("A damaged row", _DAMAGED),
    "broken_file": ("A damaged file", _DAMAGED),
    "bad_encoding": ("Bytes that are not text in the file's encoding", "Save the file as UTF-8"),
    "unsupported_format": ("A kind of file that Causeway does not read", "Convert it to text, Word or a table"),
    "unknown_layout": ("No column of text was recognised", "Name it with `--column text=NAME`"),
    "no_text_layer": ("A scan with no text", "Run OCR on it"),
    "too_large": ("Past a limit of size", "Split the file"),
    "too_deep": ("Nested too deeply to read", "Unpack or flatten it"),
    "no_date": ("No date to split by", _SPLIT_AT_RANDOM),
    "no_split": ("Its file is not named train, valid or test", _SPLIT_AT_RANDOM),
    "cause_not_in_train": ("Its cause has no case in the training split", _SPLIT_AT_RANDOM),
    "clashes_with_test": ("A copy or near twin of a test case", _SPLIT_AT_RANDOM),
    "clashes_with_validation": ("A copy or near twin of a validation case", _SPLIT_AT_RANDOM),
}
_DOCUMENT_TYPES = {
    "judgment": "Judgments (判决书)",
    "ruling": "Rulings (裁定书), such as leave to withdraw a suit",
    "mediation": "Mediation statements (调解书)",
}
_OTHER_DOCUMENTS = "Notices, decisions, payment orders and other papers that decide no case"


def _by_document_type(rejected: Path, kept_types: Sequence[str]) -> list[Drop]:
    of_type = pl.scan_parquet(rejected, glob=False).filter(reason="document_type")
    kind = pl.when(pl.col("detail").is_in(list(_DOCUMENT_TYPES))).then("detail")
    drops = []
    for name, documents in of_type.group_by(kind).len().collect().rows():
        if name:
            flags = " ".join(f"`--documents {kept}`" for kept in (*kept_types, name))
            drops.append(Drop("document_type", documents, _DOCUMENT_TYPES[name], f"Keep with {flags}"))
        else:
            drops.append(Drop("document_type", documents, _OTHER_DOCUMENTS))
    return drops


def explained_drops(counts: Mapping[str, int], rejected: Path, kept_types: Sequence[str]) -> list[Drop]:
    """The largest first."""
    drops = _by_document_type(rejected, kept_types)
    for reason, documents in counts.items():
        if reason != "document_type":
            drops.append(Drop(reason, documents, *_REASONS.get(reason, (reason.replace("_", " ").capitalize(), ""))))
    return sorted(drops, key=lambda drop: (-drop.documents, drop.meaning))
