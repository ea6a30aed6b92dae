"""The queries of a file, searched for on all cores."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from causeway.calls import Remark
from causeway.cores import start_worker
from extractors.corpus.parallel import Cores, mapped_records
from extractors.readers.sources import find_files
from models.ipf.research import Answered, Researcher, why_unread
from models.ipf.store.keywords import sweep_mirrors
from models.threads import on_threads
from schemas.errors import UserError
from schemas.options import SearchOptions
from schemas.records import Record

WORKER_BYTES = 1 << 30  # each may come to load the model


class _Searcher:
    def __init__(self, researcher: Researcher, options: SearchOptions) -> None:
        self._researcher, self._options = researcher, options

    def __call__(self, records: list[Record]) -> list[Answered | str]:
        """For each, its results or why it was not read."""
        with on_threads(1):
            return [why_unread(record) or self._answered(record) for record in records]

    def _answered(self, record: Record) -> Answered:
        judgment = self._researcher.base.preparer.understand_new(record)
        found = self._researcher.search(self._options, judgment)
        outlook = self._researcher.outlook(found) if self._options.outlook else None
        return Answered(judgment.id, found.light(), outlook)


def answer_queries(researcher: Researcher, path: str, options: SearchOptions, remark: Remark) -> Iterator[Answered]:
    work, cores = partial(_Searcher, researcher, options), Cores(options.workers, start_worker, WORKER_BYTES)
    asked = 0
    try:
        with mapped_records(work, find_files([path]), researcher.base.settings.rules, cores, batch_items=2) as batches:
            for answer in chain.from_iterable(batches):
                if isinstance(answer, str):
                    remark(answer)
                else:
                    asked += 1
                    yield answer
    finally:
        sweep_mirrors()  # those of the workers, which are ended outright
    if not asked:
        raise UserError(f"{path} holds no query; write one JSON object a line, with id and text.")
