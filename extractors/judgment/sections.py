"""Cut a judgment into sections at its markers."""

import re
from itertools import pairwise

from extractors.judgment.markers import Anchors, Hit
from extractors.text.numerals import WRITTEN_DATE
from schemas.records import Sections, Span

_OPENERS = ("claim", "account", "defence", "findings", "aside", "lower-opinion")
_INNER = (*_OPENERS, "evidence", "reasoning")
# Once a trial court has begun to speak, no party's marker opens a section, so none is tried.
_COURT_AFTER_COURT = {"findings": ("reasoning",), "reasoning": ("findings",)}
_BENCH = re.compile(
    r"审\s{0,4}判\s{0,4}[长员]|书\s{0,4}记\s{0,4}员|附(?<=[。\s]附)[：录]?[^。\s]{0,12}(?:法律|法条|条文)"
)
# Where no judge signs: an enforcement officer, or a date that is no part of a sentence.
_OTHER_SIGNATURE = re.compile(
    rf"。\s*+(?P<signature>(?:（[院公][印章]）\s*+)?(?:执\s{{0,4}}行\s{{0,4}}[长员]|{WRITTEN_DATE.pattern})[^。，；]*+$)"
)
# The Gazette (公报) puts its editors' summary above a whole judgment, which opens with its court or its first party.
_HEADNOTE = re.compile(
    r"裁判摘要[】\]：]?(?P<headnote>.{10,2000}?。)\s*+"
    r"(?=[^。，\s]{2,30}法院\s*[民刑行执]|(?:原告|上诉人|公诉机关|(?:再审)?申请人|申诉人)[：（])",
    re.DOTALL,
)
_HEADNOTE_REACH = 200  # characters of title above it
_BENCH_RANK = re.compile(r"(?:代\s{0,4}理|助\s{0,4}理|独\s{0,4}任)\s{0,4}$")
_ENDS_SENTENCE = "。！？\n ”）"
_WEIGHS_EVIDENCE = re.compile(
    r"[，：]?(?:上述|以上|该|原告(?:所?[提举][供交示出]?的)?(?:上述)?)?证据|[^。]{0,80}(?:真实性|关联性|证明力|质证|[提举][供交示]的[^。]{0,30}(?:证据|能够?证))"
)
_PUTS_A_POINT = re.compile(r"(?:意见|问题|辩解|理由|观点|异议|焦点|？)[。”\s]{0,4}$")
_CONVICTS = re.compile(r"(?:[^。]{0,400}。)?[^。]{0,400}?(?:(?<![不否])构成[^，。]{2,30}罪|罪名[^，。]{0,4}成立)")
_CONCLUDES = re.compile(r"(?:本案|现)[^。，]{0,6}$")
_ALLEGES_AFRESH = re.compile(r"称?[：，\s]|的犯罪事实|[^。，]{0,20}\d{4}年")
_FINDS_AFRESH = re.compile("查明|事实|：")
_CLAIM_ENDS = re.compile(
    r"。[”）]?(?=\s*+[^\s”）])(?!\s*+(?:（?[\d一二三四五六七八九十]{1,2}[、.．，）]|[并及]|判[令决]|[请要]求|依法|本案|诉讼(?:费|请求)|由?被告[承负]|以上|上述|[合共]计))"
)
_WAS_DECIDED = re.compile("作出|撤诉|撤回|裁决|驳回|判决书|调解书")  # so the claim was that of an earlier suit
_SHORT_LEAD = 25  # characters of a sentence before its marker
_PROCEDURAL_GAP = 120  # characters between two steps of one procedural paragraph


def sentence_start(text: str, position: int, floor: int = 0) -> int:
    return max(text.rfind("。", floor, position), text.rfind("\n", floor, position), floor - 1) + 1


def trimmed(text: str, start: int, end: int, template: str) -> list[Span]:
    while start < end and text[start] in " \n":
        start += 1
    while end > start and text[end - 1] in " \n":
        end -= 1
    return [Span(start, end, template)] if start < end else []


def _likelihood(text: str, hit: Hit, findings: int) -> int:
    """How much a 本院认为 (this court holds) looks like the opening of the reasoning, and not a remark on the way."""
    signs = (
        (8, hit.start > findings),
        (4, text[hit.start - 1] in _ENDS_SENTENCE),
        (2, hit.end - hit.start == len("本院认为")),
        (3, _CONVICTS.match(text, hit.end)),
        (-3, _WEIGHS_EVIDENCE.match(text, hit.end)),
        (-3, _PUTS_A_POINT.search(text, max(hit.start - 8, 0), hit.start)),
    )
    return sum(points for points, is_seen in signs if is_seen)


def _reasoning(text: str, anchors: Anchors, end: int, has_verdict: bool) -> Hit | None:
    strong = list(anchors.hits(("reasoning",), 0, end, strong=True))
    if len(strong) > 1:
        found = (
            hit.anchor
            for hit in anchors.hits(("findings",), 0, strong[-1].start, strong=True)
            if text[hit.anchor - 1] != "另"
        )
        findings = next(found, -1)
        return max(strong, key=lambda hit: _likelihood(text, hit, findings))
    if strong or not has_verdict:
        return strong[0] if strong else None
    # Summary judgments go straight from the facts to the articles.
    hits = list(anchors.hits(("reasoning",), 0, end))
    basis = next(anchors.hits(("citation",), sentence_start(text, end), end), None)
    last = next(anchors.hits(("findings",), 0, end, backwards=True, strong=True), None)
    return next((hit for hit in hits if hit.start >= last.end) if last else reversed(hits), basis)


def _narrative_start(text: str, anchors: Anchors, procedure: int, end: int) -> tuple[int, str]:
    concluded = None
    for hit in anchors.hits(("procedure-end",), procedure, end, strong=True):
        # 本案现已审理终结 is about this case. A bare 审理终结 may be about an earlier one.
        if _CONCLUDES.search(text, max(hit.start - 10, 0), hit.start):
            return hit.end, hit.name
        concluded = concluded or hit
    opener = next((hit for hit in anchors.hits(_OPENERS, procedure, end, strong=True) if hit.kind != "aside"), None)
    limit = opener.start if opener else end
    if concluded and concluded.start < limit:
        return concluded.end, concluded.name
    held = None
    for hit in anchors.hits(("procedure-end",), procedure, limit):
        if held and hit.start - held.end > _PROCEDURAL_GAP:
            break
        held = hit
    if opener and (not held or opener.start - held.end < _PROCEDURAL_GAP // 2):
        return opener.start, opener.name
    return (held.end, held.name) if held else (procedure, "unmarked")


def _moves_on(text: str, state: str, hit: Hit, is_review: bool) -> bool:
    """Whether a marker opens a new section, given the section that it is found in."""
    if hit.kind in ("lower-opinion", "aside"):
        return is_review
    if hit.kind == "reasoning":
        return not hit.weak
    # An appeal's arguments and the lower court's opinion both talk about findings and pleas in passing.
    in_passing = is_review and state in ("aside", "defence", "lower-opinion")
    if in_passing and hit.anchor - hit.start > _SHORT_LEAD and text[hit.end - 1] != "：" and hit.kind != "claim":
        return False
    if hit.kind == "findings":
        is_afresh = _FINDS_AFRESH.search(text, hit.anchor, hit.end + 1) and "理由" not in text[hit.start : hit.anchor]
        return not in_passing or bool(is_afresh)
    if state == "defence" and hit.name == "prosecution-alleges":  # counsel quotes the charge to dispute it
        return bool(_ALLEGES_AFRESH.match(text, hit.end))
    if hit.weak or hit.name == "facts-and-reasons":
        return state in ("account", "claim")
    if state in ("findings", "reasoning"):  # findings retell what the parties said
        return False
    return state != "lower-opinion" or hit.kind in ("defence", "claim")


def _cuts(text: str, anchors: Anchors, narrative: Span, is_review: bool) -> list[tuple[int, str, str]]:
    """The start, kind and template of each section."""
    cuts = [(narrative.start, "account", "opening")]
    hits = anchors.hits(_INNER, narrative.start, narrative.end)
    while hit := next(hits, None):
        begun, state, _ = cuts[-1]
        if hit.name == "now-asks" and any(kind == "claim" for _, kind, _ in cuts):
            continue  # the account ends by repeating the claim
        if hit.kind != state and _moves_on(text, state, hit, is_review):
            start = sentence_start(text, hit.start, begun) if hit.kind == "reasoning" else max(hit.start, begun)
            cuts.append((start, hit.kind, hit.name))
            if hit.kind in _COURT_AFTER_COURT and not is_review:
                hits = anchors.hits(_COURT_AFTER_COURT[hit.kind], hit.anchor, narrative.end)
        elif len(cuts) == 1 and hit.start == begun and hit.kind == state:
            cuts[0] = (begun, state, hit.name)
    return cuts


def inner_sections(text: str, anchors: Anchors, narrative: Span, is_review: bool) -> Sections:
    """Claim, account, defence and findings. A narrative that opens unmarked opens with the account."""
    cuts = _cuts(text, anchors, narrative, is_review)
    sections: Sections = {}
    for (start, kind, name), (end, following, _) in pairwise([*cuts, (narrative.end, "", "")]):
        if kind == "claim" and following != "account" and (turn := _CLAIM_ENDS.search(text, start, end)):
            sections.setdefault("account", []).extend(trimmed(text, turn.end(), end, "after-claim"))
            end = turn.end()
        sections.setdefault("remark" if kind == "reasoning" else kind, []).extend(trimmed(text, start, end, name))
    return {kind: spans for kind, spans in sections.items() if spans}


def retold_claim(text: str, anchors: Anchors, sections: Sections) -> str:
    """Where the court tells the whole story itself, the claim is within the findings, and mostly at their end."""
    for start, end, _ in reversed(sections.get("findings", ())):
        hit = anchors.best(("claim",), start, end, backwards=True)
        if hit and not (hit.weak and _WAS_DECIDED.search(text, hit.end, end)):
            turn = _CLAIM_ENDS.search(text, hit.end, end)
            return text[hit.start : turn.end() if turn else end]
    return ""


def _verdict_end(text: str, start: int) -> int:
    bench = _BENCH.search(text, start)
    if not bench or not bench[0].startswith("审"):
        end = bench.start() if bench else len(text)
        if signed := _OTHER_SIGNATURE.search(text, start, end):
            return signed.start("signature")
    if not bench:
        return len(text)
    rank = _BENCH_RANK.search(text, max(bench.start() - 10, start), bench.start())
    return rank.start() if rank else bench.start()


def outer_sections(text: str, anchors: Anchors) -> Sections:
    """Head, procedure, narrative, reasoning, verdict and closing."""
    sections: Sections = {}
    end = len(text)
    # An appeal quotes the lower court's 判决如下 before giving its own.
    if verdict := anchors.best(("verdict",), 0, end, backwards=True):
        closing = _verdict_end(text, verdict.end)
        sections["verdict"] = trimmed(text, verdict.end, closing, verdict.name)
        sections["closing"] = trimmed(text, closing, end, "bench")
        end = verdict.end
    if reasoning := _reasoning(text, anchors, end, bool(verdict)):
        if not verdict and (closing := _verdict_end(text, reasoning.end)) < end:
            sections["closing"], end = trimmed(text, closing, end, "bench"), closing
        sections["reasoning"] = trimmed(text, reasoning.start, end, reasoning.name)
        end = reasoning.start
    elif verdict:
        end = sentence_start(text, verdict.start)
    opening = 0
    if (label := text.find("裁判摘要", 0, _HEADNOTE_REACH)) >= 0 and (summary := _HEADNOTE.match(text, label, end)):
        sections["headnote"], opening = trimmed(text, *summary.span("headnote"), "gazette"), summary.end()
    procedure = _procedure_start(text, anchors, opening, end)
    start, template = _narrative_start(text, anchors, procedure, end)
    sections["head"] = trimmed(text, 0, procedure, "head")
    sections["procedure"] = trimmed(text, procedure, start, "procedure")
    sections["narrative"] = trimmed(text, min(start, end), end, template)
    return {name: spans for name, spans in sections.items() if spans}


def _procedure_start(text: str, anchors: Anchors, start: int, end: int) -> int:
    """The first sentence that names the case. A title can end in 一案 too, but no comma or stop follows it there."""
    for hit in anchors.hits(("procedure", "procedure-end", "claim", "account", "findings"), start, end, strong=True):
        if hit.kind == "procedure":
            precedes_document_type = "书" in text[hit.end : hit.end + 12] and "。" not in text[: hit.start]
            is_passed_over = precedes_document_type or text.startswith("\n", hit.end)
        else:
            is_passed_over = hit.end >= len(text)
        if not is_passed_over:
            return sentence_start(text, hit.start, start)
    return start
