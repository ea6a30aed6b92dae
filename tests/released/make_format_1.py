"""Make format-1.zip. Run it with a checkout of 75379a7 as the working folder and on PYTHONPATH.

The zip holds a fictional build with a narrow network, hand work on its case base, its sources, and in answers.json
what that commit printed for each command.
"""

import contextlib
import io
import json
import shutil
import tempfile
from pathlib import Path

from flows.cli import main
from models import fitting, linear
from tests import fiction
from tests.judgments import LOAN

PHONE = "被告的电话是13800000017。本院认为"
QUESTIONS = [
    ["predict", "model", "--text", LOAN, "--json"],
    ["search", "casebase", "--text", LOAN, "--json", "--top", "60"],
    ["search", "casebase", "--keyword", "鹦鹉", "--json"],
    ["cases", "show", "casebase", "civil-0-0002", "--json"],
    ["cases", "show", "casebase", "added-1", "--json"],
    ["scheme", "list", "casebase", "--json"],
]
HAND_WORK = [
    "cases add casebase added.jsonl",
    "cases remove casebase civil-0-0001",
    "cases code casebase civil-0-0002 --add 正当防卫",
    "cases code casebase added-1 --add 管辖",
    "scheme add casebase 曾经催款 --side claimant --match (催要|催讨)",
    "scheme retire casebase 返还借款",
    "scheme purge casebase 支付利息",
]


def write(name, records):
    Path(name).write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")


def printed(words):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main(words)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def make():
    wide = fitting._default_settings
    fitting._default_settings = lambda cases: wide(cases).model_copy(update={"size": 8, "word_size": 8})
    linear.MOST_FEATURES = 1500
    records, (whole,) = fiction.civil(42), fiction.civil(1, seed=4)
    for record in records[1:3]:
        record["text"] = record["text"].replace("本院认为", PHONE)
    write("sources.jsonl", records)
    whole |= {"id": "added-1", "text": whole["text"].replace("本院认为", "原告养了一只鹦鹉。本院认为")}
    bare = {"id": "added-2", "claim": "判令被告归还借款。", "fact": LOAN, "cause": "民间借贷纠纷"}
    by_hand = {"id": "added-3", "title": "手工编码的案件", "issues": ["诉讼时效"], "features": ["夜间"]}
    write("added.jsonl", [whole, bare, by_hand])
    main(["build", "civil", "sources.jsonl", "--out", ".", "--min-frequency", "3", "--epochs", "3"])
    for command in HAND_WORK:
        main(command.split())
    answers = [{"command": words, "lines": printed(words)} for words in QUESTIONS]
    Path("answers.json").write_text(json.dumps(answers, ensure_ascii=False), "utf-8")
    shutil.rmtree(".causeway-cache")
    for lock in Path().glob(".*.lock"):
        lock.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        make()
        shutil.make_archive(str(Path(__file__).with_name("format-1")), "zip")
