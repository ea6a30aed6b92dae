"""Keywords and phrases, through tantivy. Queries are built from tokens and never parsed, so no typing is syntax."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import tantivy

from extractors.text.spelling import normalise

HEAP_BYTES = 200_000_000


@cache
def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="position")
    builder.add_unsigned_field("row", fast=True)
    return builder.build()


def _characters(folded: str) -> str:
    return normalise(folded).replace(" ", "").lower()


def write_keywords(folder: Path, folded_texts: Iterable[str]) -> None:
    folder.mkdir()
    writer = tantivy.Index(_schema(), str(folder)).writer(HEAP_BYTES, 1)
    for row, folded in enumerate(folded_texts):
        document = tantivy.Document()
        document.add_unsigned("row", row)
        document.add_text("text", _spaced(_characters(folded)))
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def _spaced(characters: str) -> str:
    """Every character is a token, so a phrase finds any run of text, however a segmenter would cut it."""
    return characters.replace("", " ")


class KeywordIndex:
    def __init__(self, folder: Path) -> None:
        self._searcher = tantivy.Index.open(str(folder)).searcher()

    def rows(self, phrases: Iterable[str], every: bool = True) -> np.ndarray:
        """The cases that hold all of these folded phrases or any."""
        occur, clauses = tantivy.Occur.Must if every else tantivy.Occur.Should, []
        for characters in filter(None, map(_characters, phrases)):
            if len(characters) == 1:
                clauses.append((occur, tantivy.Query.term_query(_schema(), "text", characters)))
            else:
                clauses.append((occur, tantivy.Query.phrase_query(_schema(), "text", list(characters))))
        query = tantivy.Query.boolean_query(clauses)
        hits = self._searcher.search(query, max(self._searcher.num_docs, 1), count=False, order_by_field="row").hits
        return np.array([row for row, _ in hits], np.int64)
