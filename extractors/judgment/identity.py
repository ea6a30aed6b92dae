"""The hashes that a document is known by. None depends on its id, on where it was read, or on what is redacted.

Hand work is stored under these, so a change to them needs a migration.
"""

import orjson
import xxhash

from extractors.text.cleaning import compact
from extractors.text.numerals import parse_date
from schemas.records import Record


def hashes_of(record: Record, folded: str, title: str) -> tuple[str, str]:
    """Of the text alone, and of the text with the source's labels for it."""
    content = compact(folded) or "\n".join([title, record.case_number, str(record.coding or "")])
    text_hash = xxhash.xxh3_64_hexdigest(content.encode())
    own_fact = record.fact and record.text and compact(record.fact)
    date = parse_date(record.date) or record.date
    labels = [own_fact, title, record.cause, record.case_number, date, record.court, record.defendants, record.articles]
    return text_hash, xxhash.xxh3_64_hexdigest(orjson.dumps([text_hash, *labels, record.penalty, record.coding]))


def number_hash(case_number: str, court: str, date: str) -> int:
    """0 without a number. A case's ruling and judgment share one, and numbers with 字 recur from court to court."""
    if not case_number:
        return 0
    return xxhash.xxh3_64_intdigest(f"{case_number} {date} {court if '字' in case_number else ''}".encode())
