"""Reduce a dataset's files to what the gate needs to see, which is no text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from extractors.people.finding import names_in
from extractors.preparation import Preparer, preparer
from extractors.text.redaction import holds_identifier
from schemas.buffers import string_buffers
from schemas.causes import PATH_JOINER
from schemas.columns import STRINGS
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


def has_schema(path: Path, schema: pa.Schema) -> bool:
    """Other libraries save the same strings and lists in other widths."""
    try:
        found, wanted = (pl.DataFrame(own.empty_table()).schema for own in (pq.read_schema(path), schema))
    except (OSError, pa.ArrowException, pl.exceptions.PolarsError):
        return False
    return dict(found) == dict(wanted)


def _texts(cases: pa.RecordBatch, text: str, words: str) -> Iterator[list[str | None]]:
    """A column of text, and its words joined, unless they spell the same text and so need no search of their own."""
    yield cases[text].to_pylist()
    lists = cases[words].cast(STRINGS)
    (letters, bounds), (spelt, ends) = string_buffers(cases[text]), string_buffers(lists.values)
    ends = ends[np.asarray(lists.offsets)]
    if not (np.array_equal(bounds, ends) and np.array_equal(letters[: bounds[-1]], spelt[: ends[-1]])):
        yield pc.binary_join(lists, "").to_pylist()


def _names_a_person(claims: Sequence[str | None], facts: Sequence[str | None]) -> bool:
    """Claim and fact are searched as one text, as they were when pseudonyms were given."""
    wholes = {f"{claims[place] or ''}。{facts[place] or ''}" for place in (0, -1)}
    return any(names_in(whole, least=PLAIN_ODDS) for whole in wholes)


def _profile(cases: pa.RecordBatch, prepared_by: Preparer, split: str) -> pl.DataFrame:
    facts = list(zip(*_texts(cases, "fact", "tokens"), strict=True))
    claims = list(zip(*_texts(cases, "claim", "claim_tokens"), strict=True))
    texts = [[text for text in (*fact, *claim) if text] for fact, claim in zip(facts, claims, strict=True)]
    named = [any(map(prepared_by.masker.named, own)) for own in texts]
    identified = [any(map(holds_identifier, own)) for own in texts]
    people = list(map(_names_a_person, claims, facts)) if prepared_by.settings.pseudonyms else [False] * len(cases)
    keys = pl.DataFrame(pa.table(cases.select(["id", "group", "cause", "cause_path"])))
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


def profile_file(path: Path, settings: TextSettings, columns: Sequence[str], out: Path) -> None:
    """Write a file's rows without their text. A file that cannot be read as cases leaves no profile."""
    if not has_schema(path, schema_of(columns)):
        return
    text, split = preparer(settings), path.name.partition("-")[0]
    read = ["id", "group", "cause", "cause_path", "fact", "claim", "tokens", "claim_tokens"]
    try:
        with pq.ParquetFile(path) as file:
            profiles = [
                _profile(batch, text, split) for batch in file.iter_batches(512, columns=read, use_threads=False)
            ]
    except (OSError, pa.ArrowException):
        return
    pl.concat([pl.DataFrame(schema=PROFILE), *profiles]).write_ipc(out)
