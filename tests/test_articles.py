import pytest

from extractors.judgment.articles import cited_articles, is_procedural
from extractors.preparation import preparer
from schemas.records import Record
from schemas.rules import TextSettings
from tests.judgments import CRIMINAL, text_of, understood

CIVIL_PROCEDURE = "《关于适用〈民事诉讼法〉的解释》第九十条"


def basis(words):
    return cited_articles(f"依照{words}之规定，判决如下：")


@pytest.mark.parametrize(
    ("numbers", "articles"),
    [
        ("第二十五、二十六、二百六十四条", "二十五条 二十六条 二百六十四条"),
        ("第二十五条至第二十七条", "二十五条 二十六条 二十七条"),
        ("第52-54条", "五十二条 五十三条 五十四条"),
        ("第264条、第１０７条", "二百六十四条 一百零七条"),
        ("二百六十四条、六十七条", "二百六十四条 六十七条"),
        ("第二六四条、第一百〇七条、第一十四条", "二百六十四条 一百零七条 十四条"),
        ("第六十七第三款、第五十三", "六十七条 五十三条"),
        ("第二百六十四", "二百六十四条"),
        ("第七十二条第一、三款，第七十三条第二款第（一）、（二）项、第六十四条", "七十二条 七十三条 六十四条"),
        ("第六十七条第一款至第三款、第六十九条", "六十七条 六十九条"),
        ("第一百三十三条之一第一款第（二）项", "一百三十三条之一"),
        ("第二百八十七条之一、之二", "二百八十七条之一 二百八十七条之二"),
        ("第二百六\n十四 条、第五十\n二条", "二百六十四条 五十二条"),
        ("（1997年修订）第二章第十七条", "十七条"),
        ("第二十五条，对乙某还适用第二十七条", "二十五条 二十七条"),
        ("第二十五条［共同犯罪的概念与法定刑］、第二十七条", "二十五条 二十七条"),
        ("第七十三条第二条", "七十三条"),
    ],
)
def test_every_way_of_listing(numbers, articles):
    assert basis(f"《中华人民共和国刑法》{numbers}") == [f"《刑法》第{article}" for article in articles.split()]


@pytest.mark.parametrize(
    ("words", "second"),
    [
        ("刑事诉讼法第二百零一条", "《刑事诉讼法》第二百零一条"),
        ("中华人民共和国森林法第九条", "《森林法》第九条"),
        ("《民诉法》第九条", "《民事诉讼法》第九条"),
        ("《中华人民共和国公司法（2018年修正）》第九条", "《公司法》第九条"),
        ("同法第九条", "《刑法》第九条"),
        ("合同法第九条", "《合同法》第九条"),
        ("《道路交通安全法》实施条例第九条", "《道路交通安全法实施条例》第九条"),
        ("《最高人民法院关于适用〈中华人民共和国民事诉讼法〉的解释》第九十条", CIVIL_PROCEDURE),
        ("最高人民法院《关于适用<中华人民共和国民事诉讼法>的解释》第90条", CIVIL_PROCEDURE),
        ("《最高人民法院关于适用《中华人民共和国民事诉讼法》的解释》第九十条", CIVIL_PROCEDURE),
        ("最高人民法院关于适用《中华人民共和国民事诉讼法》的解释第九十条", CIVIL_PROCEDURE),
        ("《民诉法司法解释》第九十条", CIVIL_PROCEDURE),
        (
            "最高人民法院关于适用《合同法》若干问题的解释（二）第九条",
            "《关于适用〈合同法〉若干问题的解释（二）》第九条",
        ),
        ("合同法解释二第九条", "《关于适用〈合同法〉若干问题的解释（二）》第九条"),
        ("《关于适用刑法第六十四条有关问题的批复》第一条", "《关于适用〈刑法〉第六十四条有关问题的批复》第一条"),
    ],
)
def test_each_article_has_its_own_statute(words, second):
    assert basis(f"《刑法》第六十一条、{words}") == ["《刑法》第六十一条", second]


def test_a_short_name_means_what_the_judgment_says():
    title = "关于审理苗木案件若干问题的解释"
    reasoning = f"《最高人民法院{title}》（以下简称《解释》）第一条已有规定。依照《解释》第二条，判决如下："
    assert cited_articles(reasoning) == [f"《{title}》第一条", f"《{title}》第二条"]


@pytest.mark.parametrize(
    "sentence",
    [
        "《合同法》第八条规定：“有本法第九条或者《民法通则》第五条所列情形的，合同不生效力。”",
        "《合同法》第八条规定，有民法通则第五条所列情形的，依照本法第九条处理。",
        "《合同法》第八条已有规定，双方合同第五条、第六条也有约定。",
        "《苗木买卖合同》第五条约定了价款。",
        "《青禾公司考勤管理规定》第五条已经公示。",
        "被告辩称，根据《民法通则》第五条，其无须付款。",
        "原告依据《民法通则》第五条要求赔偿。",
        "本案不适用《民法通则》第五条。",
        "被告拿走香烟三条。",
    ],
)
def test_what_the_court_does_not_apply_is_left_out(sentence):
    assert cited_articles(f"{sentence}依照《合同法》第八条之规定，判决如下：") == ["《合同法》第八条"]


def test_the_courts_answer_to_an_argument_is_applied():
    assert cited_articles("被告辩称已过时效，本院认为，根据《民法总则》第九条，时效中断。") == ["《民法总则》第九条"]


def test_appended_statutes_are_not_applied():
    text = text_of(CRIMINAL) + "\n附相关法律条文：\n《中华人民共和国刑法》第九十九条　本法所称以上，包括本数。"
    judgment = preparer(TextSettings()).understand(Record("", text=text))
    assert judgment.articles == understood(CRIMINAL).articles


@pytest.mark.parametrize(
    ("causes", "listed", "articles"),
    [
        (["危险驾驶"], ["133"], ["《刑法》第一百三十三条之一"]),
        (["交通肇事"], ["133"], ["《刑法》第一百三十三条"]),
        (["交通肇事", "危险驾驶"], ["133"], ["《刑法》第一百三十三条", "《刑法》第一百三十三条之一"]),
        (["帮助信息网络犯罪活动"], ["287"], ["《刑法》第二百八十七条之二"]),
        (["盗窃"], ["264", "《中华人民共和国刑法》第67条"], ["《刑法》第二百六十四条", "《刑法》第六十七条"]),
        (["民间借贷纠纷"], ["667"], ["第六百六十七条"]),
    ],
)
def test_a_sources_own_list(causes, listed, articles):
    record = Record("", fact="去年冬天甲某在县城里做了这件事。", cause=causes, articles=listed)
    assert preparer(TextSettings()).understand(record).articles == articles


@pytest.mark.parametrize(
    ("statute", "expected"),
    [
        ("民事诉讼法", True),
        ("关于适用〈刑事诉讼法〉的解释", True),
        ("关于民事诉讼证据的若干规定", True),
        ("诉讼费用交纳办法", True),
        ("关于适用〈民法典〉时间效力的若干规定", True),
        ("民法典", False),
        ("关于审理民事案件适用诉讼时效制度若干问题的规定", False),
        ("关于贯彻执行〈民法通则〉若干问题的意见（试行）", False),
    ],
)
def test_procedural_statutes(statute, expected):
    assert is_procedural(f"《{statute}》第一条") is expected


def test_procedural_articles_are_among_the_articles():
    judgment = understood(reasoning="本院认为，依照《民法典》第九条、《民事诉讼法》第十条之规定，判决如下：")
    assert judgment.articles == ["《民法典》第九条", "《民事诉讼法》第十条"]
    assert judgment.procedural_articles == ["《民事诉讼法》第十条"]
