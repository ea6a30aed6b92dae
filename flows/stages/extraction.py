"""The stages that datasets and case bases share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from extractors.corpus.cache import Cache
from extractors.corpus.cutting import Extraction
from extractors.corpus.funnel import read_keys
from extractors.corpus.selection import Selector
from extractors.corpus.shards import unread_in
from extractors.corpus.spool import Spool
from extractors.readers.sources import SourceFile
from extractors.rulebook import user_rules
from flows.runtime.running import say, step
from flows.runtime.workers import Workers
from flows.stages.reading import extract_shards
from models.ipf.editing.carrying import needs_format_1_hashes
from schemas.errors import UserError
from schemas.options import BuildOptions, CorpusOptions
from schemas.rules import TextSettings
from schemas.textfiles import read_user_words


class Corpus(NamedTuple):
    files: Sequence[SourceFile]
    store: Cache
    extraction: Extraction
    shards: list[str]
    reused: int
    read: int
    keys: Spool


def extraction_for(options: CorpusOptions, casebase: Path) -> Extraction:
    """`casebase` is where the shards' case base lies, or would."""
    rules = user_rules(options.rules, options.column)
    text, case_type = TextSettings(user_words=read_user_words(options.user_dict), rules=rules), ""
    if isinstance(options, BuildOptions):
        text = text.model_copy(
            update={"mask": not options.as_published, "pseudonyms": not options.keep_names, "drop_particulars": True}
        )
        case_type = options.case_type
    seed = options.seed if options.share < 1 else 0  # so that another seed alone extracts nothing again
    return Extraction(
        text=text,
        selector=Selector.of(options, rules, case_type),
        share=options.share,
        seed=seed,
        with_format_1_hashes=needs_format_1_hashes(casebase),
        with_texts=casebase.exists() or not (isinstance(options, BuildOptions) and options.only),
    )


def extract_corpus(files: Sequence[SourceFile], cache: Path, extraction: Extraction, pool: Workers) -> Corpus:
    store = Cache(cache)
    store.create()
    store.keep_only("spool", ())
    shards, reused = extract_shards(files, store, extraction, pool)
    for kind in ("shards", "unread"):
        store.keep_only(kind, shards)
    keys = step("gather keys", read_keys, store, shards)
    read = len(keys) + sum(map(len, unread_in(store, shards)))
    say(f"Read {read:,} documents in {len(shards):,} shards, {reused:,} of them from an earlier run.")
    return Corpus(files, store, extraction, shards, reused, read, keys)


def restore_erased(corpus: Corpus, cases: Spool, pool: Workers) -> None:
    """Extract again the shards from which any of these cases was erased, since their text is needed after all."""
    numbers = cases.collect(lambda piece: piece.filter("is_erased"), "shard", "is_erased")["shard"].unique()
    if numbers.is_empty():
        return
    for number in numbers:
        corpus.store.discard("shards", corpus.shards[number])
    if extract_shards(corpus.files, corpus.store, corpus.extraction, pool)[0] != corpus.shards:
        raise UserError("A source changed while it was being read; run the command again.")
