"""Each convicted defendant's sentence, as it stands after this judgment."""

import re
from collections.abc import Iterator

from extractors.judgment.cause_names import CauseNames
from extractors.judgment.charges import official_charges
from extractors.judgment.orders.accused import may_identify
from extractors.judgment.orders.convictions import Conviction, ConvictionReader
from extractors.judgment.orders.criminal import act_of, is_review
from extractors.judgment.orders.penalties import Penalty
from extractors.judgment.party_names import same_person
from extractors.text.cleaning import compact
from schemas.decisions import Order, Sentence
from schemas.records import Judgment

_SENTENCING = ("convict", "acquit", "affirm", "quash", "revoke", "remand")
_OBLIGING = ("restitute", "confiscate", "pay", "prohibit")
_ONLY_A_FINE = re.compile("^[并单]?处?罚金|^缓刑")
_PASSES = re.compile(r"判\s?处|单处|免[予于]|决定执行")
# What someone asks for or the law allows, and what an earlier or another case ended in.
_NOT_PASSED = re.compile(
    "建议|请求|要求|应当?(?:判|以|对|予)|可以|[年月]以[上下]|曾因|辩护|上诉(?:称|提出|理由)|另案|已被?判"
)
_DECIDES = re.compile(r"判决(?:如下)?：|之?规定，")
_IN_PART = re.compile("项|部分|量刑|定罪|对")
_QUASHES_A_SENTENCE = re.compile("量刑|定罪|判处|处刑|刑罚")
_KEEPS_THE_FINE = re.compile("(?:附加刑|罚金刑?|财产刑)的?部分")
_NEXT_PERSON = re.compile("被告|上诉|撤销|[；。]")
LONGEST_RECITAL = 3000  # characters without a full stop


def read_sentences(judgment: Judgment, known: list[str], names: CauseNames) -> None:
    """Set the orders' acts and obligors, `convicted_of` and `sentences`. `known` are the accused of the head."""
    reader, in_review = ConvictionReader(judgment.folded, known, names), is_review(judgment)
    for order in judgment.orders:
        is_quoted = reader.is_quoting(order)
        order.act = act_of(order, in_review)
        if order.act in _SENTENCING or (order.act == "other" and _ONLY_A_FINE.match(order.text)):
            order.obligors = reader.read(order)
        elif order.act in _OBLIGING:
            order.obligors = _named(order.text, [*known, *(own.defendant for own in reader.convictions)])
        if is_quoted and not order.obligors and order.act in ("convict", "acquit", *_OBLIGING):
            order.act = "quash"
    judgment.convicted_of = list(dict.fromkeys(reader.charges))
    if in_review:
        standing = _after_review(judgment, reader, _recited(judgment, known, names))
    else:
        standing = [(own, own.tally.served()) for own in reader.convictions]
    judgment.sentences = [
        Sentence(own.defendant, official_charges(own.charges, judgment, names), *penalty, own.start, own.end)
        for own, penalty in standing
        if own.charges or penalty.kind
    ]
    if not judgment.convicted_of:
        judgment.convicted_of = list(dict.fromkeys(charge for own, _ in standing for charge in own.charges))


def _named(text: str, accused: list[str]) -> list[str]:
    """The accused whom an order names, short of those whom it benefits."""
    text = re.split("被害|原告|发还|返还给", text, maxsplit=1)[0]
    named = []
    for name in sorted(dict.fromkeys(accused), key=len, reverse=True):  # 张某甲 is not also 张某
        if name in text:
            named.append(name)
            text = text.replace(name, "")
    return sorted(named, key=accused.index)


def _recitals(judgment: Judgment, section: str) -> Iterator[Order]:
    """The sentences of a section that tell of a penalty passed."""
    folded = judgment.folded
    for span in judgment.sections.get(section, ()):
        position = span.start
        while passes := _PASSES.search(folded, position, span.end):
            start = max(position, folded.rfind("。", position, passes.start()) + 1)
            position = folded.find("。", passes.end(), span.end) + 1 or span.end
            if decides := list(_DECIDES.finditer(folded, start, passes.start())):
                start = decides[-1].end()
            end = min(position, start + LONGEST_RECITAL)
            if not _NOT_PASSED.search(folded, start, min(end, passes.end() + 16)):
                yield Order(start, end, compact(folded[start:end]))


def _recited(judgment: Judgment, known: list[str], names: CauseNames) -> list[Conviction]:
    """The sentences under review. Of several trials, the last one counts."""
    for sections in (("procedure", "lower-opinion"), ("narrative",)):
        reader = ConvictionReader(judgment.folded, known, names)
        for order in sorted((own for name in sections for own in _recitals(judgment, name)), key=lambda own: own.start):
            reader.is_quoting(order)
            reader.read(order)
        latest: dict[str, Conviction] = {}
        for own in reader.convictions:
            if own.tally.counts and (own.charges or own.defendant not in latest):
                latest[own.defendant] = own
        if sections == ("narrative",) and known:  # which also tells of accomplices who were tried apart
            latest = {name: own for name, own in latest.items() if any(same_person(name, one) for one in known)}
        if latest:
            return list(latest.values())
    return []


def _match(name: str, convictions: list[Conviction], taken: set[str]) -> Conviction | None:
    """By the same name, or else by the only one that a mask could hide and that is nobody else's."""
    same = [own for own in convictions if own.defendant == name]
    alike = [own for own in convictions if own.defendant not in taken and same_person(own.defendant, name)]
    if same:
        return same[-1]
    return alike[0] if len(alike) == 1 else None


def _after_review(
    judgment: Judgment, reader: ConvictionReader, recited: list[Conviction]
) -> list[tuple[Conviction, Penalty]]:
    """A new sentence replaces one that is affirmed, and that replaces the recital of it."""
    said = {act: "".join(order.text for order in judgment.orders if order.act == act) for act in _SENTENCING}
    passed = [own for own in reader.convictions if not own.is_affirmed]
    last = {own.defendant: own for own in passed}  # only a mask can stand for two people
    passed = [own for own in passed if last[own.defendant] is own or not may_identify(own.defendant)]
    affirmed = [own for own in reader.convictions if own.is_affirmed]
    taken = {own.defendant for own in reader.convictions}
    keeps_the_fine = _KEEPS_THE_FINE.search(said["affirm"])
    standing = []
    for own in passed + affirmed:
        if own.is_affirmed and own.defendant in last:
            continue
        upheld, before = _match(own.defendant, affirmed, taken), _match(own.defendant, recited, taken)
        if upheld and upheld is not own:
            own.charges = list(dict.fromkeys(own.charges + upheld.charges))
        penalty = own.tally.served()
        if before:
            recited = [other for other in recited if other is not before]
            kept = _charges_kept(own, before, judgment, said["affirm"])
            own.charges = own.charges + kept if own.charges else before.charges
            if not penalty.kind and not _is_quashed(own.defendant, judgment):
                own.start, own.end, penalty = before.start, before.end, before.tally.served()
            elif not penalty.fine and keeps_the_fine:
                penalty = penalty._replace(fine=before.tally.served().fine)
        standing.append((own, penalty))
    if _leaves_the_rest(judgment, said):
        rest = [own for own in recited if not _is_quashed(own.defendant, judgment)]
        standing += [(own, own.tally.served()) for own in rest]
    cleared = set(reader.acquitted) - {own.defendant for own in passed}
    return [(own, penalty) for own, penalty in standing if not any(same_person(own.defendant, c) for c in cleared)]


def _charges_kept(own: Conviction, before: Conviction, judgment: Judgment, affirmed: str) -> list[str]:
    """The lower court's other charges, where the new sentence takes them in or they are affirmed by name."""
    about_them = [_NEXT_PERSON.split(words, maxsplit=1)[0] for words in affirmed.split(own.defendant)[1:]]
    wording = judgment.folded[own.start : own.end] + "".join(about_them)
    return [charge for charge in before.charges if charge not in own.charges and charge in wording]


def _leaves_the_rest(judgment: Judgment, said: dict[str, str]) -> bool:
    """Whether sentences that the verdict is silent on stand."""
    quashed = said["quash"] + said["revoke"]
    if said["affirm"] or "维持" in quashed:
        return not said["remand"] or bool(said["affirm"])
    if said["remand"]:
        return False
    if quashed:
        return bool(_IN_PART.search(quashed)) and not said["acquit"]
    return not said["convict"] and any(order.act in ("withdraw", "dismiss") for order in judgment.orders)


def _is_quashed(name: str, judgment: Judgment) -> bool:
    for order in judgment.orders:
        if order.act in ("quash", "remand"):
            quashed = order.text.partition("撤销")[2].partition("维持")[0]
            if name in quashed and _QUASHES_A_SENTENCE.search(quashed):
                return True
    return False
