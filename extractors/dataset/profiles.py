"""Reduce a dataset's files to what the gate needs to see, which is no text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from extractors.dataset.joining import joined
from extractors.people.finding import names_in
from extractors.preparation import Preparer, preparer
from extractors.text.redaction import holds_identifier
from schemas.causes import PATH_JOINER
from schemas.rules import TextSettings
from schemas.storage.dataset import schema_of

PLAIN_ODDS = 4  # well above those at which a build goes on searching, so that no row of a sound one fails
PROFILE = {
    "id": pl.String,
    "group": pl.String,
    "cause": pl.String,
    "path": pl.String,
    "incomplete": pl.Boolean,
    "names_a_cause": pl.Boolean,
    "holds_an_identifier": pl.Boolean,
    "names_a_person": pl.Boolean,
    "split": pl.String,
}
_KEYS, _TEXTS, _WORDS = ["id", "group", "cause", "cause_path"], ["claim", "fact"], ["claim_tokens", "tokens"]


def has_schema(path: Path, schema: pa.Schema) -> bool:
    """Other libraries save the same strings and lists in other widths."""
    try:
        found, wanted = (pl.DataFrame(own.empty_table()).schema for own in (pq.read_schema(path), schema))
    except (OSError, pa.ArrowException, pl.exceptions.PolarsError):
        return False
    return dict(found) == dict(wanted)


def _spellings(cases: pa.RecordBatch) -> Iterator[tuple[list[str], list[str]]]:
    """The claims and facts; then their words joined, unless those spell the same and need no search of their own."""
    texts = [cases[name].cast(pa.large_string()).fill_null("") for name in _TEXTS]
    yield texts[0].to_pylist(), texts[1].to_pylist()
    spelt = [joined(cases[name]) for name in _WORDS]
    if not all(map(pa.Array.equals, spelt, texts)):
        differs = pc.or_(*map(pc.not_equal, spelt, texts))
        yield tuple(pc.if_else(differs, own, "").to_pylist() for own in spelt)


def _finds(search: Callable[[str], object], texts: Iterable[str]) -> np.ndarray:
    return np.array([bool(text and search(text)) for text in texts], bool)


def _profile(cases: pa.RecordBatch, prepared_by: Preparer, split: str) -> pl.DataFrame:
    named, identified, people = np.zeros((3, len(cases)), bool)
    for claims, facts in _spellings(cases):
        for texts in (claims, facts):
            named |= _finds(prepared_by.masker.named, texts)
            identified |= _finds(holds_identifier, texts)
        if prepared_by.settings.pseudonyms:  # claim and fact are one text, as they were when pseudonyms were given
            people |= _finds(partial(names_in, least=PLAIN_ODDS), map("。".join, zip(claims, facts, strict=True)))
    keys = pl.DataFrame(pa.table(cases.select(_KEYS)))
    sizes = (pc.binary_length(cases["fact"]), pc.list_value_length(cases["tokens"]), pc.binary_length(cases["claim"]))
    fact, tokens, claim = (pl.Series(size) for size in sizes)
    return keys.select(
        "id",
        "group",
        "cause",
        path=pl.col("cause_path").list.join(PATH_JOINER),
        incomplete=pl.any_horizontal(pl.all().is_null())
        | (fact.fill_null(0) == 0)
        | (tokens.fill_null(0) == 0)
        | claim.is_null(),
        names_a_cause=pl.Series(named),
        holds_an_identifier=pl.Series(identified),
        names_a_person=pl.Series(people),
        split=pl.lit(split),
    )


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    """Words stay coded, which is far quicker to read. Each row group has a code of its own."""
    words = [column.path for column in pq.read_metadata(path).schema if column.path.partition(".")[0] in _WORDS]
    with pq.ParquetFile(path, read_dictionary=words) as file:
        for group in range(file.num_row_groups):
            yield from file.iter_batches(1024, [group], [*_KEYS, *_TEXTS, *_WORDS], use_threads=False)


def profile_file(path: Path, settings: TextSettings, columns: Sequence[str], out: Path) -> None:
    """Write a file's rows without their text. A file that cannot be read as cases leaves no profile."""
    if not has_schema(path, schema_of(columns)):
        return
    text, split = preparer(settings), path.name.partition("-")[0]
    try:
        profiles = [_profile(batch, text, split) for batch in _batches(path)]
    except (OSError, pa.ArrowException):
        return
    pl.concat([pl.DataFrame(schema=PROFILE), *profiles]).write_ipc(out)
