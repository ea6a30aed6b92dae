"""Time each command, Python call and page request on a small and a large input.

    python -m benchmarks BUILD [--release CHECKOUT ITS_BUILD] [--only WORD...] [--repeats N]

BUILD is a finished civil build. With a checkout of a release, and a build that it made of the same sources, each
command that it has is timed in turn with today's. The flows have benchmarks of their own: building, training and casebase.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import httpx
import psutil

import causeway
from benchmarks.measuring import WORK, measure
from benchmarks.synthetic import rows, zipped_csv

SHORT = "被告向原告借款五万元并出具借条，到期后经多次催要仍未还，担保人也拒绝承担责任。"
MANY, QUERIES = 5000, 200
ONE_ZIP, MANY_ZIP, QUERY_FILE, REPORT = (
    WORK / "1.zip",
    WORK / f"{MANY}.zip",
    WORK / "queries.jsonl",
    WORK / "report.docx",
)
NEW_SINCE_THE_RELEASE = ("table", "search --text for", "search --text with")
_FROM_CHECKOUT = "import sys; sys.path.insert(0, sys.argv.pop(1)); from flows.cli import script; script()"


class Version(NamedTuple):
    checkout: Path
    model: Path
    base: Path
    """A copy, since some commands change it."""

    @classmethod
    def of(cls, name, checkout, build):
        shutil.rmtree(WORK / name, ignore_errors=True)
        return cls(checkout.resolve(), build / "model", shutil.copytree(build / "casebase", WORK / name))

    def command(self, *words):
        return [sys.executable, "-P", "-c", _FROM_CHECKOUT, self.checkout, *words]


class Cost(NamedTuple):
    seconds: float
    processor: float

    def __str__(self):
        return f"{self.seconds:8.3f} s {self.processor:8.3f} s of CPU"


def own_processor_time():
    """With that of the processes that have ended."""
    return sum(os.times()[2:4]) + time.process_time()


def cost_of(function, processor_time=own_processor_time):
    started, used = time.perf_counter(), processor_time()
    function()
    return Cost(time.perf_counter() - started, processor_time() - used)


def middle(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def write_inputs():
    zipped_csv(ONE_ZIP, 1, 6)
    zipped_csv(MANY_ZIP, MANY, 7)
    (WORK / "short.txt").write_text(SHORT, encoding="utf-8")
    (WORK / "long.txt").write_text("\n".join(case[-1] for case in rows(MANY, 7)), encoding="utf-8")
    QUERY_FILE.write_text("".join(json.dumps({"id": case[1], "text": case[-1]}) + "\n" for case in rows(QUERIES, 8)))


def commands(version):
    """The edits undo one another, so the whole list can be run again."""
    model, base = version.model, version.base
    return {
        "--help": ["--help"],
        "extract, 1 judgment": ["extract", ONE_ZIP],
        f"extract, {MANY} judgments": ["extract", MANY_ZIP],
        "table, 1 judgment": ["table", ONE_ZIP, "--out", WORK / "table.xlsx"],
        f"table, {MANY} judgments": ["table", MANY_ZIP, "--out", WORK / "table.parquet"],
        "segment, 1 line": ["segment", WORK / "short.txt"],
        f"segment, {MANY} judgments": ["segment", WORK / "long.txt"],
        "predict --text": ["predict", model, "--text", SHORT],
        f"predict, {MANY} judgments": ["predict", model, MANY_ZIP],
        "search --text": ["search", base, "--text", SHORT],
        "search --text for a side": ["search", base, "--text", SHORT, "--side", "claimant"],
        "search --text with a report": ["search", base, "--text", SHORT, "--report", REPORT],
        "search by elements": ["search", base, "--issue", "民间借贷纠纷", "--factor", "有借贷证明"],
        "search by keyword and date": ["search", base, "--keyword", "连带保证", "--from", "2018"],
        f"search, {QUERIES} judgments": ["search", base, "--queries", QUERY_FILE, "--json"],
        "cases add, 1 judgment": ["cases", "add", base, ONE_ZIP],
        "cases show": ["cases", "show", base, "6-0"],
        "cases code": ["cases", "code", base, "6-0", "--add", "诉讼时效"],
        "cases remove": ["cases", "remove", base, "6-0"],
        "scheme list": ["scheme", "list", base],
        "scheme add": ["scheme", "add", base, "微信催款", "--side", "claimant", "--match", "微信…催"],
        "scheme retire": ["scheme", "retire", base, "微信催款"],
        "scheme purge": ["scheme", "purge", base, "微信催款"],
    }


def time_commands(today, release, is_wanted, repeats):
    """Each starts cold. The versions take turns, so that a slow spell of the machine falls on both."""
    runs = {code: [[sys.executable, "-c", code]] for code in ("pass", "import torch")}
    for name, words in commands(today).items():
        if is_wanted(name):
            runs[name] = [today.command(*words)]
            if release and not name.startswith(NEW_SINCE_THE_RELEASE):
                runs[name].append(release.command(*commands(release)[name]))
    costs, peaks = {name: [[] for _ in versions] for name, versions in runs.items()}, {}

    def run(name, command):
        peaks.setdefault(name, measure(*command).megabytes)

    for round_number in range(1, repeats + 1):
        for name, versions in runs.items():
            for command, own in zip(versions, costs[name], strict=True):
                own.append(cost_of(lambda: run(name, command), lambda: sum(os.times()[2:4])))  # noqa: B023
            if round_number == repeats:
                now, *then = map(middle, costs[name])
                against = "".join(f"   release {own}, ratio {now.seconds / own.seconds:.2f}" for own in then)
                print(f"{name:44}{now}{peaks[name]:6.0f} MB{against}", flush=True)


def time_each(calls, is_wanted, repeats, processor_time=own_processor_time):
    """After a first round, which loads what they need."""
    calls = {name: call for name, call in calls.items() if is_wanted(name)}
    rounds = [[cost_of(call, processor_time) for call in calls.values()] for _ in range(1 + repeats)]
    for name, (_, *costs) in zip(calls, zip(*rounds, strict=True), strict=True):
        print(f"{name:44}{middle(costs)}", flush=True)


def python_calls(today, long):
    model, base = causeway.load_model(today.model), causeway.open_casebase(today.base)
    results = base.search(SHORT, side="claimant")
    return {
        "Python, extract 1 judgment": lambda: list(causeway.extract(ONE_ZIP)),
        f"Python, extract {MANY} judgments": lambda: sum(1 for _ in causeway.extract(MANY_ZIP)),
        "Python, table of 1 judgment": lambda: causeway.table(ONE_ZIP),
        f"Python, table of {MANY} judgments": lambda: causeway.table(MANY_ZIP),
        "Python, predict a sentence": lambda: model.predict(SHORT + str(time.time())),  # the last text is remembered
        "Python, predict a long judgment with reasons": lambda: model.predict(long, reasons=True),
        f"Python, predict {MANY} judgments": lambda: sum(1 for _ in model.predict_sources(MANY_ZIP)),
        "Python, search by a sentence": lambda: base.search(SHORT),
        "Python, search with its outlook": lambda: base.search(SHORT, side="claimant").outlook,
        "Python, search by a long judgment": lambda: base.search(long),
        "Python, search by elements": lambda: base.search(issue="民间借贷纠纷", factor="有借贷证明"),
        "Python, search for 200 results": lambda: base.search(SHORT, top=200),
        f"Python, search {QUERIES} judgments": lambda: sum(1 for _ in base.search_each(queries=QUERY_FILE)),
        "Python, report": lambda: base.report(results, REPORT),
    }


def python_edits(today):
    """Apart from the searches, since the first one after an edit opens the base again."""
    base = causeway.open_casebase(today.base)
    return {
        "Python, cases add": lambda: base.add(ONE_ZIP),
        "Python, cases code": lambda: base.code("6-0", add="诉讼时效"),
        "Python, cases remove": lambda: base.remove("6-0"),
        "Python, scheme add": lambda: base.add_element("微信催款", side="claimant", match="微信…催"),
        "Python, scheme purge": lambda: base.purge_element("微信催款"),
    }


def page_requests(client, long):
    first = client.post("/", data={"text": SHORT, "export": "csv"}).text.splitlines()[1].split('"')[1]
    search = client.post("/", data={"text": SHORT}).url.path
    return {
        "page, a static file": lambda: client.get("/page.js"),
        "page, opening": lambda: client.get("/"),
        "page, search by a sentence": lambda: client.post("/", data={"text": SHORT}),
        "page, search by a dropped judgment": lambda: client.post("/", files={"file": ("a.txt", long.encode())}),
        "page, export 200 results": lambda: client.post("/", data={"text": SHORT, "top": 200, "export": "csv"}),
        "page, report": lambda: client.post(f"{search}/report", data={"chosen": [first]}),
        "page, open a case": lambda: client.get("/case", params={"id": first}),
    }


def time_page(today, long, is_wanted, repeats):
    def check(response):
        if response.is_error:
            response.raise_for_status()

    with psutil.Popen(today.command("serve", today.base, "--port", "0"), stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            client = httpx.Client(
                base_url=address, follow_redirects=True, timeout=60, event_hooks={"response": [check]}
            )
            time_each(page_requests(client, long), is_wanted, repeats, lambda: sum(server.cpu_times()[:2]))
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("--release", nargs=2, type=Path, metavar=("CHECKOUT", "ITS_BUILD"))
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the rows that start with any of these")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each, of which the median is given")
    given = parser.parse_args()

    def is_wanted(name):
        return name.startswith(tuple(given.only))

    def wants_some(prefix):
        return any(word.startswith(prefix) or prefix.startswith(word) for word in given.only)

    write_inputs()
    long = next(rows(1, 9, 20_000))[-1]
    today = Version.of("today", Path(__file__).parents[1], given.build)
    release = Version.of("release", *given.release) if given.release else None
    time_commands(today, release, is_wanted, given.repeats)
    if wants_some("page"):
        time_page(today, long, is_wanted, 3 * given.repeats)
    if wants_some("Python"):
        time_each(python_calls(today, long), is_wanted, given.repeats)
        time_each(python_edits(today), is_wanted, given.repeats)


if __name__ == "__main__":
    main()
