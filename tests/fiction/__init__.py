"""Seeded composer of fictional first-instance judgments. phrases.toml holds the wording and explains its syntax."""

import random
import re
import tomllib
from datetime import date, timedelta
from pathlib import Path

BANK = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
SAMPLE_SIZES = {"civil": 96, "criminal": 136}
_SERIALS_PER_SEED = 100_000
_DIGITS = "〇一二三四五六七八九"
_HALF_WIDTH = str.maketrans("，：；（）", ",:;()")


def civil(count: int, seed: int = 0) -> list[dict]:
    """Return `count` civil judgments, cycling through the causes."""
    return _series("civil", count, seed)


def criminal(count: int, seed: int = 0) -> list[dict]:
    """Return `count` criminal judgments, cycling through the charges."""
    return _series("criminal", count, seed)


def sample(case_type: str) -> list[dict]:
    """Return the bundled records: the usable judgments, then those to be rejected (ids starting "reject-")."""
    records = _series(case_type, SAMPLE_SIZES[case_type], 0)
    rejects = BANK["rejects"][case_type]
    for index, (name, own) in enumerate(rejects.items()):
        spec = rejects.get(own.get("like"), {}) | own
        if "copy" in spec:
            record = dict(records[spec["copy"]])
            if spec.get("repunctuate"):
                record["text"] = record["text"].translate(_HALF_WIDTH)
        else:
            # Region 0 belongs to no seed, so these case numbers cannot collide with a series.
            rng = random.Random(f"{case_type}/{name}")
            serial = SAMPLE_SIZES[case_type] + index
            record = _compose(rng, spec.get("type", case_type), spec["base"], 0, 0, serial, spec)
        records.append({"id": ""} | record | {"id": f"reject-{case_type}-{name}"})
    return [record | {"fictional": True} for record in records]


def _series(case_type: str, count: int, seed: int) -> list[dict]:
    if seed < 0 or not 0 <= count <= _SERIALS_PER_SEED:
        raise ValueError(f"seed must not be negative, and count must be from 0 to {_SERIALS_PER_SEED}")
    causes = list(BANK[case_type]["causes"])
    # The seed is split between the two-digit region and the serial, which keeps case numbers unique across seeds.
    block, region = divmod(seed, 99)
    records = []
    for index in range(count):
        name = f"{case_type}-{seed}-{index:04}"
        turn, position = divmod(index, len(causes))
        serial = block * _SERIALS_PER_SEED + 101 + index
        overrides = {"private": "{contact}"} if index % 29 == 8 else {}
        record = _compose(random.Random(name), case_type, causes[position], turn + seed, region + 1, serial, overrides)
        records.append({"id": name} | record)
    return records


def _compose(rng: random.Random, case_type: str, cause: str, turn: int, region: int, serial: int, overrides: dict):
    """Write one judgment, using the cause's variants (defence, circumstances and outcome) in rotation."""
    kind = BANK[case_type]
    phrases = kind["causes"][cause]
    variant = kind["variants"][phrases["variants"][turn % len(phrases["variants"])]]
    slots = BANK["common"] | kind | {"cause": cause} | phrases | variant | overrides

    dates = _dates(rng, slots["gaps"])
    if "old_law" in slots and dates[slots["law_date"]].year < 2021:
        slots["law"] = slots["old_law"]
    low, high, step = slots["money"]
    amount = rng.randrange(low, high + 1, step)
    part = amount * rng.randint(10, 35) // 10_000 * 100
    court = rng.randrange(len(slots["courts"]))
    people = [surname + rng.choice(["某", "某", "某甲", "某乙"]) for surname in rng.sample(slots["surnames"], 3)]

    filled = {name: f"{day.year}年{day.month}月{day.day}日" for name, day in dates.items()}
    filled |= dict(zip("pqr", people, strict=True))
    filled |= {"amount": str(amount), "part": str(part), "rest": str(amount - part)}
    filled["place"] = slots["courts"][court]
    filled["number"] = f"（{dates['filed'].year}）示{region:02}{court + 1:02}{slots['code']}{serial}号"
    filled["signed"] = _chinese_date(dates["decided"])

    def fill(name: str) -> str:
        if name not in filled:
            template = rng.choice(slots[name]) if isinstance(slots[name], list) else slots[name]
            template = re.sub(r"\[([^]]*)]", lambda match: rng.choice(match[1].split("|")), template)
            filled[name] = re.sub(r"\{(\w+)}", lambda match: fill(match[1]), template)
        return filled[name]

    return {"title": fill("title"), "text": re.sub(r"\n+", "\n", fill("text")), "cause": fill("cause")}


def _dates(rng: random.Random, gaps: list[list[int]]) -> dict[str, date]:
    """Pick a judgment date from 2016 to 2023, and work back from it to the events."""
    day = date(2016, 4, 1) + timedelta(rng.randrange(2830))
    dates = {"decided": day}
    for name, (low, high) in zip(("filed", "d3", "d2", "d1"), reversed(gaps), strict=True):
        day -= timedelta(rng.randint(low, high))
        dates[name] = day
    return dates | {"released": day - timedelta(rng.randint(200, 1200))}


def _chinese_date(day: date) -> str:
    def number(value: int) -> str:
        tens, units = divmod(value, 10)
        return ("", "十", "二十", "三十")[tens] + (_DIGITS[units] if units else "")

    year = "".join(_DIGITS[int(digit)] for digit in str(day.year))
    return f"{year}年{number(day.month)}月{number(day.day)}日"
