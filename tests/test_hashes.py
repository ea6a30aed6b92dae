"""Stored models and case bases hold these hashes. Changing any of them needs a new stored version."""

import pyarrow as pa

from models.ipf.store.postings import count_terms
from models.ngrams.counting import count_ngrams


def test_term_hashes_are_the_released_ones():
    counted = count_terms(pa.array([["借款", "ATM", "，", "借款", "atm", "利息"], ["借款"] * 300]))
    assert counted.terms.tolist() == [3665970747, 341931903, 3428783471, 3665970747]
    assert counted.counts.tolist() == [2, 2, 1, 255]


def test_ngram_buckets_are_the_released_ones():
    counted = count_ngrams(pa.array(["借借2020"] * 2), 10)
    assert counted.columns.tolist() == [14706756, 15578643, 10668673, 7228952, 2786032] * 2
    assert counted.values.tolist() == [2, 1, 1, 1, 1] * 2
