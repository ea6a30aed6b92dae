"""Keywords and phrases, through tantivy. Queries are built from tokens and never parsed, so no typing is syntax."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import tantivy

from extractors.text.spelling import normalise

HEAP_BYTES = 200_000_000
# Tantivy watches each open index from a thread, with no setting against it. Further indexes are opened for each query.
MOST_KEPT_OPEN = 32
_MIRROR = "causeway-keywords-"
_kept_open: dict[Path, tantivy.Searcher] = {}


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
    index = tantivy.Index(_schema(), str(folder))
    index.config_reader("manual")  # a reader that follows commits would make its lock file again
    writer = index.writer(HEAP_BYTES, 1)
    for row, folded in enumerate(folded_texts):
        document = tantivy.Document()
        document.add_unsigned("row", row)
        document.add_text("text", _spaced(_characters(folded)))
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    for lock in folder.glob(".tantivy-*.lock"):
        lock.unlink()


def _spaced(characters: str) -> str:
    """Every character is a token, so a phrase finds any run of text, however a segmenter would cut it."""
    return characters.replace("", " ")


def _mirror(file: Path, twin: Path) -> None:
    """By the cheapest means allowed: Windows keeps symbolic links for administrators, and hard links to one drive."""
    for link in (twin.symlink_to, twin.hardlink_to):
        with suppress(OSError):
            return link(file)
    shutil.copyfile(file, twin)
    return None


def _discard(view: Path) -> None:
    _kept_open.pop(view, None)  # first, since Windows does not delete what is mapped
    shutil.rmtree(view, ignore_errors=True)


def sweep_mirrors() -> None:
    """Delete those that killed processes left, which may be copies of an index that has since lost a case."""
    for view in Path(tempfile.gettempdir()).glob(f"{_MIRROR}*-*"):
        owner = view.name.removeprefix(_MIRROR).partition("-")[0]
        if owner.isdecimal() and int(owner) != os.getpid():
            import psutil

            if not psutil.pid_exists(int(owner)):
                _discard(view)


_sweep_once = cache(sweep_mirrors)


class KeywordIndex:
    """Tantivy writes a lock file even to read, so it is shown a private folder that mirrors the index."""

    def __init__(self, folder: Path) -> None:
        _sweep_once()
        self._view = Path(tempfile.mkdtemp(prefix=f"{_MIRROR}{os.getpid()}-"))
        weakref.finalize(self, _discard, self._view)
        for file in folder.absolute().iterdir():
            if not file.name.startswith("."):  # locks, and the writer's own records
                _mirror(file, self._view / file.name)
        self._searcher()

    def _searcher(self) -> tantivy.Searcher:
        if self._view in _kept_open:
            return _kept_open[self._view]
        searcher = tantivy.Index.open(str(self._view)).searcher()
        if len(_kept_open) < MOST_KEPT_OPEN:
            _kept_open[self._view] = searcher
        return searcher

    def rows(self, phrases: Iterable[str], every: bool = True) -> np.ndarray:
        """The cases that hold all of these folded phrases or any."""
        occur, clauses = tantivy.Occur.Must if every else tantivy.Occur.Should, []
        for characters in filter(None, map(_characters, phrases)):
            if len(characters) == 1:
                clauses.append((occur, tantivy.Query.term_query(_schema(), "text", characters)))
            else:
                clauses.append((occur, tantivy.Query.phrase_query(_schema(), "text", list(characters))))
        query = tantivy.Query.boolean_query(clauses)
        searcher = self._searcher()
        hits = searcher.search(query, max(searcher.num_docs, 1), count=False, order_by_field="row").hits
        return np.array([row for row, _ in hits], np.int64)
