import csv
import inspect
import io
import re
import shutil
import signal
import subprocess
import tomllib
from pathlib import Path

import docx
import httpx
import pytest
from lxml import html
from playwright.sync_api import expect, sync_playwright

import causeway
from causeway.results import Citation, CodedElement, ElementCount, Quotation
from extractors.rulebook import read_scheme
from flows import page as page_package
from flows.page import searches
from flows.page.form import Form
from flows.page.marking import pieces
from flows.page.wording import Wording, by_statute
from models.ipf import search
from models.ipf.advice import forecast, outlook
from models.predictor.model import Model
from tests import fiction
from tests.conftest import CAUSEWAY, write_lines
from tests.files import as_csv, as_docx, as_pdf
from tests.judgments import CIVIL, LOAN, text_of

AWKWARD = '=1+1 <img src=x onerror="document.title=1">'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
GUARANTEE = LOAN + "担保人承担连带保证责任，现辩称已过保证期间。"
DIVORCE = next(record["text"] for record in fiction.civil(6, seed=8) if record["cause"] == "离婚纠纷")
PROOF = "pro_claimant:有借贷证明"
LATIN = re.compile("[A-Za-z]+")


@pytest.fixture(scope="module")
def base(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    shutil.copytree(sample / "casebase", folder / "casebase")
    base = causeway.open_casebase(folder / "casebase")
    base.add(write_lines(folder / "odd.jsonl", [{"id": "a&b/c", "title": AWKWARD, "fact": f"独一无二{AWKWARD}"}]))
    return base


@pytest.fixture(scope="module")
def address(base):
    command = [*CAUSEWAY, "serve", base.path.parent, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield next(word for word in server.stdout.readline().split() if word.startswith("http://127.0.0.1"))
        server.send_signal(signal.SIGINT)


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, follow_redirects=True, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, address):
    page, requested, faults = browser.new_page(), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", faults.append)
    page.goto(address)
    yield page
    page.context.close()
    assert all(url.startswith(address) for url in requested)
    assert not faults


def searched(page, text):
    page.fill("textarea", text)
    with page.expect_navigation():
        page.click("#query button.main")


def shown(page):
    return page.locator("article").evaluate_all("articles => articles.map(article => article.dataset.case)")


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def drop(page, name, data):
    files = page.evaluate_handle(
        "([name, data]) => { const all = new DataTransfer(); all.items.add(new File([new Uint8Array(data)], name)); return all; }",
        [name, data if isinstance(data, int) else list(data)],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def test_form_results_and_export_agree_under_back_forward_and_reload(page):
    searched(page, LOAN)
    first, counters = shown(page), page.locator(".counters").all_text_contents()
    with page.expect_navigation():
        page.get_by_label("有借贷证明").click()
    struck = page.locator(".counters").all_text_contents()
    assert struck != counters
    page.fill("[name=keywords]", "连带")
    with page.expect_navigation():
        page.press("[name=keywords]", "Enter")
    assert shown(page) != first

    page.go_back()
    expect(page.locator("[name=keywords]")).to_have_value("")
    expect(page.get_by_label("有借贷证明")).not_to_be_checked()
    expect(page.locator(".counters")).to_have_text(struck)
    page.go_back()
    assert page.reload().request.method == "GET"
    expect(page.get_by_label("有借贷证明")).to_be_checked()
    expect(page.locator(".counters")).to_have_text(counters)

    page.fill("[name=keywords]", "独一无二")
    expect(page.locator("#edited")).to_be_visible()
    assert [row["id"] for row in rows_of(downloaded(page, "#export"))] == first
    page.go_forward()
    expect(page.get_by_label("有借贷证明")).not_to_be_checked()
    expect(page.locator("[name=keywords]")).to_have_value("")


def test_a_dropped_file_is_read_once_and_never_replaces_later_facts(page):
    searched(page, LOAN)
    drop(page, "判决.docx", as_docx(DIVORCE))
    expect(page.locator("#causes li").first).to_contain_text("离婚纠纷")
    page.go_back()
    searched(page, GUARANTEE)
    expect(page.locator("textarea")).to_have_value(GUARANTEE)
    expect(page.locator("#causes li").first).to_contain_text("民间借贷纠纷")

    drop(page, "大.pdf", 25 << 20)
    expect(page.locator("#too-large")).to_be_visible()
    expect(page.locator("textarea")).to_have_value(GUARANTEE)
    drop(page, "两份.txt", f"{text_of(CIVIL)}\n\n{DIVORCE}".encode())
    expect(page.locator(".offers button")).to_have_count(2)
    page.locator(".offers button").last.click()
    expect(page.locator("#causes li").first).to_contain_text("离婚纠纷")


def test_by_keyboard_on_a_phone_and_in_the_other_language(page):
    page.set_viewport_size({"width": 390, "height": 800})
    searched(page, LOAN)
    assert page.locator("article").first.bounding_box()["y"] < 500
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.press("#query > details > summary", "Enter")
    with page.expect_navigation():
        page.get_by_label("有借贷证明").press("Space")
    expect(page.get_by_label("有借贷证明")).to_be_focused()
    page.fill("[name=add]", "连带保证")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("[name=add]")).to_be_focused()
    unlabelled = "controls => controls.filter(own => !own.labels.length && !own.ariaLabel).map(own => own.name)"
    assert page.locator("input:not([type=hidden]), select, textarea").evaluate_all(unlabelled) == []

    page.fill("textarea", GUARANTEE)
    page.click("#language")
    expect(page.locator(".notice")).to_contain_text("仅供研究参考")
    expect(page.locator("textarea")).to_have_value(GUARANTEE)
    expect(page.get_by_label("有借贷证明")).not_to_be_checked()


def test_the_report_has_the_ticked_cases(page, base):
    searched(page, LOAN)
    page.locator("[name=chosen]").nth(1).check()
    page.reload()
    expect(page.locator("#ticked")).to_have_text("1")
    first = shown(page)
    with page.expect_navigation():
        page.locator("aside a").first.click()
    other = next(own for own in shown(page) if own not in first[:3])
    page.locator(f"[name=chosen][value='{other}']").check()
    page.fill("[name=author]", "示例律师事务所")
    report = docx.Document(io.BytesIO(downloaded(page, "#report button")))
    text = "".join(report.element.xpath("//w:t/text()"))
    assert "示例律师事务所" in text
    assert [base.case(own).case_number in text for own in (*first[:3], other)] == [False, True, False, True]


def test_text_stays_text_in_the_page_and_the_export(page):
    page.fill("[name=keywords]", "独一无二")
    page.click("#query button.main")
    expect(page.locator("article a")).to_have_text(AWKWARD)
    (row,) = rows_of(downloaded(page, "#export"))
    assert row["title"] == "'" + AWKWARD
    with page.expect_popup() as opened:
        page.click("article a")
    expect(opened.value.locator(".passage")).to_contain_text(AWKWARD)
    expect(opened.value.locator("mark.keyword")).to_have_text("独一无二")
    assert opened.value.locator("img").count() == 0


def test_evidence_is_coloured_as_the_legend_says(page, address, base):
    page.goto(f"{address}/case?id={base.search(GUARANTEE)[0].id}")
    colour = "(own, part) => getComputedStyle(own, part).backgroundColor"
    kinds = ("issue", "pro_claimant", "feature")
    marks = [page.locator(f"mark.{kind}").first.evaluate(colour) for kind in kinds]
    assert marks == [page.locator(f".legend .{kind}").evaluate(colour, "::before") for kind in kinds]
    assert len(set(marks)) == len(kinds)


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
    rows = rows_of(client.get(tree.get_element_by_id("export").get("href")).content)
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
    exported = rows_of(client.get(behind.get_element_by_id("export").get("href")).content)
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
    for row in rows_of(client.get(found.get_element_by_id("export").get("href")).content):
        del row["编号"]
        assert not LATIN.search("".join([*row, *row.values()]))


def test_every_phrase_and_built_in_element_has_its_chinese():
    folder, t = Path(page_package.__file__).parent, Wording("zh")
    templates = "".join(path.read_text(encoding="utf-8") for path in folder.glob("templates/*.html"))
    phrases = [phrase for _, phrase in re.findall(r"""\bt\((["'])((?:(?!\1).)+)\1[,)]""", templates)]
    assert len(phrases) > 50
    assert [phrase for phrase in phrases if LATIN.search(t(phrase))] == []
    coded = tomllib.loads((folder / "english.toml").read_text(encoding="utf-8"))
    assert [code for code in coded if LATIN.search(t(code))] == []
    assert [label for label in (*outlook.AWARDS, *outlook.TERMS) if LATIN.search(t(label))] == []
    for module in (forecast, search):
        sentences = re.findall(r'(?<!")"([A-Z][^"\n]+\.)"(?!")', inspect.getsource(module))
        assert sentences
        assert [sentence for sentence in sentences if LATIN.search(t(sentence))] == []
    names = [t.element(element.name) for element, _ in read_scheme(None).definitions()]
    assert [name for name in names if re.search("[a-z]", name)] == []


def test_an_element_named_in_english_goes_by_its_gloss():
    glosses = {"damages": "赔偿", "damages/backdated": "追溯性赔偿", "连带保证": "joint guarantee"}
    counts = [
        ElementCount(kind="issue", name=name, gloss=gloss, cases=1, retired=False, category=None)
        for name, gloss in glosses.items()
    ]
    t = Wording("zh", counts)
    assert list(map(t.element, glosses)) == ["赔偿", "赔偿/追溯性赔偿", "连带保证"]
    assert [t.element_called(t.element(name)) for name in glosses] == [f"issue:{name}" for name in glosses]
    assert list(map(Wording("en", counts).element, glosses)) == list(glosses)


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


@pytest.mark.parametrize(
    ("text", "keywords", "marked"),
    [
        ("通过微信转账交付", ["微信", "转账"], ["微信", "转账"]),
        ("用ＰＯＳ 机刷卡", ["pos机"], ["ＰＯＳ 机"]),
        ("利率（a+b）*2", ["(a+b)*"], ["（a+b）*"]),
        ("没有", [" ", "借条"], []),
    ],
)
def test_keywords_are_marked_as_they_are_matched(text, keywords, marked):
    cut = pieces(text, (), keywords)
    assert "".join(piece.text for piece in cut) == text
    assert [piece.text for piece in cut if piece.is_keyword] == marked


@pytest.mark.parametrize(("cause", "said"), [("盗窃罪", "争点支持控方"), ("民间借贷纠纷", "争点支持原告方")])
def test_the_sides_of_a_criminal_case_have_their_own_names(cause, said):
    assert Wording("zh").about([Citation.model_construct(causes=[cause])])("point for claimant") == said


def test_articles_are_listed_by_statute():
    cited = ["《合同法》第八条", "《关于适用〈担保法〉的解释》第二条", "《合同法》第六十条"]
    assert by_statute(cited) == "《合同法》第八条、第六十条；《关于适用〈担保法〉的解释》第二条"


def test_the_narrowest_evidence_gives_the_colour():
    wide = CodedElement("甲", "issue", "court", Quotation(0, 14, ""))
    narrow = CodedElement("乙", "feature", "court", Quotation(12, 13, ""))
    cut = pieces("一二三四五", [wide, narrow], [], offset=10)
    assert [(piece.text, [own.name for own in piece.elements]) for piece in cut] == [
        ("一二", ["甲"]), ("三", ["乙", "甲"]), ("四", ["甲"]), ("五", []),
    ]  # fmt: skip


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
