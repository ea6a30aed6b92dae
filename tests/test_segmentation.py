"""The compiled decoder against stock THULAC."""

import pyarrow as pa
import pytest
import thulac
from hypothesis import example, given, settings
from hypothesis import strategies as st

from extractors.segmentation import Segmenter
from tests import fiction

USER_WORDS = ["云溪县人民法院", "借款本金", "诉讼请求"]
TRICKY = [*"的了吧么不《》《》，。；!  \u3000%-.a1２…—😀\t#＃é罪", "北京市", "朝阳区", "一心一意", "2019年", "……"]


@pytest.fixture(scope="module")
def stock():
    return thulac.thulac(seg_only=True)


@pytest.fixture(scope="module")
def ours():
    return Segmenter()


def stock_words(stock, text):
    return [word for line in text.split("\n") for word in stock.cutline(line) if word not in (" ", "\u3000")]


def test_judgments(stock, ours):
    texts = [record["text"] for record in fiction.civil(12) + fiction.criminal(12)]
    assert ours.cut_array(pa.array(["", *texts])[1:]).to_pylist() == [stock_words(stock, text) for text in texts]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TRICKY) | st.characters(codec="utf-8"), max_size=14).map("".join))
@example("的吧不")
def test_any_text(stock, ours, text):
    try:
        expected = stock_words(stock, text)
    except (IndexError, KeyError):
        assert "".join("".join(ours.cut(text)).split()) == "".join(text.split())
    else:
        assert ours.cut(text) == expected


def test_a_line_longer_than_the_stock_buffer_is_cut_at_the_same_places(stock, ours):
    line = "".join(record["text"] for record in fiction.civil(75)).replace("\n", "")
    assert len(line) > 50_000
    assert ours.cut(line) == stock_words(stock, line)


def test_a_run_that_crashes_the_stock_one(ours):
    assert "".join(ours.cut("被告" * 60_000)) == "被告" * 60_000


def test_user_dictionary(tmp_path, ours):
    (tmp_path / "words").write_text("\n".join(USER_WORDS), encoding="utf-8")
    stock, text = (
        thulac.thulac(seg_only=True, user_dict=str(tmp_path / "words")),
        "向云溪县人民法院提出诉讼请求，追讨借款本金。",
    )
    assert Segmenter(USER_WORDS).cut(text) == stock_words(stock, text) != ours.cut(text)


def test_the_command_keeps_lines(causeway, tmp_path):
    (tmp_path / "lines.txt").write_bytes("我爱北京天安门\r\n\r\n被告没有还钱".encode("gb18030"))
    assert causeway("segment", tmp_path / "lines.txt").out == "我 爱 北京 天安门\n\n被告 没有 还 钱\n"
