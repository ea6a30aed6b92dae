"""The page over HTTP, without a browser."""

import re

import httpx
import pytest
from lxml import html

from flows.page import searches
from flows.page.form import Form
from flows.page.wording import Wording
from models.predictor.model import Model
from tests.conftest import write_lines
from tests.files import as_csv, as_docx, as_pdf, csv_rows
from tests.judgments import CIVIL, LOAN, text_of
from tests.page.texts import DIVORCE, GUARANTEE, LATIN, PROOF


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, follow_redirects=True, timeout=60) as client:
        yield client


def read(response):
    return html.fromstring(response.text)


def cases_in(tree):
    return tree.xpath("//article/@data-case")


def message_in(tree):
    return "".join(tree.xpath("//*[@role='alert' or @role='status']/text()"))


def ticked_in(tree):
    return tree.xpath("//input[@name='keep'][@checked]/@value")


def edited(client, tree, strike=(), **changes):
    """Send the form on a page as a browser would."""
    fields = {}
    for name, value in tree.get_element_by_id("query").form_values():
        is_blank_radio = (name, value) == ("side", "on")  # lxml gives "on" for an empty value
        if not is_blank_radio and not (name == "keep" and value in strike):
            fields.setdefault(name, []).append(value)
    return read(client.post("/", data=fields | changes))


def latin_in(tree):
    words = tree.xpath("//text() | //@title | //@placeholder | //@aria-label | //@label | //datalist/option/@value")
    return set(LATIN.findall(" ".join(words)))


def test_an_address_tells_nothing_and_an_expired_one_says_so(client):
    found = client.post("/", data={"text": LOAN})
    assert re.fullmatch(r"/search/[\w-]{16}\?lang=en", found.url.raw_path.decode())
    assert found.headers["cache-control"] == "no-store"
    for path in ("/search/gone", "/search/gone/export"):
        gone = client.get(path, params={"lang": "zh"})
        assert (gone.status_code, message_in(read(gone))[:7]) == (410, "这次检索已过期")


def test_the_least_used_searches_expire(base, monkeypatch):
    monkeypatch.setattr(searches, "MOST_CHARACTERS", 3 * searches.OVERHEAD)
    kept = searches.Searches(base)
    tokens = [kept.keep(searches.Sent(Form(text=LOAN)), Wording("en")).token for _ in range(3)]
    assert [bool(kept.find(token)) for token in tokens] == [False, True, True]


def test_corrections_last_while_the_matter_does(client):
    tree = edited(client, read(client.post("/", data={"text": LOAN})), [PROOF], add="连带保证", from_date="soon")
    assert "not a clear date" in message_in(tree)
    assert not cases_in(tree)
    for changes in ({"from_date": ""}, {"text": LOAN.replace("五", "六")}, {"add": "zz"}, {"add": ""}):
        tree = edited(client, tree, **changes)
        assert "pro_claimant:连带保证" in ticked_in(tree)
        assert PROOF in set(tree.xpath("//input[@name='chip']/@value")) - set(ticked_in(tree))
    assert ticked_in(edited(client, tree, afresh="1")) == ticked_in(read(client.post("/", data={"text": LOAN})))
    other = edited(client, tree, text=DIVORCE)
    assert "pro_claimant:连带保证" not in ticked_in(other)
    assert "other facts" in other.text_content()


def test_an_added_element_can_be_struck_and_ticked_again(client):
    added = "pro_claimant:连带保证"
    tree = edited(client, read(client.post("/", data={"text": LOAN, "add": "连带保证"})), [added])
    assert added not in ticked_in(tree)
    assert added in ticked_in(edited(client, tree, keep=[*ticked_in(tree), added]))


def test_results_divide_by_side_and_export_as_shown(client, base):
    found = client.post("/", data={"text": GUARANTEE, "side": "respondent", "top": 20})
    tree, results = read(found), base.search(GUARANTEE, side="respondent", top=20)
    under = {own.get("data-case"): own.xpath("preceding-sibling::h2[1]/@id")[0] for own in tree.xpath("//article")}
    assert under == {result.id: result.stance or "neither" for result in results}
    assert {"for", "against"} & set(under.values())
    rows = csv_rows(client.get(tree.get_element_by_id("export").get("href")).content)
    assert [row["id"] for row in rows] == cases_in(tree)
    for row, article in zip(rows, tree.xpath("//article"), strict=True):
        assert (row["most_on_point"] == "yes") == bool(article.find_class("on-point"))
        for column, label in (("only_there", "Only there"), ("only_here", "Only here")):
            chips = article.xpath(f".//dt[.='{label}']/following-sibling::dd[1]/span/text()")
            assert sorted(chips) == sorted(name.rpartition("/")[2] for name in row[column].split("; ") if name)


def test_each_bar_leads_to_its_cases(client, base):
    tree = read(client.post("/", data={"text": LOAN}))
    bars = tree.xpath("//aside//a")
    for bar in bars:
        behind = read(client.get(bar.get("href")))
        assert len(cases_in(behind)) == int(bar.find_class("n")[0].text)
    exported = csv_rows(client.get(behind.get_element_by_id("export").get("href")).content)
    assert {row["id"] for row in exported} == set(base.search(LOAN).outlook.articles[-1].ids)
    narrow = {"text": LOAN, "case_number": exported[0]["case_number"]}
    assert "too few like cases" in client.post("/", data=narrow).text


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("空.txt", b"", "是空文件"),
        ("白.txt", b" \n\n", "是空文件"),
        ("扫描.pdf", as_pdf(""), "是扫描件"),
        ("坏.pdf", b"%PDF-1", "已损坏"),
        ("半.docx", as_docx(LOAN)[:200], "已损坏"),
        ("照片.png", b"\x89PNG\r\n\x1a\n" + bytes(99), "这种文件"),
        ("大.pdf", 25 << 20, "不能超过 20 兆"),
    ],
    ids=["empty", "blank", "scan", "damaged", "cut", "picture", "large"],
)
def test_a_file_that_cannot_be_read_gets_a_sentence(client, name, data, said):
    message = message_in(read(client.post("/?lang=zh", files={"file": (name, bytes(data))})))
    assert said in message
    assert not LATIN.search(message.replace(name, ""))


def test_a_table_of_judgments_offers_each(client):
    table = as_csv([{"text": text_of(CIVIL)}, {"text": DIVORCE}])
    tree = read(client.post("/", files={"file": ("a.csv", table)}))
    assert (len(tree.xpath("//button[@name='choose']")), cases_in(tree)) == (2, [])
    assert "离婚" in edited(client, tree, choose="1").xpath("//textarea")[0].text


@pytest.mark.parametrize("text", ["He never paid me back.", "先把鸡蛋打散，番茄切块，热锅倒油，翻炒两分钟后加盐出锅。"])
def test_what_is_no_legal_matter_gets_only_a_message(client, text):
    tree = read(client.post("/", data={"text": text}))
    assert message_in(tree)
    assert not tree.xpath("//article | //*[@id='causes'] | //*[@id='chips'] | //aside")


def test_keywords_are_parted_and_marked(client):
    tree = read(client.post("/", data={"text": GUARANTEE, "keywords": "借条、保证"}))
    case = read(client.get(tree.xpath("//article//a/@href")[0]))
    assert tree.xpath("//article//mark[@class='keyword']")
    assert set("".join(case.xpath("//mark[@class='keyword']/text()"))) == set("借条保证")


def test_a_search_from_a_case_shows_its_title(client, base):
    case = base.search(LOAN)[0]
    tree = read(client.get("/", params={"case": case.id}))
    assert case.title in tree.get_element_by_id("origin").text_content()
    assert cases_in(tree) == [result.id for result in base.search(case=case.id)]


def test_no_latin_word_shows_in_chinese(client):
    found = read(client.post("/", data={"text": GUARANTEE, "side": "claimant", "lang": "zh"}))
    links = ("/?lang=zh", "/nowhere?lang=zh", found.xpath("//article//a/@href")[0], found.xpath("//aside//a/@href")[0])
    for tree in (found, *(read(client.get(link)) for link in links)):
        assert latin_in(tree) == set()
    for row in csv_rows(client.get(found.get_element_by_id("export").get("href")).content):
        del row["编号"]
        assert not LATIN.search("".join([*row, *row.values()]))


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ({"text": "He never paid."}, "中文内容太少"),
        ({"text": LOAN, "from_date": "{soon}"}, "无法确定“{soon}”"),
        ({"text": LOAN, "from_date": "2090"}, "请放宽条件"),
        ({"text": LOAN, "top": "0"}, "条数应在"),
        ({"cause": "民间借代"}, "这一案由，相近的有"),
        ({"cause": "某某某"}, "这一案由，请检查"),
        ({"add": "借贷证据"}, "这一要素，相近的有"),
        ({"add": "某某某"}, "这一要素，请检查"),
        ({"add": "正当防卫"}, "这些争点（正当防卫）"),
        ({"add": "有借贷证明", "rank": "ipf"}, "请先添加一个争点"),
        ({"text": LOAN, "province": "江南"}, "均未载明省份"),
        ({"text": LOAN, "article": "某某法1"}, "没有案例适用"),
        ({"text": LOAN, "outcome": "remanded"}, "没有这种裁判结果"),
        ({"case": "无此案"}, "编号为“无此案”"),
    ],
)
def test_messages_are_in_chinese_too(client, sent, said):
    message = message_in(read(client.post("/", data=sent | {"lang": "zh"})))
    assert said in message
    assert not LATIN.search(message.replace("soon", ""))


def test_a_search_and_its_prediction_run_the_model_once(base, monkeypatch):
    runs, probabilities = [], Model.probabilities
    monkeypatch.setattr(Model, "probabilities", lambda *given: runs.append(1) or probabilities(*given))
    base.search(LOAN + "利息分文未付。")
    assert base.predict(LOAN + "利息分文未付。").cause == "民间借贷纠纷"
    assert len(runs) == 1
    assert base.predict(DIVORCE).cause == "离婚纠纷"


def test_other_hosts_other_origins_and_large_requests_are_refused(client):
    assert client.get("/").status_code == 200
    assert client.get("/", headers={"Host": "example.org"}).status_code == 403
    assert client.post("/", data={"text": LOAN}, headers={"Origin": "http://example.org"}).status_code == 403
    assert client.post("/", content=b"a" * (21 << 20)).status_code == 413


def test_counts_and_elements_follow_an_edit_from_outside(client, base, tmp_path):
    before = base.size
    base.add(write_lines(tmp_path / "new.jsonl", [{"id": "new", "fact": "原告多次托人捎话催款，被告置之不理。"}]))
    base.add_element("托人催款", side="claimant", match=["托人捎话"])
    tree = read(client.get("/"))
    assert tree.get_element_by_id("size").text == f"{before + 1} fictional cases"
    assert "托人催款" in tree.xpath("//datalist/option/@value")
    tree = edited(client, tree, add="托人催款")
    assert cases_in(tree) == ["new"]
    base.purge_element("托人催款")
    assert cases_in(edited(client, tree, text=LOAN))
