import csv
import io
import shutil
import signal
import subprocess

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests import fiction
from tests.conftest import CAUSEWAY, write_lines
from tests.files import as_docx
from tests.judgments import LOAN

AWKWARD = '=1+1 <img src=x onerror="document.title=1">'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def address(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    shutil.copytree(sample / "casebase", folder / "casebase")
    source = write_lines(folder / "odd.jsonl", [{"id": "a&b/c", "title": AWKWARD, "fact": f"独一无二{AWKWARD}"}])
    subprocess.run([*CAUSEWAY, "cases", "add", folder / "casebase", source], check=True)
    with subprocess.Popen([*CAUSEWAY, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        yield next(word for word in server.stdout.readline().split() if word.startswith("http://127.0.0.1"))
        server.send_signal(signal.SIGINT)


@pytest.fixture
def page(address):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(address)
        yield page
        assert all(url.startswith(address) for url in requested)


def test_a_lawyers_round(page):
    expect(page.locator(".notice")).to_contain_text("research aid")
    page.fill("textarea", LOAN)
    page.click("button.main")
    expect(page.locator("#causes tr").first).to_contain_text("民间借贷纠纷")
    expect(page.locator("article").first.locator(".counters")).to_contain_text("P 2")
    page.get_by_label("有借贷证明").click()
    expect(page.locator("article").first.locator(".counters")).to_contain_text("P 1")
    expect(page.get_by_label("有借贷证明")).not_to_be_checked()
    page.fill("[name=add]", "连带保证")
    page.press("[name=add]", "Enter")
    expect(page.get_by_label("连带保证")).to_be_checked()
    page.click("text=中文")
    expect(page.locator(".notice")).to_contain_text("仅供研究参考")
    expect(page.get_by_label("有借贷证明")).not_to_be_checked()
    expect(page.get_by_label("连带保证")).to_be_checked()
    with page.expect_popup() as opened:
        page.locator("article a").first.click()
    expect(opened.value.locator("mark").first).to_be_visible()


def test_a_dropped_file_goes_through_the_readers(page):
    record = next(record for record in fiction.civil(6, seed=8) if record["cause"] == "离婚纠纷")
    page.set_input_files(
        "[name=file]", {"name": "判决.docx", "mimeType": "application/zip", "buffer": as_docx(record["text"])}
    )
    expect(page.locator("#causes tr").first).to_contain_text("离婚纠纷")
    page.set_input_files("[name=file]", {"name": "坏.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1"})
    expect(page.get_by_role("alert")).to_contain_text("broken_file")


def test_text_stays_text_in_the_page_and_the_export(page):
    page.fill("[name=keywords]", "独一无二")
    page.click("button.main")
    expect(page.locator("article a")).to_have_text(AWKWARD)
    with page.expect_download() as download:
        page.click("text=Export CSV")
    (row,) = csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
    assert row["title"] == "'" + AWKWARD
    with page.expect_popup() as opened:
        page.click("article a")
    expect(opened.value.locator(".passage")).to_contain_text(AWKWARD)
    assert opened.value.locator("img").count() == 0


def test_other_hosts_other_origins_and_large_requests_are_refused(address):
    assert httpx.get(address).status_code == 200
    assert httpx.get(address, headers={"Host": "example.org"}).status_code == 403
    assert httpx.post(address, data={"text": LOAN}, headers={"Origin": "http://example.org"}).status_code == 403
    assert httpx.post(address, content=b"a" * (21 << 20)).status_code == 413
    assert "not a clear date" in httpx.post(address, data={"text": LOAN, "from_date": "soon"}).text


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ({"text": "He never paid."}, "中文内容太少"),
        ({"text": LOAN, "from_date": "{soon}"}, "无法确定“{soon}”"),
        ({"text": LOAN, "from_date": "2090"}, "请放宽条件"),
        ({"cause": "民间借代"}, "这一案由，相近的有"),
        ({"cause": "zz"}, "这一案由，请检查"),
        ({"add": "借贷证据"}, "这一要素，相近的有"),
        ({"add": "zz"}, "这一要素，请检查"),
        ({"add": "正当防卫"}, "这些争点（正当防卫）"),
        ({"add": "有借贷证明", "rank": "ipf"}, "请先添加一个争点"),
        ({"case": "nobody"}, "编号为“nobody”"),
    ],
)
def test_messages_are_in_chinese_too(address, sent, said):
    assert said in httpx.post(address, data=sent | {"lang": "zh"}).text
