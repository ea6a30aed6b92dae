"""What a case holds on a query's point, in the court's own sentences, and whom that favours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from extractors.judgment.holdings import Holdings
from extractors.text.cleaning import fold
from models.ipf.queries import Query, told_in
from schemas.elements import CLAIMANT, FACTORS, PRO_CLAIMANT, RESPONDENT, Element, Evidence
from schemas.records import load_sections

if TYPE_CHECKING:
    from models.ipf.bridge import Wording

Span = tuple[int, int]

OWN_WORDS_WORTH = 0.7  # where the courts' wording is worth 1
LEAD_ISSUE_WORTH, EVIDENCE_WORTH = 0.8, 0.2
DECIDING_WORTH = 1.3  # this and the next two multiply
GENERAL_WORTH, RECITAL_WORTH = 0.7, 0.4
LONG_SENTENCE = 150  # beyond this, a sentence has more of any wording by its length alone
LONGEST_HOLDING = 600
SENTENCES_AHEAD = 4  # within which a court answers a point that it has put
BARE_CONCLUSION = 45  # characters. A shorter one needs the sentence before it for its reason.

# A full stop within a quotation ends no sentence, unless it closes the quotation and no 的规定 carries on.
_QUOTED = "“[^“”]{0,400}(?:(?<!。)”|”(?=[的之，])|(?=。”))"
_SENTENCE = re.compile(rf"(?=[^。\s”])(?:{_QUOTED}|[^。])+(?:。”?)?")
_CLAUSE = re.compile("[^，；]+")
# Heads of loss run on in one sentence. A statute's items are numbered （一）, and stay together.
_NEXT_ITEM = re.compile(r"；(?=\s*(?:[（(]?\d{1,2}[、.．）](?!\d)|关于|[^，；。]{2,8}[费金][，：\d]))")
_LEADS_TO_VERDICT = re.compile("(?:判决|裁定)如下|如下(?:判决|裁定)")
_CITES = re.compile("[依根按][照据]《|[依根按][照据]最高")
_CITES_LAW = re.compile("[》条款项法律][^。，]{0,8}(?:规定|：)|》第")
_OF_THIS_CASE = re.compile("原告|被告|上诉人|本案|案涉|涉案|[讼诉系]争|本院(?!认为)|某|故|双方[^应]")
# 人民法院应予支持 is a statute's rule.
_ANSWERS = (
    "(?<!法院)(?<!法院[应不])(?:予以?|不予|不能|难以|应予|本院|依法)(?:支持|采[纳信]|准许|确认|认[定可]|照准|驳回|解除)"
)
_JUDGES_A_PLEA = "不能?成立|(?:理由|意见|抗辩|主张|指控|罪名)成立|于法[有无]据|[依证]据不足"
_CONCLUDES = "[，；](?:故|因此|据此|所以)|酌[情定]|应当?认定|[系属]自首|(?<!否)构成|[从减]轻处罚|依法免[责除]|侵犯了"
_BINDS = "应当?由|(?:被告|原告)[^；]{0,20}(?:理应|应当?|无需|不应)[^，；]{0,24}(?:承担|支付|给付|赔偿|[返偿归退]还)"
_DECIDES = re.compile(f"{_ANSWERS}|{_JUDGES_A_PLEA}|{_CONCLUDES}|{_BINDS}")
_RULES_ON_A_PLEA = re.compile(f"{_ANSWERS}|{_JUDGES_A_PLEA}")
_PLEADS = re.compile("[辩诉]称|[原被]告[^，。]{0,12}认为")
_QUOTATION = re.compile("“[^“”]{0,400}”")
_CUTS = "扣[除减]|抵扣|调[减低]|[酌核]减"
_LESSENS = f"免[除责]|过高|超[过出]|{_CUTS}"
_DEDUCTS = re.compile(_CUTS)
# A deduction that is only asked for, denied or unproved is not made. 不得预先扣除 is the rule that calls for one.
_NOT_DEDUCTED = re.compile(
    f"[不未无否](?!得预先)[^，；。]{{0,12}}(?:{_CUTS})|辩|不予?采|不能?成立|被告[^，；。]{{0,14}}(?:主张|要求|提出)"
)
_REFUSES = re.compile(f"不[予能应再]|不承担|[难无]以|无需|驳回|不成立|于法无据|[依证]据不足|{_LESSENS}")
_LOSS = re.compile("(?:本院认为[，：])?[^，；。]{2,12}(?:[费金]|损失)")
_UNPROVED = re.compile("不予(?:认定|确认|支持)|[依证]据不足")
_NAMES_THE_DEFENCE = re.compile("被告|辩|上诉")
_DUTY = "承担|负担|支付|给付|赔偿|补偿|[返偿归退]还|维修|修复|停止"
_GRANTS = re.compile(f"(?:应当?|理应|酌[情定])[^；。]{{0,80}}(?:{_DUTY})|原告[^，；。]{{0,20}}(?:有权|享有)")
# The claimant's share of the blame is a point that the respondent wins.
_BLAMES_CLAIMANT = re.compile("原告[^，；。不无]{0,14}(?:承担|自负|自担)[^，；。]{0,6}(?:%|％|次要|同等|主要)")
# A penalty that is adjusted is mostly cut, but one that is too low is raised.
_TOO_LOW = re.compile("(?<![不未])(?:明显|过分)?低于[^，；。]{0,24}损失|违约金过低")
_DEFENCE = "自首|立功|坦白|正当防卫|防卫过当|从犯|未遂|中止"
_DENIES_DEFENCE = re.compile(f"(?:不是|不属|不构成|不符合|不[能应予]认定|不具有)[^，；。]{{0,12}}(?:{_DEFENCE})")
_FINDS_DEFENCE = re.compile(f"(?<![不否])(?:[系是]|属于?|构成|认定为)(?:犯罪)?(?:{_DEFENCE})|(?<!不[予能])[从减]轻处罚")
_FINDS_GUILT = re.compile("(?<![不否])构成[^，；。]{1,20}罪")
_RETELLS = re.compile("[辩诉]称|抗辩|辩解|提出|主张|[原被]告[^，]{0,12}(?:认为|要求|请求)|焦点|是否")
_COURT_SPEAKS = re.compile("本院|经审?查|但")
_ON_DEFAULT = re.compile("传唤|未到庭|缺席")
_NEW_POINT = re.compile("关于|对于(?![此该])|至于|另外|此外|其次|[（(]?[一二三四五六七八九\\d][、.．）]")
_WINNER = {"upheld": CLAIMANT, "dismissed": RESPONDENT, "inadmissible": RESPONDENT, "acquitted": RESPONDENT}


class Held(NamedTuple):
    start: int = 0
    end: int = 0
    favours: str = ""

    def has(self, evidence: Evidence) -> bool:
        return _overlaps(evidence, self.start, self.end)


class Point(NamedTuple):
    """What a query asks about, as one case shows it."""

    text: str
    wording: "Wording | None"
    """How courts put it."""
    shared: Sequence[Evidence]
    lead: Evidence | None
    """The case's evidence for the narrowest issue that it shares with the query."""


def point_in(coding: Iterable[Evidence], query: Query, issues: Sequence[Element], wording: "Wording | None") -> Point:
    """`issues` are the query's narrowest, the rarest first."""
    asked = set(query.elements)
    shared = {found.element: found for found in coding if found.element in asked}
    lead = next((shared[issue] for issue in issues if issue in shared and shared[issue].end), None)
    return Point(query.text, wording, list(shared.values()), lead)


def winner(outcome: str | None) -> str:
    """A side that won everything is taken to have won a point on which the court's words name no side."""
    return _WINNER.get(outcome or "", "")


def closeness(sentences: Sequence[str], asked: str, learned: "Wording | None") -> np.ndarray:
    """How much each has of the query's own words and of the courts' wording, beside the one that has most."""
    from models.ipf.bridge import Wording
    from models.ipf.store.reasoning import Characters, is_pair

    characters, terms = Characters.of(sentences), Characters.of([asked]).counted().terms
    pairs, worth = terms[is_pair(terms)], np.zeros(len(sentences))
    for wording, weight in ((Wording(pairs, np.ones(len(pairs))), OWN_WORDS_WORTH), (learned, 1)):
        if wording:
            held = wording.held_by(characters)
            worth += weight * held / (held.max() or 1)
    return worth / np.sqrt(np.maximum(characters.lengths / LONG_SENTENCE, 1))


def _sentences(text: str, sections: Sequence[Span]) -> Iterator[Span]:
    """Without the list of articles that leads to the verdict. Each item of a long list counts as one."""
    for section in sections:
        for sentence in _SENTENCE.finditer(text, *section):
            start, end = sentence.span()
            if _LEADS_TO_VERDICT.search(text, start, end):
                own_words = [own.end() for own in _OF_THIS_CASE.finditer(text, start, end)]
                cites = _CITES.search(text, max(own_words, default=start), end)
                end = cites.start() if cites else end
                if not own_words or end - start < BARE_CONCLUSION // 2:
                    continue
            if end - start > LONG_SENTENCE:
                for item in _NEXT_ITEM.finditer(text, start, end):
                    yield start, item.end()
                    start = item.end()
            yield start, end


def _reasoning(case: dict[str, Any], text: str) -> list[Span]:
    """A court that writes no 本院认为 gives its reasons in the narrative's last paragraph."""
    if marked := told_in(case, ["reasoning"]):
        return marked
    narrative, verdict = told_in(case, ["narrative"]), told_in(case, ["verdict"])
    if not (narrative and verdict):
        return []
    start, end = max(text.rfind("\n", *narrative[-1]) + 1, narrative[-1][0]), verdict[0][0]
    return [(start, end)] if _DECIDES.search(text, start, end) else []


def _is_recital(sentence: str) -> bool:
    """A provision that is recited is the legislature's word. One that is applied names a party or draws a result."""
    cited = _CITES_LAW.search(sentence)
    if not cited or _OF_THIS_CASE.search(sentence, cited.end()):
        return False
    is_quoted_at_length = len(sentence) - cited.end() > BARE_CONCLUSION
    if _OF_THIS_CASE.search(sentence, 0, cited.start()):  # 原告主张…，根据《…》…应予支持 puts a plea and then the rule
        return is_quoted_at_length and not _DECIDES.search(sentence, 0, cited.start())
    return True


def decides(sentence: str) -> bool:
    """Neither a quotation nor the 故 (therefore) of a party's own argument is the court's decision."""
    own_words = _QUOTATION.sub("", sentence)
    plea = _PLEADS.search(own_words)
    is_retold = plea and not _COURT_SPEAKS.search(own_words, plea.end())
    return bool((_RULES_ON_A_PLEA if is_retold else _DECIDES).search(own_words)) and not _is_recital(sentence)


def _is_plea(sentence: str) -> bool:
    """A party's word retold, or the question put, with no answer yet."""
    return bool(_RETELLS.search(sentence)) and not decides(sentence) and not _COURT_SPEAKS.search(sentence)


def _voice(sentence: str) -> float:
    """How far a sentence is the court deciding this case."""
    if _is_recital(sentence) or (_ON_DEFAULT.search(sentence) and len(sentence) < LONG_SENTENCE / 2):
        return RECITAL_WORTH
    if decides(sentence):
        return DECIDING_WORTH
    return 1 if _OF_THIS_CASE.search(sentence) else GENERAL_WORTH


def _overlaps(evidence: Evidence, start: int, end: int) -> bool:
    return evidence.start < end and start < evidence.end


def _worth(spans: Sequence[Span], sentences: Sequence[str], point: Point) -> np.ndarray:
    worth = np.full(len(spans), 0.01)  # so that, with nothing to go by, the first that decides is chosen
    if point.text:
        worth += closeness(sentences, point.text, point.wording)
    for index, span in enumerate(spans):
        if point.lead and _overlaps(point.lead, *span):
            worth[index] += LEAD_ISSUE_WORTH
        elif any(_overlaps(evidence, *span) for evidence in point.shared):
            worth[index] += EVIDENCE_WORTH
    return worth * [_voice(sentence) for sentence in sentences]


def _around(text: str, best: int, spans: Sequence[Span], sentences: Sequence[str]) -> tuple[int, int]:
    """The first and last sentence of the holding: on to the one that decides, or back to a bare conclusion's reason."""
    first = last = best
    if not decides(sentences[best]):
        for index in range(best + 1, min(best + 1 + SENTENCES_AHEAD, len(spans))):
            moves_on = _NEW_POINT.match(sentences[index]) or "\n" in text[spans[index - 1][1] : spans[index][0]]
            if moves_on and not (_is_plea(sentences[index - 1]) or _is_recital(sentences[index - 1])):
                break
            if spans[index][1] - spans[best][0] > LONGEST_HOLDING:
                break
            if decides(sentences[index]):
                last = index
                break
    while first < last and _is_recital(sentences[first]):
        first += 1
    if first and first == last and len(sentences[first]) < BARE_CONCLUSION:
        before = sentences[first - 1]
        if not (_NEW_POINT.match(sentences[first]) or _is_recital(before) or len(before) > 2 * LONG_SENTENCE):
            first -= 1
    return first, last


def _focus(text: str, span: Span, point: Point) -> Span:
    """A sentence may decide several things, so the reading starts at its clause that is most on the point."""
    clauses = [clause.span() for clause in _CLAUSE.finditer(text, *span)]
    if not point.text or not clauses:
        return span
    best = clauses[closeness([text[start:end] for start, end in clauses], point.text, point.wording).argmax()]
    return best[0], span[1]


def _read_side(case: dict[str, Any], text: str, focus: Span, whole: Span, point: Point) -> str:
    """By a ruling within the holding. One that comes after it may answer something else."""
    lead = point.lead
    if lead and lead.favours and _overlaps(lead, *focus) and lead.end <= whole[1]:
        return lead.favours
    reader = Holdings(text, load_sections(case["sections"]))
    for span in (focus, whole):
        if (found := reader.of(*span)) and found.end <= whole[1]:
            return found.favours
    return ""


def _side_in_a_crime(holding: str) -> str:
    """A court rules on a defence such as 自首 (surrender) whether or not it was pleaded."""
    if _DENIES_DEFENCE.search(holding):
        return CLAIMANT
    if _REFUSES.search(holding):  # what is found may be only the plea retold
        return ""
    if _FINDS_DEFENCE.search(holding):
        return RESPONDENT
    return CLAIMANT if _FINDS_GUILT.search(holding) else ""


def _deducts(text: str, focus: Span, whole: Span) -> bool:
    """A court that takes the sum in question off a claim decides that for the payer, though it awards the rest."""
    clause = _CLAUSE.match(text, *focus)
    return bool(clause and _DEDUCTS.search(clause[0])) and not _NOT_DEDUCTED.search(text, *whole)


def _is_loss_refused(held: str) -> bool:
    return bool(_LOSS.match(held) and _UNPROVED.search(held)) and not _NAMES_THE_DEFENCE.search(held)


def _favours(case: dict[str, Any], text: str, focus: Span, whole: Span, point: Point) -> str:
    if case["case_type"] == "criminal" and (side := _side_in_a_crime(text[slice(*whole)])):
        return side
    refuses = bool(_REFUSES.search(text, *whole))
    if not refuses and (case["outcome"] == "upheld" or _TOO_LOW.search(text, *whole)):
        return CLAIMANT
    if case["outcome"] == "partly upheld" and _deducts(text, focus, whole):
        return RESPONDENT
    if side := _read_side(case, text, focus, whole, point) or winner(case["outcome"]):
        return side
    if _BLAMES_CLAIMANT.search(text, *whole):
        return RESPONDENT
    # What is refused in a list of losses is the claimant's, though no one is named.
    if case["outcome"] == "partly upheld" and _is_loss_refused(text[slice(*whole)]):
        return RESPONDENT
    # A claim that succeeded in part succeeded here, if the court orders something and refuses nothing.
    if case["outcome"] == "partly upheld" and not refuses and _GRANTS.search(text, *whole):
        return CLAIMANT
    for evidence in point.shared:
        if _overlaps(evidence, *whole) and evidence.element.kind in FACTORS:
            return CLAIMANT if evidence.element.kind == PRO_CLAIMANT else RESPONDENT
        if _overlaps(evidence, *whole) and evidence.favours:
            return evidence.favours
    return ""


def holding(case: dict[str, Any], point: Point) -> Held:
    """A digest's headnote, or else sentences of the reasoning. A case that has neither favours its winner."""
    text, held = fold(case["text"]), Held(favours=winner(case["outcome"]))
    if spans := list(_sentences(text, _reasoning(case, text))):
        sentences = [text[start:end] for start, end in spans]
        best = int(_worth(spans, sentences, point).argmax())
        first, last = _around(text, best, spans, sentences)
        whole = spans[first][0], spans[last][1]
        held = Held(*whole, _favours(case, text, _focus(text, spans[best], point), whole, point))
    if headnote := told_in(case, ["headnote"]):
        return Held(*headnote[0], held.favours or winner(case["outcome"]))
    return held
