"""Dates of birth. A minor's or a very old person's gives way to an age, or failing that to its year."""

import re
from collections.abc import Iterator

from extractors.text.numerals import number_in
from extractors.text.redaction.edits import Edit
from extractors.text.shapes import Sites

ADULT, VERY_OLD = 18, 75  # the ages at which the Criminal Law begins and ends to treat people alike
Day = tuple[int, int, int]

_CALENDAR = "(?:（?[农阴古公阳新旧]历）?|公元)?"
_YEAR = "[12一二][\\d〇○零OΟ一二三四五六七八九×X*]{3}|[×X*]{4}|(?<![\\d×X*])\\d\\d|[同当次]"
_MONTH = "\\d\\d?|十[一二]?|[一二三四五六七八九正元冬腊]"
_DAY = "\\d\\d?(?!\\d)|[一二三四五六七八九十廿卅]{1,3}(?![子女儿男])|[×X*]{1,2}"
_WRITTEN = f"(?P<year>{_YEAR})年{_CALENDAR}闰?(?P<month>{_MONTH})月份?(?:初?(?P<day>{_DAY})[日号]?)?"
_DOTTED = (
    "(?P<y>(?:19|20)\\d\\d)(?:[-./·—](?=\\d)|(?=\\d{4}(?!\\d)))(?P<m>[01]?\\d)(?:[-./·—]?(?P<d>[0-3]?\\d)日?)?(?!\\d)"
)
_OTHER_CALENDAR = "(?:（[农阴古公阳]历[^（）]{0,14}）)?"
_HOUR = "(?:(?:凌晨|[上中下]午|晚上?)?\\d\\d?[时点](?:\\d\\d?分)?许?)?"
_MAY_OPEN = "(?=[\\d一二×X*同当次（农阴古公阳新旧])"  # spares the engine every choice below at every other character
_DATE = re.compile(f"{_MAY_OPEN}{_CALENDAR}(?:{_WRITTEN}|{_DOTTED}){_OTHER_CALENDAR}{_HOUR}")

_CHILD = (
    "(?:[一两二三个对名了]|第.){0,3}(?:[长次幼独小大]?(?:[子女儿](?![士性])|男[孩婴])"
    "|小孩|孩子|[双龙][胞凤]|婚生|[原被]告)"
)
# 生 is mostly part of another word: to occur, a student, to take effect, maternity insurance, a birth certificate.
_MAY_BE_BORN = "(?<![发产学医卫先终陌考招民])生"
_BORN = (
    "生(?<!计划生)"
    f"(?:于|(?<=出生)(?!医学|证|地)|育(?!保|险|津|证|费|服务|政策|能力|医|待遇|指标|手术)"
    f"|下(?![车班楼午落去来到达降])|[有养](?={_CHILD}|[\\d四五六七八])|日(?=[为是：]?\\d)"
    f"|(?<=日生)(?=了|.某)"
    f"|(?={_CHILD})|(?<=[\\d日号月一二三四五六七八九十）]生)(?=[，。；、）（人的]|[男汉现系住]|$))"
)
# Each word is tried where one of its shapes starts. Of two that tell of one date, the later in this list counts.
_BIRTH_WORDS = {
    "生": ([_MAY_BE_BORN], re.compile(_BORN)),
    "产": (
        ["产(?=[下一])", "(?<=[顺宫腹早])产"],
        re.compile("产(?:(?<![房财资破生遗地]产)下|(?<=[顺宫腹早]产)|(?=一名?[子女男]))"),
    ),
    "育": (["(?<![生抚养教])育"], re.compile(f"育有?(?={_CHILD})")),
    "娩": (["娩"], re.compile("娩")),
    "诞": (["诞"], re.compile("诞[下生]")),
    "次": (["(?<=日)次"], re.compile("次[子女]")),
    "喜": (["喜"], re.compile("喜得")),
    # A person's details may leave out the word: 男，某日，汉族 (male, that day, Han).
    "男": (["(?<=[，（])男，"], re.compile("男，")),
    "女": (["(?<=[，（])女，"], re.compile("女，")),
    "族": (["(?<=，.)族"], re.compile("族(?<=[\\d日]，.族)")),
}
BIRTH_SHAPES = {character: shapes for character, (shapes, _) in _BIRTH_WORDS.items()}
# Between a date and the birth stand only who and where. Any of these means that the date is another event's.
_OTHER_EVENT = (
    "婚(?!生|$)|[后前起至因未没不并时称，。；：（）]|同居|认识|相识|登记|离|死|去世|怀孕|办理|签|出具|起诉|判|入院|住院"
)
_LEADS_TO_BIRTH = re.compile(f"，?(?:婚后)?(?:(?!{_OTHER_EVENT}).){{0,18}}")
_DATE_FOLLOWS = re.compile("(?:日期|时间|年月日?)?(?:应?[为是系]|[于在：]|登记为){0,2}")
_NAMED_CHILD = re.compile(f"{_CHILD}[^，。；（）\\d]{{0,7}}\\d?[（，](?:[男女]，)?(?=[^，。；）]{{6,14}}[，。；）])")
_OTHER_RECKONING = re.compile("，即?[农阴公阳]历[是为]?")
_BORN_ALONE = re.compile("生(?:[，。；、）人]|$)")
_SEXES = ("男，", "女，")
_JOINS_DATES = ("、", "和", "及")
_CLAUSE_END = re.compile("[^，。；（）、]{0,16}(?=[，。；]|$)")
_STOPS = "，。；、）"
_REACH = 48


def _day(date: re.Match[str]) -> Day | None:
    """None where the year is masked or cut short. A day that is not given counts as the middle of its month."""
    year, month, day = date["year"] or date["y"], date["month"] or date["m"], date["day"] or date["d"] or "15"
    month = {"正": "1", "冬": "11", "腊": "12"}.get(month, month)
    day = day.replace("廿", "二十").replace("卅", "三十") if day.isalnum() and "X" not in day else "15"
    try:
        return (number_in(year), number_in(month), number_in(day)) if len(year) == 4 else None
    except ValueError:
        return None


def _age(born: Day, on: Day) -> int:
    years = on[0] - born[0]
    return years - 1 if on[1:] < born[1:] else years


def _matters(age: int) -> bool:
    return 0 <= age < ADULT or age >= VERY_OLD


def _in_words(when: str, age: int) -> str:
    return f"{when}{age}岁" if age else f"{when}不满1岁"


def _dates_of(text: str, word: re.Match[str]) -> list[re.Match[str]]:
    """The dates of the births that a word such as 出生 (born) or 生育 (bore) tells of."""
    if word[0] in _SEXES:
        detail = _DATE.match(text, word.end())
        return [detail] if detail and text[detail.end() : detail.end() + 1] in _STOPS else []
    lead = _DATE_FOLLOWS.match(text, word.end())
    is_own_birth = word[0] in ("生", "生于", "生日")
    # A name may end in 生, as in 王春生于某日借款 (Wang Chunsheng borrowed on that day).
    may_end_name = word[0] == "生于" and text[word.start() - 1 : word.start()] not in f"出{_STOPS}（日号"
    if is_own_birth and lead and (date := _DATE.match(text, lead.end())):
        if may_end_name and text[date.end() : date.end() + 1] not in _STOPS:
            return []
        again = _OTHER_RECKONING.match(text, date.end())
        same_day = again and _DATE.match(text, again.end())
        return [date, same_day] if same_day else [date]
    if may_end_name:
        return []
    dates = list(_DATE.finditer(text, max(word.start() - _REACH, 0), word.start()))
    if dates and _LEADS_TO_BIRTH.fullmatch(text, dates[-1].end(), word.start()):
        births = [dates.pop()]
        while dates and text[dates[-1].end() : births[-1].start()] in _JOINS_DATES:
            births.append(dates.pop())
        return births
    child = _NAMED_CHILD.match(text, word.end())
    date = child and _DATE.match(text, child.end())
    return [date] if date and text[date.end() : date.end() + 1] in _STOPS else []


def _event_near(text: str, date: re.Match[str], born: Day, births: set[int]) -> Day | None:
    """The last event told before a date of birth, or else the next. Outside brackets, in the same sentence."""
    start = max(date.start() - 200, 0)
    is_aside = text.rfind("（", start, date.start()) > text.rfind("）", start, date.start())
    if not is_aside:
        start = max(text.rfind("。", start, date.start()), start)
    rest = text[date.end() : date.end() + 80].partition("。")[0]
    before = reversed(list(_DATE.finditer(text, start, date.start())))
    after = _DATE.finditer(text, date.end(), date.end() + len(rest))
    days = (_day(other) for other in (*before, *after) if other.start() not in births)
    return next((day for day in days if day and day > born), None)


def _edits(text: str, date: re.Match[str], word: re.Match[str], judged: Day | None, births: set[int]) -> list[Edit]:
    start, end = date.span()
    born = _day(date)
    if not born:
        return [Edit(start, end, "某年")]
    # The words from `first` to `last` say no more than "born on this date".
    first, last = start, end
    if word.end() <= start and word[0] == "生于":
        first = word.start() - 1 if text.endswith("出", 0, word.start()) else word.start()
    elif text.startswith(("出生", "生于"), end) or _BORN_ALONE.match(text, end):
        last = text.index("生", end) + 1
    is_own_birth = (first, last) != (start, end) or word[0] in (*_SEXES, "族")
    if text.endswith("于", 0, first):
        first -= 1
    stands_alone = is_own_birth and text[last : last + 1] in _STOPS
    event = _event_near(text, date, born, births) if is_own_birth else None
    when, day = ("时年", event) if event else ("现年", judged)
    age = _age(born, day) if day else None
    is_told = "岁" in text[max(start - 12, 0) : end + 20]
    if age is not None and _matters(age) and not is_told:
        if stands_alone:
            return [Edit(first, last, _in_words(when, age))]
        clause = _CLAUSE_END.match(text, word.end())
        is_one_child = end <= word.start() and text[start - 1 : start] not in _JOINS_DATES and text[end] not in "、和及"
        if not is_own_birth and is_one_child and clause and "年" not in clause[0]:
            last = end + 1 if text[end] == "，" else end
            return [Edit(first, last, ""), Edit(clause.end(), clause.end(), f"（{_in_words(when, age)}）")]
    is_plainly_adult = is_own_birth and age is not None and not _matters(age)
    return [Edit(start, end, "某年" if is_plainly_adult else f"{born[0]}年")]


def birth_edits(text: str, sites: Sites, judged_on: str) -> Iterator[Edit]:
    """`sites` are where the text has BIRTH_SHAPES."""
    found = {
        date.start(): (date, word)
        for character, (_, pattern) in _BIRTH_WORDS.items()
        if character in sites
        for start, _ in sorted(sites[character])
        if (word := pattern.match(text, start))
        for date in _dates_of(text, word)
    }
    if not found:
        return
    judged = _DATE.fullmatch(judged_on)
    births = set(found)
    for date, word in found.values():
        yield from _edits(text, date, word, _day(judged) if judged else None, births)
