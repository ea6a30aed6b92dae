"""Read the charges (罪名) that a criminal judgment convicts of."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from extractors.judgment.cause_names import NOTHING, CauseNames, Finding, stands, without_headings
from extractors.text.cleaning import compact, fold
from schemas.causes import most_specific
from schemas.records import Judgment

# A name may hold 犯 and 罪 itself (侵犯著作权罪, 传授犯罪方法罪), and 再犯 or 犯罪 introduces none.
_CHARGE = r"[^。；：，\s]{2,50}?罪(?![方所分证活嫌])"
_COMMITTED = rf"犯(?<![再侵累主从罪案]犯)犯?(?!罪|应当)((?>{_CHARGE})(?:[、和](?>{_CHARGE}))*?)罪?"
_CONVICTION = re.compile(
    rf"{_COMMITTED}(?=(?:（[^）]{{1,12}}）)?[，。；：\s]{{0,2}}(?:依法)?(?:分别)?(?:判|免|单处|处|改判|并处|有期|拘役|管制|罚金|从轻))"
)
# A sentence passed in another case, or a part of the judgment that is set aside.
_NOT_THIS_VERDICT = re.compile(r"撤销|[与加连合]同?[其原前]|原犯|前罪|原判|曾因|前犯|原因犯|与[^，]{0,30}(?:判决|所判)")
_BARE_CONVICTION = re.compile(rf"{_COMMITTED}(?![、和])")
# 撤销…缓刑，被告人某犯… passes a new sentence after revoking the old.
_ANEW = re.compile(r"(?:缓刑|假释|部分|改判)[^即]{0,12}，?(?:被告人|上诉人)[^，]{2,20}$|改判[^，]{0,20}$")
_QUALIFIER = re.compile("（(?:未遂|中止|预备|既遂|致死|单位)）")
# 以抢劫罪判处…, as one court tells of another's sentence. 予以 and 以下 introduce no charge.
_SENTENCED_FOR = re.compile(
    r"(?<![予加可所])以(?![下上及])"
    r"(?:(?:原审)?(?:被告人|上诉人)[^。；，]{1,30}?犯)?"  # 以被告人某犯抢劫罪
    r"([^。；：，\s]{2,50}?罪)，?"
    r"(?:对[^。；，]{2,20}?)?(?:在法定刑以下)?(?:分别|各|均)?(?:判处|改判)"
)
# With no clear 犯: a clerk left it out, or the defendant's name ends in 从 or 前 and makes another word of it.
_SENTENCED = re.compile(r"被告人([^。；，]{4,40}罪)，判处")
_ANOTHER_SENTENCE = re.compile("撤销|原判|原犯|曾因|前罪")
# 核准 (approve) ends the review of a death sentence, or of one below the statutory minimum.
_APPROVAL = re.compile(r"(?<![不予])核准(?:(?!撤销)[^。])*")
# 犯盗窃罪、犯诈骗罪 repeats the verb, and 盗窃罪和诈骗罪 has no comma.
_BETWEEN_CHARGES = re.compile("罪(?:[、和及]?犯(?!罪)|[和及])")
# A stop, or an item's number. The first character is matched before anything is asked of it, which is quicker.
_NUMERALS = "一二三四五六七八九十"
_BETWEEN_ORDERS = re.compile(rf"[。{_NUMERALS}](?:(?<=。)|(?<![^\s；：].)[{_NUMERALS}]{{0,2}}、)")
_CONSTITUTES = re.compile(rf"(?:[已均]|行为|分别)构成了?((?>{_CHARGE})(?:[、和](?>{_CHARGE}))*)")
_NOT_THE_COURTS_VIEW = re.compile("辩|提出|指控|所提|上诉称|是否|不构成")
_AFTER_TITLE_CHARGES = re.compile(r"等|…|\.\.|[一二再]审|刑事|$")
_MISSPELT = 0.8  # likeness of 组织卖罪 to 组织卖淫罪, but not of 盗伐罪 to 盗窃罪


def read_charges(judgment: Judgment, names: CauseNames) -> Finding:
    """The verdict, else the first other source that names a charge."""
    verdict = _verdict(judgment, names)
    if verdict.paths or verdict.unknown:
        return verdict
    section = unknown = None
    for finding in map(without_headings, _other_sources(judgment, names)):
        if not stands(finding):
            unknown = unknown or (finding if finding.unknown else None)
        elif unknown and finding.written and finding.written in unknown.unknown:
            continue  # a name that no tree has is not settled by the charge that it ends in
        elif names.tree.branching.isdisjoint(finding.paths):
            return finding
        else:  # the name of a section of the Criminal Law, which CAIL2018 uses as a label
            section = section or finding
    return section or unknown or NOTHING


def _verdict(judgment: Judgment, names: CauseNames) -> Finding:
    verdict = judgment.passage("verdict")
    convictions = _convictions(verdict)
    if "核准" in verdict:
        approval = "。".join(_APPROVAL.findall(verdict))
        convictions = _SENTENCED_FOR.findall(approval) + convictions or _BARE_CONVICTION.findall(approval)
    if not convictions and judgment.instance in ("appeal", "retrial") and ("维持" in verdict or "准许" in verdict):
        lower = verdict + "。" + judgment.passage("procedure") + judgment.passage("lower-opinion")
        convictions = _convictions(lower.replace("原判", "")) or _SENTENCED_FOR.findall(lower)
    if not convictions and not _ANOTHER_SENTENCE.search(verdict):
        found = [names.last_run(words, "verdict") for words in _SENTENCED.findall(verdict)]
        return Finding(most_specific([path for finding in found for path in finding.paths]), "verdict")
    finding = _listed(convictions, names, "verdict")
    return _respelt(convictions, judgment, names) if finding.unknown else finding


def _listed(charges: list[str], names: CauseNames, source: str) -> Finding:
    return names.listed([_BETWEEN_CHARGES.sub("罪、", _QUALIFIER.sub("", name)) for name in charges], source)


def _respelt(convictions: list[str], judgment: Judgment, names: CauseNames) -> Finding:
    """A slip of the pen in the verdict stands for a like charge that the title or the metadata names."""
    labelled = names.listed(judgment.record.cause, "metadata").paths + _title(judgment, names).paths
    known = [path[-1] for path in labelled if path not in names.tree.branching]
    paths = []
    for name in convictions:
        finding = _listed([name], names, "verdict")
        if finding.unknown and (reordered := names.tree.resolve_reordered(name)):
            finding = Finding([reordered], "verdict")
        elif finding.unknown:
            # Of several charges in a row, one likeness would lose the others.
            alike = [] if "罪、" in finding.unknown else get_close_matches(name, known, 1, _MISSPELT)
            if not alike:
                return finding
            finding = names.listed(alike, "verdict")
        paths += finding.paths
    return Finding(most_specific(paths), "verdict")


def _other_sources(judgment: Judgment, names: CauseNames) -> Iterator[Finding]:
    yield names.listed(judgment.record.cause, "metadata")
    yield _title(judgment, names)
    sentences = re.split("[。；]", judgment.passage("reasoning"))
    held = "。".join(sentence for sentence in sentences if not _NOT_THE_COURTS_VIEW.search(sentence))
    yield _listed(_CONSTITUTES.findall(held), names, "reasoning")
    if judgment.instance in ("appeal", "retrial"):  # 某法院审理…犯盗窃罪一案
        opening = judgment.passage("procedure").partition("。")[0].partition("一案")[0]
        yield _listed(_BARE_CONVICTION.findall(opening), names, "procedure")
    if not judgment.passage("verdict") and "head" in judgment.sections:  # a notice names the conviction it is about
        yield _listed(_BARE_CONVICTION.findall(judgment.folded, 0, 600)[:1], names, "procedure")


def _title(judgment: Judgment, names: CauseNames) -> Finding:
    """Nothing if the title breaks off inside a charge: 盗窃、抢夺枪等 is about guns, and not about theft."""
    title = compact(fold(judgment.title))
    finding = names.last_run(title, "title")
    if not finding.paths:
        return finding
    pieces = _AFTER_TITLE_CHARGES.split(title[title.rfind(finding.written) :], maxsplit=1)[0].split("、")
    endings = ["、".join(pieces[start:]) for start in range(len(pieces))]
    is_cut = any(map(names.begins_a_name, endings)) and not any(map(names.tree.resolve, endings))
    return NOTHING if is_cut and pieces[-1] else finding


def _convictions(verdict: str) -> list[str]:
    """What a verdict convicts of. Each clause counts up to where it turns to an earlier or a quashed sentence."""
    names = []
    for order in _BETWEEN_ORDERS.split(verdict):
        quashed = False
        for clause in order.split("；"):
            turn = _NOT_THIS_VERDICT.search(clause)
            quashed = quashed and not re.match(r"\s*(?:被告人|上诉人|改判)", clause)
            if not quashed:
                names += _convictions_in(clause, turn)
            quashed = quashed or bool(turn and turn[0] == "撤销" and "即" in clause)
    return list(dict.fromkeys(names))


def _convictions_in(clause: str, turn: re.Match[str] | None) -> list[str]:
    found = list(_CONVICTION.finditer(clause))
    if turn:
        starts = ((match, max(turn.end(), match.start() - 60)) for match in found)
        return [m[1] for m, start in starts if m.start() < turn.start() or _ANEW.search(clause, start, m.start())]
    is_finding = ("维持" in clause or "被告人" in clause[:8]) and "指控" not in clause and "无罪" not in clause
    return [match[1] for match in found] or (_BARE_CONVICTION.findall(clause) if is_finding else [])
