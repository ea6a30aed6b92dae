"""Identifiers go, and sums, dates of events and case numbers stay. Everything here is made up."""

from dataclasses import asdict

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.corpus.format_1 import format_1_hashes
from extractors.preparation import preparer
from extractors.text.cleaning import fold
from extractors.text.redaction import holds_identifier, redact, without_particulars
from extractors.text.spelling import normalise
from models.ipf.editing.additions import read_cases
from schemas.records import Record, Rejection
from schemas.rules import TextSettings

NUMBERS = [
    "110000190001010000", "11000019000101000X", "110000 19000101 0000", "110000000101000", "990101-1990-03-07-4518",
    "11000019000101\n000X", "1100001900****0000", "9901 0119 9003 0745 1X", "13800000000", "138-0000-0000", "138 0000 0000",
    "１３８００００００００", "13800 000000", "139.0000.1234", "139–0000–1234", "139 000 01234", "1390-000-1234", "+86-139-0000-1234",
    "1 3 9 0 0 0 0 1 2 3 4", "139000\n    01234", "139 - 0000 - 1234", "1390000XXXX", "010-00000000", "0999 - 87654321",
    "0999-8765-4321", "6200000000000000000", "6200 0000 0000 0000", "6200.0000.0000.0000", "620000000\n0000000000",
    "someone@example.com", "zhangsan@example。com", "zhangsan @ example.com", "lisi@\nexample.com", "li\nsi@exam\nple.com.cn",
    "E12345678", "EA1234567", "A123456(7)", "A123456（A）", "1234567(8)", "A123456789",
]  # fmt: skip
CUED = [
    "电话(【0999) 8765432】", "座机【87654321】", "联系方式：【8765 4321】", "电话【8765432】、【8765433】", "QQ号【2000000017】",
    "QQ【20017】", "qq：【200017】", "微信号【fiction_user01】", "微信号为“【fiction-user】”", "微信【wxid_00aa11】", "微信号【fiction_\nuser01】",
    "支付宝账号【fiction88】", "陌陌号【20000017】", "抖音号：【dy2000017】", "QQ号码分别为【200017】、【200018】", "用【fiction01】的微信号",
    "昵称“【青岚小鱼】”", "密码【8642】", "密码为【Abc@1234】", "密码改为“【135790】”", "港澳通行证号码【C12345678】", "台胞证【01234567】",
    "微信号是 【Fiction-User.01】", "护照（号码【K1234567】）", "电话【+86 (10) 8765 4321】", "微信昵称为【小鱼儿】", "手机【139/0000/1234】",
    "驾驶证号【99010012】", "护照号码：【PE1234567】", "卡号【62×××45】", "微信号【fiction01】，QQ【200017】",
]  # fmt: skip
KEPT = [
    "借款12000000000元", "借款12000000000余元", "借款13000000000元", "人民币12000000000.50元", "2019-03-05至2020-03-05",
    "利率0.00041666667计", "（2021）示0102民初12345号", "2015 2016年", "2015 2016 2017年", "15000-200000元", "微信转账20000元",
    "支付宝20000，微信30000", "账户1000000元", "账户1234567.89元", "QQ2015年", "电话2015.03.04", "手机iPhone6", "密码3次",
    "合同编号为20150101000123", "第20150101000123号合同", "GB50300-2013", "法释〔2015〕18号", "1000×12000",
]  # fmt: skip


@pytest.mark.parametrize("written", [f"另有【{number}】" for number in NUMBERS] + CUED)
def test_identifiers_are_starred_in_place(written):
    pieces = f"{written}，已核实".replace("】", "【").split("【")
    wanted = "".join("*" * len(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    assert redact("".join(pieces)) == wanted


@pytest.mark.parametrize("kept", KEPT)
def test_sums_dates_and_the_numbers_of_papers_stay(kept):
    assert redact(kept) == kept


@given(st.sampled_from(["13900001234", "990101199003074518", "6200000000000000123", "lisi@example.com"]), st.data())
def test_no_line_break_hides_an_identifier(secret, data):
    at = data.draw(st.integers(1, len(secret) - 1))
    text = normalise(fold(redact(f"另有{secret[:at]}\n  {secret[at:]}，已核实")))
    assert text.replace("*", "") == "另有，已核实"


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("2021年1月3日，殴打丁某（男，2011年4月9日出生），致伤", "2021年1月3日，殴打丁某（男，时年9岁），致伤"),
        ("丁某（2011.4.9生）于2020年5月1日受伤", "丁某（时年9岁）于2020年5月1日受伤"),
        ("丁某，出生于二〇一一年四月九日，在读", "丁某，现年10岁，在读"),
        ("丁某生于1940年农历腊月初八。", "丁某现年80岁。"),
        ("丁某，出生日期：2011-04-09，在读", "丁某，出生日期：2011年，在读"),
        ("丁某（2011年4月9日生，9岁）", "丁某（2011年生，9岁）"),
        ("丁某，男，1971年1月2日出生，汉族", "丁某，男，某年出生，汉族"),
        ("丁某，男，1971年1月2日，汉族", "丁某，男，某年，汉族"),
        ("丁某，19××年1月2日生。", "丁某，某年生。"),
        (
            "2008年5月1日结婚，于2010年2月14日生育一子丁某，现随原告",
            "2008年5月1日结婚，生育一子丁某（现年11岁），现随原告",
        ),
        ("2021年1月9日，原告在医院产下一女。", "原告在医院产下一女（现年不满1岁）。"),
        ("1990年8月生一女，已成年", "1990年生一女，已成年"),
        ("分别于2010年2月14日、2012年3月1日生育二子", "分别于2010年、2012年生育二子"),
        ("育有一子丁某（2010年2月14日），在读", "育有一子丁某（2010年），在读"),
        ("丁某，女，2011年4月9日，学生", "丁某，女，现年10岁，学生"),
        ("2019年5月1日案发。丁某（2011年4月9日生）在场", "2019年5月1日案发。丁某（时年8岁）在场"),
        ("2010年2月14日生丁某，2012年3月1日次子", "生丁某（现年11岁），次子（现年9岁）"),
        ("栖霞新城1＃、2＃工地", "栖霞新城×＃、×＃工地"),
        ("住青岚县栖霞路12号3栋2单元501室。", "住青岚县栖霞路×号×栋×单元×室。"),
        ("在望禾村3组45号家中", "在望禾村×组×号家中"),
        ("栖霞小区五号楼二单元501的房屋", "栖霞小区×号楼×单元×的房屋"),
        ("栖霞花园3-2-501房屋", "栖霞花园×房屋"),
        ("栖霞小区3-2-501，面积90平米", "栖霞小区×号，面积90平米"),
        ("栖霞路88弄6号", "栖霞路×弄×号"),
        (
            "驾驶云A12345号轿车、云A·D12345、云A1234挂、云A1234警",
            "驾驶云A×××××号轿车、云A·×××××、云A×××××挂、云A×××××警",
        ),
        ("驾驶云Ａ－１２Ｂ４５及云A1××45", "驾驶云A-×××××及云A×××××"),
        ("车牌号为A12345，车架号LFV3A28K0F0000001，发动机号：GU000020", "车牌号为A×××××，车架号×××××，发动机号：×××××"),
        ("驾驶云A D12345号轿车", "驾驶云A ×××××号轿车"),
        ("青房权证城字第00012345号", "青房权证城字第×××××号"),
        ("云（2019）青岚县不动产权第0001234号", "云（2019）青岚县不动产权第×××××号"),
    ],
)
def test_particulars_go_from_what_is_published(written, published):
    text = normalise(written)
    assert holds_identifier(text)
    assert without_particulars(text, "2021-05-06") == published
    assert not holds_identifier(published)


@pytest.mark.parametrize(
    "kept",
    [
        "2015年3月1日发生事故", "合同于2015年3月1日生效", "2015年3月1日生产", "2015年3月1日结婚，婚后生育一子", "2015年3月1日结婚后生育一子",
        "王某生于2015年3月1日借款", "2015年3月1日，王某生下车", "2015年3月1日领取生育津贴", "2015年3月1日，青岚体育有限公司成立",
        "事故发生于2015年3月1日。", "2015年3月1日补办出生医学证明", "（2021）云9901民初12号房屋买卖案", "3月5号", "建成2栋楼房", "3室2厅",
        "望禾村3组的村民", "地铁2号线", "青岚区1号文件", "第2组证据", "云A×××××号轿车", "借款12000000000余元", "在小区2015-3-4发生",
    ],
)  # fmt: skip
def test_events_counts_and_case_numbers_stay_in_what_is_published(kept):
    assert without_particulars(kept, "2021-05-06") == kept


@given(
    st.lists(
        st.sampled_from(
            [*"生于路号室，。（）×*-1云A", "2011年4月9日", "出生", "生育一子", "QQ", "12345", "单元", "密码"]
        )
    )
)
def test_nothing_that_is_published_holds_an_identifier(pieces):
    assert not holds_identifier(without_particulars("".join(pieces), "2021-05-06"))


@pytest.mark.parametrize("piece", ["QQ1", "1号、", "2011年4月9日、", "密码1", "云A1"])
def test_long_repeats_come_to_an_end(piece):
    assert not holds_identifier(without_particulars(f"栖霞路{piece * 2000}生育一子"))


@pytest.mark.parametrize("drop_particulars", [False, True])
def test_only_the_setting_drops_particulars(drop_particulars):
    text = preparer(TextSettings(drop_particulars=drop_particulars))
    fact = text.prepare(text.understand_text("被告驾驶云A12345号轿车撞伤原告，电话13900001234。")).fact
    assert ("云A12345" not in fact) == drop_particulars
    assert "13900001234" not in fact


def test_a_published_fact_never_joins_what_spaces_kept_apart():
    told = "丁某（男，2011年4月9日出生）留下手机139 000 01234、邮箱 lisi @ example.com、QQ号2000000017、微信号fiction_user01，"
    text = preparer(TextSettings(pseudonyms=True, drop_particulars=True))
    fact = text.prepare(text.understand(Record("a", fact=f"{told}借款12000000000余元。"))).fact
    assert not [secret for secret in ("4月9日", "01234", "example", "2000000017", "fiction_user01") if secret in fact]
    assert "借款12000000000余元" in fact


def test_metadata_is_redacted_and_hashed_as_it_was_read():
    def record(phone):
        texts = dict.fromkeys(("court", "case_number", "outcome"), f"电话{phone}")
        lists = {name: [f"某某事{phone}"] for name in ("cause", "people", "defendants", "articles")}
        return Record(
            "a", fact="被告欠钱不还已经很久了。", case_type="民事", coding={"features": [phone]}, **texts, **lists
        )

    records = [record("13900000001"), record("13900000002"), Record("b", rejected=Rejection("withheld", "13900000003"))]
    judgments = preparer(TextSettings()).understand_all(records)
    assert "1390000000" not in str([asdict(judgment) for judgment in judgments])
    assert judgments[0].content_hash != judgments[1].content_hash
    added = read_cases(records[:1], TextSettings()).to_pylist()[0]
    assert "1390000000" not in str(added)
    assert orjson.loads(added["record"])["court"] == "电话***********"
    assert added["format_1_hashes"] == list(format_1_hashes(records[0]))
