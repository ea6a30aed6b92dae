"""The gate's search of a written file, and the joining of words that it and the content hash rest on."""

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.dataset.joining import joined
from extractors.dataset.profiles import profile_file
from schemas.columns import STRINGS
from schemas.rules import TextSettings
from schemas.storage.dataset import CASES

CLEAN = ["被告", "张某", "向", "原告", "借款", "五万", "元", "，", "至今", "没有", "归还", "。"]
PLANTED = {
    "names_a_cause": ["居间", "合同", "纠纷"],
    "holds_an_identifier": ["请", "拨打", "139", "00001234", "。"],
    "names_a_person": ["被告", "王", "建国", "向", "原告", "借款", "。"],
}
WRITERS = {
    "coded": lambda table, path: pq.write_table(table, path, row_group_size=2),
    "plain": lambda table, path: pq.write_table(table, path, use_dictionary=False, use_compliant_nested_type=False),
    "polars": lambda table, path: pl.DataFrame(table).write_parquet(path),
}


@given(
    st.lists(st.none() | st.lists(st.none() | st.text("a借𠮷", max_size=9), max_size=6), max_size=6),
    st.sampled_from(["", "\x1f"]),
    st.booleans(),
)
def test_words_are_joined_as_python_joins_them(rows, separator, is_coded):
    lists = pa.array([["cut off"], *rows], STRINGS)
    if is_coded:
        lists = pa.ListArray.from_arrays(lists.offsets, lists.values.dictionary_encode(), mask=lists.is_null())
    expected = [separator.join(word or "" for word in words or ()) for words in rows]
    assert joined(lists[1:], separator.encode()).to_pylist() == expected


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("column", ["fact", "claim", "tokens", "claim_tokens"])
def test_what_is_planted_in_a_text_or_its_words_is_found_in_that_row(tmp_path, column, writer):
    clean = {"fact": "".join(CLEAN), "claim": "".join(CLEAN), "tokens": CLEAN, "claim_tokens": CLEAN}
    planted = [clean | {column: words if "tokens" in column else "".join(words)} for words in PLANTED.values()]
    WRITERS[writer](pa.Table.from_pylist([clean, *planted, clean | {column: None}], CASES), tmp_path / "test")
    profile_file(tmp_path / "test", TextSettings(pseudonyms=True), CASES.names, tmp_path / "profile")
    profile = pl.read_ipc((tmp_path / "profile").read_bytes())
    assert [profile[finding].arg_true().to_list() for finding in PLANTED] == [[1], [2], [3]]
