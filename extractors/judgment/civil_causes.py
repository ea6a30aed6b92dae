"""Weigh the cause (案由) that a source gives a civil case against the court's own words."""

import re

from extractors.judgment.cause_names import NOTHING, CauseNames, Finding, stands, without_headings
from extractors.text.cleaning import compact, fold
from schemas.causes import CausePath, is_within, most_specific
from schemas.records import Judgment

_RECHARACTERISED = re.compile(
    r"案由[^。，；]{0,24}?(?:应当?(?:依法)?(?:确?定|认定|变更|更正|调整|改)?|变更|更正|调整|纠正|确定|改|定)[为是]：?“?"
)
_PARTY_SPEAKS = re.compile(r"(?:辩称|主张|提出|[告人方司]认为|要求|如果|若|不)[^。；]{0,30}$")
# 本案系…纠纷, "this is a dispute over…". 本案是否 and 本案系争 begin something else.
_DESCRIBED = re.compile(r"本案应?当?(?:系(?!争)|为|属于?|是(?!否))(?:一[起宗件])?(?:典型的)?")
_CLAUSE_END = re.compile("[，。；”]|而非|而不|不是")
_FRAMING = 600  # characters of the reasoning in which a court frames the case
_DIVORCE_ORDER = re.compile(r"(?:准予|准许|不准)[^。；，]{0,40}离婚(?!协议|后)")
_UNKNOWN = re.compile(r"([^与诉告、，）]{2,30})纠纷")
_BODY = re.compile(r".*(?:公司|[某厂院行店会社心部室局]|政府)等?\d?")
# The end of a heading that has lost characters: 合同、因管理、不当得利纠纷 is no case of unjust enrichment.
_GARBLED_HEADING = re.compile(r"管理、?不当得利纠纷|合同、[^、]{1,4}、不当得利纠纷|[婚姻家庭]{2}、继承纠纷")
# What a court writes when it does not say which contract or which tort.
_CATCH_ALLS = ("合同纠纷", "侵权责任纠纷")
# Proceedings whose opening names the dispute that they arise from, and not themselves.
_ANCILLARY = re.compile("非讼程序|特殊诉讼程序|因申请|因恶意")
_AT_SEA = "海上、通海水域"
_LONGEST_AT_SEA = 12  # characters of a name after those words


def read_civil_causes(judgment: Judgment, names: CauseNames) -> Finding:
    if "案由" in judgment.folded and stands(restated := _recharacterised(judgment, names)):
        return restated
    metadata = without_headings(names.listed(judgment.record.cause, "metadata")) if judgment.record.cause else NOTHING
    label = metadata if stands(metadata) else _titled(judgment, names, metadata.unknown)
    finding = _with_opening(label, judgment, names, metadata.unknown)
    if not finding.paths:
        finding = _described(judgment, names)
    elif not names.tree.branching.isdisjoint(finding.paths):
        finding = _narrowed(finding, _described(judgment, names))
    if not finding.paths:
        return _last_resort(judgment, names, metadata)
    if "海事法院" in judgment.court and not stands(metadata):
        return _maritime(finding, opening_words(judgment), names)
    return finding


def opening_words(judgment: Judgment) -> str:
    """原告某与被告某…纠纷, up to the 一案 that ends the naming of the case."""
    return compact(judgment.passage("procedure")[:1500].partition("。")[0]).partition("一案")[0]


def _titled(judgment: Judgment, names: CauseNames, unknown: str = "") -> Finding:
    return _named_in(compact(fold(judgment.title)), "title", names, unknown)


def _with_opening(label: Finding, judgment: Judgment, names: CauseNames, unknown: str) -> Finding:
    opening = opening_words(judgment)
    if len(label.paths) == 1 and names.ends(opening, label.written or label.paths[0][-1]):  # the usual case
        return label
    opened = _named_in(opening, "procedure", names, unknown)
    if not label.paths:
        return opened
    if not _contradicts(opened, label, opening, judgment):
        return _narrowed(label, opened)
    # Metadata may be the user's own labelling, so it yields only if the title sides with the court.
    if label.source == "metadata" and set(opened.paths).isdisjoint(_titled(judgment, names).paths):
        return label
    return opened


def _named_in(text: str, source: str, names: CauseNames, unknown: str) -> Finding:
    finding = without_headings(names.last_run(text, source))
    # A name that the source itself gives, but no tree has, is not settled by the 合同纠纷 that it ends in.
    if unknown and unknown in text and finding.written in unknown:
        return NOTHING
    if "、" in text and _GARBLED_HEADING.search(text):
        return NOTHING
    return finding


def _contradicts(opened: Finding, label: Finding, opening: str, judgment: Judgment) -> bool:
    """Whether the court plainly names another branch. A site's label then tends to come from a party's name."""
    if any(is_within(ours, theirs) or is_within(theirs, ours) for ours in opened.paths for theirs in label.paths):
        return False
    # 买卖合同纠纷 says less than 房屋买卖合同纠纷, though the tree does not put one below the other.
    if all(path[-1] in _CATCH_ALLS or label.paths[0][-1].endswith(path[-1]) for path in opened.paths):
        return False
    # The opening may tell of another case, or only of a body such as 劳动争议仲裁委员会.
    if "执行" in opening or not opening.endswith(("纠纷", "争议")):
        return False
    if any(_ANCILLARY.match(name) for path in label.paths for name in path):
        return False
    later = judgment.passage("procedure").partition("一案")[2]
    return not any(path[-1] in later for path in label.paths)


def _narrowed(label: Finding, words: Finding) -> Finding:
    """The label, with each cause replaced by those below it that the court names."""
    paths: list[CausePath] = []
    for path in label.paths:
        paths += [named for named in words.paths if is_within(named, path)] or [path]
    return label if paths == label.paths else words._replace(paths=most_specific(paths))


def _recharacterised(judgment: Judgment, names: CauseNames) -> Finding:
    """本案案由应为…"""
    for section in ("reasoning", "findings", "procedure"):
        text = judgment.passage(section)
        for match in reversed(list(_RECHARACTERISED.finditer(text))):
            if stands(finding := _ruled(match, names, "recharacterised")):
                return finding
    return NOTHING


def _described(judgment: Judgment, names: CauseNames) -> Finding:
    reasoning = judgment.passage("reasoning")
    for match in _DESCRIBED.finditer(reasoning, 0, _FRAMING):
        if stands(finding := _ruled(match, names, "reasoning")):
            return finding
    return NOTHING


def _ruled(lead: re.Match[str], names: CauseNames, source: str) -> Finding:
    """The cause that follows some leading words, where the court says them and not a party."""
    text = lead.string
    clause = _CLAUSE_END.split(text[lead.end() : lead.end() + 60], maxsplit=1)[0]
    finding = names.last_run(clause, source)
    if not finding.paths or not clause.startswith(finding.written) or "还是" in clause:  # 还是 asks which of two
        return NOTHING
    if "不" in lead[0][-4:] or _PARTY_SPEAKS.search(text, max(lead.start() - 34, 0), lead.start()):
        return NOTHING
    return without_headings(finding)


def _maritime(finding: Finding, opening: str, names: CauseNames) -> Finding:
    """A maritime court leaves out that a contract is one at sea."""
    if len(finding.paths) == 1 and finding.written and opening.endswith(finding.written):
        for length in range(
            _LONGEST_AT_SEA, len(finding.written), -1
        ):  # 货物运输合同纠纷, of which only the end is known
            if path := names.tree.forms.get(_AT_SEA + opening[-length:]):
                return finding._replace(paths=[path])
    return finding._replace(paths=[names.tree.forms.get(_AT_SEA + path[-1], path) for path in finding.paths])


def _last_resort(judgment: Judgment, names: CauseNames, metadata: Finding) -> Finding:
    """A divorce, which its order alone shows; else the name that could not be placed."""
    if _DIVORCE_ORDER.search(judgment.passage("verdict")):
        return names.listed(["离婚纠纷"], "verdict")
    if metadata.unknown:
        return metadata
    for text in (opening_words(judgment), compact(fold(judgment.title))):
        unknown = _UNKNOWN.search(text)
        if unknown and not names.last_run(text, "title").paths:
            # The name follows a party's: an organisation's ending, or two or three characters of a person's.
            body = _BODY.match(unknown[1])
            start = body.end() if body else min(3, len(unknown[1]) - 2)
            if name := unknown[1][start:]:
                return Finding([], "title", unknown=name + "纠纷")
    return NOTHING
