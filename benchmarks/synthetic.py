"""Any number of distinct judgments, recombined from real sections, as the bulk dump lays them out."""

import csv
import io
import random
import zipfile

import polars as pl

from benchmarks.corpus import CORPUS

HEADER = "原始链接,案号,案件名称,法院,所属地区,案件类型,案件类型编码,来源,审理程序,裁判日期,公开日期,当事人,案由,法律依据,全文"
SHORT = 1500  # below this, the reasoning and the verdict are cut to a sentence
SURNAMES = "赵钱孙李周吴郑王冯陈褚卫蒋沈韩杨"


def rows(count, seed=0, characters=3000):
    """Each has a real case's procedure, narrative, reasoning and verdict. Sentences of other cases' facts and reasons
    bring it to about `characters`, three fifths of that narrative, and keep any two from being alike."""
    chance = random.Random(seed)
    cases = pl.read_parquet(CORPUS / "civil/*.parquet").filter(pl.col("Case").str.contains("判决"))
    sentences = {
        column: cases[column].str.split("。").list.slice(1).explode().str.strip_chars().to_frame()
        .filter(~pl.first().str.contains("认为|辩|诉|查明|认定|如下|依照"), pl.first().str.len_chars().is_between(20, 150))
        .to_series().to_list()
        for column in ("JudgeAccusation", "JudgeReason")
    }  # fmt: skip
    mean = {column: sum(map(len, own)) / len(own) + 1 for column, own in sentences.items()}

    def filler(column, missing):
        return "。".join(chance.choices(sentences[column], k=max(round(missing / mean[column]), 1))) + "。"

    real = cases.select("Case", "CaseRecord", "JudgeAccusation", "JudgeReason", "JudgeResult").rows()
    for number in range(count):
        title, procedure, narrative, reasoning, verdict = chance.choice(real)
        year, court = 2015 + number % 8, f"示例省第{number % 400}区人民法院"
        code, parties = f"（{year}）示{seed:04}民初{number + 1}号", [chance.choice(SURNAMES) + "某" for _ in range(2)]
        head = f"{court} 民事判决书 {code} 原告：{parties[0]}，男，住示例省。被告：{parties[1]}，女，住示例省。"
        story = f"{narrative}。另查明，{filler('JudgeAccusation', 0.6 * characters - len(narrative))}"
        opening, stop, rest = reasoning.partition("。")
        if characters < SHORT:
            rest, verdict = "判决如下", verdict.partition("。")[0]
        missing = characters - len(head + procedure + story + reasoning + verdict)
        text = f"{head}{procedure}。{story}{opening}{stop}{filler('JudgeReason', missing)}{rest}：{verdict}。审判员某某"
        date = f"{year}-{number % 12 + 1:02}-{number % 28 + 1:02}"
        yield [
            f"?docId={seed}-{number}",
            code,
            title,
            court,
            "示例省",
            "民事案件",
            1,
            "",
            "民事一审",
            date,
            date,
            "；".join(parties),
            "",
            "",
            text,
        ]


def zipped_csv(path, count, seed=0, characters=3000):
    """One CSV in one zip, the layout that is hardest to spread over cores. An existing file is kept."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        with (
            zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            io.TextIOWrapper(archive.open("cases.csv", "w", force_zip64=True), "utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(HEADER.split(","))
            writer.writerows(rows(count, seed, characters))
        partial.rename(path)
    return path
