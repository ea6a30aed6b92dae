"""The text settings as a dataset and its models carry them, without the people that a user's own files name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from extractors.dataset.plainness import holds_personal_number
from extractors.people.finding import is_personal_name, lists, names_in
from schemas.rules import Layout, TextSettings


def _names_someone(words: str) -> bool:
    return holds_personal_number(words) or bool(names_in(words))


def _may_be_a_name(word: str) -> bool:
    return (word[0] in lists()["surnames"] and is_personal_name(word)) or "·" in word or _names_someone(word)


def _occurring(words: Sequence[str], files: Iterable[Path]) -> set[str]:
    found: set[str] = set()
    for path in files if words else ():
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(2048, columns=["fact", "claim"]):
                for texts in pl.DataFrame(batch):
                    found.update(texts.str.extract_many(list(words), overlapping=True).explode().drop_nulls())
    return found


def _without_people(layout: Layout) -> Layout:
    """Where a table has no header, a user may have called a column by its first cell."""
    columns = {field: tuple(own for own in names if not _names_someone(own)) for field, names in layout.columns.items()}
    return layout.model_copy(update={"columns": columns})


def publishable(settings: TextSettings, files: Iterable[Path]) -> TextSettings:
    """A listed word that looks like a name stays only if the dataset's text has it, so every row is cut as before."""
    if not settings.pseudonyms:
        return settings
    doubtful = [word for word in settings.user_words if _may_be_a_name(word)]
    unused = set(doubtful) - _occurring(doubtful, files)
    rules = settings.rules
    markers = tuple(own for own in rules.marker if not _names_someone("，".join([*own.anchors, own.before, own.after])))
    rules = rules.model_copy(update={"layout": tuple(map(_without_people, rules.layout)), "marker": markers})
    words = tuple(word for word in settings.user_words if word not in unused)
    return settings.model_copy(update={"user_words": words, "rules": rules})
