"""Time each command and page request on a small and a large input, beside the least that it could take.

    python -m benchmarks BUILD

BUILD is a finished civil build. A command's baseline is a bare `import torch` if it needs a model, and otherwise a
bare Python. The flows have benchmarks of their own: building, training and casebase.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import httpx

from benchmarks.measuring import CAUSEWAY, WORK, measure, timed
from benchmarks.synthetic import rows, zipped_csv

SHORT = "被告向原告借款五万元并出具借条，到期后经多次催要仍未还，担保人也拒绝承担责任。"
MANY = 5000


def row(name, seconds, baseline, against):
    print(f"{name:44}{seconds:8.3f} s {seconds / baseline:7.1f} times {against}", flush=True)


def commands(build):
    one, many = zipped_csv(WORK / "1.zip", 1, 6), zipped_csv(WORK / f"{MANY}.zip", MANY, 7)
    model, base = build / "model", WORK / "interfaces"
    shutil.rmtree(base, ignore_errors=True)
    shutil.copytree(build / "casebase", base)
    (WORK / "short.txt").write_text(SHORT)
    (WORK / "long.txt").write_text("\n".join(case[-1] for case in rows(MANY, 7)))
    (WORK / "queries.jsonl").write_text(
        "".join(json.dumps({"id": case[1], "text": case[-1]}) + "\n" for case in rows(200, 8))
    )
    light = {
        "--help": ["--help"],
        "extract, 1 judgment": ["extract", one],
        "segment, 1 line": ["segment", WORK / "short.txt"],
        "search by elements": ["search", base, "--issue", "民间借贷纠纷", "--factor", "有借贷证明"],
        "search by keyword and date": ["search", base, "--keyword", "连带保证", "--from", "2018"],
        "scheme list": ["scheme", "list", base],
    }
    once = {
        f"extract, {MANY} judgments": ["extract", many],
        f"table, {MANY} judgments": ["table", many, "--out", WORK / "table.parquet"],
        f"segment, {MANY} judgments": ["segment", WORK / "long.txt"],
        "cases add, 1 judgment": ["cases", "add", base, one],
        "cases show": ["cases", "show", base, "6-0"],
        "cases code": ["cases", "code", base, "6-0", "--add", "诉讼时效"],
        "cases remove": ["cases", "remove", base, "6-0"],
        "scheme add": ["scheme", "add", base, "微信催款", "--side", "claimant", "--match", "微信…催"],
        "scheme retire": ["scheme", "retire", base, "微信催款"],
        "scheme purge": ["scheme", "purge", base, "微信催款"],
    }
    heavy = {"predict --text": ["predict", model, "--text", SHORT], "search --text": ["search", base, "--text", SHORT]}
    batch = {
        f"predict, {MANY} judgments": ["predict", model, many],
        "search, 200 judgments": ["search", base, "--queries", WORK / "queries.jsonl", "--json"],
    }
    for groups, against, code in (
        ((light, once), "a bare Python", "pass"),
        ((heavy, batch), "import torch", "import torch"),
    ):
        baseline = timed(lambda: measure(sys.executable, "-c", code), 5)  # noqa: B023
        for group, repeats in zip(groups, (5, 1), strict=True):
            for name, words in group.items():
                row(name, timed(lambda: measure(CAUSEWAY, *words), repeats), baseline, against)  # noqa: B023


def page(build, long):
    with subprocess.Popen([CAUSEWAY, "serve", build, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        client = httpx.Client(
            base_url=next(word for word in server.stdout.readline().split() if word.startswith("http")),
            follow_redirects=True,
        )
        first = client.post("/", data={"text": SHORT, "export": "csv"}).text.splitlines()[1].split('"')[1]
        requests = {
            "page, opening": lambda: client.get("/"),
            "page, search by a sentence": lambda: client.post("/", data={"text": SHORT}),
            "page, search by a dropped judgment": lambda: client.post("/", files={"file": ("a.txt", long.encode())}),
            "page, export 200 results": lambda: client.post("/", data={"text": SHORT, "top": 200, "export": "csv"}),
            "page, open a case": lambda: client.get("/case", params={"id": first}),
        }
        baseline = timed(lambda: client.get("/page.js"), 9)
        for name, request in requests.items():
            row(name, timed(lambda: request().raise_for_status(), 9), baseline, "a static file")  # noqa: B023
        server.terminate()


if __name__ == "__main__":
    longest = next(rows(1, 9, 20_000))[-1]
    commands(Path(sys.argv[1]))
    page(Path(sys.argv[1]), longest)
