import pytest

from extractors.judgment.courts import place_of
from extractors.judgment.parties import parties_in_paragraphs
from extractors.preparation import preparer
from schemas.decisions import Party
from schemas.records import Record
from schemas.rules import TextSettings

BODY = "经审理查明，去年春天树苗被人拉走。\n本院认为，应当付款。判决如下：\n驳回原告的诉讼请求。\n"
OPENING = "原告澹台禾与被告皇甫砚买卖合同纠纷一案，本院依法进行了审理。本案现已审理终结。\n"


def read(text):
    return preparer(TextSettings()).understand(Record("", text=text))


@pytest.mark.parametrize(
    ("closing", "judges"),
    [
        (
            "审 判 长  闻人朔\n审 判 员  白  榆\n代理审判员  江 蓠\n二〇二二年六月九日\n书 记 员  东方荻",
            "闻人朔 白榆 江蓠",
        ),
        ("审判长闻人朔人民陪审员白榆审判员江蓠二〇二二年六月九日法官助理石楠书记员东方荻", "闻人朔 江蓠 白榆"),
        ("审判员：白榆\n审判长：闻人朔\n书记员：东方荻", "闻人朔 白榆"),
        ("审判长 闻人朔\n审判员 白 榆\n江 蓠\n2022年6月9日", "闻人朔 白榆 江蓠"),
        ("执行员 白榆\n二〇二二年六月九日", "白榆"),
        ("审判员 古丽·阿 依\n本件与原本核对无异\n书记员 东方荻", "古丽·阿依"),
        ("审判长 审判员 二〇二二年六月九日 书记员东方荻", ""),
        ("附法律条文：简单的案件由审判员一人独任审理。", ""),
    ],
)
def test_judges(closing, judges):
    assert read(OPENING + BODY + closing).judges == judges.split()


def test_an_unsigned_judgment_has_the_bench_of_its_procedure():
    opening = OPENING.replace("依法", "由审判员白榆担任审判长，与人民陪审员江蓠、石楠组成合议庭")
    assert read(opening + BODY).judges == ["白榆", "江蓠", "石楠"]


@pytest.mark.parametrize(
    ("head", "parties"),
    [
        ("被告人自报宇文樵，男，无业。", "宇文樵/defendant"),
        ("被告人李文曾，男。被告人白榆曾因盗窃被拘留。", "李文曾/defendant 白榆/defendant"),
        ("被告人五十六，男。被告二：白榆，女。", "五十六/defendant 白榆/defendant"),
        ("自诉人白小榆以被告人江蓠犯侵占罪提起控诉。", "白小榆/plaintiff"),
        ("被告人白胜男，女。", "白胜男/defendant"),
        ("罪犯宇文樵，现在云岫监狱服刑。被告人不服，提出上诉。", "宇文樵/defendant"),
        ("原告：白榆，女。\n法定代理人：白桦，系其父。", "白榆/plaintiff 白桦/guardian"),
        ("被告：青禾公司。\n法定代表人：江蓠，经理。", "青禾公司/defendant 江蓠/representative"),
        ("被害人暨附带民事诉讼原告人白榆，女。", "白榆/victim"),
        ("上述二被告共同委托诉讼代理人：石楠，律师。", "石楠/counsel"),
        ("被告人宇文樵的辩护人石楠，律师。", "石楠/counsel"),
        ("委托代理人系该行员工。", ""),
        ("申请执行人：白榆，女；被执行人：江蓠，男。", "白榆/applicant 江蓠/respondent"),
        ("原告白榆与被告江蓠、青禾公司等买卖合同纠纷一审民事判决书\n原告：白榆，女。", "白榆/plaintiff"),
    ],
)
def test_parties_in_their_paragraphs(head, parties):
    assert [f"{party.name}/{party.role}" for party in parties_in_paragraphs(head)] == parties.split()


@pytest.mark.parametrize(
    ("paragraph", "firms"),
    [
        ("司空岚、公孙岱，云岫律师事务所律师。", ["云岫律师事务所"] * 2),
        ("司空岚、公孙岱，均系云岫（青芜）律师事务所律师。", ["云岫（青芜）律师事务所"] * 2),
        ("司空岚、公孙岱，分别系云岫律师事务所、青芜律师事务所律师。", ["云岫律师事务所", "青芜律师事务所"]),
        ("司空岚，云岫律师事务所律师；公孙岱，青芜县法律援助中心律师。", ["云岫律师事务所", "青芜县法律援助中心"]),
        ("司空岚，系其父。辩护人公孙岱，云岫律师事务所律师。", [None, "云岫律师事务所"]),
    ],
)
def test_counsel_one_by_one_with_their_firms(paragraph, firms):
    expected = [Party(name, "counsel", "person", firm) for name, firm in zip(["司空岚", "公孙岱"], firms, strict=True)]
    assert parties_in_paragraphs(f"辩护人{paragraph}") == expected


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("person", "白建行 欧阳青园 张某某 古丽·阿依 那仁其其格 JohnRoe"),
        ("organisation", "某公司 青禾砖厂 云岫县公安局 青禾（云岫）园林有限公司 云岫镇青禾村第三村民小组"),
    ],
)
def test_a_partys_kind(kind, names):
    for name in names.split():
        assert parties_in_paragraphs(f"被告：{name}，住云岫县。") == [Party(name, "defendant", kind)]


@pytest.mark.parametrize(
    ("opening", "parties"),
    [
        ("原告白榆、江蓠诉被告青禾公司（以下简称青禾）、石楠买卖合同纠纷", "白榆/p 江蓠/p 青禾公司/d 石楠/d"),
        ("原告白榆与被告青禾公司、第三人石楠苗木欠款纠纷", "白榆/p 青禾公司/d 石楠/t"),
        ("原告白榆不服被告云岫县公安局治安行政处罚", "白榆/p 云岫县公安局/d"),
        ("原告白榆与石楠买卖合同纠纷", "白榆/p 石楠/d"),
        ("青禾公司与石楠买卖合同纠纷", "青禾公司/p 石楠/d"),
        ("原告诉被告买卖合同纠纷", ""),
    ],
)
def test_parties_with_no_paragraphs_of_their_own(opening, parties):
    judgment = read(f"{opening}一案，本院依法进行了审理，石楠未到庭。本案现已审理终结。\n{BODY}")
    assert [f"{party.name}/{party.role[0]}" for party in judgment.parties] == parties.split()


def test_a_commutation_has_only_its_prisoner_as_defendant():
    judgment = read(
        "云岫市中级人民法院\n刑事裁定书\n（2021）云99刑更12号\n罪犯宇文樵，现在云岫监狱服刑。\n"
        "云岫县人民法院作出判决，认定被告人宇文樵犯盗窃罪，判处有期徒刑十年。被告人不服，提出上诉，二审维持原判。\n"
        "执行机关提出减刑建议。现已审理终结。\n本院认为，该犯确有悔改表现。裁定如下：\n对罪犯宇文樵减去有期徒刑六个月。"
    )
    assert judgment.defendants == ["宇文樵"]


def test_a_notice_names_those_whom_it_is_written_to():
    judgment = read("最高人民法院\n通知书\n（2019）最高法刑申1号\n白榆、江蓠：\n你们因盗窃一案，向本院申诉。")
    assert judgment.parties == [Party("白榆", "applicant"), Party("江蓠", "applicant")]


def test_an_enforcement_ruling_has_its_people_and_place():
    judgment = read(
        "青芜市中级人民法院\n执行裁定书\n（2022）浙99执7号\n申请执行人：白榆，女。\n被执行人：青禾公司。\n"
        "本院在执行白榆与青禾公司借款一案中，未发现财产。依照《民事诉讼法》第九条之规定，裁定如下：\n"
        "终结本次执行程序。\n执行员 江蓠\n二〇二二年六月九日"
    )
    assert [party.kind for party in judgment.parties] == ["person", "organisation"]
    assert (judgment.judges, judgment.province, judgment.court_level) == (["江蓠"], "浙江省", "intermediate")
    assert judgment.articles == ["《民事诉讼法》第九条"]


@pytest.mark.parametrize(
    ("court", "number", "province", "level"),
    [
        ("中华人民共和国最高人民法院", "（2021）最高法民申1号", "", "supreme"),
        ("广西壮族自治区高级人民法院", "", "广西壮族自治区", "high"),
        ("北京市朝阳区人民法院", "", "北京市", "basic"),
        ("朝阳区人民法院", "", "", "basic"),
        ("天津市河北区人民法院", "", "天津市", "basic"),
        ("海南藏族自治州中级人民法院", "", "青海省", "intermediate"),
        ("云岫县人民法院", "（2020）粤9901民初1号", "广东省", "basic"),
        ("苏州市中级人民法院", "", "江苏省", "intermediate"),
        ("新疆生产建设兵团第八师中级人民法院", "", "新疆维吾尔自治区", "intermediate"),
        ("武汉海事法院", "", "湖北省", "intermediate"),
        ("上海金融法院", "", "上海市", "intermediate"),
        ("广州知识产权法院", "", "广东省", "intermediate"),
        ("杭州互联网法院", "", "浙江省", "basic"),
        ("成都铁路运输中级法院", "", "四川省", "intermediate"),
        ("西安铁路运输法院", "", "陕西省", "basic"),
        ("", "（2020）兵0801民初1号", "新疆维吾尔自治区", "basic"),
        ("", "（2020）鲁02民终1号", "山东省", "intermediate"),
        ("", "（2020）京民终1号", "北京市", "high"),
        ("", "（2020）最高法民再1号", "", "supreme"),
        ("", "（2014）宁民终字第1号", "", ""),
    ],
)
def test_province_and_level(court, number, province, level):
    assert place_of(court, number) == (province, level)


@pytest.mark.parametrize(
    "mark", ["关注公众号“某某网”", "来源：某某网", " 更多数据请搜索某某", "来自某某", "www.example.cn"]
)
@pytest.mark.parametrize("name", ["白榆", "闻人朔"])
def test_a_watermark_is_no_part_of_a_judges_name(name, mark):
    assert read(f"{OPENING}{BODY}审判员 {name}{mark}\n二〇二二年六月九日").judges == [name]


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("被告人白榆，男。\n辩护人石楠和江蓠，云岫律师事务所律师。", "白榆 石楠 江蓠"),
        ("被告人白榆，男。\n辩护人欧阳和平，云岫律师事务所律师。", "白榆 欧阳和平"),
        ("被告人自称叫白榆，男。\n辩护人石楠，江蓠，云岫律师事务所律师。", "白榆 石楠 江蓠"),
        ("被告人自述姓名白榆，男。\n辩护人石楠 江蓠，云岫律师事务所律师。", "白榆 石楠 江蓠"),
        ("被告人白榆，男。\n辩护人石楠律师、江蓠律师，云岫律师事务所。", "白榆 石楠 江蓠"),
        ("被告人白榆，男。\n辩护人云岫律师事务所律师石楠、江蓠。", "白榆 石楠 江蓠"),
        ("被告人白榆，男。\n辩护人石楠（云岫律师事务所律师）、江蓠（青禾律师事务所律师）。", "白榆 石楠 江蓠"),
        ("被告人白榆，男。\n辩护人石楠，江苏云岫（青芜）律师事务所律师。", "白榆 石楠"),
        ("被告人白榆，男。\n辩护人石楠，满族，云岫律师事务所律师。", "白榆 石楠"),
        ("原告：白榆与被告：江蓠纠纷案\n云岫县人民法院\n民事判决书\n（2022）云9901民初7号\n原告：白榆，女。", "白榆"),
        ("罪犯白榆，男。\n被告人江蓠另案处理。被告人悔罪，交付执行。", "白榆"),
        ("云岫县人民法院执行裁定书（2021）云9901执3号之一申请执行人：白榆，女。被执行人：江蓠，男。", "白榆 江蓠"),
    ],
)
def test_where_a_name_begins_and_ends(head, names):
    assert [party.name for party in read(f"{head}\n{OPENING}{BODY}").parties] == names.split()


def test_a_name_may_be_self_reported_in_the_verdict_too():
    verdict = "本院认为，已构成盗窃罪。判决如下：\n被告人自报名白榆犯盗窃罪，判处拘役四个月。"
    judgment = read(f"云岫县人民法院\n刑事判决书\n被告人自报名白榆，男。\n本案现已审理终结。\n{verdict}")
    assert [sentence.defendant for sentence in judgment.sentences] == ["白榆"]


@pytest.mark.parametrize(
    ("court", "province"),
    [("长葛市", "河南省"), ("富阳市", "浙江省"), ("萧县", "安徽省"), ("鼓楼区", ""), ("云岫县", "")],
)
def test_a_bare_county_with_an_old_number(court, province):
    assert read(f"{court}人民法院\n民事判决书\n（2013）某民初字第7号\n{OPENING}{BODY}").province == province


@pytest.mark.parametrize(("heading", "court"), [("云岫县人民法院 p〉刑事判决书\n", "云岫县人民法院"), ("", "")])
def test_an_offence_is_no_courts_name(heading, court):
    assert read(f"{heading}被告人白榆，男。因拒不履行法院调解书被拘留。\n{OPENING}{BODY}").court == court
