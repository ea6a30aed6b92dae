"""The page in Chromium."""

import io
import shutil

import docx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.files import as_docx, csv_rows
from tests.judgments import CIVIL, LOAN, text_of
from tests.page.texts import AWKWARD, DIVORCE, GUARANTEE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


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
    assert [row["id"] for row in csv_rows(downloaded(page, "#export"))] == first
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
    (row,) = csv_rows(downloaded(page, "#export"))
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
