"""The dataset's and the model's reports, as a reader sees them."""

import re
import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from flows.reports.drops import explained_drops
from tests import fiction
from tests.conftest import write_lines

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def test_drops_are_told_in_words_with_each_type_of_document_apart(tmp_path):
    details = ["ruling"] * 4 + ["mediation"] * 3 + ["other", "(not shown)"]
    rejected = tmp_path / "[2021]rejected.parquet"
    pl.DataFrame({"reason": "document_type", "detail": details}).write_parquet(rejected)
    drops = explained_drops({"document_type": 9, "multi_cause": 5, "new_reason": 1}, rejected, ["judgment"])
    assert [(drop.documents, drop.meaning.split()[0], drop.remedy) for drop in drops] == [
        (5, "Several", "Keep with `--multi-cause`"),
        (4, "Rulings", "Keep with `--documents judgment` `--documents ruling`"),
        (3, "Mediation", "Keep with `--documents judgment` `--documents mediation`"),
        (2, "Notices,", ""),
        (1, "New", ""),
    ]


def test_a_rare_cause_above_a_common_one_shows_its_own_count(causeway, tmp_path):
    loans = [record for record in fiction.civil(150) if record["cause"] == "民间借贷纠纷"]
    for record in loans[:3]:
        record |= {key: value.replace("民间借贷纠纷", "借款合同纠纷") for key, value in record.items() if value}
    source = write_lines(tmp_path / "loans.jsonl", loans)
    causeway("build", "civil", source, "--out", tmp_path, "--only", "dataset", "--workers", 1, "--min-frequency", 2)
    text = " ".join(re.sub("<[^>]*>", " ", (tmp_path / "dataset/report.html").read_text(encoding="utf-8")).split())
    assert "the cause itself. 借款合同纠纷 3 民间借贷纠纷" in text
    assert f"借款合同纠纷 3 {len(loans)} 民间借贷纠纷 {len(loans) - 3} {len(loans) - 3}" in text


def test_both_reports_fit_a_phone(sample):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    overflow = "[...document.querySelectorAll('html, .scroll')].map(box => box.scrollWidth - box.clientWidth)"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        for kind in ("dataset", "model"):
            page.goto((sample / kind / "report.html").as_uri())
            assert set(page.evaluate(overflow)) == {0}
