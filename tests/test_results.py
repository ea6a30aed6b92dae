"""A shard puts off reading a civil result, and the case base must still get what `extract` gives."""

from dataclasses import replace
from itertools import islice

import pytest

from extractors.corpus.results import UNREAD_RESULT, with_results
from extractors.corpus.shards import extracted
from extractors.preparation import preparer
from extractors.readers import read_records
from extractors.rulebook import DATA
from schemas.records import Record, Rejection
from schemas.rules import Rules, TextSettings

PRIVATE = TextSettings(pseudonyms=True, drop_particulars=True)
RESULT = ("outcome", "claimed", "awarded")


@pytest.mark.parametrize("case_type", ["civil", "criminal"])
def test_results_read_from_a_shard_are_those_of_the_judgment(case_type):
    records = list(read_records([str(DATA.parents[1] / f"flows/sample/{case_type}.jsonl")], Rules()))[::6]
    records += [replace(records[0], outcome="settled"), Record("damaged", rejected=Rejection("unreadable"))]
    wanted = [{name: getattr(own, name) for name in RESULT} for own in preparer(PRIVATE).understand_all(records)]
    cases = with_results(extracted(records, PRIVATE))
    assert cases.select(RESULT).to_pylist() == wanted
    assert any(result["awarded"] for result in wanted) == (case_type == "civil")
    assert UNREAD_RESULT not in cases.column_names


def test_a_shard_for_a_dataset_alone_lacks_only_the_texts():
    records = list(islice(read_records([str(DATA.parents[1] / "flows/sample/civil.jsonl")], Rules()), 3))
    whole, bare = extracted(records, PRIVATE), extracted(records, PRIVATE, with_texts=False)
    texts = ["text", UNREAD_RESULT]
    assert [(whole[name].null_count, bare[name].null_count) for name in texts] == [(0, 3), (0, 3)]
    assert bare.drop_columns(texts).equals(whole.drop_columns(texts))
