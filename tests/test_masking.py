import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.text.masking import Masker, written_names
from tests.judgments import CRIMINAL, prepared, understood

NAMES = sorted(written_names(()))


def test_the_legal_conclusion_goes_and_what_happened_stays():
    fact = prepared(understood(CRIMINAL)).fact
    assert "趁夜盗窃被害人" in fact
    assert not any(leak in fact for leak in ("盗窃罪", "二百六十四", "秘密窃取"))


def test_the_mask_does_not_depend_on_the_label():
    account = "事实和理由：双方曾有买卖合同纠纷，后成了民间借贷纠纷。"
    facts = {
        prepared(understood(metadata={"cause": [cause]}, account=account)).fact
        for cause in ("买卖合同纠纷", "离婚纠纷")
    }
    assert len(facts) == 1
    assert "双方曾有××，后成了××。" in facts.pop()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("其行为已构成贩卖毒品罪", "其行为已构成××"),
        ("涉嫌偷东西罪被拘留", "涉嫌××被拘留"),
        ("触犯刑法第264条、第67条第三款之规定", "触犯刑法××之规定"),
        ("根据《婚姻法》第三十二条，请求离婚", "根据《婚姻法》××，请求离婚"),
        ("按《租赁合同》第三条交租", "按《租赁合同》第三条交租"),
    ],
)
def test_masks(text, masked):
    assert Masker().mask(text)[0] == masked


@given(st.sampled_from(NAMES), st.sampled_from(["", "\n", " "]))
def test_no_form_of_any_name_survives_even_across_a_line_break(name, gap):
    fact = prepared(understood(account=f"事实和理由：此为{name[:2]}{gap}{name[2:]}一事。")).fact
    assert name not in fact
