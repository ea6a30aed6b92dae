import pytest

from extractors.text.sums import numeral, yuan


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("50,000元", 50000),
        ("5.6万元", 56000),
        ("人民币伍万元整", 50000),
        ("一万二千五百元", 12500),
        ("3万5千元", 35000),
        ("两千", 2000),
        ("１２，３００．５元", 12300.5),
        ("一百零三元五角二分", 103.52),
        ("十元零五分", 10.05),
        ("五角", 0.5),
        ("一万五", 15000),
        ("一万零五元", 10005),
        ("一亿二千万元", 120_000_000),
        ("2万3456.7元", 23456.7),
        ("0元", 0),
        ("××元", None),
        ("5××0元", None),
        ("5万余元", None),
        ("300美元", None),
        ("港币300元", None),
        ("1.2.3元", None),
        ("万元", None),
        ("元", None),
        ("", None),
    ],
)
def test_a_sum_is_read_in_yuan(written, value):
    assert yuan(written) == value


@pytest.mark.parametrize(
    ("written", "value"), [("十", 10), ("十五", 15), ("二十", 20), ("二〇一九", 2019), ("数", None)]
)
def test_a_numeral_is_read(written, value):
    assert numeral(written) == value
