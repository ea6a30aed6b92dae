"""Read the charges (罪名) that a criminal judgment convicts of."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from extractors.judgment.cause_names import NOTHING, CauseNames, Finding, stands, without_headings
from extractors.judgment.orders.convictions import CHARGE, COMMITTED
from extractors.text.cleaning import compact, fold
from schemas.causes import most_specific
from schemas.records import Judgment

_BARE_CONVICTION = re.compile(rf"{COMMITTED}(?![、和])")
_QUALIFIER = re.compile("（(?:未遂|中止|预备|既遂|致死|单位)）")
# 犯盗窃罪、犯诈骗罪 repeats the verb, and 盗窃罪和诈骗罪 has no comma.
_BETWEEN_CHARGES = re.compile("罪(?:[、和及]?犯(?!罪)|[和及])")
# A stop, or an item's number. The first character is matched before anything is asked of it, which is quicker.
_NUMERALS = "一二三四五六七八九十"
_BETWEEN_ORDERS = re.compile(rf"[。{_NUMERALS}](?:(?<=。)|(?<![^\s；：].)[{_NUMERALS}]{{0,2}}、)")
_CONSTITUTES = re.compile(rf"(?:[已均]|行为|分别)构成了?((?>{CHARGE})(?:[、和](?>{CHARGE}))*)")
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
    """With the charges of any sentence that an appeal leaves standing without a word."""
    finding = _resolved(judgment.convicted_of, judgment, names)
    named = {path[-1] for path in finding.paths}
    standing = [charge for sentence in judgment.sentences for charge in sentence.charges if charge not in named]
    if finding.unknown or not standing:
        return finding
    return Finding(most_specific(finding.paths + names.listed(standing, "verdict").paths), "verdict")


def official_charges(written: list[str], judgment: Judgment, names: CauseNames) -> list[str]:
    """Without any that the tree does not have."""
    paths = []
    for charge in written:
        finding = _one_listed(charge, names)
        paths += _respelt([charge], judgment, names).paths if finding.unknown else finding.paths
    return list(dict.fromkeys(path[-1] for path in paths))


@lru_cache(4096)
def _one_listed(charge: str, names: CauseNames) -> Finding:
    return _listed([charge], names, "verdict")


def _resolved(written: list[str], judgment: Judgment, names: CauseNames) -> Finding:
    finding = _listed(written, names, "verdict")
    return _respelt(written, judgment, names) if finding.unknown else finding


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
