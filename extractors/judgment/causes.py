"""Decide a judgment's causes, and say where they were found."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from extractors.text.characters import Literals
from extractors.text.cleaning import compact, fold
from schemas.causes import CausePath, CauseTree, most_specific
from schemas.records import Judgment, Rejection

_RECHARACTERISED = re.compile(
    r"案由[^。，；]{0,24}?(?:应当?(?:依法)?(?:确?定|认定|变更|更正|调整|改)?|变更|更正|调整|纠正|确定|改|定)[为是]：?“?"
)
_PARTY_SPEAKS = re.compile(r"(?:辩称|主张|提出|[告人方司]认为|要求|如果|若|不)[^。；]{0,30}$")
_JOINS = ("", "、", "及", "和", "与", "，", "暨", "以及", "并")
_UNKNOWN = re.compile(r"([^与诉告、，）]{2,30})纠纷")
_BODY = re.compile(r".*(?:公司|[某厂院行店会社心部室局]|政府)等?\d?")
# A name may hold 犯 and 罪 itself (侵犯著作权罪, 传授犯罪方法罪), and 再犯 or 犯罪 introduces none.
_CHARGE = r"[^。；：，\s]{2,50}?罪(?![方所分证活嫌])"
_COMMITTED = rf"(?<![再侵累主从罪案])犯{{1,2}}(?!罪|应当)((?>{_CHARGE})(?:[、和](?>{_CHARGE}))*?)罪?"
_CONVICTION = re.compile(
    rf"{_COMMITTED}(?=(?:（[^）]{{1,12}}）)?[，。；：\s]{{0,2}}(?:依法)?(?:分别)?(?:判|免|单处|处|改判|并处|有期|拘役|管制|罚金|从轻))"
)
# A sentence passed in another case, or a part of the judgment that is set aside.
_NOT_THIS_VERDICT = re.compile(r"撤销|[与加连合]同?[其原前]|原犯|前罪|原判|曾因|前犯|原因犯|与[^，]{0,30}(?:判决|所判)")
_BARE_CONVICTION = re.compile(rf"{_COMMITTED}(?![、和])")
# 撤销…缓刑，被告人某犯… passes a new sentence after revoking the old.
_ANEW = re.compile(r"(?:缓刑|假释|部分|改判)[^即]{0,12}，?(?:被告人|上诉人)[^，]{2,20}$|改判[^，]{0,20}$")
_QUALIFIER = re.compile("（(?:未遂|中止|预备|既遂|致死|单位)）")
_LOWER_CONVICTION = re.compile(r"以([^。；：，\s]{2,50}罪)，?(?:分别)?判处")


class Finding(NamedTuple):
    paths: list[CausePath]
    source: str
    unknown: str = ""
    written: str = ""

    @property
    def rejection(self) -> Rejection | None:
        if self.unknown:
            return Rejection("unknown_cause", self.unknown[:60])
        return None if self.paths else Rejection("no_cause")


class CauseReader:
    def __init__(self, tree: CauseTree) -> None:
        self.tree = tree

    @cached_property
    def _names(self) -> tuple[Literals, list[CausePath]]:
        forms = dict(self.tree.forms)
        if self.tree.case_type == "criminal":  # titles drop the final 罪
            forms = {name.removesuffix("罪"): path for name, path in forms.items() if len(path) > 1} | forms
        return Literals(forms, longest=True), list(forms.values())

    def last_run(self, text: str, source: str) -> Finding:
        """The last names in a row: a party's own name, which comes first, can hold a cause's words."""
        automaton, paths = self._names
        found = automaton.find(text)
        run = found[-1:]
        for match in reversed(found[:-1]):
            if text[match[2] : run[0][1]] not in _JOINS:
                break
            run.insert(0, match)
        written = text[run[0][1] : run[0][2]] if run else ""
        return Finding(most_specific([paths[index] for index, _, _ in run]), source, written=written)

    def listed(self, names: list[str], source: str) -> Finding:
        """Names that should each be a cause, or several run together, or a path from the top."""
        paths: list[CausePath] = []
        for name in names:
            found = self._divided(re.split("[、，>/]", compact(fold(name))))
            if found is None:
                return Finding(most_specific(paths), source, unknown=name)
            paths += found
        return Finding(most_specific(paths), source)

    def _divided(self, pieces: list[str]) -> list[CausePath] | None:
        """Longest first, since 、 occurs inside names."""
        paths = []
        pieces = [piece for piece in pieces[:40] if piece not in ("", "民事", "刑事", "民事案由", "刑事案由")]
        while pieces:
            sizes = range(len(pieces), 0, -1)
            size, path = next(((n, p) for n in sizes if (p := self.tree.resolve("、".join(pieces[:n])))), (0, None))
            if not path:
                return None
            paths.append(path)
            pieces = pieces[size:]
        return paths

    def read(self, judgment: Judgment) -> Finding:
        """The first source, in order of trust, that names a cause."""
        findings = self._criminal(judgment) if self.tree.case_type == "criminal" else self._civil(judgment)
        unknown = None
        for finding in findings:
            # A name that the source itself gives, but no tree has, is not settled by the 合同纠纷 that it ends in.
            if finding.paths and not finding.unknown and not (unknown and finding.written in unknown.unknown):
                return finding
            if finding.unknown and finding.source == "verdict":
                return finding
            unknown = unknown or (finding if finding.unknown else None)
        return unknown or Finding([], "")

    def _civil(self, judgment: Judgment) -> Iterator[Finding]:
        if "案由" in judgment.folded:
            yield self._recharacterised(judgment)
        yield self.listed(judgment.record.cause, "metadata")
        title = compact(fold(judgment.title))
        yield self.last_run(title, "title")
        opening = opening_words(judgment)
        yield self.last_run(opening, "procedure")
        if unknown := _UNKNOWN.search(title + "，" + opening):
            # The name follows a party's: an organisation's ending, or two or three characters of a person's.
            body = _BODY.match(unknown[1])
            yield Finding(
                [], "title", unknown=unknown[1][body.end() if body else min(3, len(unknown[1]) - 2) :] + "纠纷"
            )

    def _recharacterised(self, judgment: Judgment) -> Finding:
        """本案案由应为…, where the court says it and not a party."""
        for section in ("reasoning", "findings", "procedure"):
            text = judgment.passage(section)
            for match in reversed(list(_RECHARACTERISED.finditer(text))):
                if "不" in match[0][-4:] or _PARTY_SPEAKS.search(text, max(match.start() - 34, 0), match.start()):
                    continue
                clause = re.split("[，。；”]", text[match.end() : match.end() + 60], maxsplit=1)[0]
                finding = self.last_run(re.split("而非|而不|不是", clause)[0], "recharacterised")
                if finding.paths and clause.startswith(finding.written):
                    return finding
        return Finding([], "")

    def _criminal(self, judgment: Judgment) -> Iterator[Finding]:
        verdict = judgment.passage("verdict")
        convictions = _convictions(verdict)
        if not convictions and judgment.instance in ("appeal", "retrial") and ("维持" in verdict or "准许" in verdict):
            lower = verdict + "。" + judgment.passage("procedure") + judgment.passage("lower-opinion")
            convictions = _convictions(lower.replace("原判", "")) or _LOWER_CONVICTION.findall(lower)
        yield self.listed([_QUALIFIER.sub("", name).replace("罪和", "罪、") for name in convictions], "verdict")
        yield self.listed(judgment.record.cause, "metadata")
        yield self.last_run(compact(fold(judgment.title)), "title")
        if not verdict and "head" in judgment.sections:  # a notice names the conviction that it is about
            yield self.listed(_BARE_CONVICTION.findall(judgment.folded, 0, 600)[:1], "procedure")


def opening_words(judgment: Judgment) -> str:
    """原告某与被告某…纠纷, up to the 一案 that ends the naming of the case."""
    return compact(judgment.passage("procedure")[:1500]).partition("一案")[0].partition("。")[0]


def _convictions(verdict: str) -> list[str]:
    """What a verdict convicts of. Each clause counts up to where it turns to an earlier or a quashed sentence."""
    names = []
    for order in re.split(r"。|(?<![^\s；：])[一二三四五六七八九十]{1,3}、", verdict):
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
