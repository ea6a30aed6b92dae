import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.preparation import Preparer, preparer
from extractors.rulebook import built_in
from extractors.text.numerals import in_words, parse_date
from schemas.records import Record, Rejection
from schemas.rules import Marker, Rules, TextSettings
from tests.judgments import CIVIL, CRIMINAL, prepared, text_of, understood


def causes(judgment):
    return [path[-1] for path in judgment.cause_paths]


@pytest.mark.parametrize("section", ["claim", "account", "defence", "findings", "reasoning", "verdict"])
def test_each_section_is_found_with_its_span(section):
    judgment = understood()
    (span,) = judgment.sections[section]
    assert judgment.text[span.start : span.end] == CIVIL[section]


def test_what_cites_a_case():
    judgment = understood()
    assert (judgment.court, judgment.case_number, judgment.date) == (
        "示例省云溪县人民法院",
        "（2021）示0102民初7号",
        "2021-10-21",
    )
    assert (judgment.case_type, judgment.document_type, judgment.instance) == ("civil", "judgment", "first")
    assert [party[:2] for party in judgment.parties] == [
        ("张某", "plaintiff"),
        ("赵某", "counsel"),
        ("李某", "defendant"),
    ]
    assert understood(CRIMINAL).articles == ["《刑法》第二百六十四条", "《刑法》第一百三十三条之一"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", ""),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("\n", "\n\n\u3000\u3000"),
        lambda text: text.translate(str.maketrans("，：；（）", ",:;()")),
        lambda text: text.translate(str.maketrans("0123456789", "０１２３４５６７８９")),
        lambda text: "文书内容" + text.replace("\n", "&nbsp;") + " 微信公众号“马 克 数 据 网”",
        lambda text: text.replace("此后", "第1页，共2页此后").replace("。\n", "。、"),
        lambda text: text.replace("\n原告张某与", "\n审理经过\u3000\u3000原告张某与").replace(
            "\n经审", "\n本院查明\u3000\u3000经审"
        ),
    ],
)
@pytest.mark.parametrize("parts", [CIVIL, CRIMINAL])
def test_a_judgment_as_people_save_it_means_the_same(parts, resave):
    def meaning(judgment):
        return (
            prepared(judgment)[:4],
            judgment.cause_paths,
            judgment.defendants,
            judgment.case_number,
            judgment.date,
            judgment.court,
            judgment.outcome,
        )

    resaved = preparer(TextSettings()).understand(Record("test", text=resave(text_of(parts))))
    assert meaning(resaved) == meaning(understood(parts))


@pytest.mark.parametrize("opening", ["本院查明并认为", "本院经审理查明认为"])
def test_findings_merged_with_the_opinion_stay_out_of_fact(opening):
    judgment = understood(findings="", reasoning=CIVIL["reasoning"].replace("本院认为", opening))
    assert judgment.fact == CIVIL["account"]
    assert judgment.passage("reasoning").startswith(opening)


def test_a_stated_case_number_that_is_none_gives_way_to_the_texts():
    assert understood(metadata={"case_number": "民 事 判 决 书"}).case_number == "（2021）示0102民初7号"


def test_a_remark_on_evidence_is_narrative_but_not_fact():
    remark = "本院认为，上述证据的真实性可以确认。"
    judgment = understood(defence=CIVIL["defence"] + "\n" + remark)
    assert remark in judgment.passage("narrative")
    assert "真实性" not in judgment.fact
    assert judgment.passage("reasoning") == CIVIL["reasoning"]


def test_records_understood_together_are_understood_as_alone():
    records = [
        Record("a", text=text_of(CIVIL)),
        Record("b", text=text_of(CIVIL), rejected=Rejection("withheld")),
        Record("c", fact=CIVIL["account"], claim=CIVIL["claim"]),
        Record("d", text=text_of(CRIMINAL)),
    ]
    text = preparer(TextSettings())
    assert text.understand_all(records) == list(map(text.understand, records))


def test_an_article_after_a_broken_title_is_not_given_to_the_statute_before():
    reasoning = "本院认为，依照《合同法》第六十条、《关于借贷的规定第二十六条之规定，判决如下："
    assert understood(reasoning=reasoning).articles == ["《合同法》第六十条"]


def test_summary_procedure_with_no_findings_and_no_opinion():
    judgment = understood(findings="", reasoning="依照《中华人民共和国民法典》第六百七十五条之规定，判决如下：")
    assert judgment.fact == CIVIL["account"]
    assert judgment.passage("narrative").endswith(CIVIL["defence"])


@pytest.mark.parametrize(
    "claim",
    [
        "故请求判令被告还钱。",
        "为此原告诉请判令被告还钱。",
        "请求法院确认这张借条有效。",
        "原告张某请求本院判令被告还钱。",
        "望法院支持原告的诉讼请求。",
        "请支持原告的诉讼请求。诉讼请求：被告还钱。",
    ],
)
def test_a_claim_at_the_end_of_the_account_is_parted_from_it(claim):
    judgment = understood(claim="", account=f"原告诉称，被告借钱不还。{claim}")
    assert (judgment.fact.split("\n")[0], judgment.claim) == ("原告诉称，被告借钱不还。", claim)


@pytest.mark.parametrize(
    "defence",
    [
        "李某承认张某提出的全部诉讼请求。",
        "被告承认原告在本案中所主张的事实，但想慢慢还。",
        "被告李某答辩要点：钱没有借那么多。",
    ],
)
def test_an_admission_is_neither_claim_nor_fact(defence):
    judgment, usual = understood(defence=defence), understood()
    assert (judgment.passage("defence"), judgment.claim, judgment.fact) == (defence, usual.claim, usual.fact)


@pytest.mark.parametrize(
    ("code", "instance", "holds"), [("民终", "appeal", "本院认为"), ("民再", "retrial", "本院再审认为")]
)
def test_an_appeal_keeps_the_lower_courts_opinion_out_of_fact(code, instance, holds):
    judgment = understood(
        head=f"示例市中级人民法院\n民事判决书\n（2022）示01{code}3号\n上诉人（原审被告）：李某。\n被上诉人（原审原告）：张某。",
        procedure="上诉人李某因与被上诉人张某民间借贷纠纷一案，不服（2021）示0102民初7号民事判决，向本院提起上诉。本案现已审理终结。",
        claim="李某上诉请求：撤销原判。事实和理由：一审判决认定，我方应当还款，这是错的。",
        account="张某向一审法院起诉请求：判令还款。",
        defence="一审法院认定事实：李某收到五万元。\n一审法院认为，借贷关系合法。判决如下：李某十日内还款。",
        findings="本院二审查明，李某另还过一千元。",
        reasoning=f"{holds}，原判正确。判决如下：",
        verdict="驳回上诉，维持原判。",
    )
    assert judgment.fact == "一审法院认定事实：李某收到五万元。\n本院二审查明，李某另还过一千元。"
    assert (judgment.instance, judgment.outcome, judgment.defendants) == (instance, "affirmed", ["李某"])
    assert judgment.related_numbers == ["（2021）示0102民初7号"]


@pytest.mark.parametrize(
    ("metadata", "opinion", "cause", "source"),
    [
        ({}, "", "民间借贷纠纷", "procedure"),
        ({"title": "张某与李某居间合同纠纷一审民事判决书"}, "", "民间借贷纠纷", "procedure"),
        (
            {"title": "张某与李某居间合同纠纷一审民事判决书", "cause": ["合同纠纷", "赠与合同纠纷"]},
            "",
            "赠与合同纠纷",
            "metadata",
        ),
        ({"cause": ["民间借贷纠纷"]}, "本案案由应为买卖合同纠纷。", "买卖合同纠纷", "recharacterised"),
        ({}, "被告主张本案案由应为买卖合同纠纷，不予采纳。", "民间借贷纠纷", "procedure"),
    ],
)
def test_the_order_of_trust_in_a_civil_cause(metadata, opinion, cause, source):
    judgment = understood(metadata=metadata, reasoning=f"本院认为，{opinion}判决如下：")
    assert (causes(judgment), judgment.cause_source) == ([cause], source)


def test_an_unknown_cause_is_not_taken_for_the_name_that_it_ends_in():
    procedure = CIVIL["procedure"].replace("民间借贷", "星际旅行合同")
    assert understood(metadata={"cause": ["星际旅行合同纠纷"]}, procedure=procedure).rejected == (
        "unknown_cause",
        "星际旅行合同纠纷",
    )


@pytest.mark.parametrize(
    ("verdict", "charges"),
    [
        (CRIMINAL["verdict"], ["盗窃罪"]),
        ("被告人王某犯贩卖毒品罪，判处有期徒刑一年。", ["走私、贩卖、运输、制造毒品罪"]),
        ("被告人王某犯侵犯著作权罪，免予刑事处罚。", ["侵犯著作权罪"]),
        ("被告人王某犯掩饰、隐瞒犯罪所得罪，判处拘役三个月。", ["掩饰、隐瞒犯罪所得、犯罪所得收益罪"]),
        ("被告人王某犯盗窃罪，判处有期徒刑一年；犯抢夺罪（未遂），判处拘役二个月。", ["盗窃罪", "抢夺罪"]),
        (
            "一、撤销前案判决对被告人王某犯抢劫罪，判处有期徒刑三年的缓刑部分。二、被告人王某犯盗窃罪，判处有期徒刑一年。",
            ["盗窃罪"],
        ),
        ("被告人王某犯盗窃罪，判处有期徒刑一年，与原犯抢劫罪判处的有期徒刑三年并罚。", ["盗窃罪"]),
        ("被告人王某无罪。", []),
    ],
)
def test_a_criminal_label_is_what_this_verdict_convicts_of(verdict, charges):
    judgment = understood(CRIMINAL, {"cause": ["诈骗罪"]}, verdict=verdict)
    assert causes(judgment) == charges
    assert judgment.rejected == (None if charges else ("acquittal", ""))


@pytest.mark.parametrize(
    ("more", "verdict", "defendants"),
    [
        ("", "", ["王某"]),
        ("\n附带民事诉讼原告人周某，女。\n附带民事诉讼被告人示例保险公司。", "", ["王某"]),
        ("\n被告人王大河因本案被刑事拘留。", "被告人王大河犯盗窃罪，判处拘役三个月。", ["王某"]),
        ("\n被告人王某乙，男。", "", ["王某", "王某乙"]),
    ],
)
def test_who_is_a_defendant(more, verdict, defendants):
    assert (
        understood(CRIMINAL, head=CRIMINAL["head"] + more, verdict=verdict or CRIMINAL["verdict"]).defendants
        == defendants
    )


@pytest.mark.parametrize(
    ("verdict", "outcome"),
    [
        (CIVIL["verdict"], "upheld"),
        ("一、被告归还借款；二、驳回原告的其他诉讼请求。", "partly upheld"),
        ("驳回原告的诉讼请求。", "dismissed"),
    ],
)
def test_outcomes(verdict, outcome):
    assert understood(verdict=verdict).outcome == outcome


@pytest.mark.parametrize(
    "written",
    [
        "2018-07-23",
        "2018/7/23 0:00",
        "2018.7.23",
        "20180723",
        "2018年7月23日",
        "二〇一八年七月二十三日",
        "23/07/2018",
        "7/23/2018",
        "43304",
        "23-Jul-18",
        "July 23, 2018",
    ],
)
def test_date_spellings(written):
    assert parse_date(written) == "2018-07-23"


def test_an_ambiguous_date_gives_way_to_the_one_that_the_court_signed():
    assert understood(metadata={"date": "01/02/2021"}).date == "2021-10-21"


def test_article_numbers_in_words():
    assert [in_words(n) for n in (5, 12, 105, 110, 1084)] == ["五", "十二", "一百零五", "一百一十", "一千零八十四"]


def test_a_users_marker_is_used_and_named():
    rules = Rules(marker=(Marker(name="mine", kind="findings", anchors=("本庭核实",)),))
    judgment = Preparer(TextSettings(rules=rules)).understand(
        Record("test", text=text_of(CIVIL, findings="本庭核实：钱已交付。"))
    )
    assert judgment.sections["findings"][0].template == "mine"


PIECES = sorted(
    {anchor for marker in built_in("markers").marker for anchor in marker.anchors}
    | set("。，：\n 本院犯罪《》条1")
    | {"本院", "被告人"}
)


@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_any_jumble_of_markers_gives_sections_in_order_inside_the_text(pieces):
    judgment = preparer(TextSettings()).understand(Record("test", text="".join(pieces)))
    inner = sorted(
        span for name in ("claim", "account", "defence", "findings") for span in judgment.sections.get(name, ())
    )
    later = [span for name in ("reasoning", "verdict") for span in judgment.sections.get(name, ())]
    offsets = [0, *(offset for span in inner + later for offset in span[:2]), len(judgment.text)]
    assert offsets == sorted(offsets)


def test_an_opinion_without_its_usual_opening_stays_out_of_fact():
    judgment = understood(reasoning="经审理认为，借贷关系成立。综上，依照《合同法》第六十条，判决如下：")
    assert judgment.fact == understood().fact


def test_a_sources_own_fact_loses_the_courts_opinion():
    assert understood(metadata={"fact": "被告借钱不还。本院认为，应当还钱。"}).fact == "被告借钱不还。"


@pytest.mark.parametrize(
    "unit",
    ["撤销犯盗窃罪，判处", "刑法第一条" + "一" * 48, "原告张某，\n", "《", "本院认为", "1 ", "a", "犯", "被告人"],
)
@pytest.mark.parametrize("section", ["head", "findings", "verdict"])
def test_a_long_repetitive_document_is_understood(unit, section):
    """A pattern that is quadratic would take hours here."""
    judgment = understood(CRIMINAL, **{section: CRIMINAL[section] + unit * (200_000 // len(unit))})
    assert judgment.court == "示例省云溪县人民法院"
    assert "电动车" in prepared(judgment).fact
